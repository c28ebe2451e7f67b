/* scenarios_mixed.c: any features with any faults. Each seed draws its own mix of both. */
#include "sim/cluster/api/backups.h"
#include "sim/cluster/api/relics.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/nemesis.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/queue.h"
#include "sim/cluster/scenarios.h"
#include "sim/cluster/shelves.h"

#define PATIENCE_MS 60000
#define WORKLOADS (FEATURE_FAMILIES | FEATURE_QUEUE | FEATURE_SHELVES)

/* What a seed asks of the cluster follows from what its faults may take. */
enum stakes {
    STAKES_SOUND_DISKS, /* Any copies and floors. No node is away for long, and nothing is lost. */
    STAKES_SAFE_COPIES, /* One disk decays in any way, but all is on two, and nothing is lost. */
    STAKES_LOSS,        /* A disk is lost, or a move forced. Families lose what was only there. */
    STAKES_COUNT,
};

static struct recipe draw_recipe(struct prng *prng, enum stakes stakes)
{
    struct recipe recipe = {1, TOPIC_REPLICAS_MAX, FLOOR_ANY, .risks_loss = stakes == STAKES_LOSS};
    while (!(recipe.features & WORKLOADS))
        recipe.features = (unsigned)prng_below(prng, CORE_FEATURES_END);
    if (stakes == STAKES_LOSS)
        recipe.features |= FEATURE_FAMILIES;
    if (stakes == STAKES_SAFE_COPIES) {
        recipe.fewest_copies = 2;
        recipe.floors = FLOORS_SAFE;
    }
    if (stakes == STAKES_SOUND_DISKS) {
        recipe.dead_after_ms = 2000 + 1000 * prng_below(prng, 3);
        recipe.most_copies = prng_one_in(prng, 4) ? 1 : recipe.most_copies;
    }
    recipe.rewrites = recipe.features & (FEATURE_SHELVES | FEATURE_OFFLOAD | FEATURE_COMPRESSION);
    return recipe;
}

static unsigned draw_outer_features(struct prng *prng, enum stakes stakes)
{
    unsigned features = (unsigned)prng_below(prng, FEATURES_END) & ~(CORE_FEATURES_END - 1U);
    if (stakes != STAKES_SOUND_DISKS)
        features &= ~FEATURE_RELICS;
    /* Their signatures take longer than all else in a seed. */
    if (!prng_one_in(prng, 6))
        features &= ~FEATURE_TLS;
    if (!prng_one_in(prng, 2))
        features &= ~FEATURE_JWTS;
    return features & FEATURE_SHOP ? features : features & (FEATURE_SHOP - 1U);
}

static struct world *mixed_world(uint64_t seed, struct recipe recipe)
{
    struct world *world = world_formed(seed, recipe);
    world_trace(world, "the features are %#x", recipe.features);
    world_instant(world); /* From now on, no node founds a cluster. */
    if (world_uses(world, FEATURE_SHELVES))
        shelves_add(world);
    if (world_uses(world, FEATURE_QUEUE))
        queue_add(world);
    if (world_uses(world, FEATURE_FAMILIES))
        operator_add_family(world, 0);
    if (world_uses(world, FEATURE_SHOP))
        shop_add(world);
    if (world_uses(world, FEATURE_BACKUPS))
        backups_add(world);
    if (world_uses(world, FEATURE_RELICS))
        relics_add(world);
    world->pace_ms = 10;
    EXPECT(world_run_until(world, operator_is_done, world, PATIENCE_MS), "no topic can be made");
    if (world->shop && !world_one_in(world, 8))
        EXPECT(world_run_until(world, shop_is_open, world, PATIENCE_MS), "the shop does not open");
    world->changes_moves = world_uses(world, FEATURE_MOVES);
    world->changes_members = world_uses(world, FEATURE_MEMBERS);
    world->changes_copies = world_uses(world, FEATURE_COPIES);
    world->may_lose = recipe.risks_loss;
    world->pace_ms = 20 << world_draw(world, 3);
    world_run(world, world_draw(world, 1000));
    return world;
}

/* The families' clients do such things by themselves too, but less often. */
static void operate(struct world *world)
{
    struct site *site = world_pick(world, site_is_serving);
    const struct catalogue *catalogue = site ? &site->machine.node->catalogue : NULL;
    if (!site || catalogue->by_id.members.count == 0)
        return;
    const struct topic_entry *entry =
        catalogue->by_id.members.items[world_draw(world, catalogue->by_id.members.count)];
    if (entry->stub)
        return;
    struct partition_id id = {entry->config.id,
                              (uint32_t)world_draw(world, entry->placements.count)};
    struct family *family = clients_pick_family(world);
    uint64_t choice = world_draw(world, 12);
    if (choice < 5 && world->changes_moves)
        operator_move(site, id);
    else if (choice == 5 && world->changes_moves)
        operator_abort_a_move(site);
    else if (choice < 8 && world->changes_members)
        operator_change_members(world);
    else if (choice < 11 && world->changes_copies)
        operator_change_copies(site, id.topic_id);
    else if (choice == 11 && family && world_uses(world, FEATURE_REMAKES))
        operator_remake_family(family);
}

static void run_within(struct world *world, uint64_t ms, uint64_t end_ms)
{
    world_run(world, MIN(ms, end_ms - MIN(end_ms, world->now_ms)));
}

static void maybe_operate(struct world *world)
{
    if (world_one_in(world, 3))
        return;
    operate(world);
    world_run(world, world_draw(world, 12 * world->board.delay_ms + 30));
}

/* Faults come and go faster than the cluster can answer them. */
static void run_storm(struct nemesis *nemesis, uint64_t end_ms)
{
    struct world *world = nemesis->world;
    uint64_t rest_ms = 300 << world_draw(world, 3);
    while (world->now_ms < end_ms) {
        maybe_operate(world);
        (world_one_in(world, 2) ? nemesis_strike : nemesis_relent)(nemesis);
        run_within(world, world_draw(world, world_one_in(world, 3) ? 30 : rest_ms), end_ms);
    }
}

/* Few faults, which last until the cluster has answered them. */
static void run_siege(struct nemesis *nemesis, uint64_t end_ms)
{
    struct world *world = nemesis->world;
    while (world->now_ms < end_ms) {
        maybe_operate(world);
        nemesis_strike(nemesis);
        run_within(world, world_draw(world, world_one_in(world, 2) ? 500 : 8000), end_ms);
    }
}

struct squall {
    struct turmoil turmoil;
    struct nemesis *nemesis;
    uint64_t odds; /* Of a fault, before each request. */
    uint64_t end_ms;
};

static bool stir(struct turmoil *turmoil, UNUSED struct slice target)
{
    struct squall *squall = CONTAINER_OF(turmoil, struct squall, turmoil);
    struct world *world = squall->nemesis->world;
    if (world->now_ms >= squall->end_ms) {
        world_heal(world);
        return false;
    }
    if (world_one_in(world, squall->odds)) {
        maybe_operate(world);
        (world_one_in(world, 2) ? nemesis_strike : nemesis_relent)(squall->nemesis);
    }
    return true;
}

/* Faults come between the requests of one backup after another. */
static void run_backups(struct nemesis *nemesis, uint64_t end_ms)
{
    struct world *world = nemesis->world;
    struct squall squall = {{.stir = stir}, nemesis, 4 << world_draw(world, 4), end_ms};
    for (uint64_t runs = 1 + world_draw(world, 3); runs > 0 && world->now_ms < end_ms; runs--) {
        backups_run(world, &squall.turmoil);
        run_within(world, world_draw(world, 1000), end_ms);
    }
}

static void run_mix(uint64_t seed, bool has_outer_features, unsigned sure_features)
{
    static const enum decay decays[STAKES_COUNT] = {DECAY_NONE, DECAY_ANY, DECAY_WHOLE};
    enum stakes stakes = (enum stakes)(seed % STAKES_COUNT);
    struct prng prng = {seed};
    struct recipe recipe = draw_recipe(&prng, stakes);
    if (has_outer_features)
        recipe.features |= draw_outer_features(&prng, stakes);
    recipe.features |= sure_features;
    struct world *world = mixed_world(seed, recipe);
    struct nemesis nemesis = nemesis_draw(world, decays[stakes], seed / STAKES_COUNT);
    /* After four times as long as a node counts as dead, a move may be forced. */
    uint64_t longest_ms = (stakes == STAKES_SOUND_DISKS ? 2 : 6) * world->dead_after_ms;
    for (uint64_t end_ms = world->now_ms + world_draw(world, 8000);; faults_recover(world)) {
        uint64_t span_ms = 2000 + world_draw(world, longest_ms - 2000 + 1);
        (world_one_in(world, 2) ? run_storm : run_siege)(&nemesis, world->now_ms + span_ms);
        if (world->backups && !world_one_in(world, 3)) {
            faults_recover(world);
            run_backups(&nemesis, world->now_ms + span_ms);
        }
        if (world->now_ms >= end_ms)
            break;
    }
    nemesis_free(&nemesis);
    audit_and_end(world);
}

void everything_is_mixed(uint64_t seed)
{
    run_mix(seed, true, 0);
}

void the_rare_features_are_mixed(uint64_t seed)
{
    run_mix(seed * STAKES_COUNT + STAKES_SOUND_DISKS, true,
            FEATURE_MEDDLING | FEATURE_SHOP | FEATURE_JWTS | FEATURE_RELICS |
                (seed % 4 ? 0 : FEATURE_TLS));
}

void the_core_is_mixed(uint64_t seed)
{
    run_mix(seed, false, 0);
}

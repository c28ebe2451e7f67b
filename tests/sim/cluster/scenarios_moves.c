/* scenarios_moves.c: an unreplicated partition's move is interrupted, at each of its steps. */
#include "meta/placement.h"
#include "moves/fetch.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/scenarios.h"
#include "sim/cluster/watch.h"

#define ROUNDS 5
#define PATIENCE_MS 1500

enum milestone {
    MILESTONE_KNOWN,
    MILESTONE_BEHIND,
    MILESTONE_CAUGHT_UP,
    MILESTONE_SEALED,
    MILESTONE_END_PROPOSED,
    MILESTONE_TAKEN_OVER,
    MILESTONE_COUNT,
};

struct move {
    struct family *family;
    struct partition_id id;
    struct site *source;
    struct site *target;
    enum milestone milestone;
};

static const struct intake *intake_of(const struct move *move)
{
    const struct node *node = move->target->machine.node;
    struct move_end *end = node ? move_find(&node->moves.intakes, move->id) : NULL;
    return end ? CONTAINER_OF(end, struct intake, end) : NULL;
}

static enum tenure tenure_at(const struct site *site, struct partition_id id)
{
    const struct node *node = site->machine.node;
    const struct partition *partition = node ? broker_partition(&node->broker, id) : NULL;
    return partition ? partition->tenure : TENURE_NONE;
}

static bool has_reached(void *context)
{
    const struct move *move = context;
    const struct intake *intake = intake_of(move);
    const struct node *source = move->source->machine.node;
    const struct move_end *handover = source ? move_find(&source->moves.handovers, move->id) : NULL;
    const bool reached[MILESTONE_COUNT] = {
        handover != NULL,
        intake && intake->offset < intake->source_end,
        intake && intake->has_state,
        tenure_at(move->source, move->id) == TENURE_SEALED,
        handover && handover->is_proposing,
        tenure_at(move->target, move->id) == TENURE_OWNED,
    };
    return reached[move->milestone];
}

static void produce_some(struct site *site, const struct move *move, int count)
{
    while (count-- && site_is_serving(site) &&
           move->id.index < clients_partition_count(site, &move->family->topics[ROLE_SOURCE]))
        clients_produce(site, move->family, move->id.index);
}

/* False if no move has come that far. */
static bool run_a_move(struct world *world, enum milestone milestone, uint64_t patience_ms,
                       struct move *move)
{
    struct site *site = world_pick(world, site_is_serving);
    *move = (struct move){clients_pick_family(world), .milestone = milestone};
    if (!site || !move->family)
        return false;
    const struct catalogue *catalogue = &site->machine.node->catalogue;
    enum role role = world_one_in(world, 3) ? (enum role)world_draw(world, ROLES) : ROLE_SOURCE;
    if (move->family->topics[role].was_replicated)
        role = ROLE_SOURCE;
    move->id = (struct partition_id){move->family->topics[role].id,
                                     role == ROLE_SOURCE && world_one_in(world, 2)};
    const struct placement *placement = placement_of(catalogue, move->id);
    move->source = placement ? world_member(world, catalogue, placement->owner) : NULL;
    move->target = move->source ? operator_move(site, move->id) : NULL;
    if (!move->target)
        return false;
    if (milestone == MILESTONE_BEHIND)
        produce_some(move->source, move, 60);
    if (world_one_in(world, 2))
        faults_slow_disk(world_one_in(world, 3) ? move->source : move->target);
    uint64_t pace_ms = world->pace_ms;
    world->pace_ms = patience_ms > PATIENCE_MS ? 100 : 8;
    bool is_there = world_run_until(world, has_reached, move, patience_ms);
    world->pace_ms = pace_ms;
    for (uint64_t steps = world_one_in(world, 2) ? world_draw(world, 30) : 0; steps; steps--)
        world_step(world, NEVER);
    world_trace(world, "a move from %s to %s has%s reached milestone %d", move->source->name,
                move->target->name, is_there ? "" : " not", milestone);
    return is_there && move->source->is_enlisted && move->target->is_enlisted;
}

static void maybe_abort(struct world *world)
{
    struct site *site = world_pick(world, site_is_serving);
    if (site && world_one_in(world, 4))
        operator_abort_a_move(site);
}

void an_end_of_a_move_dies(uint64_t seed)
{
    struct world *world = world_with_single_sources(seed);
    for (int round = 0; round < ROUNDS; round++) {
        struct move move;
        if (run_a_move(world, (enum milestone)world_draw(world, MILESTONE_COUNT), PATIENCE_MS,
                       &move)) {
            uint64_t choice = world_draw(world, 5);
            maybe_abort(world);
            if (choice < 3)
                faults_crash(move.target);
            if (choice >= 2)
                faults_crash(move.source);
            world_run(world, faults_draw_absence_ms(world) / 2);
        }
        faults_recover(world);
    }
    audit_and_end(world);
}

/* The move ends, and its source does not learn of it for longer than a seal lasts. */
static void deafen_source_at_the_end(struct world *world)
{
    struct move move;
    if (run_a_move(world, MILESTONE_END_PROPOSED, PATIENCE_MS, &move)) {
        faults_isolate(move.source, true, false);
        world_run(world, 3500);
    }
    faults_recover(world);
}

void an_end_of_a_move_is_cut_off(uint64_t seed)
{
    struct world *world = world_with_single_sources(seed);
    deafen_source_at_the_end(world);
    for (int round = 0; round < ROUNDS - 2; round++) {
        struct move move;
        if (run_a_move(world, MILESTONE_CAUGHT_UP + (int)world_draw(world, 3), PATIENCE_MS,
                       &move)) {
            struct site *victim = world_one_in(world, 3) ? move.target : move.source;
            uint64_t choice = world_draw(world, 5);
            maybe_abort(world);
            if (choice == 0)
                victim->is_paused = true;
            else
                faults_isolate(victim, choice != 1, choice < 3);
            world_run(world, world->dead_after_ms * 5 / 2);
            faults_resume(victim);
        }
        faults_recover(world);
    }
    audit_and_end(world);
}

static void judge_takeover(const struct move *move, uint64_t reported_end)
{
    const struct intake *intake = intake_of(move);
    const struct node *node = move->target->machine.node;
    const struct partition *partition = node ? broker_partition(&node->broker, move->id) : NULL;
    if (intake && intake->block == INTAKE_COPY_BEHIND)
        watch_count(SIGHT_COPY_BEHIND);
    EXPECT(!partition || !partition_is_owned(partition) ||
               partition->log.next_offset >= reported_end,
           "%s has taken over with a copy that is behind", move->target->name);
}

static struct move insist_on_a_move(struct world *world, enum milestone milestone)
{
    struct move move;
    world_run(world, 1000);
    for (uint64_t tries = 1; !run_a_move(world, milestone, tries * PATIENCE_MS, &move); tries++) {
        EXPECT(tries < 30, "no move gets as far as milestone %d", milestone);
        faults_recover(world);
    }
    return move;
}

static void keep_source_away(uint64_t seed, enum milestone milestone)
{
    struct world *world = world_with_single_sources(seed);
    struct move move = insist_on_a_move(world, milestone);
    const struct intake *intake = intake_of(&move);
    uint64_t reported_end = intake ? intake->source_end : 0;
    uint64_t choice = world_draw(world, 5);
    world->may_lose = true;
    world->changes_moves = false;
    faults_isolate(move.source, true, choice != 4);
    /* What it accepts from now on, the target never gets. A seal takes seconds to lapse. */
    for (int round = world_one_in(world, 4) ? 1 : 20; round > 0; round--) {
        produce_some(move.source, &move, 1);
        world_run(world, 160);
    }
    if (choice < 2)
        faults_crash(move.source);
    move.source->is_paused = choice == 2 && move.source->machine.node;
    world->pace_ms *= 2;
    world_run(world, 4 * world->dead_after_ms + 2000);
    judge_takeover(&move, reported_end);
    switchboard_heal(&world->board);
    faults_resume(move.source);
    faults_recover(world);
    audit_and_end(world);
}

void a_source_stays_away_from_a_whole_copy(uint64_t seed)
{
    keep_source_away(seed, seed % 4 ? MILESTONE_CAUGHT_UP : MILESTONE_SEALED);
}

void a_source_stays_away_from_a_partial_copy(uint64_t seed)
{
    keep_source_away(seed, MILESTONE_BEHIND);
}

/* The target hears nothing of the source for long enough, while that goes on serving. */
void the_ends_of_a_move_lose_each_other(uint64_t seed)
{
    struct world *world = world_with_single_sources(seed);
    struct move move = insist_on_a_move(world, MILESTONE_CAUGHT_UP);
    uint64_t dead_after_ms = world->dead_after_ms;
    bool is_source_first = world_one_in(world, 2);
    world->changes_members = world->changes_moves = false;
    world->may_lose = !is_source_first; /* If the target leads, the source is dead all the time. */
    faults_isolate(move.source, is_source_first, is_source_first);
    faults_separate(move.source, move.target);
    world_run(world, is_source_first ? dead_after_ms * 3 / 2 : dead_after_ms * 4);
    switchboard_heal(&world->board);
    faults_isolate(is_source_first ? move.target : move.source, true, true);
    world_run(world, is_source_first ? dead_after_ms * 3 : dead_after_ms * 3 / 2);
    switchboard_heal(&world->board);
    if (is_source_first)
        faults_separate(move.source, move.target);
    world_run(world, 1000);
    audit_and_end(world);
}

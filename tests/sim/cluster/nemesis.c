#include "sim/cluster/nemesis.h"

#include "meta/placement.h"
#include "sim/cluster/api/ocean.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/harms.h"

static bool is_possible(const struct world *world, const struct harm *fault, enum decay decay)
{
    return fault->decay <= decay && (!fault->feature || world_uses(world, fault->feature));
}

static const struct harm *fault_of_turn(const struct world *world, enum decay decay, uint64_t turn)
{
    const struct harm *takers[NEMESIS_FAULTS_MAX];
    size_t count = 0;
    for (const struct harm *fault = harms; fault < harms + harm_count; fault++) {
        if (fault->decay == decay && is_possible(world, fault, decay))
            takers[count++] = fault;
    }
    return count ? takers[turn % count] : NULL;
}

struct nemesis nemesis_draw(struct world *world, enum decay decay, uint64_t turn)
{
    struct nemesis nemesis = {world, .unlucky = world_pick(world, site_is_enlisted)};
    const struct harm *frequent = fault_of_turn(world, decay, turn);
    for (size_t i = 0; i < harm_count; i++) {
        /* The relics are there for nothing else. */
        if (&harms[i] == frequent || (world->relics && harms[i].feature == FEATURE_RELICS))
            nemesis.weights[i] = 8;
        else if (is_possible(world, &harms[i], decay) && world_one_in(world, 2))
            nemesis.weights[i] = 1 << world_draw(world, 3);
        nemesis.total_weight += nemesis.weights[i];
    }
    world->board.lost_answer_odds = world_one_in(world, 2) ? 0 : 25 << world_draw(world, 4);
    world->board.stall_odds = world_one_in(world, 2) ? 0 : 1000 << world_draw(world, 3);
    world->objects.fault_odds = world_one_in(world, 2) ? 0 : 8 << world_draw(world, 3);
    world->has_decay = decay != DECAY_NONE;
    if (world->ocean)
        world->ocean->fault_odds = world_one_in(world, 4) ? 0 : 8 << world_draw(world, 3);
    return nemesis;
}

void nemesis_free(struct nemesis *nemesis)
{
    image_free(&nemesis->image);
    buffer_free(&nemesis->old_metadata);
}

/* Often an end of a move, if there is one. */
static struct site *pick_victim(struct world *world)
{
    const struct catalogue *catalogue = world_catalogue(world);
    struct site *end = NULL;
    if (catalogue && catalogue->moves.count && !world_one_in(world, 3)) {
        const struct placement *placement = placement_of(
            catalogue, catalogue->moves.items[world_draw(world, catalogue->moves.count)]);
        end =
            world_member(world, catalogue,
                         world_one_in(world, 3) ? placement->target : placement_source(placement));
    }
    return end ? end : faults_pick_victim(world);
}

/* So that it holds what no other node has yet. */
static void keep_busy(struct site *site)
{
    for (uint64_t count = world_draw(site->world, 12); count > 0 && site_is_serving(site); count--)
        clients_act(site->world, site);
    for (uint64_t steps = world_draw(site->world, 30); steps > 0; steps--)
        world_step(site->world, site->world->now_ms + 10);
}

void nemesis_strike(struct nemesis *nemesis)
{
    size_t index = 0;
    for (uint64_t lot = world_draw(nemesis->world, nemesis->total_weight);
         lot >= nemesis->weights[index]; index++)
        lot -= nemesis->weights[index];
    const struct harm *fault = &harms[index];
    struct site *site = fault->decay ? nemesis->unlucky : pick_victim(nemesis->world);
    if (world_one_in(nemesis->world, 2))
        keep_busy(site);
    if (site->is_enlisted)
        watch_add(fault->sight, fault->strike(nemesis, site));
}

void nemesis_relent(struct nemesis *nemesis)
{
    struct world *world = nemesis->world;
    uint64_t choice = world_draw(world, 6);
    if (choice == 0)
        world_heal(world);
    else if (choice < 3)
        switchboard_heal(&world->board);
    SITES_EACH (site, world) {
        if (site->is_paused && world_one_in(world, 2))
            faults_resume(site);
        else if (world_one_in(world, 2))
            site_boot(site);
    }
}

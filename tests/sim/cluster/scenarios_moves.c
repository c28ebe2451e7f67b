/* scenarios_moves.c: a move is interrupted, at each of its steps. */
#include "meta/placement.h"
#include "moves/fetch.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/clients.h"
#include "sim/cluster/faults.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/scenarios.h"
#include "sim/cluster/watch.h"

#define ROUNDS 5

enum milestone {
    MILESTONE_KNOWN,
    MILESTONE_COPYING,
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
        intake && intake->has_begun,
        intake && intake->has_state,
        tenure_at(move->source, move->id) == TENURE_SEALED,
        handover && handover->is_proposing,
        tenure_at(move->target, move->id) == TENURE_OWNED,
    };
    return reached[move->milestone];
}

/* False if no move has come that far. */
static bool run_a_move(struct world *world, enum milestone milestone, struct move *move)
{
    struct site *site = world_pick(world, site_is_serving);
    *move = (struct move){clients_pick_family(world), .milestone = milestone};
    if (!site || !move->family)
        return false;
    const struct catalogue *catalogue = &site->machine.node->catalogue;
    enum role role = world_one_in(world, 3) ? (enum role)world_draw(world, ROLES) : ROLE_SOURCE;
    move->id = (struct partition_id){move->family->topics[role].id,
                                     role == ROLE_SOURCE && world_one_in(world, 2)};
    const struct placement *placement = placement_of(catalogue, move->id);
    move->source = placement ? world_member(world, catalogue, placement->owner) : NULL;
    move->target = move->source ? operator_move(site, move->id) : NULL;
    if (!move->target)
        return false;
    if (world_one_in(world, 2))
        faults_slow_disk(world_one_in(world, 3) ? move->source : move->target);
    uint64_t pace_ms = world->pace_ms;
    world->pace_ms = 8;
    bool is_there = world_run_until(world, has_reached, move, 1500);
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
    struct world *world = world_in_use(seed);
    for (int round = 0; round < ROUNDS; round++) {
        struct move move;
        if (run_a_move(world, (enum milestone)world_draw(world, MILESTONE_COUNT), &move)) {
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

void an_end_of_a_move_is_cut_off(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    for (int round = 0; round < ROUNDS - 1; round++) {
        struct move move;
        if (run_a_move(world, MILESTONE_CAUGHT_UP + world_draw(world, 3), &move)) {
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

void the_source_of_a_move_stays_away(uint64_t seed)
{
    struct world *world = world_in_use(seed);
    struct move move;
    world_run(world, 2000);
    while (!run_a_move(world, MILESTONE_COPYING + world_draw(world, 3), &move))
        faults_recover(world);
    const struct intake *intake = intake_of(&move);
    uint64_t reported_end = intake ? intake->source_end : 0;
    uint64_t choice = world_draw(world, 4);
    world->may_lose = true;
    /* What it accepts from now on, the target never gets. */
    faults_isolate(move.source, true, true);
    for (int i = 0; i < 3 && site_is_serving(move.source) &&
                    clients_partition_count(move.source, &move.family->topics[ROLE_SOURCE]);
         i++)
        clients_produce(move.source, move.family, move.id.index);
    world_run(world, world_draw(world, 200));
    if (choice < 2)
        faults_crash(move.source);
    move.source->is_paused = choice == 2 && move.source->machine.node;
    world->pace_ms *= 2;
    world_run(world, 5 * world->dead_after_ms + 2000);
    judge_takeover(&move, reported_end);
    switchboard_heal(&world->board);
    faults_resume(move.source);
    faults_recover(world);
    audit_and_end(world);
}

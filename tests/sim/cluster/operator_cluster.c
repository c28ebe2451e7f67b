/* operator_cluster.c: moves partitions, and adds and drains members. */
#include "base/memory.h"
#include "meta/placement.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/watch.h"

#define MEMBERS_KEPT 3

struct request {
    struct proposal proposal;
    struct world *world;
    enum meta_command_kind kind;
    uint32_t mask;
    bool is_pinned;
};

static void on_applied(struct proposal *proposal, enum meta_result result,
                       UNUSED const struct topic_config *config)
{
    struct request *request = CONTAINER_OF(proposal, struct request, proposal);
    request->world->open_requests--;
    if (result == META_OK) {
        watch_add(SIGHT_ABORTED_MOVE, request->kind == META_ABORT_MOVE);
        watch_add(SIGHT_PINNED_MOVE, request->is_pinned);
        watch_add(SIGHT_PROMOTION, request->kind == META_PROMOTE);
        watch_add(SIGHT_CHANGED_COPIES,
                  request->kind == META_UPDATE_TOPIC && (request->mask & 1U << TOPIC_REPLICAS));
    }
    free(request);
}

void operator_propose(struct site *site, const struct meta_command *command)
{
    struct request *request = NEW(struct request);
    *request =
        (struct request){{.done = on_applied},
                         site->world,
                         command->kind,
                         command->mask,
                         command->move.placement.is_pinned && command->kind == META_START_MOVE};
    site->world->open_requests++;
    consensus_propose(site_touch(site)->consensus, command, &request->proposal);
}

struct site *operator_move(struct site *site, struct partition_id id)
{
    struct world *world = site->world;
    const struct catalogue *catalogue = &site->machine.node->catalogue;
    const struct placement *placement = placement_of(catalogue, id);
    struct placement wanted = {.move_id = prng_next(&world->prng) | 1};
    uint64_t seen = 0;
    wanted.is_pinned = world_uses(world, FEATURE_PINS) && !world_one_in(world, 4);
    MEMBERS_EACH (member, catalogue) {
        if (placement && member->number != placement->owner && world_draw(world, ++seen) == 0)
            wanted.target = member->number;
    }
    if (wanted.target)
        operator_propose(
            site, &(struct meta_command){META_START_MOVE, .move = {id, .placement = wanted}});
    return world_member(world, catalogue, wanted.target);
}

void operator_abort_a_move(struct site *site)
{
    const struct catalogue *catalogue = &site->machine.node->catalogue;
    if (catalogue->moves.count == 0)
        return;
    struct partition_id id =
        catalogue->moves.items[world_draw(site->world, catalogue->moves.count)];
    operator_propose(
        site, &(struct meta_command){META_ABORT_MOVE,
                                     .move = {id, .placement = *placement_of(catalogue, id)}});
}

/* The member that has this machine's disk, removed or not. NULL if the node knows of none. */
static const struct member *member_of(const struct site *site, const struct site *wanted)
{
    const struct member *member =
        members_recall(&site->machine.node->catalogue, slice_of(wanted->name));
    const struct node *node = wanted->machine.node;
    return member && node && member->log_id == consensus_identity(node->consensus)->log_id ? member
                                                                                           : NULL;
}

void operator_dismiss_leaver(struct site *site)
{
    struct world *world = site->world;
    const struct member *member = world->leaver ? member_of(site, world->leaver) : NULL;
    if (!member || !member->is_removed || site == world->leaver)
        return;
    world_trace(world, "%s was removed", world->leaver->name);
    if (site_excuse_files(world->leaver, "set-aside"))
        EXPECT(world->may_lose || world->leaver->may_be_damaged, "%s has set data aside",
               world->leaver->name);
    site_dismiss(world->leaver);
    world->leaver = NULL;
    watch_count(SIGHT_REMOVED_MEMBER);
}

static bool is_vacant(const struct site *site)
{
    return !site->is_enlisted;
}

static bool can_spare_one(const struct site *site)
{
    size_t count = 0;
    SITES_EACH (other, site->world) {
        const struct member *member = member_of(site, other);
        if (!member || !node_is_serving(other->machine.node))
            return false;
        count++;
    }
    return count > MAX(MEMBERS_KEPT, site->world->most_copies);
}

void operator_toggle_drain(struct world *world)
{
    struct site *site = world_leader(world);
    const struct member *leaver = site && world->leaver ? member_of(site, world->leaver) : NULL;
    if (!leaver || site->is_stopping)
        return;
    world_trace(world, "%s %s", world->leaver->name, leaver->is_draining ? "stays" : "drains");
    operator_propose(site, &(struct meta_command){
                               META_MARK_MEMBER, .mask = META_DRAINING,
                               .member = {leaver->number, .is_draining = !leaver->is_draining}});
}

void operator_change_members(struct world *world)
{
    /* No other node, whose command could come late, and meet the next member of that name. */
    struct site *site = world_leader(world);
    if (!site || site->is_stopping)
        return;
    struct site *vacant = world_pick(world, is_vacant);
    operator_dismiss_leaver(site);
    if (!world->leaver && !world_one_in(world, 3) && can_spare_one(site))
        world->leaver = world_pick(world, site_is_enlisted);
    const struct member *leaver = world->leaver ? member_of(site, world->leaver) : NULL;
    if (leaver && (!leaver->is_draining || world_one_in(world, 8)))
        operator_toggle_drain(world);
    else if (vacant && world_one_in(world, 2))
        site_enlist(vacant);
}

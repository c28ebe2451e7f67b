/* convergence.c: what a cluster that is left alone must come to. */
#include "broker/links/cursor.h"
#include "broker/produce/ingress.h"
#include "cluster/raft_log.h"
#include "meta/placement.h"
#include "sim/cluster/api/shop.h"
#include "sim/cluster/audit.h"
#include "sim/cluster/operator.h"
#include "sim/cluster/shelves.h"

#define PATIENCE_MS 120000
#define CHECK_MS 100
#define CALM_MS_MAX 1500

/* These give NULL, or what is still amiss. */

const char *audit_copies_unrest(const struct copies *copies, const struct topic_config *topic)
{
    if (copies->is_leaderless)
        return "a partition has no leader";
    if (MAX(copies->count, 1) != topic_replicas(topic))
        return "the number of copies is wrong";
    COPIES_EACH (copy, copies) {
        if (!copy_is_caught_up(copy))
            return "a copy is not in sync";
    }
    return copies->heir ? "a leader has not yielded" : NULL;
}

static const char *partition_unrest(const struct node *node, const struct partition *partition)
{
    const struct placement *placement = placement_of(&node->catalogue, partition->log.id);
    const char *unrest =
        placement ? audit_copies_unrest(&placement->copies, partition->topic->config) : NULL;
    if (unrest)
        return unrest;
    if (placement && placement->owner != node->broker.self &&
        placement_has(placement, node->broker.self))
        return NULL;
    if (!partition_is_owned(partition))
        return partition_is_blank(partition) ? NULL : "an old copy is left";
    if (partition->tenure != TENURE_OWNED)
        return "a partition is frozen";
    if (partition->log.high_watermark < partition->log.next_offset)
        return "a write is not synced";
    ARRAY_EACH (cursor, &partition->linked_cursors) {
        if (!(*cursor)->link->paused && cursor_next_plan(*cursor) &&
            (*cursor)->written.offset < partition->log.next_offset)
            return "a link is behind";
    }
    return NULL;
}

const char *audit_partitions_unrest(const struct node *node)
{
    const char *unrest = NULL;
    ARRAY_EACH (member, &node->broker.topics.members) {
        const struct topic *topic = *member;
        if (!topic->config && !topic->is_ingress)
            return "a deleted topic is left";
        for (size_t i = 0; topic->config && !unrest && i < topic->partitions.count; i++)
            unrest = partition_unrest(node, topic->partitions.items[i]);
    }
    return unrest;
}

static const char *node_unrest(const struct site *site, const struct node *leader)
{
    const struct node *node = site->machine.node;
    const char *unrest = cluster_unreadiness(&node->cluster);
    if (unrest)
        return unrest;
    if (*consensus_applied(node->consensus) != *consensus_applied(leader->consensus))
        return "its metadata is behind";
    if (site->front && front_has_requests(site->front))
        return "a request is open";
    if (ingress_backlog(&node->broker))
        return "an ingress log is not empty";
    MEMBERS_EACH (member, &node->catalogue) {
        if (!cluster_can_reach(&node->cluster, member->number))
            return "it cannot reach a member";
    }
    return audit_partitions_unrest(node);
}

static const char *cluster_unrest(const struct node *leader, size_t site_count)
{
    const struct catalogue *catalogue = &leader->catalogue;
    struct consensus_status status = consensus_status(leader->consensus);
    MEMBERS_EACH (member, catalogue) {
        if (!member_can_receive(member))
            return member->is_dead ? "a member counts as dead" : "a member is draining";
    }
    if (members_count(catalogue) != site_count || status.voters + status.nonvoters != site_count)
        return "the members are not the nodes that run";
    if (status.is_reconfiguring || status.voters != (site_count >= 5 ? 5 : MIN(site_count, 3)))
        return "the number of voters is wrong";
    return catalogue->moves.count ? "a move is left" : NULL;
}

static const char *unrest(struct world *world, const struct site **where)
{
    struct site *leader = world_leader(world);
    size_t site_count = 0;
    if (!leader)
        return "there is no leader";
    *where = leader;
    operator_go_on(leader);
    operator_dismiss_leaver(leader);
    operator_promote(leader);
    if (world->shelves)
        shelves_make_room(leader);
    SITES_EACH (site, world)
        site_count++;
    const char *found = cluster_unrest(leader->machine.node, site_count);
    SITES_EACH (site, world) {
        if (!found)
            found = node_unrest(*where = site, leader->machine.node);
    }
    if (!found && world->shop && shop_open(leader))
        found = "the shop is not open";
    if (!found)
        found = audit_imbalance(&(*where = leader)->machine.node->catalogue);
    return found || (!world->open_requests && operator_is_done(world)) ? found
                                                                       : "a request is open";
}

static void expect_same_catalogues(struct world *world)
{
    struct buffer first = {0};
    struct buffer other = {0};
    SITES_EACH (site, world) {
        other.size = 0;
        raft_log_write_state(&site->machine.node->catalogue, 1, first.size ? &other : &first);
        EXPECT(!other.size || slice_equal(buffer_slice(&first), buffer_slice(&other)),
               "the catalogue of %s differs", site->name);
    }
    buffer_free(&first);
    buffer_free(&other);
}

void audit_convergence(struct world *world)
{
    uint64_t end_ms = world->now_ms + PATIENCE_MS;
    world->pace_ms = 0;
    /* For a while on end, since the leader plans its moves only now and then. */
    uint64_t enough_ms = MIN(world->dead_after_ms / 2, CALM_MS_MAX);
    for (uint64_t calm_ms = 0; calm_ms <= enough_ms; world_run(world, CHECK_MS)) {
        const struct site *where = world->sites;
        const char *found = unrest(world, &where);
        EXPECT(world->now_ms < end_ms, "the cluster does not come to rest: at %s, %s", where->name,
               found ? found : "it does for a moment");
        calm_ms = found ? 0 : calm_ms + CHECK_MS;
        if (calm_ms > enough_ms)
            break;
    }
    expect_same_catalogues(world);
}

/* departures.c: what keeps a member from leaving, and its removal once nothing does. */
#include "cluster/controller.h"
#include "meta/placement.h"

#define INQUIRY_PATIENCE_MS 2000
#define INQUIRY_EVERY_MS 250

#define BIT(hindrance) (1U << HINDRANCE_##hindrance)

static uint32_t refusals_with(const struct cluster *cluster, const struct member *leaver,
                              struct member_load load)
{
    unsigned staying = 0;
    unsigned receivers = 0;
    MEMBERS_EACH (member, cluster->catalogue) {
        staying += member != leaver && !member->is_draining;
        receivers += member != leaver && member_can_receive(member);
    }
    bool is_voter = controller_is_voter(cluster, leaver->number);
    /* Those who do not vote yet can be promoted first. */
    bool keeps_majority = controller_keeps_quorum_without(cluster, leaver->number) ||
                          receivers > MAX(staying, VOTERS_MIN) / 2;
    return (is_voter && staying < VOTERS_MIN ? BIT(BELOW_MIN_VOTERS) : 0) |
           (is_voter && !keeps_majority ? BIT(NO_HEALTHY_MAJORITY) : 0) |
           (load.owned && !receivers ? BIT(NO_RECEIVERS) : 0) |
           (load.owned && leaver->is_dead ? BIT(OWNER_DEAD) : 0);
}

uint32_t departures_refusals(const struct cluster *cluster, const struct member *member)
{
    return refusals_with(cluster, member, placement_load(cluster->catalogue, member->number));
}

static void on_backlog(struct rpc *rpc, const struct slice *answer)
{
    struct controller *controller = CONTAINER_OF(rpc, struct controller, inquiry);
    struct codec codec = {.in = answer ? *answer : SLICE("")};
    struct backlog backlog = {0};
    backlog_code(&codec, &backlog);
    controller->inquiry_hindrances = !backlog.is_draining                  ? BIT(STATUS_UNAVAILABLE)
                                     : backlog.produces || backlog.records ? BIT(DISPATCH_BACKLOG)
                                                                           : 0;
    controller->tick_ms = 0;
}

/* False while there is no fresh answer. Each answer is used once. */
static bool inquire(struct cluster *cluster, const struct member *member, uint32_t *hindrances)
{
    struct controller *controller = &cluster->controller;
    uint64_t now_ms = host_steady_ms(cluster->host);
    bool is_fresh = now_ms < controller->inquiry_ms + 2 * INQUIRY_PATIENCE_MS;
    if (rpc_is_open(&controller->inquiry))
        return false;
    if (controller->inquired == member->number && is_fresh) {
        controller->inquired = 0;
        *hindrances = controller->inquiry_hindrances;
        return true;
    }
    if (!cluster_can_reach(cluster, member->number)) {
        *hindrances = BIT(STATUS_UNAVAILABLE);
        return true;
    }
    if ((controller->inquired && is_fresh) || now_ms < controller->inquiry_ms + INQUIRY_EVERY_MS)
        return false;
    controller->inquiry.done = on_backlog;
    controller->inquiry_ms = now_ms;
    if (rpc_call(&controller->inquiry, cluster_peer(cluster, member->number), WIRE_BACKLOG,
                 SLICE(""), INQUIRY_PATIENCE_MS))
        controller->inquired = member->number;
    return false;
}

static bool awaits_successor(const struct cluster *cluster, const struct member *leaver)
{
    unsigned staying = 0;
    MEMBERS_EACH (member, cluster->catalogue)
        staying += !member->is_draining && controller_is_voter(cluster, member->number);
    return controller_is_voter(cluster, leaver->number) &&
           (staying < VOTERS_MIN || !controller_keeps_quorum_without(cluster, leaver->number));
}

void departures_step(struct cluster *cluster, const struct member *member)
{
    struct member_load load = placement_load(cluster->catalogue, member->number);
    bool is_crowded = load.outbound == 0 && cluster->catalogue->moves.count == MOVES_MAX;
    uint32_t hindrances = refusals_with(cluster, member, load) |
                          (load.inbound ? BIT(MOVE_TARGET) : 0) |
                          (load.owned && is_crowded ? BIT(MOVE_BUDGET_FULL) : 0);
    bool is_bare = !hindrances && !load.owned && !awaits_successor(cluster, member);
    if (is_bare && member->number == cluster_self(cluster)) {
        hindrances = BIT(LEADER_TRANSFER);
        if (member->hindrances == hindrances)
            cluster_hand_over(cluster);
    } else if (is_bare && !inquire(cluster, member, &hindrances)) {
        return;
    }
    uint32_t mask = is_bare && !hindrances ? META_REMOVED : META_HINDRANCES;
    if (mask == META_REMOVED || hindrances != member->hindrances)
        controller_propose(
            cluster, &(struct meta_command){META_MARK_MEMBER, .mask = mask,
                                            .member = {member->number, .hindrances = hindrances}});
}

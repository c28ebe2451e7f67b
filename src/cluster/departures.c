/* departures.c: what keeps a member from leaving, and its removal once nothing does. */
#include "base/memory.h"
#include "cluster/controller.h"
#include "meta/placement.h"
#include "meta/replicas.h"

#define INQUIRY_PATIENCE_MS 2000
#define INQUIRY_EVERY_MS 250

#define BIT(hindrance) (1U << HINDRANCE_##hindrance)

/* Whether a member that has no partitions left has anything else to finish. */
struct backlog_inquiry {
    struct rpc rpc;
    uint32_t member;
    uint64_t asked_ms;
    bool has_answer;
    uint32_t drain_number;
    uint32_t hindrances;
};

static uint32_t refusals_with(const struct cluster *cluster, const struct member *leaver,
                              struct member_load load)
{
    unsigned staying = 0;
    unsigned others = 0;
    unsigned receivers = 0;
    bool has_successor = false;
    MEMBERS_EACH (member, cluster->catalogue) {
        staying += member != leaver && !member->is_draining &&
                   (!member->is_dead || controller_is_voter(cluster, member->number));
        others += member != leaver && !member->is_draining;
        receivers += member != leaver && member_can_receive(member);
        has_successor |=
            member_can_receive(member) && !controller_is_voter(cluster, member->number);
    }
    bool is_voter = controller_is_voter(cluster, leaver->number);
    bool keeps_majority = controller_keeps_quorum_without(cluster, leaver->number) ||
                          (has_successor && receivers > MAX(staying, VOTERS_MIN) / 2);
    bool are_too_few =
        is_voter ? staying < VOTERS_MIN : members_would_be_too_few(cluster->catalogue, leaver);
    return (are_too_few ? BIT(BELOW_MIN_VOTERS) : 0) |
           (is_voter && !keeps_majority ? BIT(NO_HEALTHY_MAJORITY) : 0) |
           (load.owned && !receivers ? BIT(NO_RECEIVERS) : 0) |
           (replicas_most(cluster->catalogue) > MAX(others, 1) ? BIT(BELOW_REPLICAS) : 0) |
           (load.owned && leaver->is_dead ? BIT(OWNER_DEAD) : 0);
}

uint32_t departures_refusals(const struct cluster *cluster, const struct member *member)
{
    return refusals_with(cluster, member, placement_load(cluster->catalogue, member->number));
}

static void on_backlog(struct rpc *rpc, const struct slice *answer)
{
    struct backlog_inquiry *inquiry = CONTAINER_OF(rpc, struct backlog_inquiry, rpc);
    struct codec codec = {.in = answer ? *answer : SLICE("")};
    struct backlog backlog = {0};
    backlog_code(&codec, &backlog);
    inquiry->has_answer = true;
    inquiry->drain_number = backlog.drain_number;
    inquiry->hindrances = !backlog.is_draining                  ? BIT(STATUS_UNAVAILABLE)
                          : backlog.produces || backlog.records ? BIT(DISPATCH_BACKLOG)
                                                                : 0;
}

static struct backlog_inquiry *inquiry_into(struct controller *controller, uint32_t member)
{
    ARRAY_EACH (inquiry, &controller->inquiries) {
        if ((*inquiry)->member == member)
            return *inquiry;
    }
    struct backlog_inquiry *inquiry = *ARRAY_PUSH(&controller->inquiries) =
        NEW(struct backlog_inquiry);
    *inquiry = (struct backlog_inquiry){{.done = on_backlog}, .member = member};
    return inquiry;
}

void departures_free(struct cluster *cluster)
{
    ARRAY_EACH (inquiry, &cluster->controller.inquiries)
        free(*inquiry);
    ARRAY_FREE(&cluster->controller.inquiries);
}

/* False while there is no fresh answer. Each answer is used once. */
static bool inquire(struct cluster *cluster, const struct member *member, uint32_t *hindrances)
{
    struct backlog_inquiry *inquiry = inquiry_into(&cluster->controller, member->number);
    uint64_t now_ms = host_steady_ms(cluster->host);
    bool is_fresh = inquiry->has_answer && now_ms < inquiry->asked_ms + 2 * INQUIRY_PATIENCE_MS;
    inquiry->has_answer = false;
    *hindrances = is_fresh && inquiry->drain_number == member->drain_number
                      ? inquiry->hindrances
                      : BIT(STATUS_UNAVAILABLE);
    if (is_fresh || rpc_is_open(&inquiry->rpc) || now_ms < inquiry->asked_ms + INQUIRY_EVERY_MS)
        return is_fresh;
    inquiry->asked_ms = now_ms;
    return !rpc_call(&inquiry->rpc, cluster_peer(cluster, member->number), WIRE_BACKLOG, SLICE(""),
                     INQUIRY_PATIENCE_MS);
}

/* While a successor is being promoted. If there is none, that is among the refusals. */
static bool is_needed_to_vote(const struct cluster *cluster, const struct member *leaver)
{
    unsigned staying = 0;
    MEMBERS_EACH (member, cluster->catalogue)
        staying += !member->is_draining && controller_is_voter(cluster, member->number);
    return controller_is_voter(cluster, leaver->number) &&
           (staying < VOTERS_MIN || !controller_keeps_quorum_without(cluster, leaver->number));
}

/* Before its removal, after which it may be switched off at once. */
static bool take_vote(struct cluster *cluster, const struct member *leaver)
{
    return !controller_is_voter(cluster, leaver->number) ||
           consensus_set_role(cluster->consensus, leaver->number, NULL, RAFT_STANDBY);
}

/* While a partition is leaving, no other needs to be counted. */
static struct member_load load_of(const struct catalogue *catalogue, uint32_t member)
{
    struct member_load load = {0};
    ARRAY_EACH (id, &catalogue->moves) {
        const struct placement *placement = placement_of(catalogue, *id);
        load.outbound += placement_source(placement) == member;
        load.owned += placement->owner == member;
        load.followed += placement->owner != member && placement_source(placement) == member;
        load.inbound += placement->target == member;
    }
    return load.outbound ? load : placement_load(catalogue, member);
}

void departures_step(struct cluster *cluster, const struct member *member)
{
    struct member_load load = load_of(cluster->catalogue, member->number);
    bool has_copies = load.owned || load.followed;
    bool is_crowded = load.outbound == 0 && cluster->catalogue->moves.count == MOVES_MAX;
    uint32_t hindrances = refusals_with(cluster, member, load) |
                          (load.inbound ? BIT(MOVE_TARGET) : 0) |
                          (has_copies && is_crowded ? BIT(MOVE_BUDGET_FULL) : 0);
    bool is_bare = !hindrances && !has_copies && !is_needed_to_vote(cluster, member);
    if (is_bare && member->number == cluster_self(cluster)) {
        hindrances = BIT(LEADER_TRANSFER);
        if (member->hindrances == hindrances)
            cluster_hand_over(cluster);
    } else if (is_bare && !(take_vote(cluster, member) && inquire(cluster, member, &hindrances))) {
        return;
    }
    uint32_t mask = is_bare && !hindrances ? META_REMOVED : META_HINDRANCES;
    if (mask == META_REMOVED || hindrances != member->hindrances)
        controller_propose(
            cluster, &(struct meta_command){META_MARK_MEMBER, .mask = mask,
                                            .member = {member->number, .hindrances = hindrances,
                                                       .drain_number = member->drain_number}});
}

#include "cluster/controller.h"

#include "meta/placement.h"

#define TICK_MS 100
#define VOTERS_MAX 5
#define COUNT_EVERY_MS 1000
/* After a change among the members, for others that come at the same time. */
#define PLAN_DELAY_MS 1000

static void on_applied(struct proposal *proposal, enum meta_result result,
                       UNUSED const struct topic_config *topic)
{
    struct controller *controller = CONTAINER_OF(proposal, struct controller, proposal);
    controller->is_proposing = false;
    if (result != META_OK)
        controller->count_ms = 0;
}

void controller_propose(struct cluster *cluster, const struct meta_command *command)
{
    struct controller *controller = &cluster->controller;
    if (controller->is_proposing)
        return;
    controller->is_proposing = true;
    controller->proposal.done = on_applied;
    controller->proposal.is_leaders_own = true;
    consensus_propose(cluster->consensus, command, &controller->proposal);
}

static uint64_t time_led_ms(const struct cluster *cluster)
{
    return host_steady_ms(cluster->host) - consensus_status(cluster->consensus).leading_since_ms;
}

bool controller_is_settled(const struct cluster *cluster)
{
    return time_led_ms(cluster) >= cluster->options.dead_after_ms * 2 / 5;
}

const struct raft_server *controller_server_named(const struct cluster *cluster, struct slice name)
{
    const struct raft_configuration *servers = consensus_servers(cluster->consensus);
    for (unsigned i = 0; i < servers->n; i++) {
        struct slice rest = slice_of(servers->servers[i].address);
        if (slice_equal(slice_cut(&rest, '@'), name))
            return &servers->servers[i];
    }
    return NULL;
}

bool controller_is_voter(const struct cluster *cluster, uint32_t number)
{
    const struct raft_server *server = consensus_server(cluster->consensus, number);
    return server && server->role == RAFT_VOTER;
}

static unsigned live_voters_but(const struct cluster *cluster, uint32_t number)
{
    unsigned count = 0;
    MEMBERS_EACH (member, cluster->catalogue)
        count += member->number != number && !member->is_dead &&
                 controller_is_voter(cluster, member->number);
    return count;
}

bool controller_keeps_quorum_without(const struct cluster *cluster, uint32_t number)
{
    unsigned others =
        consensus_status(cluster->consensus).voters - controller_is_voter(cluster, number);
    return live_voters_but(cluster, number) > others / 2;
}

static void watch_liveness(struct cluster *cluster, const struct member *member)
{
    uint64_t dead_after_ms = cluster->options.dead_after_ms;
    uint64_t silence_ms = cluster_silence_ms(cluster, member->number);
    bool changes = member->is_dead
                       ? cluster_can_reach(cluster, member->number) && silence_ms < dead_after_ms
                       : MIN(silence_ms, time_led_ms(cluster)) >= dead_after_ms &&
                             live_voters_but(cluster, member->number) >
                                 consensus_status(cluster->consensus).voters / 2;
    if (!changes || cluster->controller.is_proposing)
        return;
    LOG(cluster->host->logger, WARN, member->is_dead ? "a member is alive" : "a member is dead",
        LOG_TEXT("node", member->name.data));
    controller_propose(
        cluster, &(struct meta_command){META_MARK_MEMBER, .mask = META_DEAD,
                                        .member = {member->number, .is_dead = !member->is_dead}});
}

static enum attendance attendance_of(void *context, const struct member *member)
{
    const struct cluster *cluster = context;
    if (member->is_dead &&
        cluster_silence_ms(cluster, member->number) >= cluster_give_up_ms(cluster))
        return ATTENDANCE_GONE;
    return !member->is_dead && cluster_can_reach(cluster, member->number) ? ATTENDANCE_HERE
                                                                          : ATTENDANCE_AWAY;
}

static void clear_dead_targets(struct cluster *cluster)
{
    ARRAY_EACH (id, &cluster->catalogue->moves) {
        const struct placement *placement = placement_of(cluster->catalogue, *id);
        const struct member *target = members_get(cluster->catalogue, placement->target);
        if (!placement->copies.is_leaderless &&
            (!target || attendance_of(cluster, target) == ATTENDANCE_GONE)) {
            controller_propose(
                cluster,
                &(struct meta_command){META_ABORT_MOVE, .move = {*id, .placement = *placement}});
            return;
        }
    }
}

static bool is_fit_to_vote(const struct cluster *cluster, const struct member *member)
{
    return member_can_receive(member) && cluster_can_reach(cluster, member->number) &&
           consensus_is_level(cluster->consensus, member->number);
}

/* So that the successors of those who leave get a vote first, and keep it. */
static unsigned count_staying_voters(const struct cluster *cluster)
{
    unsigned count = consensus_status(cluster->consensus).voters;
    ARRAY_EACH (member, &cluster->catalogue->members)
        count -= (member->is_draining || member->is_removed) &&
                 controller_is_voter(cluster, member->number);
    return count;
}

/* A sole voter waits for two: with one more, losing either would stop the cluster for good. */
static void choose_voters(struct cluster *cluster)
{
    unsigned staying = count_staying_voters(cluster);
    unsigned others = 0;
    const struct member *promoted = NULL;
    const struct member *runner_up = NULL;
    const struct member *demoted = NULL;
    MEMBERS_EACH (member, cluster->catalogue) {
        bool is_voter = controller_is_voter(cluster, member->number);
        others += !is_voter && !member->is_draining;
        if (!is_voter && is_fit_to_vote(cluster, member)) {
            runner_up = promoted;
            promoted = member;
        }
        if (is_voter && !member->is_draining && member->number != cluster_self(cluster) &&
            (!demoted || !cluster_can_reach(cluster, member->number)))
            demoted = member;
    }
    unsigned wanted = staying + others >= VOTERS_MAX ? VOTERS_MAX : VOTERS_MIN;
    bool needs_more = staying < wanted && staying + others >= wanted;
    bool is_sole = consensus_status(cluster->consensus).voters == 1;
    if (needs_more && is_sole && runner_up)
        consensus_share_vote(cluster->consensus, runner_up->number, promoted->number);
    else if (needs_more && !is_sole && promoted)
        consensus_set_role(cluster->consensus, promoted->number, NULL, RAFT_VOTER);
    else if (demoted && staying > wanted &&
             controller_keeps_quorum_without(cluster, demoted->number))
        consensus_set_role(cluster->consensus, demoted->number, NULL, RAFT_STANDBY);
}

static bool can_reach(void *cluster, uint32_t member)
{
    return cluster_can_reach(cluster, member);
}

static void rebalance(struct cluster *cluster, uint64_t now_ms)
{
    struct controller *controller = &cluster->controller;
    uint64_t receivers = 0;
    MEMBERS_EACH (member, cluster->catalogue)
        receivers += member_can_receive(member) ? member->log_id : 0;
    if (receivers != controller->receivers)
        controller->plan_ms = now_ms + MIN(PLAN_DELAY_MS, cluster->options.dead_after_ms / 3);
    if (receivers != controller->receivers || !controller->has_more_moves)
        controller->count_ms = 0;
    controller->receivers = receivers;
    if (controller->is_proposing || cluster->catalogue->moves.count == MOVES_MAX ||
        (now_ms < controller->plan_ms && !controller->has_more_moves))
        return;

    struct meta_command command = {.kind = META_START_MOVE};
    controller->plan_ms = now_ms + cluster->options.dead_after_ms / 3;
    if (now_ms >= controller->count_ms) {
        controller->count_ms = now_ms + COUNT_EVERY_MS;
        balance_count(&controller->balance, cluster->catalogue, can_reach, cluster);
        copy_balance_count(&controller->copy_balance, cluster->catalogue, attendance_of, cluster);
    }
    controller->has_more_moves =
        balance_next_move(&controller->balance, cluster->catalogue, &command.move.partition,
                          &command.move.placement.target) ||
        copy_balance_next_move(&controller->copy_balance, cluster->catalogue, &command.move);
    command.move.placement.move_id = host_random(cluster->host) | 1;
    command.move.placement.move_started_ms = host_wall_ms(cluster->host);
    if (controller->has_more_moves)
        controller_propose(cluster, &command);
}

static void dismiss(struct cluster *cluster, const struct member *member, uint64_t now_ms)
{
    struct controller *controller = &cluster->controller;
    /* One that was forgotten may still have a vote, which raises the majority. */
    if (controller_is_voter(cluster, member->number)) {
        consensus_set_role(cluster->consensus, member->number, NULL, RAFT_STANDBY);
        return;
    }
    if (!controller->removal_ms)
        controller->removal_ms = now_ms + TICK_MS;
    if (now_ms >= controller->removal_ms &&
        consensus_set_role(cluster->consensus, member->number, NULL, ROLE_NONE))
        controller->removal_ms = 0;
}

uint64_t controller_poll(struct cluster *cluster)
{
    struct controller *controller = &cluster->controller;
    struct consensus_status status = consensus_status(cluster->consensus);
    if (!status.is_leader || !cluster->has_checked_in || cluster->is_leaving)
        return NEVER;
    uint64_t now_ms = host_steady_ms(cluster->host);
    if (now_ms < controller->tick_ms && status.applied == controller->applied)
        return controller->tick_ms;
    controller->tick_ms = now_ms + TICK_MS;
    controller->applied = status.applied;

    ARRAY_EACH (member, &cluster->catalogue->members) {
        if (!member->is_removed)
            watch_liveness(cluster, member);
        else if (member->number == cluster_self(cluster))
            cluster_hand_over(cluster);
        else if (consensus_server(cluster->consensus, member->number))
            dismiss(cluster, member, now_ms);
    }
    elections_poll(cluster, now_ms);
    if (controller_is_settled(cluster))
        choose_voters(cluster);
    clear_dead_targets(cluster);
    MEMBERS_EACH (member, cluster->catalogue) {
        if (member->is_draining)
            departures_step(cluster, member);
    }
    if (members_count(cluster->catalogue) > 1)
        rebalance(cluster, now_ms);
    return controller->tick_ms;
}

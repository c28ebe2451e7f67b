/* members.c: lists the cluster's nodes, and decommissions or forgets one. */
#include "api/cluster/members.h"

#include "api/call/change.h"
#include "api/call/render.h"
#include "api/cluster/node_status.h"
#include "api/handlers.h"
#include "base/json_put.h"
#include "cluster/controller.h"
#include "meta/placement.h"

static const struct {
    const char *code;
    const char *message;
} hindrances[HINDRANCE_COUNT] = {
    {"below_min_voters", "fewer than 3 voters would remain; add a node first"},
    {"no_healthy_majority", "too few of the remaining voters are alive"},
    {"no_receivers", "no other live node can take its partitions"},
    {"owner_dead", "it is dead and owns partitions; bring it back, or start an empty node under "
                   "its id to give their messages up"},
    {"below_replicas", "a topic has more replicas than nodes would remain; add a node first"},
    {"move_target", "partitions are still moving to it"},
    {"dispatch_backlog", "it holds messages that their owners do not have yet"},
    {"node_status_unavailable", "it does not answer, and may hold messages that no other node has"},
    {"move_budget_full", "its partitions wait for other moves to end"},
    {"leader_transfer", "it is handing its leadership over"},
};

const char *hindrance_code(enum hindrance hindrance)
{
    return hindrances[hindrance].code;
}

static void render_reasons(struct buffer *out, const char *field, uint32_t bits)
{
    const char *separator = "";
    buffer_printf(out, ",\"%s\":[", field);
    for (int i = 0; i < HINDRANCE_COUNT; i++) {
        if (!(bits & 1U << i))
            continue;
        buffer_printf(out, "%s{\"code\":\"%s\",\"message\":\"%s\"}", separator, hindrances[i].code,
                      hindrances[i].message);
        separator = ",";
    }
    buffer_put_char(out, ']');
}

static struct slice without_scheme(struct slice url)
{
    const char *slash = url.size ? memrchr(url.data, '/', url.size) : NULL;
    return slash ? slice_after(url, (size_t)(slash + 1 - url.data)) : url;
}

static void render_member(struct call *call, const struct member *member)
{
    struct buffer *out = &call->exchange->answer;
    const struct cluster *cluster = call->api->cluster;
    struct member_load load = placement_load(cluster->catalogue, member->number);
    buffer_printf(out, "{\"id\":\"%.*s\",\"addr\":", SLICE_PRINT(member->name));
    json_put_string(out, without_scheme(member->url));
    buffer_put_text(out, ",\"rack\":");
    json_put_string(out, member->rack);
    buffer_printf(out, ",\"status\":\"%s\"", member->is_dead ? "dead" : "alive");
    render_boolean(out, ",\"draining\":", member->is_draining);
    render_number(out, ",\"owned_partitions\":", load.owned);
    render_number(out, ",\"followed_partitions\":", load.followed);
    render_number(out, ",\"outbound_moves\":", load.outbound);
    render_boolean(out, ",\"voter\":", controller_is_voter(cluster, member->number));
    render_boolean(out,
                   ",\"leader\":", consensus_status(cluster->consensus).leader == member->number);
    render_number(
        out, ",\"heartbeat_age_seconds\":", cluster_silence_ms(cluster, member->number) / 1000);
    if (member->hindrances)
        render_reasons(out, "decommission_blocked", member->hindrances);
    if (call->gathering)
        node_status_render(call, member);
    buffer_put_char(out, '}');
}

static void reply_members(struct call *call)
{
    struct buffer *out = &call->exchange->answer;
    const char *separator = "";
    buffer_put_text(out, "{\"members\":[");
    MEMBERS_EACH (member, call->api->catalogue) {
        buffer_put_text(out, separator);
        render_member(call, member);
        separator = ",";
    }
    buffer_put_text(out, "]}");
    call_reply_json(call, 200);
}

void handle_list_members(struct call *call, const struct request *request)
{
    if (!freshness_ensure_if_asked(call, &request->query))
        return;
    bool with_detail;
    if (!query_flag(call, &request->query, "detail", &with_detail))
        return;
    if (with_detail)
        node_status_gather(call, reply_members);
    else
        reply_members(call);
}

void handle_list_nodes(struct call *call, UNUSED const struct request *request)
{
    struct buffer *out = &call->exchange->answer;
    const char *separator = "";
    buffer_put_text(out, "{\"nodes\":[");
    MEMBERS_EACH (member, call->api->catalogue) {
        if (!member_can_receive(member))
            continue;
        buffer_printf(out, "%s{\"id\":\"%.*s\",\"url\":", separator, SLICE_PRINT(member->name));
        json_put_string(out, member->url);
        buffer_put_char(out, '}');
        separator = ",";
    }
    buffer_put_text(out, "]}");
    call_reply_json(call, 200);
}

const struct member *member_or_refuse(struct call *call, struct slice name)
{
    const struct member *member = members_find(call->api->catalogue, name);
    if (!member)
        call_refuse(call, 404, "member not found",
                    "there is no member \"%.*s\"; GET /v1/cluster/members lists them",
                    EXCERPT(name));
    return member;
}

bool partition_of_path(struct call *call, struct partition_id *id)
{
    struct slice text;
    uint64_t index;
    if (!endpoint_operand(call, &text) || !query_count(call, "partition", text, &index))
        return false;
    audit_set_detail(call, text);
    const struct topic_config *topic =
        catalogue_find(call->api->catalogue, endpoint_resource(call));
    *id = (struct partition_id){topic ? topic->id : 0, (uint32_t)MIN(index, UINT32_MAX)};
    return placement_of(call->api->catalogue, *id) ||
           call_refuse(call, 404, "partition is not assigned",
                       "there is no such topic or partition");
}

static void set_draining(struct call *call, const struct member *member, bool is_draining)
{
    change_propose(call,
                   &(struct meta_command){META_MARK_MEMBER, .mask = META_DRAINING,
                                          .member = {member->number, .is_draining = is_draining}},
                   change_reply_empty);
}

static void reply_dry_run(struct call *call, const struct member *member, uint32_t refusals)
{
    struct buffer *out = &call->exchange->answer;
    struct member_load load = placement_load(call->api->catalogue, member->number);
    buffer_printf(out, "{\"member\":\"%.*s\"", SLICE_PRINT(member->name));
    render_boolean(out, ",\"would_decommission\":", !refusals);
    render_reasons(out, "reasons", refusals);
    render_boolean(out, ",\"voter\":", controller_is_voter(call->api->cluster, member->number));
    render_number(out, ",\"owned_partitions\":", load.owned);
    render_number(out, ",\"inbound_moves\":", load.inbound);
    buffer_put_char(out, '}');
    call_reply_json(call, 200);
}

void handle_decommission(struct call *call, const struct request *request)
{
    bool is_dry_run;
    if (!query_flag(call, &request->query, "dry_run", &is_dry_run))
        return;
    const struct member *member = member_or_refuse(call, endpoint_resource(call));
    if (!member)
        return;
    uint32_t refusals = departures_refusals(call->api->cluster, member);
    if (is_dry_run) {
        reply_dry_run(call, member, refusals);
    } else if (refusals && consensus_status(call->api->consensus).leader) {
        struct buffer *out = &call->exchange->answer;
        buffer_printf(out, "{\"error\":\"cannot decommission %.*s: %s\"", SLICE_PRINT(member->name),
                      hindrances[__builtin_ctz(refusals)].message);
        render_reasons(out, "reasons", refusals);
        buffer_put_char(out, '}');
        call_reply_json(call, 409);
    } else if (refusals) {
        change_refuse_leaderless(call);
    } else {
        set_draining(call, member, true);
    }
}

void handle_cancel_decommission(struct call *call, const struct request *request)
{
    if (query_get(&request->query, "dry_run")) {
        call_refuse_invalid(call, "invalid argument: a cancel has no dry_run");
        return;
    }
    const struct member *member = member_or_refuse(call, endpoint_resource(call));
    if (member)
        set_draining(call, member, false);
}

static void reply_forgotten(struct call *call, const struct meta_command *command,
                            UNUSED const struct topic_config *topic)
{
    buffer_printf(&call->exchange->answer, "{\"id\":\"%.*s\"", SLICE_PRINT(command->member.name));
    render_boolean(&call->exchange->answer,
                   ",\"voter\":", controller_is_voter(call->api->cluster, command->member.number));
    buffer_put_char(&call->exchange->answer, '}');
    call_reply_json(call, 200);
}

static bool may_forget(struct call *call, uint32_t number, bool has_record)
{
    const struct cluster *cluster = call->api->cluster;
    uint32_t leader = consensus_status(cluster->consensus).leader;
    if (!leader)
        return change_refuse_leaderless(call);
    if (number == leader)
        return call_refuse_invalid(call, "invalid argument: the leader cannot be forgotten");
    if (has_record)
        return call_refuse(call, 409, "that node is a member", "decommission it instead");
    if (placement_load(cluster->catalogue, number).owned)
        return call_refuse(call, 409, "partitions are assigned to that node", "start it");
    return !controller_is_voter(cluster, number) ||
           (controller_is_settled(cluster) && controller_keeps_quorum_without(cluster, number)) ||
           call_refuse(call, 409, "the remaining voters might lack a quorum",
                       "they must be alive, under a leader that is not new");
}

/* The leader takes a removed member out of Raft. */
void handle_forget(struct call *call, UNUSED const struct request *request)
{
    struct slice name = endpoint_resource(call);
    const struct member *member = members_find(call->api->catalogue, name);
    const struct raft_server *server = controller_server_named(call->api->cluster, name);
    uint32_t number = member ? member->number : server ? (uint32_t)server->id : 0;
    if (!number || (!member && members_recall(call->api->catalogue, name)))
        call_refuse(call, 404, "member not found", "Raft has no server \"%.*s\"", EXCERPT(name));
    else if (may_forget(call, number, member))
        change_propose(call,
                       &(struct meta_command){META_PUT_MEMBER,
                                              .member = {number, .name = name, .is_removed = true}},
                       reply_forgotten);
}

/* export_lane.c: sends one lane's shipments, a request at a time. */
#include "base/memory.h"
#include "remotes/export.h"

#define THROTTLE_MS_MAX 60000

/* A request, which may outlive its lane. */
struct flight {
    struct export_lane *lane; /* NULL once nobody waits for it. */
    struct site *site;
    struct https_call *call;
};

static void end_shipment(struct export_lane *lane, bool is_stored)
{
    struct remotes *remotes = lane->export->remotes;
    struct shipment *shipment = lane->shipment;
    list_remove(&lane->waiting);
    timers_cancel(&remotes->timers, &lane->retry);
    ARRAY_FREE(&lane->records);
    lane->shipment = NULL;
    if (shipment)
        shipment_end(shipment,
                     is_stored && shipment->source && partition_takes_writes(shipment->source));
    remotes->has_news = true;
}

void lane_let_go(struct export_lane *lane, bool at_once)
{
    if (lane->flight && !at_once)
        return;
    if (lane->flight) {
        struct https *https = lane->export->remotes->https;
        lane->flight->lane = NULL;
        https->cancel(https, lane->flight->call);
        lane->flight = NULL;
    }
    end_shipment(lane, false);
}

static void on_retry(struct timer *timer)
{
    lane_let_go(CONTAINER_OF(timer, struct export_lane, retry), false);
}

/* With NEVER, it waits for its export's check. */
static void stall(struct export_lane *lane, uint64_t wait_ms)
{
    struct remotes *remotes = lane->export->remotes;
    ARRAY_FREE(&lane->records);
    shipment_unload(lane->shipment);
    lane->retry.fire = on_retry;
    if (wait_ms != NEVER)
        timers_set(&remotes->timers, &lane->retry,
                   host_steady_ms(remotes->cluster->host) + wait_ms);
}

/* False once it has passed them all. */
static bool pass_piece(struct export_lane *lane)
{
    lane->sent += lane->piece;
    if (lane->sent == lane->records.count) {
        end_shipment(lane, true);
        return false;
    }
    shipment_advance(lane->shipment, lane->records.items[lane->sent].offset, lane->piece);
    lane->export->remotes->has_news = true;
    return true;
}

static void on_answer(struct https_call *call);

/* False if the piece had nothing for this target. */
static bool send_piece(struct export_lane *lane, struct site *site)
{
    const struct target *target = &lane->export->target;
    uint64_t own_id = site->remotes->cluster->catalogue->cluster_id;
    struct https_call *call = site_request(
        site, true, "/v1/topics/", export_stub(lane->export)->stub->topic, "/produce/batch");
    buffer_reserve(&call->body, lane->shipment->bytes + lane->records.count * 96);
    lane->piece =
        batch_json_put(&call->body, lane->records.items + lane->sent,
                       MIN(lane->records.count - lane->sent, lane->piece_max), target, own_id);
    if (call->body.size == 0) {
        https_call_free(call);
        return false;
    }
    if (target->takes_streams)
        buffer_printf(&call->headers, "X-Leat-Stream: %s%c",
                      topic_id_format(lane->shipment->stream ^ own_id).digits, '\0');
    call->may_compress = target->takes_zstd && site_config(site)->limits[REMOTE_COMPRESSION];
    call->done = on_answer;
    call->context = lane->flight = NEW(struct flight);
    *lane->flight = (struct flight){lane, site, call};
    site_send(site, call);
    return true;
}

static void go_on(struct export_lane *lane)
{
    struct site *site = export_ready_site(lane->export);
    if (!lane->shipment->source)
        end_shipment(lane, false);
    else if (!site)
        stall(lane, NEVER);
    else if (site->in_flight >= site_config(site)->limits[REMOTE_MAX_IN_FLIGHT])
        list_append(&site->waiting_lanes, &lane->waiting);
    else
        while (!send_piece(lane, site) && pass_piece(lane))
            continue;
}

void lanes_take_turns(struct site *site)
{
    const struct remote_config *config = site_config(site);
    for (struct list *link; config && site->in_flight < config->limits[REMOTE_MAX_IN_FLIGHT] &&
                            (link = list_take_first(&site->waiting_lanes));)
        go_on(CONTAINER_OF(link, struct export_lane, waiting));
}

static void join_line(struct export_lane *lane)
{
    struct site *site = export_ready_site(lane->export);
    if (site && !list_is_empty(&site->waiting_lanes))
        list_append(&site->waiting_lanes, &lane->waiting);
    else
        go_on(lane);
}

void lane_take(struct export_lane *lane, struct shipment *shipment)
{
    if (lane->shipment)
        lane_let_go(lane, true);
    lane->shipment = shipment;
    lane->sent = 0;
    outgoing_read(shipment, &lane->records);
    join_line(lane);
}

static enum condition judge(const struct https_call *call)
{
    enum condition condition = condition_of(call);
    if (condition != CONDITION_RUNNING || call->status == 202)
        return condition;
    switch (call->status) {
    case 400:
    case 409:
        return CONDITION_REJECTED_RECORD;
    case 401:
        return CONDITION_AUTH_FAILED;
    case 403:
        return CONDITION_FORBIDDEN;
    case 404:
        return condition_has_error(call, "") ? CONDITION_TARGET_MISSING
                                             : CONDITION_NO_BATCH_PRODUCE;
    case 405:
        return CONDITION_NO_BATCH_PRODUCE;
    case 413:
        return CONDITION_RECORD_TOO_LARGE;
    default: /* Only a 202 says that it was stored. */
        return CONDITION_UNAVAILABLE;
    }
}

static uint64_t wait_after(struct export_lane *lane, const struct https_call *call)
{
    int64_t seconds;
    lane->backoff_ms = CLAMP(2 * lane->backoff_ms, BACKOFF_MIN_MS, STALL_RETRY_MS);
    if (lane->condition == CONDITION_THROTTLED &&
        slice_to_int64(https_header(call, "retry-after"), &seconds) && seconds > 0)
        return (uint64_t)MIN(seconds, THROTTLE_MS_MAX / 1000) * 1000;
    if (condition_is_passing(lane->condition))
        return lane->backoff_ms;
    if (condition_is_about_record(lane->condition))
        return STALL_RETRY_MS;
    /* What answers next may be another topic of that name, or give other rights. */
    if (lane->export->knows_target)
        export_doubt_target(lane->export);
    return NEVER;
}

static void report(const struct export_lane *lane)
{
    struct export *export = lane->export;
    struct host *host = export->remotes->cluster->host;
    const struct topic_entry *stub = export_stub(export);
    uint64_t now_ms = host_steady_ms(host);
    bool is_known = !condition_is_about_record(lane->condition) &&
                    lane->condition == export->logged && now_ms < export->quiet_until_ms;
    if (!stub || is_known || export->remotes->is_stopping)
        return;
    export->logged = lane->condition;
    export->quiet_until_ms = now_ms + STALL_RETRY_MS;
    LOG(host->logger, WARN, "a remote child is held up", LOG_TEXT("link", stub->config.name),
        LOG_NUMBER("partition", lane->key.partition), LOG_NUMBER("offset", lane->blocked_offset),
        LOG_TEXT("state", condition_name(lane->condition)));
}

static void meet_refusal(struct export_lane *lane, const struct https_call *call,
                         enum condition condition)
{
    if (condition_is_about_record(condition) && lane->piece > 1) {
        lane->piece_max = lane->piece / 2;
        join_line(lane);
        return;
    }
    lane->blocked_offset = lane->records.items[lane->sent].offset;
    bool is_new = condition != lane->condition;
    lane->condition = condition;
    if (is_new)
        report(lane);
    stall(lane, wait_after(lane, call));
}

static void on_answer(struct https_call *call)
{
    struct flight flight = *(struct flight *)call->context;
    struct export_lane *lane = flight.lane;
    enum condition condition = judge(call);
    free(call->context);
    site_take_back(flight.site, lane ? condition : flight.site->last_error);
    if (!lane)
        return;
    lane->flight = NULL;
    if (condition != CONDITION_RUNNING) {
        meet_refusal(lane, call, condition);
        return;
    }
    struct host *host = lane->export->remotes->cluster->host;
    lane->condition = CONDITION_RUNNING;
    lane->success_ms = host_wall_ms(host);
    lane->backoff_ms = 0;
    lane->piece_max = lane->piece_max < PACKER_RECORDS_MAX ? 2 * lane->piece_max : SIZE_MAX;
    if (condition_is_passing(lane->export->verdict))
        lane->export->verdict = CONDITION_RUNNING;
    if (pass_piece(lane))
        join_line(lane);
}

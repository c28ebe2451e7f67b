/* lag.c: GET .../lag: how far behind a group is. */
#include "api/handlers.h"
#include "api/queue_query.h"
#include "api/render.h"
#include "api/tour.h"

#define WINDOW_S 60
/* A backlog that has grown by less than one part in this many of the acks has not grown. */
#define SLACK 20

static void add(struct lag *sum, const struct lag *part)
{
    for (int state = 0; state < MESSAGE_STATES; state++)
        sum->counts[state] += part->counts[state];
    sum->produced += part->produced;
    sum->leased += part->leased;
    sum->acked += part->acked;
    sum->expired_unacked += part->expired_unacked;
    sum->waiting_consumers += part->waiting_consumers;
    sum->max_delivery_count = MAX(sum->max_delivery_count, part->max_delivery_count);
    sum->oldest_age_ms = MAX(sum->oldest_age_ms, part->oldest_age_ms);
    sum->last_produce_ms = MAX(sum->last_produce_ms, part->last_produce_ms);
    sum->last_consume_ms = MAX(sum->last_consume_ms, part->last_consume_ms);
    sum->last_replay_ms = MAX(sum->last_replay_ms, part->last_replay_ms);
}

static const char *state_of(const struct lag *lag, uint64_t unacked)
{
    const uint64_t *counts = lag->counts;
    uint64_t growth = MIN(lag->produced - MIN(lag->produced, lag->acked),
                          counts[MESSAGE_READY] + counts[MESSAGE_BLOCKED]);
    if (lag->acked)
        return growth > lag->acked / SLACK ? "slow" : "keeping_up";
    if (counts[MESSAGE_IN_FLIGHT] || (lag->leased && unacked))
        return "stuck";
    if (counts[MESSAGE_READY])
        return lag->waiting_consumers ? "keeping_up" : "no_consumers";
    return "idle";
}

static void render_lag(struct buffer *out, const struct lag *lag, bool is_paused)
{
    uint64_t unacked = 0;
    for (int state = 0; state < MESSAGE_STATES; state++) {
        buffer_put_char(out, ',');
        render_field(out, message_state_names[state], lag->counts[state]);
        unacked += lag->counts[state];
    }
    render_number(out, ",\"unacked\":", unacked);
    render_number(out, ",\"max_delivery_count\":", lag->max_delivery_count);
    render_number(out, ",\"oldest_unacked_age_ms\":", lag->oldest_age_ms);
    render_thousandths(out, ",\"in_rate\":", lag->produced * PER_MILLE / WINDOW_S);
    render_thousandths(out, ",\"ack_rate\":", lag->acked * PER_MILLE / WINDOW_S);
    if (lag->acked > lag->produced)
        render_thousandths(out, ",\"drain_seconds\":",
                           unacked * WINDOW_S * PER_MILLE / (lag->acked - lag->produced));
    else
        buffer_put_text(out, ",\"drain_seconds\":null");
    buffer_printf(out, ",\"state\":\"%s\"", is_paused ? "paused" : state_of(lag, unacked));
    render_number(out, ",\"expired_unacked\":", lag->expired_unacked);
    render_number(out, ",\"last_produce_at_ms\":", lag->last_produce_ms);
    render_number(out, ",\"last_consume_at_ms\":", lag->last_consume_ms);
    render_number(out, ",\"last_replay_at_ms\":", lag->last_replay_ms);
}

static void render_partitions(struct buffer *out, const struct tour *tour, bool is_paused)
{
    const char *prefix = ",\"partitions\":[{\"partition\":";
    for (size_t i = 0; i < tour->count; i++) {
        if (tour->stops[i].result != BROKER_OK)
            continue;
        render_number(out, prefix, i);
        render_lag(out, &tour->stops[i].answer.lag, is_paused);
        prefix = "},{\"partition\":";
    }
    buffer_put_text(out, "}]");
}

static void reply(struct call *call, const struct topic *topic, const struct tour *tour)
{
    const struct group_entry *group =
        groups_get(topic_entry_of(topic->config), tour->order.group_id);
    struct lag sum = {0};
    size_t answered = 0;
    for (size_t i = 0; i < tour->count; i++) {
        answered += tour->stops[i].result == BROKER_OK;
        add(&sum, &tour->stops[i].answer.lag);
    }
    if (!group) {
        queue_refuse_gone_group(call);
        return;
    }
    if (!answered) {
        tour_refuse(call, tour->stops);
        return;
    }
    struct buffer *out = &call->exchange->answer;
    buffer_printf(out, "{\"topic\":\"%s\",\"group\":\"%.*s\"", topic->config->name,
                  SLICE_PRINT(group->config.name));
    render_lag(out, &sum, group->config.is_paused);
    if (answered < tour->count)
        buffer_put_text(out, ",\"partial\":true");
    render_partitions(out, tour, group->config.is_paused);
    buffer_put_char(out, '}');
    call_reply_json(call, 200);
}

void handle_lag(struct call *call, const struct request *request)
{
    const struct topic_config *topic = request->topic->config;
    const struct group_config *group = queue_group(call, request);
    if (group)
        tour_start(call, &(struct task_order){TASK_LAG, {topic->id, 0}, .group_id = group->id},
                   topic->settings[TOPIC_PARTITIONS], reply);
}

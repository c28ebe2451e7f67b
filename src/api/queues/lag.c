/* lag.c: GET .../lag: how far behind a group is. */
#include "api/call/render.h"
#include "api/call/tour.h"
#include "api/handlers.h"
#include "api/queues/queue_query.h"

#define WINDOW_S 60

static void render_lag(struct buffer *out, const struct lag *lag, bool is_paused)
{
    uint64_t unacked = lag_unacked(lag);
    for (int state = 0; state < MESSAGE_STATES; state++) {
        buffer_put_char(out, ',');
        render_field(out, message_state_names[state], lag->counts[state]);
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
    buffer_printf(out, ",\"state\":\"%s\"", lag_state_name(lag_state(lag, is_paused)));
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
        lag_add(&sum, &tour->stops[i].answer.lag);
    }
    if (!group) {
        call_refuse_gone_group(call);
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

#include "api/consume/ack_order.h"

#include "api/queues/queue_query.h"
#include "base/utf8.h"
#include "model/api_terms.h"

static bool read_action(struct call *call, const struct query *query, struct ack_draft *draft)
{
    struct slice extend = query_text(query, "extend");
    enum settle_action *action = &draft->order->action;
    bool is_dead;
    if (!query_flag(call, query, "dead", &is_dead))
        return false;
    draft->is_in_query[ACK_ACTION] = extend.size || is_dead;
    if (extend.size == 0 || slice_is(extend, "false"))
        *action = is_dead ? SETTLE_DEAD : SETTLE_ACK;
    else if (slice_is(extend, "true") || slice_is(extend, "1"))
        *action = SETTLE_EXTEND;
    else if (slice_is(extend, "0"))
        *action = SETTLE_NACK;
    else
        return call_refuse_invalid(
            call, "invalid extend: \"%.*s\"; use true or 1 to extend, 0 to nack, false to ack",
            EXCERPT(extend));
    return !is_dead || *action == SETTLE_DEAD ||
           call_refuse_invalid(call, "invalid argument: dead cannot be used with extend");
}

bool ack_order_read_query(struct call *call, const struct request *request, struct ack_draft *draft)
{
    const struct query *query = &request->query;
    const struct slice *delay = query_get(query, "delay");
    const struct slice *reason = query_get(query, "reason");
    struct settle_order *order = draft->order;
    if (!read_action(call, query, draft) || !query_flag(call, query, "sync", &order->is_sync) ||
        !queue_visibility(call, query, &order->visibility_ms) ||
        (delay && !query_duration(call, "delay", *delay, &order->delay_ms)))
        return false;
    const struct group_config *group = queue_group(call, request);
    if (!group)
        return false;
    order->topic_id = request->topic->id;
    order->group_id = group->id;
    if (reason)
        order->reason = slice_copy(*reason);
    draft->is_in_query[ACK_DELAY] = order->has_delay = delay != NULL;
    draft->is_in_query[ACK_VISIBILITY] = order->visibility_ms != 0;
    draft->is_in_query[ACK_REASON] = reason != NULL;
    draft->has_dead_letters =
        group_failure_policy(request->topic->config, group).dead_letter.topic_id != 0;
    return true;
}

static void read_action_word(struct body *body, enum settle_action *action)
{
    static const char *const words[] = {
        [SETTLE_ACK] = "ack", [SETTLE_EXTEND] = "extend", [SETTLE_NACK] = "nack", NULL};
    int index = body_choice(body, words);
    if (index >= 0)
        *action = (enum settle_action)index;
}

void ack_order_read_field(struct body *body, enum ack_field field, struct ack_draft *draft)
{
    struct settle_order *order = draft->order;
    if (body_take_null(body))
        return;
    if (draft->is_in_query[field])
        body_reject(body, "%s cannot be used when the query says that too", body->field);
    else if (field == ACK_ACTION)
        read_action_word(body, &order->action);
    else if (field == ACK_DELAY)
        order->has_delay = body_count(body, &order->delay_ms);
    else if (field == ACK_VISIBILITY)
        body_range(body, VISIBILITY_MS_MIN, VISIBILITY_MS_MAX, &order->visibility_ms);
    else
        slice_replace(&order->reason, body_text(body));
}

bool ack_order_refuse_dead(struct call *call)
{
    return call_refuse(call, 409, NO_DEAD_LETTERS,
                       "set dead_letter on the topic or the group first; nothing was changed");
}

bool ack_order_check(struct call *call, const struct ack_draft *draft)
{
    const struct settle_order *order = draft->order;
    bool is_failure = order->action == SETTLE_NACK || order->action == SETTLE_DEAD;
    if (order->visibility_ms && order->action != SETTLE_EXTEND)
        return call_refuse_invalid(call, "invalid argument: a visibility goes only with an extend");
    if (order->has_delay && order->action != SETTLE_NACK)
        return call_refuse_invalid(call, "invalid argument: a delay goes only with a nack");
    if (order->reason.size && !is_failure)
        return call_refuse_invalid(
            call, "invalid argument: a reason goes only with a nack, or with dead");
    if (order->delay_ms > HOLD_MS_MAX)
        return call_refuse_invalid(call, "invalid delay: it must be at most 365 days");
    if (order->reason.size > REASON_BYTES_MAX || !utf8_is_valid(order->reason))
        return call_refuse_invalid(call, "invalid reason: it must be at most %d bytes of UTF-8",
                                   REASON_BYTES_MAX);
    return order->action != SETTLE_DEAD || draft->has_dead_letters || ack_order_refuse_dead(call);
}

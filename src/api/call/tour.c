#include "api/call/tour.h"

#include <inttypes.h>

#include "api/endpoints.h"
#include "api/guard/gate.h"
#include "base/memory.h"
#include "model/api_terms.h"

void tour_drop(struct call *call)
{
    struct tour *tour = call->tour;
    if (!tour)
        return;
    for (size_t i = 0; i < tour->count; i++)
        slice_free(tour->stops[i].answer.messages);
    task_order_free(&tour->order);
    free(tour);
    call->tour = NULL;
}

static void go_on(struct timer *timer)
{
    struct tour *tour = CONTAINER_OF(timer, struct tour, resume);
    struct call *call = tour->call;
    const struct topic *topic = broker_topic(call->api->broker, tour->order.partition.topic_id);
    if (!topic)
        call_refuse_no_topic(call);
    else if (gate_renew_or_refuse(call) && access_check_endpoint(call, topic->config))
        tour->then(call, topic, tour);
}

/* The call cannot go on from here: a callback must not call the broker. */
static void on_answer(struct task_command *command, enum broker_result result,
                      const struct task_answer *answer)
{
    struct stop *stop = CONTAINER_OF(command, struct stop, command);
    stop->result = result;
    if (answer) {
        stop->answer = *answer;
        stop->answer.messages = slice_copy(answer->messages);
    }
    if (--stop->tour->open_count == 0)
        timers_set(&stop->tour->call->api->timers, &stop->tour->resume, 0);
}

void tour_start(struct call *call, const struct task_order *order, size_t count, tour_end *then)
{
    struct tour *tour = memory_zeroed(1, sizeof *tour + count * sizeof *tour->stops);
    tour->call = call;
    tour->then = then;
    tour->resume.fire = go_on;
    tour->order = task_order_copy(order);
    tour->open_count = tour->count = count;
    tour_drop(call);
    call->tour = tour;
    for (uint32_t i = 0; i < count; i++) {
        struct stop *stop = &tour->stops[i];
        *stop = (struct stop){{tour->order, on_answer}, .tour = tour};
        stop->command.order.partition.index += i;
        gateway_task(call->api->gateway, &stop->command);
    }
}

static void serve_anew(struct call *call, UNUSED const struct topic *topic, const struct tour *tour)
{
    for (size_t i = 0; i < tour->count; i++) {
        if (tour->stops[i].result != BROKER_OK) {
            tour_refuse(call, &tour->stops[i]);
            return;
        }
    }
    endpoint_serve(call);
}

const struct tour *tour_of(struct call *call, const struct task_order *order, size_t count)
{
    const struct tour *tour = call->tour;
    if (tour && tour->count == count && tour->order.group_id == order->group_id &&
        tour->order.partition.topic_id == order->partition.topic_id)
        return tour;
    tour_start(call, order, count, serve_anew);
    return NULL;
}

bool tour_refuse(struct call *call, const struct stop *stop)
{
    const struct task_order *order = &stop->command.order;
    uint32_t index = order->partition.index;
    enum broker_result result = stop->result;
    if (result == BROKER_NO_TOPIC)
        return call_refuse_no_topic(call);
    if (result == BROKER_NO_GROUP)
        return call_refuse_gone_group(call);
    if (result == BROKER_FAILED)
        return call_refuse(call, 500, "the disk failed", "the node is stopping");
    if (result == BROKER_NO_SPACE)
        return call_refuse_no_space(call);
    if (result == BROKER_BUSY)
        return call_refuse(call, 503, "the partition is busy; retry later",
                           "partition %" PRIu32 " could not read its messages in time", index);
    if (order->kind >= TASK_ACK && order->kind < TASK_POSITIONS &&
        (result == BROKER_NO_ANSWER || result == BROKER_IN_DOUBT))
        return call_refuse(call, 503, "the change was not confirmed, and " WORDS_IN_DOUBT " last",
                           "the owner of partition %" PRIu32 ", or its copies, did not answer",
                           index);
    return call_refuse(call, 503, "partition owner is down; retry later",
                       "no node serves partition %" PRIu32 " now", index);
}

/* workload_wait.c: consumers that wait on empty topics, and ask again when they time out. */
#include <inttypes.h>

#include "load/workload.h"

#define POLL_MS 10000
/* A broker's timers may be coarse. */
#define POLL_EARLY_MS_MAX 500

struct waiter {
    const struct plan *plan;
    struct meter *meter;
    struct request poll;
};

static bool wait_next(void *state, struct turn *turn, struct error *error)
{
    struct waiter *waiter = state;
    if (turn->reply) {
        uint64_t waited_ms = (meter_now_ns() - turn->sent_ns) / NS_PER_MS;
        if (turn->reply->deliveries.count)
            return error_set(error, "a message came, but the topics must be empty");
        if (waited_ms < POLL_MS - POLL_EARLY_MS_MAX)
            return error_set(error, "a poll of %d ms ended after %" PRIu64, POLL_MS, waited_ms);
        meter_record(waiter->meter, turn->sent_ns, 1);
        if (workload_time_is_up(waiter->plan, waiter->meter))
            return true;
    }
    request_set_topic(&waiter->poll, turn->connection % waiter->plan->topic_count);
    turn->next = &waiter->poll;
    return true;
}

bool workload_wait(const struct plan *plan, struct engine *engine, struct meter *meter,
                   struct error *error)
{
    if (!plan->duration_ns)
        return error_set(error, "wait needs --seconds");

    struct waiter waiter = {.plan = plan, .meter = meter, .poll.style = plan->style};
    plan->protocol->build_consume(&waiter.poll, 1, POLL_MS);
    bool ok = workload_measure(plan, engine, meter, wait_next, &waiter, error);
    request_free(&waiter.poll);
    return ok;
}

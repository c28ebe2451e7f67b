/* workload_create.c: creates topics. */
#include "load/workload.h"

struct creator {
    const struct plan *plan;
    struct meter *meter;
    struct request create;
    uint64_t next_topic;
};

static bool create_next(void *state, struct turn *turn, UNUSED struct error *error)
{
    struct creator *creator = state;
    if (turn->reply)
        meter_record(creator->meter, turn->sent_ns, 1);
    if (creator->next_topic < creator->plan->topic_count) {
        request_set_topic(&creator->create, creator->next_topic++);
        turn->next = &creator->create;
    }
    return true;
}

bool workload_create(const struct plan *plan, struct engine *engine, struct meter *meter,
                     struct error *error)
{
    struct creator creator = {.plan = plan, .meter = meter, .create.style = plan->style};
    plan->protocol->build_create(&creator.create);
    bool ok = workload_measure(plan, engine, meter, create_next, &creator, error);
    request_free(&creator.create);
    return ok;
}

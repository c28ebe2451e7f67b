/* workload_produce.c: sends numbered messages, singly or in batches. */
#include "load/message.h"
#include "load/workload.h"

struct producer {
    const struct plan *plan;
    struct meter *meter;
    struct request produce;
    uint64_t request_count;
    uint64_t next_number;
    uint64_t end_number;
};

static bool produce_next(void *state, struct turn *turn, UNUSED struct error *error)
{
    struct producer *producer = state;
    const struct plan *plan = producer->plan;
    if (turn->reply)
        meter_record(producer->meter, turn->sent_ns, plan->batch_size);
    if (producer->end_number - producer->next_number < plan->batch_size ||
        workload_time_is_up(plan, producer->meter))
        return true;

    if (plan->topic_count > 1)
        request_set_topic(&producer->produce, producer->request_count++ % plan->topic_count);
    request_set_numbers(&producer->produce, producer->next_number);
    producer->next_number += plan->batch_size;
    turn->next = &producer->produce;
    return true;
}

bool workload_produce(const struct plan *plan, struct engine *engine, struct meter *meter,
                      struct error *error)
{
    if (!plan->message_count && !plan->duration_ns)
        return error_set(error, "produce needs --messages or --seconds");
    if (plan->message_count % plan->batch_size)
        return error_set(error, "--messages must be a multiple of --batch");

    struct producer producer = {
        .plan = plan,
        .meter = meter,
        .next_number = plan->first_number,
        .end_number = MESSAGE_COUNT_MAX,
    };
    if (plan->message_count)
        producer.end_number = MIN(producer.end_number, plan->first_number + plan->message_count);
    plan->protocol->build_produce(&producer.produce, plan->batch_size);
    bool ok = workload_measure(plan, engine, meter, produce_next, &producer, error);
    request_free(&producer.produce);
    return ok;
}

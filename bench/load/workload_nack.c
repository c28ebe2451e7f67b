/* workload_nack.c: a consumer whose every job fails. */
#include "load/workload.h"

struct nacker {
    const struct plan *plan;
    struct meter *meter;
    struct request consume;
    struct request nack;
    uint64_t began_ns;
    size_t held_count; /* Messages whose nack is in flight; 0 while a consume is. */
};

static bool nack_next(void *state, struct turn *turn, struct error *error)
{
    struct nacker *nacker = state;
    if (nacker->held_count) {
        meter_record(nacker->meter, nacker->began_ns, nacker->held_count);
        nacker->held_count = 0;
    } else if (turn->reply) {
        nacker->began_ns = turn->sent_ns;
        nacker->held_count = turn->reply->deliveries.count;
        if (!nacker->held_count)
            return error_set(error, "a consume found nothing to nack");
        nacker->plan->protocol->build_nack(&nacker->nack, turn->reply);
        turn->next = &nacker->nack;
        return true;
    }
    if (nacker->meter->message_count < nacker->plan->message_count)
        turn->next = &nacker->consume;
    return true;
}

bool workload_nack(const struct plan *plan, struct engine *engine, struct meter *meter,
                   struct error *error)
{
    if (!plan->message_count || plan->connection_count != 1)
        return error_set(error, "nack needs --messages, and --connections 1");

    struct nacker nacker = {
        .plan = plan,
        .meter = meter,
        .consume.style = plan->style,
        .nack.style = plan->style,
    };
    plan->protocol->build_consume(&nacker.consume, plan->batch_size, 0);
    bool ok = workload_measure(plan, engine, meter, nack_next, &nacker, error);
    request_free(&nacker.consume);
    request_free(&nacker.nack);
    return ok;
}

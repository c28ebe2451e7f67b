/* workload_relay.c: times each message from its producer to a waiting consumer, on one clock. */
#include <inttypes.h>

#include "base/memory.h"
#include "load/ledger.h"
#include "load/producer.h"

#define POLL_MS 250
/* A message counts as lost once it is this late and a poll finds nothing. */
#define PATIENCE_NS (5 * NS_PER_SECOND)
#define JOURNEYS_MAX 10000000

struct journey {
    uint64_t sent_ns;
    uint64_t accepted_ns;
    uint64_t delivered_ns;
};

struct relay {
    const struct plan *plan;
    struct meter *meter;
    struct producer producer;
    struct ledger ledger;
    struct request poll;
    struct request ack;
    struct journey *journeys; /* By place. */
    bool *is_acking;          /* For each connection. */
};

static bool all_accepted(const struct relay *relay)
{
    return relay->meter->message_count == relay->ledger.expected_count;
}

static void produce_next(struct relay *relay, struct turn *turn)
{
    if (turn->reply) {
        struct journey *journey = &relay->journeys[relay->producer.places[turn->connection]];
        journey->sent_ns = turn->sent_ns;
        journey->accepted_ns = meter_now_ns();
        relay->meter->message_count++;
        /* So the rate is the producers', whatever the delay. */
        if (all_accepted(relay))
            meter_stop(relay->meter);
    }
    producer_take_turn(&relay->producer, turn);
}

static bool more_may_come(const struct relay *relay)
{
    if (!all_accepted(relay))
        return true;
    uint64_t last_due_ns =
        relay->meter->started_ns + relay->meter->elapsed_ns + relay->plan->delay_ms * NS_PER_MS;
    return relay->ledger.seen_count < relay->ledger.expected_count &&
           meter_now_ns() < last_due_ns + PATIENCE_NS;
}

static bool settle(struct relay *relay, struct turn *turn, struct error *error)
{
    uint64_t place;
    if (!ledger_record(&relay->ledger, turn->reply->deliveries.items[0].payload, &place, error))
        return false;
    relay->journeys[place].delivered_ns = meter_now_ns();
    relay->plan->protocol->build_ack(&relay->ack, turn->reply);
    request_set_topic(&relay->ack, relay->plan->read_topic);
    turn->next = &relay->ack;
    return true;
}

/* A consumer ends only on an empty poll, so that a second copy of the last message is seen. */
static bool consume_next(struct relay *relay, struct turn *turn, struct error *error)
{
    bool *is_acking = &relay->is_acking[turn->connection];
    bool polled = turn->reply && !*is_acking;
    *is_acking = polled && turn->reply->deliveries.count;
    if (*is_acking)
        return settle(relay, turn, error);
    if (!polled || more_may_come(relay))
        turn->next = &relay->poll;
    return true;
}

/* The consumers have the first turns, so they wait before anything is sent. */
static bool relay_next(void *state, struct turn *turn, struct error *error)
{
    struct relay *relay = state;
    if (workload_relay_consumes_on(relay->plan, turn->connection))
        return consume_next(relay, turn, error);
    produce_next(relay, turn);
    return true;
}

/* The broker stores a message at some time between its sending and its acceptance. Only the first
 * of these can prove a delivery early, and a delivery may overtake the second. */
static bool record_journeys(struct relay *relay, struct error *error)
{
    for (uint64_t place = 0; place < relay->ledger.expected_count; place++) {
        const struct journey *journey = &relay->journeys[place];
        uint64_t delay_ns = relay->plan->delay_ms * NS_PER_MS;
        if (journey->delivered_ns < journey->sent_ns + delay_ns)
            return error_set(error, "message %" PRIu64 " came %" PRIu64 " us early",
                             relay->plan->first_number + place,
                             (journey->sent_ns + delay_ns - journey->delivered_ns) / NS_PER_US);
        uint64_t ended_ns = journey->delivered_ns - delay_ns;
        *ARRAY_PUSH(&relay->meter->latencies.ns) = ended_ns - MIN(journey->accepted_ns, ended_ns);
        *ARRAY_PUSH(&relay->meter->totals.ns) = ended_ns - producer_due_ns(&relay->producer, place);
    }
    return true;
}

static bool run(struct relay *relay, struct engine *engine, struct error *error)
{
    const struct plan *plan = relay->plan;
    uint64_t count = relay->producer.end_place;
    if (count < 1 || count > JOURNEYS_MAX)
        return error_set(error, "relay times 1 to %d messages, not %" PRIu64, JOURNEYS_MAX, count);

    relay->journeys = memory_zeroed(count, sizeof(struct journey));
    relay->is_acking = memory_zeroed(plan->connection_count, sizeof(bool));
    ledger_init(&relay->ledger, plan->style.form, plan->first_number, 1, count);
    plan->protocol->build_consume(&relay->poll, 1, POLL_MS);
    request_set_topic(&relay->poll, plan->read_topic);

    meter_start(relay->meter);
    return engine_run(engine, plan->connection_count, relay_next, relay, error) &&
           ledger_check_whole(&relay->ledger, error) && record_journeys(relay, error);
}

bool workload_relay(const struct plan *plan, struct engine *engine, struct meter *meter,
                    struct error *error)
{
    if (!plan->rate || plan->connection_count < 2 || plan->batch_size > 1 || plan->topic_count > 1)
        return error_set(error, "relay needs --rate and two connections, and takes neither "
                                "--batch nor --topics");

    struct relay relay = {
        .plan = plan,
        .meter = meter,
        .poll.style = plan->style,
        .ack.style = plan->style,
    };
    if (!producer_init(&relay.producer, plan, meter, error))
        return false;
    bool ok = run(&relay, engine, error);
    producer_free(&relay.producer);
    ledger_free(&relay.ledger);
    request_free(&relay.poll);
    request_free(&relay.ack);
    free(relay.journeys);
    free(relay.is_acking);
    return ok;
}

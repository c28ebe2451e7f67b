/* bench.c: `bench`, a quick measure of a server. Each worker keeps one request under way. */
#include <inttypes.h>

#include "base/duration.h"
#include "base/memory.h"
#include "cli/client/answer.h"
#include "cli/client/lookup.h"
#include "cli/commands/produce/pace.h"
#include "cli/render/message.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/monotonic.h"
#include "cli/terminal/progress.h"
#include "cli/terminal/terminal.h"

#define MESSAGES_MAX 100000000 /* Each keeps four bytes of latency. */

struct bench_worker {
    struct client_call call;
    int64_t sent_ns;
    bool is_acking;
};

struct bench {
    struct client *client;
    const char *topic;
    struct bench_worker *workers;
    size_t worker_count;
    struct buffer payload;
    struct consumed_message message;
    ARRAY(uint32_t) latencies_us; /* Of each accepted produce. */
    struct error first_failure;
    json_t *results; /* Of each phase, by its name. */

    /* Of the phase that is running. */
    int64_t unstarted;
    int64_t succeeded;
    int64_t failed;
};

struct phase {
    const char *name;
    /* Prepares the worker's first call for a message. */
    void (*begin)(struct bench *bench, struct bench_worker *worker);
    /* Takes an answer. True if it prepared another call for the same message. */
    bool (*advance)(struct bench *bench, struct bench_worker *worker);
};

static void count_failure(struct bench *bench, const struct error *error)
{
    if (bench->failed++ == 0)
        bench->first_failure = *error;
}

static bool check_answer(struct bench *bench, const struct bench_worker *worker)
{
    struct error error;
    if (call_succeeded(&worker->call, &error))
        return true;
    count_failure(bench, &error);
    /* With no node left, the rest would each wait for their timeout. */
    if (worker->call.status == CALL_NO_ANSWER && !worker->call.is_stranded)
        bench->unstarted = 0;
    return false;
}

static void begin_produce(struct bench *bench, struct bench_worker *worker)
{
    call_prepare(&worker->call, "POST", bench->topic, "/produce");
    worker->call.body = buffer_slice(&bench->payload);
    worker->sent_ns = monotonic_ns();
}

static bool advance_produce(struct bench *bench, struct bench_worker *worker)
{
    if (check_answer(bench, worker)) {
        int64_t latency_us = (monotonic_ns() - worker->sent_ns) / NS_PER_US;
        *ARRAY_PUSH(&bench->latencies_us) = (uint32_t)MIN(latency_us, UINT32_MAX);
        bench->succeeded++;
    }
    return false;
}

static void begin_consume(struct bench *bench, struct bench_worker *worker)
{
    call_prepare(&worker->call, "GET", bench->topic, "/consume");
    call_add_query(&worker->call, "wait", SLICE("2s"));
    worker->is_acking = false;
}

static bool advance_consume(struct bench *bench, struct bench_worker *worker)
{
    struct client_call *call = &worker->call;
    struct error error;
    if (!check_answer(bench, worker))
        return false;
    if (worker->is_acking) {
        bench->succeeded++;
        return false;
    }
    if (call->status == CALL_NO_CONTENT) {
        error_set(&error, "the messages ran out early: does %s have another consumer?",
                  bench->topic);
    } else if (message_parse(&bench->message, buffer_slice(&call->answer), &error)) {
        call_prepare_ack(call, bench->topic, buffer_slice(&bench->message.receipt_handle));
        worker->is_acking = true;
        return true;
    }
    count_failure(bench, &error);
    bench->unstarted = 0;
    return false;
}

static void start_next(struct bench *bench, const struct phase *phase, struct bench_worker *worker)
{
    if (bench->unstarted == 0 || interrupt_is_pending())
        return;
    bench->unstarted--;
    phase->begin(bench, worker);
    client_start(bench->client, &worker->call);
}

static void put_latencies(struct buffer *text, json_t *result, uint32_t *latencies_us, size_t count)
{
    pace_put_percentiles(text, latencies_us, count);
    json_object_set_new(result, "latency_us",
                        json_pack("{s:I,s:I,s:I}", "p50",
                                  (json_int_t)pace_percentile(latencies_us, count, 50), "p95",
                                  (json_int_t)pace_percentile(latencies_us, count, 95), "p99",
                                  (json_int_t)pace_percentile(latencies_us, count, 99)));
}

static void report(struct bench *bench, const struct phase *phase, int64_t elapsed_ns)
{
    struct buffer text = {0};
    pace_put(&text, bench->succeeded, elapsed_ns);
    terminal_note("%s: %" PRId64 " ok, %" PRId64 " failed %s", phase->name, bench->succeeded,
                  bench->failed, buffer_text(&text));
    json_t *result =
        json_pack("{s:I,s:I,s:I}", "ok", (json_int_t)bench->succeeded, "failed",
                  (json_int_t)bench->failed, "elapsed_us", (json_int_t)(elapsed_ns / NS_PER_US));
    json_object_set_new(bench->results, phase->name, result);
    if (bench->latencies_us.count) {
        text.size = 0;
        put_latencies(&text, result, bench->latencies_us.items, bench->latencies_us.count);
        terminal_note("latency: %s", buffer_text(&text));
    }
    buffer_free(&text);
}

static bool run_phase(struct bench *bench, const struct phase *phase, int64_t count,
                      struct error *error)
{
    bench->unstarted = count;
    bench->succeeded = bench->failed = 0;
    bench->latencies_us.count = 0;
    int64_t start_ns = monotonic_ns();
    for (size_t i = 0; i < bench->worker_count; i++)
        start_next(bench, phase, &bench->workers[i]);
    for (struct client_call *call; (call = client_finish_one(bench->client));) {
        struct bench_worker *worker = CONTAINER_OF(call, struct bench_worker, call);
        if (phase->advance(bench, worker))
            client_start(bench->client, call);
        else
            start_next(bench, phase, worker);
        progress_show("%s: %" PRId64 " of %" PRId64, phase->name, bench->succeeded, count);
    }
    report(bench, phase, monotonic_ns() - start_ns);
    if (interrupt_is_pending())
        return interrupt_fail(error);
    return bench->failed == 0 ||
           error_set(error, "%s failed: %s", phase->name, bench->first_failure.text);
}

static bool run_bench(struct client *client, const struct arguments *arguments, struct error *error)
{
    static const struct phase produce = {"produce", begin_produce, advance_produce};
    static const struct phase consume = {"consume", begin_consume, advance_consume};

    struct bench bench = {.client = client, .topic = arguments->operands.items[0]};
    if (!client_begin_long_run(client, error))
        return false;
    struct client_call described = {0};
    bool exists = lookup_topic(client, slice_of(bench.topic), &described, error);
    call_free(&described);
    if (!exists)
        return false;

    int64_t count = arguments_number(arguments, "count");
    size_t size = (size_t)arguments_number(arguments, "size");
    memset(buffer_extend(&bench.payload, size), 'x', size);
    bench.worker_count = (size_t)arguments_number(arguments, "workers");
    bench.workers = memory_zeroed(bench.worker_count, sizeof *bench.workers);
    bench.results = json_object();
    interrupt_catch();
    bool ok = run_phase(&bench, &produce, count, error) &&
              (!arguments_has(arguments, "consume") || run_phase(&bench, &consume, count, error));
    if (arguments_has(arguments, "json"))
        ok &= answer_print_value(json_incref(bench.results), ok ? error : &(struct error){0});

    json_decref(bench.results);
    for (size_t i = 0; i < bench.worker_count; i++)
        call_free(&bench.workers[i].call);
    free(bench.workers);
    buffer_free(&bench.payload);
    message_free(&bench.message);
    ARRAY_FREE(&bench.latencies_us);
    return ok;
}

const struct command command_bench = {
    ON_ONE_TOPIC,
    .name = "bench",
    .summary = "Measure a server's rate and latency, on a topic made for that",
    .example = "leat bench scratch --count 50000 --workers 32 --consume",
    .flags =
        FLAGS({INTEGER_FLAG("count", 1, MESSAGES_MAX, "messages to produce"), .initial = "10000"},
              {INTEGER_FLAG("size", 1, MIB, "bytes in each"), .initial = "256"},
              {INTEGER_FLAG("workers", 1, CLIENT_CALLS_MAX, "requests at once"), .initial = "8"},
              {SWITCH_FLAG("consume", "then consume and ack as many, whoever produced them")},
              {JSON_FLAG}),
    .call = run_bench,
};

#include "cli/commands/work/worker.h"

#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/json_put.h"
#include "base/memory.h"
#include "cli/client/answer.h"
#include "cli/commands/work/job_intake.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/monotonic.h"
#include "cli/terminal/terminal.h"

#define DEBTS_MAX 1024
/* Long enough for a failover. Any later, the message is more likely back because of a seek. */
#define DEBT_PATIENCE_MS (600 * MS_PER_SECOND)

/* A job that succeeded, but whose ack may not have counted. */
struct debt {
    struct job_identity identity;
    int64_t until_ns;
};

struct worker {
    const struct worker_options *options;
    const struct job_terms *terms;
    struct worker_job *jobs;
    struct job_intake intake;
    struct consumed_message message;
    ARRAY(struct debt) debts; /* Oldest first. */
    int watch;
    int interrupts_seen;
    uint64_t succeeded;
    uint64_t failed;
    bool is_broken;
    struct error *error;
};

#define JOBS_EACH(item, worker)                                                                    \
    for (struct worker_job * (item) = (worker)->jobs;                                              \
         (item) < (worker)->jobs + (worker)->options->concurrency; (item)++)

static void break_down(struct worker *worker, const struct error *cause)
{
    if (!worker->is_broken)
        *worker->error = *cause;
    worker->is_broken = true;
    job_intake_close(&worker->intake, worker->terms);
}

static void add_debt(struct worker *worker, struct job_identity identity)
{
    if (worker->debts.count == DEBTS_MAX)
        ARRAY_REMOVE(&worker->debts, 0, 1);
    int64_t patience_ms = worker->terms->lease_ms + DEBT_PATIENCE_MS;
    *ARRAY_PUSH(&worker->debts) = (struct debt){identity, monotonic_ns() + patience_ms * NS_PER_MS};
}

static bool take_debt(struct worker *worker, struct job_identity identity)
{
    for (size_t i = 0; i < worker->debts.count; i++) {
        struct debt debt = worker->debts.items[i];
        if (job_identity_equal(debt.identity, identity)) {
            ARRAY_REMOVE(&worker->debts, i, 1);
            return monotonic_ns() < debt.until_ns;
        }
    }
    return false;
}

static bool place_message(struct worker *worker, struct slice json, struct error *error)
{
    struct consumed_message *message = &worker->message;
    struct worker_job *vacant = NULL;
    if (!message_parse(message, json, error))
        return false;
    JOBS_EACH (job, worker) {
        if (job_adopt(job, worker->terms, message))
            return true;
        if (job->state == JOB_FREE)
            vacant = job;
    }
    if (!vacant)
        return error_set(error, "the server sent more messages than were asked for");
    if (!take_debt(worker, job_identity_of(message)))
        return job_start(vacant, worker->terms, message, error);
    job_start_done(vacant, worker->terms, message);
    return true;
}

static void take_messages(struct worker *worker)
{
    struct error error;
    struct slice list;
    if (!job_intake_take_answer(&worker->intake, worker->terms, &list, &error))
        break_down(worker, &error);
    struct json_scanner messages = answer_enter(list, JSON_KIND_ARRAY);
    for (struct slice json; answer_next_element(&messages, &json);)
        if (!place_message(worker, json, &error))
            break_down(worker, &error);
}

static void print_outcome(struct worker *worker, const struct worker_job *job)
{
    struct error error;
    struct buffer reason = {0};
    json_put_string(&reason, buffer_slice(&job->reason));
    if (!terminal_print_line(&error,
                             "{\"partition\":%" PRId64 ",\"offset\":%" PRId64
                             ",\"delivery_count\":%" PRId64
                             ",\"ok\":%s,\"reason\":%s,\"settled\":%s}",
                             job->identity.partition, job->identity.offset, job->delivery_count,
                             job->has_failed ? "false" : "true", buffer_text(&reason),
                             job->state == JOB_SETTLED ? "true" : "false"))
        break_down(worker, &error);
    buffer_free(&reason);
}

static void conclude(struct worker *worker, struct worker_job *job)
{
    if (job->state == JOB_UNSETTLED && !job->has_failed)
        add_debt(worker, job->identity);
    if (job->has_run) {
        ++*(job->has_failed ? &worker->failed : &worker->succeeded);
        if (worker->options->prints_json)
            print_outcome(worker, job);
        else if (job->has_failed)
            terminal_note("p%" PRId64 " @%" PRId64 " failed on delivery %" PRId64 ": %s",
                          job->identity.partition, job->identity.offset, job->delivery_count,
                          buffer_text(&job->reason));
    }
    job->state = JOB_FREE;
}

/* Returns how many are not free. */
static size_t advance_jobs(struct worker *worker)
{
    size_t busy = 0;
    process_clear_watch(worker->watch);
    JOBS_EACH (job, worker) {
        job_advance(job, worker->terms);
        if (job->state == JOB_SETTLED || job->state == JOB_UNSETTLED)
            conclude(worker, job);
        busy += job->state != JOB_FREE;
    }
    return busy;
}

/* The first lets the programs finish, the second asks them to stop, and the third kills them. */
static void heed_interrupts(struct worker *worker, size_t busy)
{
    int count = interrupt_count();
    if (count == worker->interrupts_seen)
        return;
    worker->interrupts_seen = count;
    job_intake_close(&worker->intake, worker->terms);
    if (count == 1 && busy)
        terminal_note("finishing %zu job(s); another signal stops them", busy);
    if (count == 1)
        return;
    job_intake_hang_up(&worker->intake, worker->terms);
    JOBS_EACH (job, worker)
        job_stop(job, count == 2 ? SIGTERM : SIGKILL);
}

static void await_event(struct worker *worker)
{
    int files[WORKER_JOBS_MAX + 1] = {worker->watch};
    size_t count = 1;
    JOBS_EACH (job, worker)
        if (job->state == JOB_RUNNING && job->process.errors >= 0)
            files[count++] = job->process.errors;
    int64_t most_ms = MIN(INTERRUPT_CHECK_MS, worker->terms->lease_ms / 6);
    struct client_call *call = client_await(worker->terms->client, files, count, (int)most_ms);
    if (call == &worker->intake.call)
        take_messages(worker);
    else if (call)
        job_take_answer(CONTAINER_OF(call, struct worker_job, call), worker->terms);
}

bool worker_run(const struct worker_options *options, struct error *error)
{
    struct worker worker = {.options = options,
                            .terms = &options->terms,
                            .intake.ends_when_empty = options->ends_when_empty,
                            .watch = process_open_watch(error),
                            .error = error};
    if (worker.watch < 0)
        return false;
    worker.jobs = memory_zeroed(options->concurrency, sizeof *worker.jobs);
    for (;; await_event(&worker)) {
        size_t busy = advance_jobs(&worker);
        heed_interrupts(&worker, busy);
        if (job_intake_has_ended(&worker.intake) && busy == 0)
            break;
        job_intake_advance(&worker.intake, worker.terms, options->concurrency - busy, busy == 0);
    }
    if (!worker.is_broken || worker.succeeded || worker.failed)
        terminal_note("%" PRIu64 " run(s) succeeded, %" PRIu64 " failed", worker.succeeded,
                      worker.failed);

    JOBS_EACH (job, &worker)
        job_free(job);
    free(worker.jobs);
    call_free(&worker.intake.call);
    message_free(&worker.message);
    ARRAY_FREE(&worker.debts);
    close(worker.watch);
    return !worker.is_broken;
}

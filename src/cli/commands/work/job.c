#include "cli/commands/work/job.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/duration.h"
#include "cli/commands/work/job_environment.h"
#include "cli/terminal/monotonic.h"
#include "cli/terminal/terminal.h"

#define RENEWALS_PER_LEASE 3
#define RETRY_PAUSE_MS 200

struct job_identity job_identity_of(const struct consumed_message *message)
{
    return (struct job_identity){message->partition, message->offset, message->timestamp_ms};
}

bool job_identity_equal(struct job_identity a, struct job_identity b)
{
    return a.partition == b.partition && a.offset == b.offset && a.timestamp_ms == b.timestamp_ms;
}

static void renew(struct worker_job *job, const struct job_terms *terms)
{
    int64_t now_ns = monotonic_ns();
    job->lease_end_ns = now_ns + terms->lease_ms * NS_PER_MS;
    job->next_call_ns = now_ns;
    if (job->state == JOB_RUNNING)
        job->next_call_ns += terms->lease_ms * NS_PER_MS / RENEWALS_PER_LEASE;
}

static void take_lease(struct worker_job *job, const struct job_terms *terms,
                       const struct consumed_message *message)
{
    job->handle.size = 0;
    buffer_put(&job->handle, buffer_slice(&message->receipt_handle));
    renew(job, terms);
}

static void begin(struct worker_job *job, enum job_state state, const struct job_terms *terms,
                  const struct consumed_message *message)
{
    job->state = state;
    job->identity = job_identity_of(message);
    job->delivery_count = message->delivery_count;
    job->has_run = state == JOB_RUNNING;
    job->has_failed = false;
    job->reason.size = 0;
    take_lease(job, terms, message);
}

bool job_start(struct worker_job *job, const struct job_terms *terms,
               const struct consumed_message *message, struct error *error)
{
    struct job_environment environment = {0};
    job_environment_fill(&environment, environ, terms->topic, terms->group, message);
    bool ok = process_start(&job->process, &terms->program, environment.variables.items,
                            buffer_slice(&message->payload), error);
    job_environment_free(&environment);
    begin(job, ok ? JOB_RUNNING : JOB_SETTLING, terms, message);
    if (ok)
        return true;
    job->has_failed = true;
    /* That depends on the message, so the next may well run. */
    job->has_run = error->code == E2BIG;
    buffer_put_text(&job->reason,
                    job->has_run ? "its key and headers do not fit in the program's environment"
                                 : "the worker could not start its program");
    return job->has_run;
}

void job_start_done(struct worker_job *job, const struct job_terms *terms,
                    const struct consumed_message *message)
{
    begin(job, JOB_SETTLING, terms, message);
}

bool job_adopt(struct worker_job *job, const struct job_terms *terms,
               const struct consumed_message *message)
{
    /* One that has failed comes again in order to be run again. */
    if (job->state == JOB_FREE || job->has_failed ||
        !job_identity_equal(job->identity, job_identity_of(message)))
        return false;
    if (job->state != JOB_RUNNING)
        job->state = JOB_SETTLING;
    if (job->call_kind != JOB_CALL_NONE)
        job->call_kind = JOB_CALL_OUTDATED;
    take_lease(job, terms, message);
    return true;
}

static void start_call(struct worker_job *job, const struct job_terms *terms)
{
    struct client_call *call = &job->call;
    call_prepare_ack(call, terms->topic, buffer_slice(&job->handle));
    call_add_group(call, terms->group);
    job->call_kind = job->state == JOB_RUNNING ? JOB_CALL_EXTENDS : JOB_CALL_SETTLES;
    if (job->state == JOB_RUNNING) {
        call_add_query(call, "extend", SLICE("true"));
        call_add_duration(call, "visibility", terms->lease_ms);
    } else if (job->has_failed) {
        call_add_number(call, "extend", 0);
        call_add_query(call, "reason", buffer_slice(&job->reason));
    } else {
        /* An ack that a failover could undo would have the job run again. */
        call_add_query(call, "sync", SLICE("true"));
    }
    client_start(terms->client, call);
}

void job_advance(struct worker_job *job, const struct job_terms *terms)
{
    if (job->state == JOB_RUNNING && process_has_ended(&job->process)) {
        job->state = job->handle.size ? JOB_SETTLING : JOB_UNSETTLED;
        job->next_call_ns = 0;
        job->has_failed = job->process.status != 0;
        if (job->has_failed)
            process_put_failure(&job->reason, &job->process);
    }
    if ((job->state == JOB_RUNNING || job->state == JOB_SETTLING) && job->handle.size &&
        job->call_kind == JOB_CALL_NONE && monotonic_ns() >= job->next_call_ns)
        start_call(job, terms);
}

static void lose_lease(struct worker_job *job, const struct error *cause)
{
    terminal_note("p%" PRId64 " @%" PRId64 " lost its lease, and may be delivered again: %s",
                  job->identity.partition, job->identity.offset, cause->text);
    job->handle.size = 0;
    if (job->state == JOB_SETTLING)
        job->state = JOB_UNSETTLED;
}

void job_take_answer(struct worker_job *job, const struct job_terms *terms)
{
    struct error error;
    bool settles = job->call_kind == JOB_CALL_SETTLES;
    bool is_outdated = job->call_kind == JOB_CALL_OUTDATED;
    job->call_kind = JOB_CALL_NONE;
    if (is_outdated)
        return;
    if (call_succeeded(&job->call, &error)) {
        if (settles)
            job->state = JOB_SETTLED;
        renew(job, terms);
    } else if (call_may_retry(&job->call) && monotonic_ns() < job->lease_end_ns) {
        job->next_call_ns = monotonic_ns() + RETRY_PAUSE_MS * NS_PER_MS;
    } else {
        lose_lease(job, &error);
    }
}

void job_stop(struct worker_job *job, int signal_number)
{
    process_signal(&job->process, signal_number);
    job->lease_end_ns = 0;
}

void job_free(struct worker_job *job)
{
    buffer_free(&job->reason);
    buffer_free(&job->handle);
    call_free(&job->call);
}

/* held_jobs.h: an executor whose jobs run only when the test says so. */
#ifndef LEAT_TESTS_HELD_JOBS_H
#define LEAT_TESTS_HELD_JOBS_H
#include "base/invariant.h"
#include "base/job.h"
#include "base/macros.h"

#define HELD_JOBS_MAX 16

struct held_jobs {
    struct executor executor;
    struct job *items[HELD_JOBS_MAX]; /* Oldest first. */
    size_t count;
};

static inline void held_jobs_submit(struct executor *executor, struct job *job)
{
    struct held_jobs *held = CONTAINER_OF(executor, struct held_jobs, executor);
    INVARIANT(held->count < HELD_JOBS_MAX);
    held->items[held->count++] = job;
}

static inline struct held_jobs held_jobs_new(void)
{
    return (struct held_jobs){.executor.submit = held_jobs_submit};
}

static inline void held_jobs_finish(struct held_jobs *held, size_t index)
{
    INVARIANT(index < held->count);
    struct job *job = held->items[index];
    for (held->count--; index < held->count; index++)
        held->items[index] = held->items[index + 1];
    job->run(job);
    job->done(job);
}
#endif

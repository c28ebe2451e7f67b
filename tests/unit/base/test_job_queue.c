#include "base/job_queue.h"
#include "support/held_jobs.h"
#include "support/property.h"

#define TASK_COUNT 200
#define OWNER_COUNT 4

struct task {
    struct queued_job job;
    size_t owner;
    int runs;
    int ends;
    bool is_withdrawn;
};

static void run(struct queued_job *job)
{
    CONTAINER_OF(job, struct task, job)->runs++;
}

static void done(struct queued_job *job)
{
    struct task *task = CONTAINER_OF(job, struct task, job);
    assert_int_equal(task->runs, ++task->ends);
}

static struct queued_job *new_job(struct task *task, size_t owner)
{
    *task = (struct task){{.run = run, .done = done}, .owner = owner};
    return &task->job;
}

static const struct task *task_of(const struct job *submitted)
{
    return CONTAINER_OF(submitted, struct task, job.submitted);
}

TEST(an_urgent_job_is_next)
{
    struct held_jobs held = held_jobs_new();
    struct job_queue queue = {&held.executor, .running_max = 1};
    struct task tasks[3];
    job_queue_add(&queue, new_job(&tasks[0], 0), NULL);
    job_queue_add(&queue, new_job(&tasks[2], 0), NULL);
    job_queue_add_urgent(&queue, new_job(&tasks[1], 0));
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        assert_ptr_equal(task_of(held.items[0]), &tasks[i]);
        held_jobs_finish(&held, 0);
    }
    job_queue_free(&queue);
}

PROPERTY(each_job_ends_once_unless_withdrawn_and_no_place_stays_empty)
{
    struct held_jobs held = held_jobs_new();
    struct job_queue queue = {&held.executor, .running_max = 1 + (unsigned)prng_below(prng, 4)};
    struct task tasks[TASK_COUNT];
    uint64_t turns[OWNER_COUNT] = {0};
    for (size_t added = 0, open = 0; added < TASK_COUNT || open;) {
        if (added < TASK_COUNT && !prng_one_in(prng, 3)) {
            size_t owner = prng_below(prng, OWNER_COUNT);
            job_queue_add(&queue, new_job(&tasks[added++], owner), owner ? &turns[owner] : NULL);
            open++;
        } else if (added && prng_one_in(prng, 4)) {
            struct task *task = &tasks[prng_below(prng, added)];
            bool was_waiting = job_queue_withdraw(&task->job);
            task->is_withdrawn |= was_waiting;
            open -= was_waiting;
        } else if (held.count) {
            held_jobs_finish(&held, prng_below(prng, held.count));
            open--;
        }
        assert_int_equal(held.count, MIN(open, queue.running_max));
    }
    for (size_t i = 0; i < TASK_COUNT; i++)
        assert_int_equal(tasks[i].ends, !tasks[i].is_withdrawn);
    job_queue_free(&queue);
}

PROPERTY(owners_keep_their_order_and_a_newcomer_waits_for_no_backlog)
{
    struct held_jobs held = held_jobs_new();
    struct job_queue queue = {&held.executor, .running_max = 1};
    struct task tasks[TASK_COUNT];
    struct task late;
    uint64_t turns[OWNER_COUNT + 1] = {0};
    for (size_t i = 0; i < TASK_COUNT; i++) {
        size_t owner = prng_below(prng, OWNER_COUNT);
        job_queue_add(&queue, new_job(&tasks[i], owner), &turns[owner]);
    }
    size_t arrival = prng_below(prng, TASK_COUNT);
    const struct task *last[OWNER_COUNT + 1] = {NULL};
    for (size_t ended = 0; held.count; ended++) {
        if (ended == arrival)
            job_queue_add(&queue, new_job(&late, OWNER_COUNT), &turns[OWNER_COUNT]);
        const struct task *task = task_of(held.items[0]);
        assert_true(!last[task->owner] || last[task->owner] < task);
        last[task->owner] = task;
        /* The rest of this round, and the others of its own. */
        if (task == &late)
            assert_in_range(ended - arrival, 1, 2 * OWNER_COUNT);
        held_jobs_finish(&held, 0);
    }
    assert_non_null(last[OWNER_COUNT]);
    job_queue_free(&queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_urgent_job_is_next),
        PROPERTY_TEST(each_job_ends_once_unless_withdrawn_and_no_place_stays_empty, 200),
        PROPERTY_TEST(owners_keep_their_order_and_a_newcomer_waits_for_no_backlog, 200),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

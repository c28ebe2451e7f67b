#include "base/job_queue.h"

#include "base/macros.h"

static void start_waiting(struct job_queue *queue)
{
    while (queue->running < queue->running_max && queue->waiting.heap.count) {
        struct queued_job *job =
            CONTAINER_OF(queue->waiting.heap.items[0], struct queued_job, place);
        queue->turn = MAX(queue->turn, job->place.deadline_ms);
        timers_cancel(&queue->waiting, &job->place);
        queue->running++;
        queue->executor->submit(queue->executor, &job->submitted);
    }
}

static void run(struct job *submitted)
{
    struct queued_job *job = CONTAINER_OF(submitted, struct queued_job, submitted);
    job->run(job);
}

/* The next starts only afterwards, so that the limit also bounds the memory of their results. */
static void done(struct job *submitted)
{
    struct queued_job *job = CONTAINER_OF(submitted, struct queued_job, submitted);
    struct job_queue *queue = job->queue;
    job->done(job);
    queue->running--;
    start_waiting(queue);
}

static void add(struct job_queue *queue, struct queued_job *job, uint64_t turn)
{
    job->submitted = (struct job){run, done, .computes = true};
    job->queue = queue;
    job->place = (struct timer){0};
    timers_set(&queue->waiting, &job->place, turn);
    start_waiting(queue);
}

void job_queue_add(struct job_queue *queue, struct queued_job *job, uint64_t *own_turn)
{
    uint64_t *turn = own_turn ? own_turn : &queue->shared_turn;
    *turn = MAX(*turn, queue->turn) + 1;
    add(queue, job, *turn);
}

void job_queue_add_urgent(struct job_queue *queue, struct queued_job *job)
{
    add(queue, job, 0);
}

bool job_queue_withdraw(struct queued_job *job)
{
    bool is_waiting = job->place.place != 0;
    if (is_waiting)
        timers_cancel(&job->queue->waiting, &job->place);
    return is_waiting;
}

void job_queue_free(struct job_queue *queue)
{
    timers_free(&queue->waiting);
}

/* job_queue.h: runs jobs of one kind a few at a time. Those who wait take turns, so that one who
 * asks for much delays another by only one job. */
#ifndef LEAT_BASE_JOB_QUEUE_H
#define LEAT_BASE_JOB_QUEUE_H
#include "base/job.h"
#include "base/timers.h"

/* Start with the first two fields. */
struct job_queue {
    struct executor *executor;
    unsigned running_max;
    unsigned running;
    uint64_t turn;         /* Of the last job that started. */
    uint64_t shared_turn;  /* Of those who have none of their own. */
    struct timers waiting; /* Used as a heap, with turns for deadlines. */
};

/* Start with the first two fields, which are as a job's. */
struct queued_job {
    void (*run)(struct queued_job *job);
    void (*done)(struct queued_job *job);
    struct job submitted;
    struct job_queue *queue;
    struct timer place;
};

/* `own_turn` is its owner's counter for this queue, which starts at 0; or NULL. */
void job_queue_add(struct job_queue *queue, struct queued_job *job, uint64_t *own_turn);
void job_queue_add_urgent(struct job_queue *queue, struct queued_job *job);
/* Takes a job back, unless it has started. Its `done` is then never called. */
bool job_queue_withdraw(struct queued_job *job);
/* It must be idle. */
void job_queue_free(struct job_queue *queue);
#endif

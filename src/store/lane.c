#include "store/lane.h"

#include <errno.h>

#include "store/store.h"

#define RETRY_MS 100
/* A node is busy if its journal is written this often. */
#define BUSY_EVERY_MS 5
/* So a lane that gives way works for a third of the time, or more if its jobs are long. */
#define REST_PER_WORK 2
#define REST_MAX_MS 1000

static struct lane *lane_of(struct job *job)
{
    return CONTAINER_OF(job, struct lane, write.job);
}

static void run(struct job *job)
{
    struct lane *lane = lane_of(job);
    lane->succeeded = lane->work(lane);
}

static void stall(struct lane *lane)
{
    struct store *store = lane->store;
    if (!lane->stalled)
        LOG(store->host->logger, WARN, "disk work is held up, and will be tried again",
            LOG_TEXT("error", lane->disk.error.text));
    store->stats.retries++;
    lane->stalled = true;
    lane->retry_ms = host_steady_ms(store->host) + RETRY_MS;
    lane->lacks_space = disk_is_full(&lane->disk);
    if (lane->lacks_space)
        space_ran_out(&store->space);
}

static void done(struct job *job)
{
    struct lane *lane = lane_of(job);
    lane->busy = false;
    lane->store->busy_count--;
    if (lane->write.status != 0) {
        lane->succeeded = error_set_system(&lane->disk.error, lane->write.status,
                                           "the write and sync of the journal failed");
        lane->disk.error.code = EIO;
    }
    if (lane->succeeded) {
        lane->stalled = lane->lacks_space = false;
        lane->finish(lane);
    } else if (disk_may_retry(&lane->disk) &&
               host_steady_ms(lane->store->host) < lane->store->retry_until_ms) {
        stall(lane);
    } else {
        store_fail(lane->store, &lane->disk.error);
    }
}

void lane_init(struct lane *lane, struct store *store, bool (*work)(struct lane *),
               void (*finish)(struct lane *))
{
    *lane = (struct lane){
        .write.job = {.run = run, .done = done},
        .store = store,
        .disk = {.fs = store->disk.fs, .logger = store->disk.logger},
        .work = work,
        .finish = finish,
    };
}

bool lane_is_free(struct lane *lane)
{
    return !lane->busy && store_is_due(lane->store, lane->retry_ms);
}

static struct executor *occupy(struct lane *lane)
{
    lane->busy = lane->succeeded = true;
    lane->store->busy_count++;
    return lane->store->executor;
}

void lane_start(struct lane *lane)
{
    struct executor *executor = occupy(lane);
    lane->started_ms = host_steady_ms(lane->store->host);
    lane->started_sequence = lane->store->broker->journal.last_sequence;
    lane->started_bytes = lane->store->journal.written_bytes;
    executor->submit(executor, &lane->write.job);
}

void lane_give_way(struct lane *lane, uint64_t job_bytes)
{
    uint64_t now_ms = host_steady_ms(lane->store->host);
    uint64_t work_ms = now_ms - lane->started_ms;
    uint64_t writes = lane->store->broker->journal.last_sequence - lane->started_sequence;
    uint64_t new_bytes = lane->store->journal.written_bytes - lane->started_bytes;
    if (writes * BUSY_EVERY_MS > work_ms && new_bytes * (1 + REST_PER_WORK) < job_bytes)
        lane->retry_ms = MAX(lane->retry_ms, now_ms + MIN(REST_PER_WORK * work_ms, REST_MAX_MS));
}

void lane_start_write(struct lane *lane, const struct file *file, uint64_t position,
                      struct slice bytes)
{
    lane->write.file = file->handle;
    lane->write.position = position;
    lane->write.bytes = bytes;
    struct executor *executor = occupy(lane);
    executor->submit_write(executor, &lane->write);
}

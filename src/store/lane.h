/* lane.h: one kind of disk work, of which one job runs at a time. A lane's own fields belong to its
 * job while it is busy, and to the core thread otherwise. */
#ifndef LEAT_STORE_LANE_H
#define LEAT_STORE_LANE_H
#include "base/job.h"
#include "store/disk.h"

struct store;

struct lane {
    struct durable_write write; /* Its `job` serves every lane; the rest, only the journal's. */
    struct store *store;
    struct disk disk;
    bool (*work)(struct lane *lane);   /* Off the core thread. */
    void (*finish)(struct lane *lane); /* On it, after a success. */
    bool busy;
    bool succeeded;
    bool stalled;     /* Its last job failed, in a way that may pass. */
    bool lacks_space; /* That way was a full disk. */
    uint64_t retry_ms;
    uint64_t started_ms;       /* Of its last job. */
    uint64_t started_sequence; /* These two are the journal's, then. */
    uint64_t started_bytes;
};

void lane_init(struct lane *lane, struct store *store, bool (*work)(struct lane *),
               void (*finish)(struct lane *));
/* Whether a job may start now. If it may later, the store will be polled then. */
bool lane_is_free(struct lane *lane);
void lane_start(struct lane *lane);
/* After a job that nobody waits for: if the node was busy meanwhile, the lane rests for a while.
 * But not if it would then fall behind what is written. */
void lane_give_way(struct lane *lane, uint64_t job_bytes);
/* As lane_start, where `work` only writes and syncs these bytes, within the file's size. */
void lane_start_write(struct lane *lane, const struct file *file, uint64_t position,
                      struct slice bytes);
#endif

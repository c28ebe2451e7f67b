/* flusher.h: decides when segments catch up with the journal. */
#ifndef LEAT_STORE_FLUSHER_H
#define LEAT_STORE_FLUSHER_H
#include "broker/flush.h"
#include "store/lane.h"

struct flusher {
    struct lane lane;
    struct flush_plan plan;
    uint64_t due_ms; /* NEVER while there is nothing to flush. */
};

void flusher_init(struct flusher *flusher, struct store *store);
void flusher_poll(struct flusher *flusher);
/* Flushes on this thread, for recovery. */
bool flusher_run_now(struct flusher *flusher);
#endif

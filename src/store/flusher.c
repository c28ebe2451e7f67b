#include "store/flusher.h"

#include "store/segment_write.h"
#include "store/store.h"

/* Until then a consumer that keeps up is served from memory, and small writes gather. */
#define FLUSH_AFTER_MS 1000

static bool flush(struct lane *lane)
{
    return segments_flush(&lane->disk, &CONTAINER_OF(lane, struct flusher, lane)->plan);
}

static void flushed(struct lane *lane)
{
    struct flusher *flusher = CONTAINER_OF(lane, struct flusher, lane);
    flush_done(lane->store->broker, &flusher->plan);
    flusher->due_ms = NEVER;
}

void flusher_init(struct flusher *flusher, struct store *store)
{
    lane_init(&flusher->lane, store, flush, flushed);
    flusher->due_ms = NEVER;
}

void flusher_poll(struct flusher *flusher)
{
    struct store *store = flusher->lane.store;
    struct broker *broker = store->broker;
    if (!lane_is_free(&flusher->lane))
        return;
    if (flusher->due_ms == NEVER && broker->journal.durable_sequence > broker->flushed_sequence)
        flusher->due_ms = store->now_ms + FLUSH_AFTER_MS;

    if (flusher->lane.stalled || flush_is_pressing(broker) ||
        checkpointer_awaits_flush(&store->checkpointer) || store_is_due(store, flusher->due_ms)) {
        flush_prepare(broker, &flusher->plan);
        lane_start(&flusher->lane);
    }
}

bool flusher_run_now(struct flusher *flusher)
{
    struct store *store = flusher->lane.store;
    flush_prepare(store->broker, &flusher->plan);
    if (!segments_flush(&store->disk, &flusher->plan))
        return false;
    flush_done(store->broker, &flusher->plan);
    return true;
}

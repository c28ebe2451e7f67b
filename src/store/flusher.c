#include "store/flusher.h"

#include "store/segment_write.h"
#include "store/store.h"

/* Until then a consumer that keeps up is served from memory, and small writes gather. */
#define FLUSH_AFTER_MS 1000

static bool flush(struct lane *lane)
{
    const struct flush_lane *part = CONTAINER_OF(lane, struct flush_lane, lane);
    const struct flush_plan *plan = &lane->store->flusher.plan;
    /* First, since on a full disk they are what makes room for the writes. */
    return (part != lane->store->flusher.lanes || segments_dispose(&lane->disk, plan)) &&
           segments_write(&lane->disk, plan, part->first_run, part->end_run);
}

static void flushed(struct lane *lane)
{
    struct flusher *flusher = &lane->store->flusher;
    if (--flusher->parts_left)
        return;
    struct broker *broker = lane->store->broker;
    flusher->is_behind = broker->journal.held_bytes >= broker->limits.buffer_bytes / 4 * 3;
    flush_done(broker, &flusher->plan);
    flusher->due_ms = NEVER;
}

void flusher_init(struct flusher *flusher, struct store *store)
{
    for (size_t i = 0; i < FLUSHER_LANES; i++)
        lane_init(&flusher->lanes[i].lane, store, flush, flushed);
    flusher->due_ms = NEVER;
}

static void start(struct flusher *flusher, struct broker *broker)
{
    flush_prepare(broker, &flusher->plan);
    size_t runs = flusher->plan.runs.count;
    /* One thread may fill the page cache slower than the journal grows. A second is only for then,
     * as it would otherwise take a core from the producers. */
    size_t parts = flusher->is_behind && flusher->plan.disposals.count == 0 ? FLUSHER_LANES : 1;
    flusher->parts_left = 0;
    for (size_t i = 0; i < FLUSHER_LANES; i++) {
        struct flush_lane *part = &flusher->lanes[i];
        part->first_run = runs * MIN(i, parts) / parts;
        part->end_run = runs * MIN(i + 1, parts) / parts;
        /* One that has stalled needs a success to be sound again. */
        if (i < parts || part->lane.stalled) {
            flusher->parts_left++;
            lane_start(&part->lane);
        }
    }
}

void flusher_poll(struct flusher *flusher)
{
    struct store *store = flusher->lanes[0].lane.store;
    struct broker *broker = store->broker;
    bool has_stalled = false;
    for (size_t i = 0; i < FLUSHER_LANES; i++) {
        if (!lane_is_free(&flusher->lanes[i].lane))
            return;
        has_stalled |= flusher->lanes[i].lane.stalled;
    }
    if (flusher->due_ms == NEVER && broker->journal.durable_sequence > broker->flushed_sequence)
        flusher->due_ms = store->now_ms + FLUSH_AFTER_MS;

    if (has_stalled || flush_is_pressing(broker) ||
        checkpointer_awaits_flush(&store->checkpointer) || store_is_due(store, flusher->due_ms))
        start(flusher, broker);
}

bool flusher_lacks_space(const struct flusher *flusher)
{
    for (size_t i = 0; i < FLUSHER_LANES; i++) {
        if (flusher->lanes[i].lane.lacks_space)
            return true;
    }
    return false;
}

bool flusher_run_now(struct flusher *flusher)
{
    struct store *store = flusher->lanes[0].lane.store;
    flush_prepare(store->broker, &flusher->plan);
    if (!segments_dispose(&store->disk, &flusher->plan) ||
        !segments_write(&store->disk, &flusher->plan, 0, flusher->plan.runs.count))
        return false;
    flush_done(store->broker, &flusher->plan);
    return true;
}

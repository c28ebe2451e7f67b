#include "store/store.h"

#include "base/invariant.h"

#define STOP_PATIENCE_MS 2000

void store_init(struct store *store)
{
    store->retry_until_ms = NEVER;
    journal_writer_init(&store->journal, store);
    flusher_init(&store->flusher, store);
    checkpointer_init(&store->checkpointer, store);
    meta_writer_init(&store->meta, store);
    space_init(&store->space, store);
    for (int i = 0; i < STORE_READERS; i++)
        reader_init(&store->readers[i], store, i >= STORE_NEAR_READERS);
    rewriter_init(&store->rewriter, store);
    offloader_init(&store->offloader, store);
}

void store_close(struct store *store)
{
    INVARIANT(store->busy_count == 0);
    journal_writer_close(&store->journal);
    flush_plan_free(&store->flusher.plan);
    checkpoint_plan_free(&store->checkpointer.plan);
    buffer_free(&store->meta.write.records);
    offloader_free(&store->offloader);
    if (store->locked)
        disk_close(&store->disk, &store->lock);
}

uint64_t store_poll(struct store *store)
{
    store->now_ms = host_steady_ms(store->host);
    store->wake_ms = NEVER;
    if (store->failed)
        return NEVER;
    journal_writer_poll(&store->journal);
    checkpointer_poll(&store->checkpointer);
    flusher_poll(&store->flusher);
    meta_writer_poll(&store->meta);
    space_poll(&store->space);
    if (!store->stopping && store->broker->catalogue) {
        rewriter_poll(&store->rewriter);
        offloader_poll(&store->offloader);
    }
    for (int i = 0; i < STORE_READERS; i++)
        reader_poll(&store->readers[i]);
    return store->wake_ms;
}

bool store_is_due(struct store *store, uint64_t deadline_ms)
{
    if (deadline_ms > store->now_ms)
        store->wake_ms = MIN(store->wake_ms, deadline_ms);
    return deadline_ms <= store->now_ms;
}

struct archive store_archive(const struct store *store)
{
    const struct catalogue *catalogue = store->broker->catalogue;
    return (struct archive){store->objects, catalogue ? catalogue->cluster_id : 0};
}

bool store_lacks_space(const struct store *store)
{
    return store->journal.writing.lacks_space || flusher_lacks_space(&store->flusher) ||
           store->checkpointer.lane.lacks_space ||
           (store->journal.blocked && store->journal.preparing.lacks_space);
}

void store_fail(struct store *store, const struct error *error)
{
    if (store->failed)
        return;
    store->failed = true;
    store->failure = *error;
    LOG(store->host->logger, ERROR, "the disk failed; stopping, since nothing more can be promised",
        LOG_TEXT("error", error->text));
    broker_fail(store->broker);
    consensus_abandon(store->consensus);
}

void store_expect_stop(struct store *store, uint64_t within_ms)
{
    uint64_t until_ms = host_steady_ms(store->host) + within_ms + STOP_PATIENCE_MS;
    store->retry_until_ms = MIN(store->retry_until_ms, until_ms);
}

void store_stop(struct store *store)
{
    store_expect_stop(store, 0);
    store->stopping = true;
    atomic_store(&store->rewriter.lane.disk.is_abandoned, true);
}

bool store_has_ended(const struct store *store)
{
    if (store->busy_count)
        return false;
    /* The last checkpoint only shortens the next start, so a full disk may skip it. */
    bool gave_up = store_lacks_space(store) && !store->space.known.has_ballast &&
                   (journal_writer_is_idle(&store->journal) || store->journal.blocked ||
                    store->journal.writing.stalled);
    bool done = store->checkpointer.took_last && !store->checkpointer.under_way;
    return store->failed || (store->stopping && (done || gave_up));
}

uint64_t store_overhead_bytes(const struct store *store)
{
    uint64_t bytes = journal_writer_disk_bytes(&store->journal) + store->meta.disk_bytes +
                     store->space.known.set_aside.bytes +
                     (store->space.known.has_ballast ? store->limits.reserve_bytes : 0);
    for (int slot = 0; slot < CHECKPOINT_SLOTS; slot++)
        bytes += store->checkpointer.files[slot].size;
    return bytes;
}

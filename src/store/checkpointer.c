#include "store/checkpointer.h"

#include "store/store.h"

/* A quiet node checkpoints this often, if anything has changed. */
#define CHECKPOINT_EVERY_MS 60000

static int older_slot(const struct checkpointer *checkpointer)
{
    return checkpointer->files[1].mark.number < checkpointer->files[0].mark.number;
}

const struct checkpoint_file *checkpointer_newer_file(const struct checkpointer *checkpointer)
{
    return &checkpointer->files[!older_slot(checkpointer)];
}

uint64_t checkpointer_first_needed_file(const struct checkpointer *checkpointer)
{
    return checkpointer->files[older_slot(checkpointer)].mark.journal_file;
}

bool checkpointer_awaits_journal(const struct checkpointer *checkpointer)
{
    return checkpointer->under_way &&
           checkpointer->lane.store->broker->journal.durable_sequence < checkpointer->mark.sequence;
}

bool checkpointer_awaits_flush(const struct checkpointer *checkpointer)
{
    return checkpointer->under_way && !checkpointer_awaits_journal(checkpointer) &&
           checkpointer->lane.store->broker->flushed_sequence < checkpointer->mark.sequence;
}

static bool write_checkpoint(struct lane *lane)
{
    struct checkpointer *checkpointer = CONTAINER_OF(lane, struct checkpointer, lane);
    return checkpoint_file_write(&lane->disk, &checkpointer->target, checkpointer->mark,
                                 &checkpointer->plan);
}

static void checkpoint_written(struct lane *lane)
{
    struct checkpointer *checkpointer = CONTAINER_OF(lane, struct checkpointer, lane);
    checkpointer->files[checkpointer->target.slot] = checkpointer->target;
    checkpointer->under_way = false;
    checkpoint_plan_free(&checkpointer->plan);
    lane->store->stats.checkpoints++;
}

void checkpointer_init(struct checkpointer *checkpointer, struct store *store)
{
    lane_init(&checkpointer->lane, store, write_checkpoint, checkpoint_written);
    checkpointer->due_ms = host_steady_ms(store->host) + CHECKPOINT_EVERY_MS;
}

static void cut(struct checkpointer *checkpointer)
{
    struct store *store = checkpointer->lane.store;
    struct checkpoint_file *target = &checkpointer->target;
    *target = checkpointer->files[older_slot(checkpointer)];
    checkpointer->plan =
        checkpoint_prepare(store->broker, target->slot, checkpoint_file_needs_whole(target));
    checkpointer->mark = (struct checkpoint_mark){
        .number = checkpointer_newer_file(checkpointer)->mark.number + 1,
        .generation = store->broker->journal.generation,
        .sequence = checkpointer->plan.sequence,
        .journal_file = store->journal.current.number,
    };
    checkpointer->under_way = true;
    checkpointer->journal_bytes_at_cut = store->journal.written_bytes;
    checkpointer->due_ms = host_steady_ms(store->host) + CHECKPOINT_EVERY_MS;
    /* The cut may have closed a unit that was not due yet. */
    store->wake_ms = 0;
}

static bool is_due(struct checkpointer *checkpointer)
{
    struct store *store = checkpointer->lane.store;
    if (store->stopping && !checkpointer->took_last && journal_writer_is_idle(&store->journal)) {
        checkpointer->took_last = true;
        return true;
    }
    return store->journal.written_bytes - checkpointer->journal_bytes_at_cut >=
               store->limits.checkpoint_bytes ||
           (journal_writer_is_starved(&store->journal) && !checkpointer->took_last) ||
           (checkpoint_has_news(store->broker, older_slot(checkpointer)) &&
            store_is_due(store, checkpointer->due_ms));
}

void checkpointer_poll(struct checkpointer *checkpointer)
{
    if (!checkpointer->under_way && is_due(checkpointer))
        cut(checkpointer);
    if (checkpointer->under_way && !checkpointer_awaits_journal(checkpointer) &&
        !checkpointer_awaits_flush(checkpointer) && lane_is_free(&checkpointer->lane))
        lane_start(&checkpointer->lane);
}

bool checkpointer_run_now(struct checkpointer *checkpointer)
{
    if (!checkpointer->under_way)
        cut(checkpointer);
    if (!checkpoint_file_write(&checkpointer->lane.store->disk, &checkpointer->target,
                               checkpointer->mark, &checkpointer->plan))
        return false;
    checkpoint_written(&checkpointer->lane);
    return true;
}

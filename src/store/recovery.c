#include "store/recovery.h"

#include "broker/log/apply.h"
#include "broker/log/rebuild.h"
#include "format/meta_record.h"
#include "store/directory.h"
#include "store/salvage.h"

struct recovery {
    struct store *store;
    struct buffer metadata;
    struct journal_listing listing;
    struct journal_end end;
    struct salvage salvage;
    bool disk_full;
};

/* Gives up the ballast if the last failure was for lack of space. True if a retry may work. */
static bool make_room(struct store *store)
{
    return disk_is_full(&store->disk) && disk_remove(&store->disk, LAYOUT_BALLAST);
}

/* On a full disk the records stay in memory, and are served from there. */
static bool flush(struct recovery *recovery)
{
    struct store *store = recovery->store;
    if (recovery->disk_full || flusher_run_now(&store->flusher) ||
        (make_room(store) && flusher_run_now(&store->flusher)))
        return true;
    recovery->disk_full = disk_is_full(&store->disk);
    return recovery->disk_full;
}

static bool on_synced(void *context)
{
    struct recovery *recovery = context;
    const struct broker *broker = recovery->store->broker;
    return broker->journal.held_bytes < broker->limits.buffer_bytes / 2 || flush(recovery);
}

static void on_change(void *context, const struct change *change, bool intact)
{
    struct store *store = ((struct recovery *)context)->store;
    struct change repaired = *change;
    struct buffer copy = {0};
    if (!intact && salvage_batch(&store->disk, change, &copy)) {
        repaired.append.batch = buffer_slice(&copy);
        LOG(store->disk.logger, WARN, "repaired a damaged batch from its copy in a segment",
            LOG_TEXT("topic_id", topic_id_format(change->partition.topic_id).digits),
            LOG_NUMBER("partition", change->partition.index));
    }
    apply_change(store->broker, &repaired);
    buffer_free(&copy);
}

static bool check_master_key(struct store *store, struct slice records)
{
    uint64_t own_id = store->broker->sealing.master.id;
    struct meta_command command;
    for (struct meta_record record; meta_record_take(&records, &record);) {
        if ((record.kind == META_ENTRY || record.kind == META_STATE) &&
            meta_command_parse(record.data, &command) && command.kind == META_ADD_KEYS &&
            command.keys.list.size)
            return command.keys.master_id == own_id ||
                   error_set(&store->disk.error, "%s", master_key_fault(own_id));
    }
    return true;
}

/* Only reads, so that a newer format or a wrong master key is found before anything is touched. */
static bool load(struct recovery *recovery)
{
    struct store *store = recovery->store;
    for (int slot = 0; slot < CHECKPOINT_SLOTS; slot++) {
        if (!checkpoint_file_load(&store->disk, slot, &store->checkpointer.files[slot]))
            return false;
    }
    return meta_file_load(&store->disk, &store->meta.file, &recovery->metadata) &&
           check_master_key(store, buffer_slice(&recovery->metadata)) &&
           journal_list(&store->disk, &recovery->listing);
}

static bool apply_checkpoint(struct store *store)
{
    const struct checkpoint_file *newer = checkpointer_newer_file(&store->checkpointer);
    for (int slot = 0; slot < CHECKPOINT_SLOTS; slot++) {
        const struct checkpoint_file *file = &store->checkpointer.files[slot];
        struct path path = layout_checkpoint(slot);
        if (file->damaged || (file->mark.number == 0 && newer->mark.number > 1)) {
            store->stats.damaged_checkpoints++;
            LOG(store->disk.logger, WARN,
                "a checkpoint is missing, torn or damaged; using the other",
                LOG_TEXT("file", path.text));
        }
        if (!disk_sync_file(&store->disk, path.text))
            return false;
    }
    return checkpoint_file_apply(&store->disk, newer, store->broker);
}

static bool lacks_journal_file(const struct journal_listing *listing, uint64_t needed)
{
    ARRAY_EACH (number, &listing->numbers) {
        if (*number == MAX(needed, 1))
            return !listing->has_salt;
    }
    return needed > 0 || listing->numbers.count > 0;
}

/* The last file after `needed` that does not follow its neighbour, or 0. */
static uint64_t file_after_gap(const struct journal_listing *listing, uint64_t needed)
{
    const uint64_t *numbers = listing->numbers.items;
    for (size_t i = listing->numbers.count; i > 1 && numbers[i - 1] > needed; i--) {
        if (numbers[i - 1] != numbers[i - 2] + 1)
            return numbers[i - 1];
    }
    return 0;
}

static bool replay_journal(struct recovery *recovery)
{
    struct store *store = recovery->store;
    struct journal_listing *listing = &recovery->listing;
    struct checkpoint_mark mark = checkpointer_newer_file(&store->checkpointer)->mark;
    uint64_t after_gap = listing->has_salt ? file_after_gap(listing, mark.journal_file) : 0;
    if (after_gap || lacks_journal_file(listing, mark.journal_file)) {
        LOG(store->disk.logger, ERROR,
            "the journal is damaged or lacks a file; searching the segments");
        store->stats.damaged_journal_units++;
        recovery->salvage.history_lost = true;
    }
    if (!listing->has_salt) {
        /* Without it no unit can be read, and none that is written to these files could be. */
        ARRAY_EACH (number, &listing->numbers) {
            if (!disk_remove(&store->disk, layout_journal_file(*number).text))
                return false;
        }
        listing->numbers.count = 0;
        listing->salt = (uint32_t)host_random(store->host);
    }

    struct journal_visitor visitor = {recovery, on_change, on_synced, NULL};
    if (!journal_scan(&store->disk, listing, &mark, &visitor, &recovery->end) || !flush(recovery))
        return false;
    store->stats.damaged_journal_units += recovery->end.damaged_units;
    recovery->salvage.history_lost |= recovery->end.damaged_units > 0;
    /* So that the next checkpoint leaves the gap behind. */
    if (recovery->end.file_number < after_gap) {
        recovery->end.file_number = after_gap;
        recovery->end.position = JOURNAL_FIRST_UNIT;
    }

    /* Two recoveries that see the same journal must still not share a generation, or the remains of
     * two torn units could add up to a whole one. */
    uint64_t generation =
        ((recovery->end.generation >> 32) + 1) << 32 | (uint32_t)host_random(store->host);
    journal_buffer_resume(&store->broker->journal, listing->salt, generation,
                          recovery->end.sequence);
    return journal_writer_open(&store->journal, listing, &recovery->end, mark.journal_file);
}

/* What was salvaged is in no journal, and the damage must not be met a second time. */
static bool checkpoint_twice(struct recovery *recovery)
{
    struct store *store = recovery->store;
    recovery->disk_full = false;
    if (!flush(recovery) || recovery->disk_full)
        return false;
    for (int slot = 0; slot < CHECKPOINT_SLOTS; slot++) {
        if (!checkpointer_run_now(&store->checkpointer) &&
            !(make_room(store) && checkpointer_run_now(&store->checkpointer)))
            return false;
    }
    return true;
}

/* Until a later unit exists, damage to the last one would pass for a torn write. On a full disk
 * that unit is written as soon as there is room. */
static bool seal(struct store *store)
{
    rebuild_commit(store->broker);
    return journal_writer_run_now(&store->journal) || disk_is_full(&store->disk);
}

static bool recover_messages(struct recovery *recovery)
{
    struct store *store = recovery->store;
    struct salvage *salvage = &recovery->salvage;
    if (!apply_checkpoint(store) || !replay_journal(recovery) ||
        !salvage_topics(&store->disk, store->broker, salvage))
        return false;
    if (salvage->journal_fell_short) {
        LOG(store->disk.logger, ERROR,
            "the journal has lost its end; what the segments hold is kept");
        store->stats.damaged_journal_units++;
    }
    rebuild_finish(store->broker, salvage_shows_gaps(salvage));
    /* An unknown folder says nothing about other topics: a crash may have cut a delete short. */
    if (salvage->journal_fell_short || salvage->history_lost) {
        ARRAY_EACH (topic, &store->broker->topics.members)
            rebuild_distrust(*topic);
    }
    return salvage_shows_gaps(salvage) ? checkpoint_twice(recovery) : seal(store);
}

static bool recover_metadata(struct recovery *recovery)
{
    struct store *store = recovery->store;
    const struct meta_file *file = &store->meta.file;
    if (file->damaged) {
        store->stats.damaged_metadata++;
        LOG(store->disk.logger, ERROR, "the metadata is damaged; what can be read of it is kept",
            LOG_TEXT("copy", LAYOUT_METADATA_LOG ".damaged"));
    }
    return (meta_file_secure(&store->disk, file) ||
            (make_room(store) && meta_file_secure(&store->disk, file))) &&
           consensus_start(store->consensus, buffer_slice(&recovery->metadata), file->damaged,
                           &store->disk.error);
}

bool recovery_run(struct store *store)
{
    struct recovery recovery = {.store = store};
    store->locked = directory_lock(&store->disk, &store->lock);
    bool ok = store->locked && load(&recovery) && directory_prepare(&store->disk, &store->lock) &&
              recover_messages(&recovery) && recover_metadata(&recovery) &&
              space_run_now(&store->space);

    buffer_free(&recovery.metadata);
    ARRAY_FREE(&recovery.listing.numbers);
    return ok;
}

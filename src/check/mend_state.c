/* mend_state.c: the part of a repair that comes before recovery, which then renews the node file
 * and the checkpoints, and leaves the journal's damage behind. */
#include "base/bytes.h"
#include "check/file_parts.h"
#include "check/mend.h"
#include "check/originals.h"
#include "format/frame.h"
#include "store/meta_file.h"

static bool write_journal_header(struct mend *mend, const char *path)
{
    char salt[sizeof mend->inventory->journal.salt];
    struct buffer header = {0};
    put_u32(salt, mend->inventory->journal.salt);
    frame_put(&header, (struct slice){salt, sizeof salt}, 0, 0);
    bool ok = disk_write_synced(&mend->disk, path, FILE_HEADER_SIZE, buffer_slice(&header)) &&
              file_part_write_header(&mend->disk, path, FILE_JOURNAL);
    buffer_free(&header);
    return ok || disk_is_missing(&mend->disk);
}

/* It may hold data keys, in its damaged part too, and an erase knows only one place for an old
 * copy. */
static bool keep_metadata(struct mend *mend)
{
    return meta_file_secure(&mend->disk, &(struct meta_file){.damaged = true});
}

/* Raft must not trust a log that has lost records. Without a number, the next start takes what is
 * left as it takes a damaged log: a lone node founds itself anew, and a member asks to be let in.
 */
static bool rewrite_metadata(struct mend *mend)
{
    struct raft_log log = {.identity = mend->inventory->identity};
    struct consensus_write write = {.replaces_all = true};
    log.identity.number = 0;
    buffer_put(&write.records, buffer_slice(&mend->inventory->metadata));
    raft_log_write_identity(&log, &write.records);
    bool ok = meta_file_write(&mend->disk, &(struct meta_file){0}, &write);
    buffer_free(&write.records);
    return ok;
}

bool mend_state_files(struct mend *mend)
{
    const struct inventory *inventory = mend->inventory;
    ARRAY_EACH (file, &inventory->damaged_files) {
        bool is_journal = slice_starts_with(slice_of(file->text), SLICE(LAYOUT_JOURNAL));
        if (!originals_keep(&mend->disk, mend->originals, file->text) ||
            (is_journal && inventory->journal.has_salt && !write_journal_header(mend, file->text)))
            return false;
    }
    if (inventory->metadata_is_damaged)
        return keep_metadata(mend) && rewrite_metadata(mend);
    return !inventory->metadata_lacks_header ||
           (keep_metadata(mend) &&
            file_part_write_header(&mend->disk, LAYOUT_METADATA_LOG, FILE_METADATA));
}

/* journal_scan.h: reads the journal after a checkpoint, and tells a torn end from damage.
 *
 * Only one unit is ever unsynced. So a bad unit is damage if a later one exists, and then its good
 * changes are kept. Otherwise it was torn, nobody was answered for it, and all of it is dropped. */
#ifndef LEAT_STORE_JOURNAL_SCAN_H
#define LEAT_STORE_JOURNAL_SCAN_H
#include "format/change.h"
#include "store/checkpoint_file.h"
#include "store/journal_file.h"

struct journal_visitor {
    void *context;
    /* `intact` is false for an append whose header is good, and some of whose records are not. */
    void (*on_change)(void *context, const struct change *change, bool intact);
    /* All changes so far are known to be synced. Returning false ends the scan, as a failure. */
    bool (*on_synced)(void *context);
    /* Units are damaged from the scan's end so far, up to the good one at `next`. May be NULL. */
    void (*on_damage)(void *context, const struct unit_place *next);
};

struct journal_end {
    uint64_t generation; /* The highest that was seen. */
    uint64_t sequence;
    uint64_t file_number; /* With `position`: where the next unit goes. */
    uint64_t position;
    uint64_t scanned_bytes; /* Of the units after the checkpoint. */
    uint64_t damaged_units;
};

/* On success, the last unit that it passed on is synced too. */
bool journal_scan(struct disk *disk, const struct journal_listing *listing,
                  const struct checkpoint_mark *from, const struct journal_visitor *visitor,
                  struct journal_end *end);
#endif

/* inventory.h: reads a data directory as a start would, to learn which segments it must have, and
 * verifies all its other files on the way. */
#ifndef LEAT_CHECK_INVENTORY_H
#define LEAT_CHECK_INVENTORY_H
#include "broker/broker.h"
#include "check/findings.h"
#include "cluster/raft_log.h"
#include "store/checkpoint_file.h"
#include "store/journal_file.h"

/* A pack that no checkpoint names yet, and whose head cannot say what it holds. */
struct headless_pack {
    struct partition_id id;
    struct segment_summary summary;
    bool is_needed; /* What it was made from is gone. */
};

struct inventory {
    struct disk disk; /* It takes no changes. */
    struct findings *findings;

    struct broker broker;
    struct catalogue catalogue; /* With every entry of the log, committed or not. */
    struct identity identity;
    struct buffer metadata;
    struct checkpoint_file checkpoints[CHECKPOINT_SLOTS];
    struct journal_listing journal;

    /* For a repair. */
    ARRAY(struct path) damaged_files; /* The node file, checkpoints and journal files. */
    ARRAY(struct headless_pack) headless_packs;
    ARRAY(uint64_t) orphans; /* Ids of topics that a lone node's metadata does not know. */
    bool metadata_is_damaged;
    bool metadata_lacks_header;
    bool forbids_repair; /* It would give up too much that may only be misplaced. */
};

/* It must not move afterwards. Borrows all its arguments. */
void inventory_init(struct inventory *inventory, struct fs *read_only, struct host *host,
                    struct findings *findings);
/* False if a file cannot be read, or is of a newer format: see the disk's error. */
bool inventory_take(struct inventory *inventory);
void inventory_free(struct inventory *inventory);

/* For the inventory's own files. */
bool inventory_metadata(struct inventory *inventory);
bool inventory_journal(struct inventory *inventory, bool *history_lost);
bool inventory_packs(struct inventory *inventory, uint64_t topic_id, struct slice names);
/* Damage to one of `damaged_files`. */
void inventory_report(struct inventory *inventory, struct path file, const char *fault,
                      struct extent bytes);
/* Reports the header if it is damaged. A missing file is no fault here. */
bool inventory_header(struct inventory *inventory, struct path file, enum file_kind kind);
const struct checkpoint_file *inventory_newer_checkpoint(const struct inventory *inventory);
#endif

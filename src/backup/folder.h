/* folder.h: a backup on disk: packs of each partition's records, and a contents file that names
 * them and has all else. That is replaced last, so an interrupted run leaves the one before whole.
 */
#ifndef LEAT_BACKUP_FOLDER_H
#define LEAT_BACKUP_FOLDER_H
#include "format/pack.h"
#include "meta/catalogue.h"
#include "store/disk.h"

struct saved_partition {
    struct partition_id id;
    uint32_t lineage;
    uint64_t start_offset;
    ARRAY(struct segment_summary) pieces; /* End to end, and without a gap. */
    struct buffer state;                  /* Changes. */
};

/* It must not move after folder_init. */
struct folder {
    const char *path;
    struct logger logger;
    struct disk disk;
    struct file lock;
    bool is_locked;

    uint64_t backup_id; /* New at each run; 0 before the first. */
    uint64_t cluster_id;
    uint64_t time_ms;
    struct buffer metadata; /* Commands, each as bytes. */
    struct sorted_set partitions;
};

/* `fs` has it at its root, and outlives it. `path` only names it in errors. */
void folder_init(struct folder *folder, struct fs *fs, const char *path);
/* Reads its contents. Call folder_close afterwards in any case. */
bool folder_open_for_reading(struct folder *folder, struct error *error);
/* The same, but it may be new, and has the pieces that an interrupted run saved. */
bool folder_open_for_writing(struct folder *folder, struct error *error);
void folder_close(struct folder *folder);
/* Makes its fields the backup, durably, and removes the packs that they do not name. */
bool folder_commit(struct folder *folder, struct error *error);
/* Lets a later run go on from its pieces. The backup stays as it was. */
bool folder_save_progress(struct folder *folder, struct error *error);
/* With the disk's last error. Returns false. */
bool folder_fail(const struct folder *folder, struct error *error);

struct saved_partition *folder_partition(struct folder *folder, struct partition_id id);
/* Keeps only the partitions that the catalogue has. */
void folder_keep_only(struct folder *folder, const struct catalogue *catalogue);
/* Applies such metadata to an empty catalogue. */
bool folder_load_catalogue(struct slice metadata, struct catalogue *catalogue);

static inline uint64_t saved_end_offset(const struct saved_partition *saved)
{
    return saved->pieces.count ? ARRAY_LAST(&saved->pieces)->end_offset : saved->start_offset;
}

#endif

/* pieces.h: appends records to one partition of a backup. */
#ifndef LEAT_BACKUP_PIECES_H
#define LEAT_BACKUP_PIECES_H
#include "backup/folder.h"

/* Start with the first four fields. */
struct piece_writer {
    struct folder *folder;
    struct saved_partition *saved;
    uint64_t serial; /* Of this run. */
    int level;       /* Of zstd, or 0. */

    bool is_open;
    uint64_t end_offset;
    uint64_t time_ms;
    struct pack_builder builder;
    struct file file;
    struct buffer scratch;
};

/* The offset that it needs next. */
uint64_t pieces_end_offset(const struct piece_writer *writer);
/* Takes the offsets up to `end_offset` that it does not have. Those that no batch has become voids.
 * Like the next, it fails with the folder's disk's error. */
bool pieces_append(struct piece_writer *writer, struct slice batches, uint64_t end_offset);
/* With `keeps`, all that was appended is in its pieces afterwards. Else the last is given up. */
bool pieces_close(struct piece_writer *writer, bool keeps);
/* Forgets the first piece that is missing or has the wrong size, and all after it. */
void pieces_drop_broken(struct folder *folder, struct saved_partition *saved);
/* Forgets all, so that the partition is copied anew. */
void pieces_reset(struct saved_partition *saved, uint32_t lineage);
void pieces_trim(struct saved_partition *saved, uint64_t start_offset);

#endif

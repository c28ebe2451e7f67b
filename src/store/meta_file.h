/* meta_file.h: the metadata log: Raft's vote, snapshot and entries.
 *
 *     | file header | frame(record) ... | frame(records of one write) ... | empty frame | spare |
 *
 * Only the last frame can be torn. The empty frame follows a write once that is synced, so damage
 * to the last write is not taken for a tear. The spare room lets deletions through on a full disk.
 */
#ifndef LEAT_STORE_META_FILE_H
#define LEAT_STORE_META_FILE_H
#include "cluster/consensus.h"
#include "store/disk.h"

struct meta_file {
    uint64_t end;  /* Where the next write goes. */
    uint64_t size; /* With the spare room. */
    bool damaged;  /* When it was loaded. */
    uint64_t last_write;
};

/* Changes nothing on disk. Appends the records of all good frames to `records`. */
bool meta_file_load(struct disk *disk, struct meta_file *file, struct buffer *records);
/* Makes what was loaded durable, and keeps a copy of a damaged file. */
bool meta_file_secure(struct disk *disk, const struct meta_file *file);
bool meta_file_write(struct disk *disk, struct meta_file *file,
                     const struct consensus_write *write);
/* Whether less than half of `spare_bytes` is left. */
bool meta_file_is_short(const struct meta_file *file, size_t spare_bytes);
bool meta_file_grow(struct disk *disk, struct meta_file *file, size_t spare_bytes);
#endif

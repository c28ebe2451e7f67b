/* segment_walk.h: walks the batches of a segment, whatever its form. */
#ifndef LEAT_STORE_SEGMENT_WALK_H
#define LEAT_STORE_SEGMENT_WALK_H
#include "store/pack_cursor.h"
#include "store/segment_cursor.h"

struct segment_walk {
    struct segment_summary summary;
    uint64_t offset; /* The next batch ends above it. */
    struct segment_cursor plain;
    struct pack_cursor pack;
};

/* `archive` is needed only for one that is offloaded. */
bool segment_walk_open(struct segment_walk *walk, struct disk *disk, const struct archive *archive,
                       struct partition_id id, const struct segment_summary *summary,
                       size_t read_bytes);
void segment_walk_close(struct segment_walk *walk);
/* As pack_cursor_seek. `hint` is what segment_walk_position gave. */
bool segment_walk_seek(struct segment_walk *walk, uint64_t offset, uint64_t time_ms, uint64_t hint);
/* Valid until the next call. NULL at the end, or on failure. */
const char *segment_walk_next(struct segment_walk *walk);
bool segment_walk_failed(const struct segment_walk *walk);
/* Where it goes on. A pack has that only between two blocks, and gives 0 within one. */
uint64_t segment_walk_position(const struct segment_walk *walk);
/* Whether it can go on without a read. */
bool segment_walk_has_buffered(const struct segment_walk *walk);

#endif

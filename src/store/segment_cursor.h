/* segment_cursor.h: walks the batches of a segment file, and finds its way on after damage. */
#ifndef LEAT_STORE_SEGMENT_CURSOR_H
#define LEAT_STORE_SEGMENT_CURSOR_H
#include "store/disk.h"

struct segment_cursor {
    struct disk *disk;
    struct file file;
    struct batch_place next; /* The caller may move it. */
    uint64_t end;
    size_t read_bytes;
    struct buffer window;
    uint64_t window_position;
    bool failed; /* A read failed; see the disk's error. */
};

/* Starts at the first batch, and goes no further than `end`. */
bool segment_cursor_open(struct segment_cursor *cursor, struct disk *disk,
                         const struct segment_id *segment, uint64_t end, size_t read_bytes);
void segment_cursor_close(struct segment_cursor *cursor);
/* The next batch with a valid header, which is valid until the next call and ends at
 * `next.position`. NULL at the end, or on failure. */
const char *segment_cursor_next(struct segment_cursor *cursor);
/* Whether the next batch is in memory already. */
bool segment_cursor_has_buffered(const struct segment_cursor *cursor);
#endif

/* pack_cursor.h: walks the batches of a pack. In a file it finds its way on after damage. In an
 * object it fails instead, since a store that answers nonsense may answer well later. */
#ifndef LEAT_STORE_PACK_CURSOR_H
#define LEAT_STORE_PACK_CURSOR_H
#include "format/pack.h"
#include "store/disk.h"
#include "store/objects.h"

struct pack_cursor {
    struct disk *disk;       /* Gets the error, for an object too. */
    struct objects *objects; /* NULL for a file. */
    struct file file;        /* Its path names the object. */
    struct segment_id id;
    uint64_t position; /* Of the next block. */
    size_t read_bytes;
    struct buffer window;
    uint64_t window_position;
    uint64_t end; /* Of the pack, once that is known; else NEVER. */
    struct buffer scratch;
    struct pack_block block; /* What is left of it. */
    bool has_ended;
    bool failed;
    bool saw_damage;
    uint64_t damage_start; /* These two span what it has met since `saw_damage` was last false. */
    uint64_t damage_end;
};

/* Starts at the first batch. */
bool pack_cursor_open(struct pack_cursor *cursor, struct disk *disk, struct objects *objects,
                      const struct path *path, const struct segment_id *id, size_t read_bytes);
void pack_cursor_close(struct pack_cursor *cursor);
/* False if that is damaged too. */
bool pack_cursor_head(struct pack_cursor *cursor, struct pack_head *head);
/* Moves a new cursor close before the first batch that ends above `offset` and is no older than
 * `time_ms`. `hint` is the position of its block, as far as is known; or 0. */
bool pack_cursor_seek(struct pack_cursor *cursor, uint64_t offset, uint64_t time_ms, uint64_t hint);
/* As segment_cursor_next. */
const char *pack_cursor_next(struct pack_cursor *cursor);
/* Whether the next block is in memory. */
bool pack_cursor_has_buffered(const struct pack_cursor *cursor);

#endif

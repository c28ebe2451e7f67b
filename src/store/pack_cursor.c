#include "store/pack_cursor.h"

#include <inttypes.h>

#include "base/host.h"

bool pack_cursor_open(struct pack_cursor *cursor, struct disk *disk, struct objects *objects,
                      const struct path *path, const struct segment_id *id, size_t read_bytes)
{
    *cursor = (struct pack_cursor){disk,       objects,     {.path = *path}, *id, PACK_FIRST_BLOCK,
                                   read_bytes, .end = NEVER};
    if (objects)
        return true;
    if (!disk_open(disk, path->text, FS_READ, &cursor->file))
        return false;
    if (disk_size(disk, &cursor->file, &cursor->end))
        return true;
    disk_close(disk, &cursor->file);
    return false;
}

void pack_cursor_close(struct pack_cursor *cursor)
{
    if (!cursor->objects)
        disk_close(cursor->disk, &cursor->file);
    buffer_free(&cursor->window);
    buffer_free(&cursor->scratch);
}

static struct slice buffered(const struct pack_cursor *cursor, uint64_t position)
{
    uint64_t start = position - cursor->window_position;
    return position >= cursor->window_position && start < cursor->window.size
               ? slice_after(buffer_slice(&cursor->window), start)
               : (struct slice){0};
}

/* At least `size` bytes from there on, unless the pack ends or a read fails. */
static struct slice fetch(struct pack_cursor *cursor, uint64_t position, size_t size, size_t ahead)
{
    struct slice bytes = buffered(cursor, position);
    struct buffer *window = &cursor->window;
    uint64_t from = position + bytes.size;
    if (bytes.size >= size || from >= cursor->end || cursor->failed)
        return bytes;
    size = MIN(MAX(size - bytes.size, ahead), cursor->end - from);
    if (bytes.size)
        memmove(window->data, bytes.data, bytes.size);
    window->size = bytes.size;
    cursor->window_position = position;
    cursor->failed =
        cursor->objects
            ? !cursor->objects->get(cursor->objects, cursor->file.path.text, from, size, window,
                                    &cursor->disk->error)
            : !disk_read(cursor->disk, &cursor->file, from, buffer_extend(window, size), size);
    if (!cursor->failed && window->size < bytes.size + size)
        cursor->end = position + window->size;
    return cursor->failed ? (struct slice){0} : buffer_slice(window);
}

static enum frame_result fetch_frame(struct pack_cursor *cursor, uint64_t position, size_t ahead,
                                     struct slice *payload)
{
    uint32_t seed = pack_seed(&cursor->id);
    size_t size = frame_size(fetch(cursor, position, FRAME_HEADER_SIZE, ahead), seed, position);
    return size && size <= PACK_FRAME_BYTES_MAX
               ? frame_open(fetch(cursor, position, size, 0), seed, position, payload)
               : FRAME_NONE;
}

static void meet_damage(struct pack_cursor *cursor, uint64_t position)
{
    if (!cursor->saw_damage)
        cursor->damage_start = position;
    cursor->damage_end = cursor->position;
    cursor->saw_damage = true;
    if (cursor->objects && !cursor->failed)
        cursor->failed =
            !error_set(&cursor->disk->error,
                       "the object store gave damaged bytes for %s, at position %" PRIu64,
                       cursor->file.path.text, position);
}

bool pack_cursor_head(struct pack_cursor *cursor, struct pack_head *head)
{
    return pack_read_head(fetch(cursor, 0, PACK_FIRST_BLOCK, 0), &cursor->id, head);
}

static bool take_block(struct pack_cursor *cursor, struct slice payload)
{
    enum pack_content content = pack_open_block(payload, &cursor->scratch, &cursor->block);
    cursor->position += FRAME_HEADER_SIZE + payload.size;
    cursor->has_ended = content == PACK_TABLE;
    if (content != PACK_BLOCK)
        cursor->block.batches.size = 0;
    return content != PACK_UNREADABLE;
}

static bool follow_hint(struct pack_cursor *cursor, uint64_t offset, uint64_t hint)
{
    struct slice payload;
    cursor->position = hint;
    if (fetch_frame(cursor, hint, cursor->read_bytes, &payload) == FRAME_OK &&
        take_block(cursor, payload) && !cursor->has_ended && cursor->block.first_offset <= offset)
        return true;
    cursor->position = PACK_FIRST_BLOCK;
    cursor->block.batches.size = 0;
    cursor->has_ended = false;
    return false;
}

bool pack_cursor_seek(struct pack_cursor *cursor, uint64_t offset, uint64_t time_ms, uint64_t hint)
{
    struct pack_head head;
    struct slice table;
    if ((offset <= cursor->id.base_offset && !time_ms) ||
        (hint && follow_hint(cursor, offset, hint)))
        return true;
    if (pack_cursor_head(cursor, &head) &&
        fetch_frame(cursor, head.table_position, MIN(head.summary.size - head.table_position, MIB),
                    &table) == FRAME_OK)
        cursor->position = pack_search(table, offset, time_ms);
    return !cursor->failed;
}

const char *pack_cursor_next(struct pack_cursor *cursor)
{
    for (;;) {
        const char *batch = pack_take_batch(&cursor->id, &cursor->block.batches);
        uint64_t position = cursor->position;
        struct slice payload;
        if (batch || cursor->has_ended || cursor->failed)
            return batch;
        enum frame_result result = fetch_frame(cursor, position, cursor->read_bytes, &payload);
        if (result == FRAME_NONE)
            cursor->has_ended = ++cursor->position + FRAME_HEADER_SIZE > cursor->end;
        else if (take_block(cursor, payload) && result == FRAME_OK)
            continue;
        /* Each batch and record has a checksum of its own, so what is left of a block is of use. */
        if (result == FRAME_DAMAGED && cursor->block.batches.size == 0) {
            cursor->block.batches = payload;
            cursor->has_ended = false;
        }
        meet_damage(cursor, position);
        if (cursor->failed)
            return NULL;
    }
}

bool pack_cursor_has_buffered(const struct pack_cursor *cursor)
{
    struct slice bytes = buffered(cursor, cursor->position);
    size_t size = frame_size(bytes, pack_seed(&cursor->id), cursor->position);
    return size && size <= bytes.size;
}

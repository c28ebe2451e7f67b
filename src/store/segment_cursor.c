#include "store/segment_cursor.h"

bool segment_cursor_open(struct segment_cursor *cursor, struct disk *disk,
                         const struct segment_id *segment, uint64_t end, size_t read_bytes)
{
    *cursor = (struct segment_cursor){
        .disk = disk, .next = {*segment, FILE_HEADER_SIZE}, .read_bytes = read_bytes};
    if (!disk_open(disk, layout_segment(segment).text, FS_READ, &cursor->file))
        return false;
    if (!disk_size(disk, &cursor->file, &cursor->end)) {
        disk_close(disk, &cursor->file);
        return false;
    }
    cursor->end = MIN(cursor->end, end);
    return true;
}

void segment_cursor_close(struct segment_cursor *cursor)
{
    disk_close(cursor->disk, &cursor->file);
    buffer_free(&cursor->window);
}

static struct slice buffered(const struct segment_cursor *cursor)
{
    uint64_t start = cursor->next.position - cursor->window_position;
    return cursor->next.position >= cursor->window_position && start < cursor->window.size
               ? slice_after(buffer_slice(&cursor->window), start)
               : (struct slice){0};
}

/* Gets `size` bytes from the next position into the window. */
static bool fill(struct segment_cursor *cursor, size_t size)
{
    if (buffered(cursor).size >= size)
        return true;
    size = MIN(MAX(size, cursor->read_bytes), cursor->end - cursor->next.position);
    cursor->window.size = 0;
    cursor->window_position = cursor->next.position;
    cursor->failed = !disk_read(cursor->disk, &cursor->file, cursor->window_position,
                                buffer_extend(&cursor->window, size), size);
    return !cursor->failed;
}

const char *segment_cursor_next(struct segment_cursor *cursor)
{
    for (; cursor->next.position + BATCH_HEADER_SIZE <= cursor->end; cursor->next.position++) {
        if (!fill(cursor, BATCH_HEADER_SIZE))
            return NULL;
        if (!batch_header_is_valid(buffered(cursor), &cursor->next))
            continue;
        size_t size = batch_header_of(buffered(cursor).data).size;
        if (cursor->next.position + size > cursor->end || !fill(cursor, size))
            return NULL;
        const char *batch = buffered(cursor).data;
        cursor->next.position += size;
        return batch;
    }
    return NULL;
}

bool segment_cursor_has_buffered(const struct segment_cursor *cursor)
{
    struct slice bytes = buffered(cursor);
    return bytes.size >= BATCH_HEADER_SIZE && batch_header_of(bytes.data).size <= bytes.size;
}

#include "store/segment_read.h"

#include "base/memory.h"
#include "store/segment_index.h"

static bool collect(struct segment_cursor *cursor, struct cold_read *read, struct span *span)
{
    uint64_t wanted = read->offset;
    for (const char *batch; (batch = segment_cursor_next(cursor));) {
        struct batch_header header = batch_header_of(batch);
        uint64_t end_offset = header.base_offset + header.count;
        if (end_offset <= wanted || end_offset > read->segment_end_offset)
            continue;
        /* Retention goes by this, so it moves only past what was seen to be old. */
        if (header.time_ms < read->time_ms) {
            span->first_offset = end_offset;
            continue;
        }
        if (span->batches.count == 0) {
            span->first_offset = MIN(header.base_offset, span->first_offset);
            buffer_reserve(&span->bytes, cursor->window.size);
        }
        *ARRAY_PUSH(&span->batches) =
            (struct span_batch){span->bytes.size, cursor->next.position - header.size};
        buffer_put(&span->bytes, (struct slice){batch, header.size});
        wanted = end_offset;

        if (!segment_cursor_has_buffered(cursor)) {
            span->end_offset = end_offset;
            break;
        }
    }
    read->next_position = cursor->next.position;
    return !cursor->failed;
}

bool segment_read(struct disk *disk, struct cold_read *read)
{
    struct span span = {.first_offset = read->offset, .end_offset = read->segment_end_offset};
    struct segment_cursor cursor;
    bool ok =
        segment_cursor_open(&cursor, disk, &read->segment, read->segment_size, read->size_wanted);
    if (ok) {
        if (read->position)
            cursor.next.position = read->position;
        ok = (read->position || index_seek(&cursor, read->offset, read->time_ms)) &&
             collect(&cursor, read, &span);
        segment_cursor_close(&cursor);
    }

    if (ok || disk_is_missing(disk)) {
        read->span = NEW(struct span);
        *read->span = span;
        read->span->lacks_file = !ok;
    } else {
        buffer_free(&span.bytes);
        ARRAY_FREE(&span.batches);
    }
    return ok;
}

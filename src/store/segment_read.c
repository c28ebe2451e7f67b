#include "store/segment_read.h"

#include "base/memory.h"
#include "store/segment_walk.h"

static bool collect(struct segment_walk *walk, struct cold_read *read, struct span *span)
{
    for (const char *batch; (batch = segment_walk_next(walk));) {
        struct batch_header header = batch_header_of(batch);
        uint64_t position = segment_walk_position(walk);
        /* Retention goes by this, so it moves only past what was seen to be old. */
        if (header.time_ms < read->time_ms) {
            span->first_offset = walk->offset;
            continue;
        }
        if (span->batches.count == 0) {
            span->first_offset = MIN(header.base_offset, span->first_offset);
            buffer_reserve(&span->bytes, MAX(walk->plain.window.size, walk->pack.window.size));
        }
        *ARRAY_PUSH(&span->batches) = (struct span_batch){
            span->bytes.size, read->flushed.form == SEGMENT_PLAIN ? position - header.size : 0};
        buffer_put(&span->bytes, (struct slice){batch, header.size});
        /* A little of a pack can hold much. */
        if (!segment_walk_has_buffered(walk) ||
            (position && span->bytes.size >= read->size_wanted)) {
            span->end_offset = walk->offset;
            break;
        }
    }
    read->next_position = segment_walk_position(walk);
    return !segment_walk_failed(walk);
}

bool segment_read(struct disk *disk, const struct archive *archive, struct cold_read *read)
{
    struct span span = {.first_offset = read->offset, .end_offset = read->flushed.end_offset};
    struct segment_walk walk;
    bool ok = segment_walk_open(&walk, disk, archive, read->segment.partition, &read->flushed,
                                read->size_wanted);
    if (ok) {
        ok = segment_walk_seek(&walk, read->offset, read->time_ms, read->position) &&
             collect(&walk, read, &span);
        segment_walk_close(&walk);
    }
    if (ok || (disk_is_missing(disk) && read->flushed.form != SEGMENT_OFFLOADED)) {
        read->span = NEW(struct span);
        *read->span = span;
        read->span->lacks_file = !ok;
    } else {
        buffer_free(&span.bytes);
        ARRAY_FREE(&span.batches);
    }
    return ok;
}

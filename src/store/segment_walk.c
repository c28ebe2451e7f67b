#include "store/segment_walk.h"

#include "store/segment_index.h"

static bool is_plain(const struct segment_walk *walk)
{
    return walk->summary.form == SEGMENT_PLAIN;
}

bool segment_walk_open(struct segment_walk *walk, struct disk *disk, const struct archive *archive,
                       struct partition_id id, const struct segment_summary *summary,
                       size_t read_bytes)
{
    struct segment_id name = {id, summary->base_offset};
    *walk = (struct segment_walk){*summary, .offset = summary->base_offset};
    if (is_plain(walk))
        return segment_cursor_open(&walk->plain, disk, &name, summary->size, read_bytes);
    bool is_far = summary->form == SEGMENT_OFFLOADED;
    if (is_far && !archive->objects)
        return error_set(&disk->error, NO_ARCHIVE_WORDS);
    struct path path =
        is_far ? layout_object(archive->cluster_id, id, summary) : layout_stored(id, summary);
    return pack_cursor_open(&walk->pack, disk, is_far ? archive->objects : NULL, &path, &name,
                            read_bytes);
}

void segment_walk_close(struct segment_walk *walk)
{
    if (is_plain(walk))
        segment_cursor_close(&walk->plain);
    else
        pack_cursor_close(&walk->pack);
}

bool segment_walk_seek(struct segment_walk *walk, uint64_t offset, uint64_t time_ms, uint64_t hint)
{
    walk->offset = offset;
    if (!is_plain(walk))
        return pack_cursor_seek(&walk->pack, offset, time_ms, hint);
    if (hint)
        walk->plain.next.position = hint;
    return hint || index_seek(&walk->plain, offset, time_ms);
}

const char *segment_walk_next(struct segment_walk *walk)
{
    while (walk->offset < walk->summary.end_offset) {
        const char *batch =
            is_plain(walk) ? segment_cursor_next(&walk->plain) : pack_cursor_next(&walk->pack);
        if (!batch)
            break;
        uint64_t end_offset = batch_end_offset(batch);
        if (end_offset > walk->offset && end_offset <= walk->summary.end_offset) {
            walk->offset = end_offset;
            return batch;
        }
    }
    return NULL;
}

bool segment_walk_failed(const struct segment_walk *walk)
{
    return walk->plain.failed || walk->pack.failed;
}

uint64_t segment_walk_position(const struct segment_walk *walk)
{
    if (is_plain(walk))
        return walk->plain.next.position;
    return walk->pack.block.batches.size ? 0 : walk->pack.position;
}

bool segment_walk_has_buffered(const struct segment_walk *walk)
{
    return is_plain(walk) ? segment_cursor_has_buffered(&walk->plain)
                          : walk->pack.block.batches.size || pack_cursor_has_buffered(&walk->pack);
}

#include "store/segment_index.h"

#include "format/index_slot.h"

struct index_builder index_begin(const struct batch_place *place)
{
    uint64_t slot = index_slot_count(place->position);
    return (struct index_builder){place->segment, slot, slot, {0}};
}

static void fill_slots(struct index_builder *index, const struct index_slot *slot, uint64_t end)
{
    for (; index->next_slot < index_slot_count(end); index->next_slot++) {
        if (index->next_slot == 0)
            file_header_put(buffer_extend(&index->bytes, FILE_HEADER_SIZE), FILE_INDEX);
        index_slot_put(&index->bytes, &index->segment, index->next_slot, slot);
    }
}

void index_add(struct index_builder *index, const char *batch, uint64_t position)
{
    struct batch_header header = batch_header_of(batch);
    fill_slots(index, &(struct index_slot){header.base_offset, header.time_ms, position},
               position + header.size);
}

bool index_write(struct disk *disk, const struct index_builder *index)
{
    if (index->bytes.size == 0)
        return true;
    struct file file;
    if (!disk_open(disk, layout_index(&index->segment).text, FS_WRITE | FS_CREATE, &file))
        return false;
    bool ok =
        disk_write(disk, &file, index->first_slot ? index_slot_position(index->first_slot) : 0,
                   buffer_slice(&index->bytes));
    disk_close(disk, &file);
    return ok;
}

/* A failure here costs only another rebuild. */
static void store_rebuilt(struct disk *disk, const struct index_builder *index)
{
    struct path segment = layout_segment(&index->segment);
    LOG(disk->logger, WARN, "rebuilt a missing or damaged index", LOG_TEXT("file", segment.text));
    (void)index_write(disk, index);

    struct file file;
    if (disk_open(disk, segment.text, FS_READ, &file))
        disk_close(disk, &file);
    else if (disk_is_missing(disk)) /* Retention took it meanwhile. */
        (void)disk_remove(disk, layout_index(&index->segment).text);
}

static bool rebuild(struct segment_cursor *cursor, struct buffer *file)
{
    cursor->next.position = FILE_HEADER_SIZE;
    struct index_builder index = index_begin(&cursor->next);
    for (const char *batch; (batch = segment_cursor_next(cursor));)
        index_add(&index, batch, cursor->next.position - batch_header_of(batch).size);
    /* Slots over a damaged end lie beyond every search. */
    fill_slots(&index, &(struct index_slot){UINT64_MAX, UINT64_MAX, cursor->end}, cursor->end);

    if (!cursor->failed)
        store_rebuilt(cursor->disk, &index);
    buffer_free(file);
    *file = index.bytes;
    return !cursor->failed;
}

/* Finds the last slot that is not past the target, if any. False if a slot is bad. */
static bool search(const struct segment_cursor *cursor, struct slice file, uint64_t offset,
                   uint64_t time_ms, struct index_slot *best)
{
    for (uint64_t low = 0, high = index_slot_count(cursor->end); low < high;) {
        uint64_t middle = low + (high - low) / 2;
        struct index_slot slot;
        if (!index_slot_get(file, &cursor->next.segment, middle, &slot))
            return false;
        if (slot.base_offset <= offset || slot.time_ms < time_ms) {
            *best = slot;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return true;
}

bool index_seek(struct segment_cursor *cursor, uint64_t offset, uint64_t time_ms)
{
    if (index_slot_count(cursor->end) == 0 ||
        (offset == cursor->next.segment.base_offset && !time_ms))
        return true;

    struct buffer file = {0};
    struct index_slot best = {.position = FILE_HEADER_SIZE};
    bool ok = disk_read_file(cursor->disk, layout_index(&cursor->next.segment).text, &file);
    if (ok && !search(cursor, buffer_slice(&file), offset, time_ms, &best))
        ok = rebuild(cursor, &file) && search(cursor, buffer_slice(&file), offset, time_ms, &best);
    buffer_free(&file);

    cursor->next.position = best.position;
    const char *batch = ok ? segment_cursor_next(cursor) : NULL;
    bool confirmed = batch && batch_header_of(batch).base_offset == best.base_offset;
    cursor->next.position =
        confirmed ? cursor->next.position - batch_header_of(batch).size : FILE_HEADER_SIZE;
    return ok && !cursor->failed;
}

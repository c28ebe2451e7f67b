#include "store/journal_scan.h"

#include "base/memory.h"

/* Where the next unit should have been, and is not whole: torn, damaged, or never written. */
struct suspect {
    struct buffer bytes;
    uint64_t generation; /* 0 if its header is bad too. */
};

struct scan {
    struct disk *disk;
    const struct journal_visitor *visitor;
    struct journal_end *end;
    struct unit_place place;
    char *content; /* Of the file being read. */
    size_t capacity;
    ARRAY(struct suspect) suspects;
    char *last_unit; /* A copy of the unit that ends at `end`, or NULL. */
    size_t last_unit_size;
};

static struct frame_walk walk_of(const struct scan *scan, struct slice unit, uint64_t generation,
                                 uint64_t sequence)
{
    return (struct frame_walk){.bytes = unit,
                               .seed = unit_seed(scan->place.salt, generation, sequence),
                               .position = UNIT_HEADER_SIZE};
}

static bool is_whole(struct frame_walk walk)
{
    struct slice payload;
    while (walk.position < walk.bytes.size) {
        if (frame_open(slice_after(walk.bytes, walk.position), walk.seed, walk.position,
                       &payload) != FRAME_OK)
            return false;
        walk.position += FRAME_HEADER_SIZE + payload.size;
    }
    return true;
}

static void visit(const struct scan *scan, struct frame_walk walk)
{
    struct slice payload;
    for (enum frame_result result; (result = frame_walk_next(&walk, &payload)) != FRAME_NONE;) {
        struct change change;
        /* An append's own checksums vouch for it; other changes have only their frame's. */
        if (change_take(&payload, &change) && (result == FRAME_OK || change.kind == CHANGE_APPEND))
            scan->visitor->on_change(scan->visitor->context, &change, result == FRAME_OK);
    }
}

static void suspect(struct scan *scan, struct slice bytes, uint64_t generation)
{
    struct suspect *added = ARRAY_PUSH(&scan->suspects);
    *added = (struct suspect){.generation = generation};
    buffer_put(&added->bytes, bytes);
}

static void drop_suspects(struct scan *scan)
{
    ARRAY_EACH (suspect, &scan->suspects)
        buffer_free(&suspect->bytes);
    scan->suspects.count = 0;
}

/* A later unit proves that those before it were synced. Keeps what is left of the first of them. */
static void salvage(struct scan *scan, const struct unit_header *later)
{
    uint64_t sequence = scan->end->sequence + 1;
    LOG(scan->disk->logger, ERROR, "the journal is damaged; what can be read of it is kept",
        LOG_TEXT("file", layout_journal_file(scan->place.file_number).text),
        LOG_NUMBER("before_position", scan->place.position),
        LOG_NUMBER("units", later->sequence - sequence));
    if (scan->visitor->on_damage)
        scan->visitor->on_damage(scan->visitor->context, &scan->place);
    ARRAY_EACH (suspect, &scan->suspects) {
        struct slice bytes = buffer_slice(&suspect->bytes);
        uint64_t generation = suspect->generation ? suspect->generation : later->generation;
        visit(scan, walk_of(scan, bytes, generation, sequence));
        if (!suspect->generation && generation != scan->end->generation)
            visit(scan, walk_of(scan, bytes, scan->end->generation, sequence));
    }
    scan->end->damaged_units += later->sequence - sequence;
    scan->end->sequence = later->sequence - 1;
}

static void end_at(struct scan *scan, uint64_t position, struct slice unit)
{
    scan->end->file_number = scan->place.file_number;
    scan->end->position = position;
    free(scan->last_unit);
    scan->last_unit = NULL;
    scan->last_unit_size = unit.size;
    if (unit.size)
        scan->last_unit = memcpy(memory_aligned(FS_BLOCK_SIZE, unit.size), unit.data, unit.size);
}

/* `bytes` run from the unit's start to the end of its file. */
static bool take_unit(struct scan *scan, const struct unit_header *header, struct slice bytes)
{
    struct journal_end *end = scan->end;
    size_t padded_size = ROUND_UP(header->size, UNIT_ALIGNMENT);
    if (header->sequence <= end->sequence) {
        if (end->scanned_bytes == 0 && end->damaged_units == 0)
            end_at(scan, scan->place.position + padded_size, (struct slice){0});
        return true;
    }
    if (header->sequence > end->sequence + 1) {
        salvage(scan, header);
        end_at(scan, scan->place.position, (struct slice){0});
    }
    drop_suspects(scan);
    end->generation = header->generation;
    if (!scan->visitor->on_synced(scan->visitor->context))
        return false;

    struct slice unit = slice_prefix(bytes, header->size);
    struct frame_walk walk = walk_of(scan, unit, header->generation, header->sequence);
    if (unit.size < header->size || !is_whole(walk)) {
        suspect(scan, unit, header->generation);
        return true;
    }
    visit(scan, walk);
    end->sequence = header->sequence;
    end->scanned_bytes += padded_size;
    end_at(scan, scan->place.position + padded_size, slice_prefix(bytes, padded_size));
    return true;
}

/* A unit of an earlier generation than one before it was torn, and then written past. */
static bool is_unit(const struct scan *scan, struct slice bytes, struct unit_header *header)
{
    return unit_open(bytes, &scan->place, header) &&
           (header->generation >= scan->end->generation || header->sequence <= scan->end->sequence);
}

static bool scan_content(struct scan *scan, struct slice content)
{
    size_t expected = JOURNAL_FIRST_UNIT;
    for (size_t at = expected; at < content.size; at = MAX(at + UNIT_ALIGNMENT, expected)) {
        struct unit_header header;
        scan->place.position = at;
        if (!is_unit(scan, slice_after(content, at), &header))
            continue;
        if (at > expected)
            suspect(scan, (struct slice){content.data + expected, at - expected}, 0);
        if (!take_unit(scan, &header, slice_after(content, at)))
            return false;
        expected = at + ROUND_UP(header.size, UNIT_ALIGNMENT);
    }
    if (expected < content.size && scan->suspects.count == 0)
        suspect(scan, slice_after(content, expected), 0);
    return true;
}

static bool scan_file(struct scan *scan, uint64_t number)
{
    struct journal_file file;
    if (!journal_file_open(scan->disk, number, &file))
        return false;
    size_t size = ROUND_UP(file.size, FS_BLOCK_SIZE);
    if (size > scan->capacity) {
        free(scan->content);
        scan->content = memory_aligned(FS_BLOCK_SIZE, size);
        scan->capacity = size;
    }
    bool ok = size == 0 || disk_read(scan->disk, &file.file, 0, scan->content, size);
    disk_close(scan->disk, &file.file);
    scan->place.file_number = number;
    return ok && scan_content(scan, (struct slice){scan->content, size});
}

/* The process that wrote it may have died before its sync, or after a failed one. Then only a new
 * write is sure to reach the disk. */
static bool secure_last_unit(struct scan *scan)
{
    struct journal_file file;
    if (!journal_file_open(scan->disk, scan->end->file_number, &file))
        return false;
    bool ok = disk_write(scan->disk, &file.file, scan->end->position - scan->last_unit_size,
                         (struct slice){scan->last_unit, scan->last_unit_size}) &&
              disk_sync(scan->disk, &file.file);
    disk_close(scan->disk, &file.file);
    return ok;
}

bool journal_scan(struct disk *disk, const struct journal_listing *listing,
                  const struct checkpoint_mark *from, const struct journal_visitor *visitor,
                  struct journal_end *end)
{
    *end = (struct journal_end){
        .generation = from->generation, .sequence = from->sequence, .position = JOURNAL_FIRST_UNIT};
    struct scan scan = {.disk = disk, .visitor = visitor, .end = end, .place.salt = listing->salt};
    bool ok = true;
    ARRAY_EACH (number, &listing->numbers) {
        if (*number < from->journal_file)
            continue;
        if (end->file_number == 0)
            end->file_number = *number;
        ok = ok && scan_file(&scan, *number);
    }
    ok = ok && (!scan.last_unit || secure_last_unit(&scan));

    drop_suspects(&scan);
    ARRAY_FREE(&scan.suspects);
    free(scan.last_unit);
    free(scan.content);
    return ok;
}

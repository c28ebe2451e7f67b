#include "store/meta_file.h"

#include "format/frame.h"
#include "format/meta_record.h"

static void load_frames(struct meta_file *file, struct slice content, struct buffer *records)
{
    struct frame_walk walk = {.bytes = content, .position = FILE_HEADER_SIZE};
    bool saw_bad = false;
    struct slice payload;
    for (enum frame_result result; (result = frame_walk_next(&walk, &payload)) != FRAME_NONE;) {
        file->damaged |= saw_bad || walk.skipped;
        saw_bad = result == FRAME_DAMAGED;
        if (result == FRAME_OK && payload.size) {
            buffer_put(records, payload);
            file->end = walk.position;
            file->last_write = walk.position - payload.size - FRAME_HEADER_SIZE;
        }
    }
    /* The file is made all at once, so one without a good frame was never torn. */
    file->damaged |= content.size > 0 && records->size == 0;
}

bool meta_file_load(struct disk *disk, struct meta_file *file, struct buffer *records)
{
    struct buffer content = {0};
    bool ok = disk_read_file(disk, LAYOUT_METADATA_LOG, &content) &&
              disk_check_version(disk, LAYOUT_METADATA_LOG, FILE_METADATA, buffer_slice(&content));
    *file = (struct meta_file){.size = content.size};
    if (ok)
        load_frames(file, buffer_slice(&content), records);
    buffer_free(&content);
    return ok;
}

bool meta_file_secure(struct disk *disk, const struct meta_file *file)
{
    struct buffer content = {0};
    bool ok = disk_read_file(disk, LAYOUT_METADATA_LOG, &content);
    if (ok && file->damaged) {
        ok = disk_replace(disk, LAYOUT_METASTORE, LAYOUT_METADATA_LOG ".damaged",
                          buffer_slice(&content));
    } else if (ok && file->end && file->end <= content.size) {
        /* An empty frame takes the place of a torn one, which zeros added later could complete. */
        size_t size = MIN(content.size, file->end + FRAME_HEADER_SIZE);
        content.size = file->end;
        frame_put(&content, SLICE(""), 0, 0);
        /* Written again, since after a failed sync the kernel no longer knows that it is dirty. */
        struct slice last = {content.data + file->last_write, size - file->last_write};
        ok = disk_write_synced(disk, LAYOUT_METADATA_LOG, file->last_write, last);
    }
    buffer_free(&content);
    return ok;
}

/* Each record gets its own frame, so that damage to a snapshot costs one topic and not all. */
static bool replace(struct disk *disk, struct meta_file *file, struct slice records)
{
    struct buffer out = {0};
    file_header_put(buffer_extend(&out, FILE_HEADER_SIZE), FILE_METADATA);
    struct meta_record record;
    for (struct slice rest = records; meta_record_take(&rest, &record); records = rest)
        frame_put(&out, slice_prefix(records, records.size - rest.size), 0, 0);
    uint64_t end = out.size;
    frame_put(&out, SLICE(""), 0, 0);

    bool ok = disk_replace(disk, LAYOUT_METASTORE, LAYOUT_METADATA_LOG, buffer_slice(&out));
    if (ok)
        *file = (struct meta_file){.end = end, .size = out.size};
    buffer_free(&out);
    return ok;
}

static bool append(struct disk *disk, struct meta_file *file, struct slice records)
{
    struct file log;
    if (!disk_open(disk, LAYOUT_METADATA_LOG, FS_WRITE, &log))
        return false;
    struct buffer out = {0};
    frame_put(&out, records, 0, file->end);
    bool ok = disk_write(disk, &log, file->end, buffer_slice(&out)) && disk_sync(disk, &log);
    if (ok) {
        file->end += out.size;
        out.size = 0;
        frame_put(&out, SLICE(""), 0, file->end);
        (void)disk_write(disk, &log, file->end, buffer_slice(&out));
    }
    disk_close(disk, &log);
    buffer_free(&out);
    return ok;
}

bool meta_file_write(struct disk *disk, struct meta_file *file, const struct consensus_write *write)
{
    if (write->purges && !disk_remove(disk, LAYOUT_METADATA_LOG ".damaged"))
        return false;
    return (write->replaces_all ? replace : append)(disk, file, buffer_slice(&write->records));
}

bool meta_file_is_short(const struct meta_file *file, size_t spare_bytes)
{
    return file->end + spare_bytes / 2 > file->size;
}

bool meta_file_grow(struct disk *disk, struct meta_file *file, size_t spare_bytes)
{
    struct file log;
    if (!disk_open(disk, LAYOUT_METADATA_LOG, FS_WRITE, &log))
        return false;
    bool ok = disk_allocate(disk, &log, file->end + spare_bytes) && disk_sync(disk, &log);
    if (ok)
        file->size = file->end + spare_bytes;
    disk_close(disk, &log);
    return ok;
}

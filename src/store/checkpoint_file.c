#include "store/checkpoint_file.h"

#include "format/codec.h"
#include "format/frame.h"
#include "store/segment_write.h"

/* A small file is not worth rewriting. */
#define GROWTH_FREE_BYTES (16 * KIB)

static void code_mark(struct codec *codec, struct checkpoint_mark *mark)
{
    codec_number(codec, &mark->number);
    codec_number(codec, &mark->generation);
    codec_number(codec, &mark->sequence);
    codec_number(codec, &mark->journal_file);
}

static void load_frames(struct checkpoint_file *file, struct slice content, struct buffer *changes)
{
    struct slice payload;
    file->size = FILE_HEADER_SIZE;
    while (file->size <= content.size &&
           frame_open(slice_after(content, file->size), 0, file->size, &payload) == FRAME_OK) {
        struct codec codec = {.in = payload};
        code_mark(&codec, &file->mark);
        buffer_put(changes, codec.in);
        file->size += FRAME_HEADER_SIZE + payload.size;
    }
    file->damaged = content.size > 0 && file->size != content.size;
}

bool checkpoint_file_load(struct disk *disk, int slot, struct checkpoint_file *file,
                          struct buffer *changes)
{
    *file = (struct checkpoint_file){.slot = slot};
    struct path path = layout_checkpoint(slot);
    struct buffer content = {0};
    bool ok = disk_read_file(disk, path.text, &content) &&
              disk_check_version(disk, path.text, FILE_CHECKPOINT, buffer_slice(&content));
    if (ok)
        load_frames(file, buffer_slice(&content), changes);
    buffer_free(&content);
    return ok;
}

bool checkpoint_file_needs_whole(const struct checkpoint_file *file)
{
    return file->whole_size == 0 || file->size > 2 * file->whole_size + GROWTH_FREE_BYTES;
}

bool checkpoint_file_write(struct disk *disk, struct checkpoint_file *file,
                           struct checkpoint_mark mark, const struct checkpoint_plan *plan)
{
    if (!segments_sync(disk, plan))
        return false;

    bool whole = checkpoint_file_needs_whole(file);
    uint64_t position = whole ? 0 : file->size;
    struct buffer out = {0};
    if (whole)
        file_header_put(buffer_extend(&out, FILE_HEADER_SIZE), FILE_CHECKPOINT);
    size_t frame = out.size;
    buffer_extend(&out, FRAME_HEADER_SIZE);
    code_mark(&(struct codec){.out = &out}, &mark);
    buffer_put(&out, buffer_slice(&plan->changes));
    frame_seal(out.data + frame, out.size - frame - FRAME_HEADER_SIZE, 0, position + frame);

    struct path path = layout_checkpoint(file->slot);
    bool ok = whole ? disk_replace(disk, LAYOUT_CHECKPOINTS, path.text, buffer_slice(&out))
                    : disk_write_synced(disk, path.text, position, buffer_slice(&out));
    if (ok) {
        file->mark = mark;
        file->size = position + out.size;
        file->whole_size = whole ? out.size : file->whole_size;
    }
    buffer_free(&out);
    return ok;
}

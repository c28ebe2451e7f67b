#include "backup/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "format/codec.h"
#include "store/segment_walk.h"

#define LOCK "lock"
#define READ_BYTES MIB

static int compare_id(const void *key, const void *member)
{
    const struct partition_id *a = key;
    const struct partition_id *b = member;
    return a->topic_id != b->topic_id ? COMPARE(a->topic_id, b->topic_id)
                                      : COMPARE(a->index, b->index);
}

/* Damage is named by those who meet it. */
static void ignore(UNUSED struct logger *logger, UNUSED enum log_level level,
                   UNUSED const char *message, UNUSED const struct log_field *fields)
{
}

bool folder_fail(const struct folder *folder, struct error *error)
{
    return error_set(error, "in %s, %s", folder->path, folder->disk.error.text);
}

struct saved_partition *folder_partition(struct folder *folder, struct partition_id id)
{
    struct saved_partition *saved = sorted_set_find(&folder->partitions, &id);
    if (!saved) {
        saved = NEW(struct saved_partition);
        saved->id = id;
        sorted_set_put(&folder->partitions, &id, saved);
    }
    return saved;
}

static void free_partition(struct saved_partition *saved)
{
    ARRAY_FREE(&saved->pieces);
    buffer_free(&saved->state);
    free(saved);
}

void folder_keep_only(struct folder *folder, const struct catalogue *catalogue)
{
    size_t kept = 0;
    ARRAY_EACH (member, &folder->partitions.members) {
        struct saved_partition *saved = *member;
        const struct topic_entry *entry = catalogue_entry(catalogue, saved->id.topic_id);
        if (entry && saved->id.index < entry->config.settings[TOPIC_PARTITIONS])
            folder->partitions.members.items[kept++] = saved;
        else
            free_partition(saved);
    }
    folder->partitions.members.count = kept;
}

bool folder_load_catalogue(struct slice metadata, struct catalogue *catalogue)
{
    for (struct codec codec = {.in = metadata}; codec.in.size;) {
        struct slice bytes = {0};
        struct meta_command command;
        const struct topic_config *topic;
        codec_bytes(&codec, &bytes);
        if (codec.failed || !meta_command_parse(bytes, &command))
            return false;
        (void)catalogue_apply(catalogue, &command, &topic);
    }
    return true;
}

static void code_partition(struct codec *codec, struct saved_partition *saved, struct slice *pieces,
                           struct slice *state)
{
    codec_partition(codec, &saved->id);
    codec_small(codec, &saved->lineage);
    codec_number(codec, &saved->start_offset);
    codec_bytes(codec, pieces);
    codec_bytes(codec, state);
}

static void code_head(struct codec *codec, struct folder *folder, struct slice *metadata)
{
    codec_id(codec, &folder->backup_id);
    codec_id(codec, &folder->cluster_id);
    codec_number(codec, &folder->time_ms);
    codec_bytes(codec, metadata);
}

static bool parse(struct folder *folder, struct slice payload)
{
    struct codec codec = {.in = payload};
    struct slice metadata = {0};
    code_head(&codec, folder, &metadata);
    buffer_put(&folder->metadata, metadata);
    while (codec.in.size && !codec.failed) {
        struct saved_partition fields = {0};
        struct slice pieces = {0};
        struct slice state = {0};
        code_partition(&codec, &fields, &pieces, &state);
        struct saved_partition *saved = folder_partition(folder, fields.id);
        saved->lineage = fields.lineage;
        saved->start_offset = fields.start_offset;
        buffer_put(&saved->state, state);
        for (struct change change; pieces.size; *ARRAY_PUSH(&saved->pieces) = change.segment) {
            if (!change_take(&pieces, &change) || change.kind != CHANGE_SEGMENT ||
                change.segment.form != SEGMENT_PACKED)
                return false;
        }
    }
    return !codec.failed;
}

static bool load(struct folder *folder, struct error *error)
{
    struct buffer content = {0};
    struct slice payload;
    bool ok =
        (disk_read_file(&folder->disk, BACKUP_CONTENTS, &content) &&
         disk_check_version(&folder->disk, BACKUP_CONTENTS, FILE_BACKUP, buffer_slice(&content))) ||
        folder_fail(folder, error);
    if (ok && (content.size < FILE_HEADER_SIZE ||
               frame_open(slice_after(buffer_slice(&content), FILE_HEADER_SIZE), 0,
                          FILE_HEADER_SIZE, &payload) != FRAME_OK ||
               !parse(folder, payload)))
        ok = error_set(error, "the backup is damaged: %s/" BACKUP_CONTENTS " fails its checksum",
                       folder->path);
    buffer_free(&content);
    return ok;
}

static bool look_inside(struct folder *folder, bool *has_contents, bool *has_others)
{
    struct buffer names = {0};
    bool ok = disk_list(&folder->disk, LAYOUT_ROOT, &names);
    bool has_lock = false;
    for (struct slice rest = buffer_slice(&names); rest.size;) {
        struct slice name = slice_cut(&rest, '\0');
        *has_contents |= slice_is(name, BACKUP_CONTENTS);
        *has_others |= !slice_is(name, "lost+found");
        has_lock |= slice_is(name, LOCK);
    }
    /* A first run was interrupted. */
    *has_others &= !has_lock;
    buffer_free(&names);
    return ok;
}

static bool take_lock(struct folder *folder, struct error *error)
{
    struct disk *disk = &folder->disk;
    folder->is_locked = disk_open(disk, LOCK, FS_WRITE | FS_CREATE, &folder->lock);
    if (!folder->is_locked || !disk_make_directory(disk, LAYOUT_TOPICS))
        return folder_fail(folder, error);
    return disk->fs->lock(disk->fs, folder->lock.handle) == 0 ||
           error_set(error, "another leat backup is writing to %s", folder->path);
}

bool folder_open(struct folder *folder, const char *path, bool for_writing, struct error *error)
{
    *folder = (struct folder){
        path, {ignore}, .disk.logger = &folder->logger, .partitions.compare = compare_id};
    bool has_contents = false;
    bool has_others = false;
    struct stat status;
    if (!for_writing && stat(path, &status) != 0)
        return error_set_system(error, errno, "cannot open the backup %s", path);
    folder->disk.fs = fs_posix_open(path, error);
    if (!folder->disk.fs)
        return false;
    if (!look_inside(folder, &has_contents, &has_others))
        return folder_fail(folder, error);
    if (!has_contents && (!for_writing || has_others))
        return error_set(error,
                         for_writing ? "%s is not empty, and is no backup"
                                     : "%s is no backup, or its first run did not finish: it has "
                                       "no file " BACKUP_CONTENTS,
                         path);
    return (!for_writing || take_lock(folder, error)) && (!has_contents || load(folder, error));
}

void folder_close(struct folder *folder)
{
    ARRAY_EACH (saved, &folder->partitions.members)
        free_partition(*saved);
    sorted_set_free(&folder->partitions);
    buffer_free(&folder->metadata);
    if (folder->is_locked)
        disk_close(&folder->disk, &folder->lock);
    if (folder->disk.fs)
        fs_posix_close(folder->disk.fs);
}

static bool names_pack(const struct folder *folder, const struct segment_id *id, uint64_t serial)
{
    const struct saved_partition *saved = sorted_set_find(&folder->partitions, &id->partition);
    size_t i;
    if (!saved)
        return false;
    ARRAY_SEARCH(i, &saved->pieces, saved->pieces.items[i].base_offset < id->base_offset);
    return i < saved->pieces.count && saved->pieces.items[i].base_offset == id->base_offset &&
           saved->pieces.items[i].serial == serial;
}

static void tidy_topic(struct folder *folder, uint64_t topic_id)
{
    struct disk *disk = &folder->disk;
    struct buffer names = {0};
    (void)disk_list(disk, layout_topic(topic_id).text, &names);
    for (struct slice rest = buffer_slice(&names); rest.size;) {
        struct segment_id id;
        uint64_t serial;
        if (layout_parse_pack(slice_cut(&rest, '\0'), topic_id, &id, &serial) &&
            !names_pack(folder, &id, serial))
            (void)disk_remove(disk, layout_pack(&id, serial).text);
    }
    /* Only one that is empty goes. */
    (void)disk_remove(disk, layout_topic(topic_id).text);
    buffer_free(&names);
}

/* What is left costs only room, and the next run tries again. */
static void tidy(struct folder *folder)
{
    struct buffer names = {0};
    (void)disk_list(&folder->disk, LAYOUT_TOPICS, &names);
    for (struct slice rest = buffer_slice(&names); rest.size;) {
        uint64_t id;
        if (topic_id_parse(slice_cut(&rest, '\0'), &id))
            tidy_topic(folder, id);
    }
    buffer_free(&names);
}

bool folder_commit(struct folder *folder, struct error *error)
{
    struct buffer out = {0};
    struct buffer pieces = {0};
    struct codec codec = {.out = &out};
    size_t start = FILE_HEADER_SIZE + FRAME_HEADER_SIZE;
    file_header_put(buffer_extend(&out, start), FILE_BACKUP);
    code_head(&codec, folder, &(struct slice){folder->metadata.data, folder->metadata.size});
    ARRAY_EACH (member, &folder->partitions.members) {
        struct saved_partition *saved = *member;
        pieces.size = 0;
        ARRAY_EACH (piece, &saved->pieces)
            change_put(&pieces, &(struct change){CHANGE_SEGMENT, saved->id, .segment = *piece});
        code_partition(&codec, saved, &(struct slice){pieces.data, pieces.size},
                       &(struct slice){saved->state.data, saved->state.size});
    }
    bool ok = out.size - start <= FRAME_PAYLOAD_MAX ||
              error_set(error, "the metadata and the groups' positions take more than 1 GiB");
    if (ok)
        frame_seal(out.data + FILE_HEADER_SIZE, out.size - start, 0, FILE_HEADER_SIZE);
    ok = ok && ((disk_sync_directory(&folder->disk, LAYOUT_TOPICS) &&
                 disk_replace(&folder->disk, LAYOUT_ROOT, BACKUP_CONTENTS, buffer_slice(&out))) ||
                folder_fail(folder, error));
    if (ok)
        tidy(folder);
    buffer_free(&pieces);
    buffer_free(&out);
    return ok;
}

static bool verify_piece(struct folder *folder, struct partition_id id,
                         const struct segment_summary *piece, struct error *error)
{
    struct segment_walk walk;
    struct path path = layout_stored(id, piece);
    if (!segment_walk_open(&walk, &folder->disk, NULL, id, piece, READ_BYTES))
        return disk_is_missing(&folder->disk)
                   ? error_set(error, "the backup is damaged: %s/%s is missing", folder->path,
                               path.text)
                   : folder_fail(folder, error);
    uint64_t offset = piece->base_offset;
    for (const char *batch;
         (batch = segment_walk_next(&walk)) && batch_header_of(batch).base_offset == offset;) {
        offset += batch_first_damage(batch);
        if (offset != walk.offset)
            break;
    }
    bool failed = segment_walk_failed(&walk);
    segment_walk_close(&walk);
    if (failed)
        return folder_fail(folder, error);
    return offset == piece->end_offset ||
           error_set(error, "the backup is damaged: %s/%s, at offset %" PRIu64, folder->path,
                     path.text, offset);
}

bool folder_verify(struct folder *folder, struct error *error)
{
    ARRAY_EACH (member, &folder->partitions.members) {
        const struct saved_partition *saved = *member;
        ARRAY_EACH (piece, &saved->pieces) {
            if (!verify_piece(folder, saved->id, piece, error))
                return false;
        }
    }
    return true;
}

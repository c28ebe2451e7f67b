#include "backup/folder.h"

#include "backup/contents.h"
#include "base/memory.h"
#include "format/codec.h"

#define LOCK "lock"
#define CONTENTS "contents"
#define PROGRESS "progress"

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

static bool load(struct folder *folder, const char *name, struct error *error)
{
    struct buffer content = {0};
    struct slice payload;
    uint32_t version;
    bool ok = (disk_read_file(&folder->disk, name, &content) &&
               disk_check_version(&folder->disk, name, FILE_BACKUP, buffer_slice(&content))) ||
              folder_fail(folder, error);
    if (ok && (file_header_check(buffer_slice(&content), FILE_BACKUP, &version) != FILE_HEADER_OK ||
               frame_open(slice_after(buffer_slice(&content), FILE_HEADER_SIZE), 0,
                          FILE_HEADER_SIZE, &payload) != FRAME_OK ||
               !contents_parse(folder, payload)))
        ok =
            error_set(error, "the backup is damaged: %s/%s fails its checksum", folder->path, name);
    buffer_free(&content);
    return ok;
}

struct inside {
    bool has_any;
    bool has_lock;
    bool has_contents;
    bool has_progress;
};

static bool look_inside(struct folder *folder, struct inside *inside, struct error *error)
{
    struct buffer names = {0};
    bool ok = disk_list(&folder->disk, LAYOUT_ROOT, &names) || folder_fail(folder, error);
    *inside = (struct inside){0};
    for (struct slice rest = buffer_slice(&names); rest.size;) {
        struct slice name = slice_cut(&rest, '\0');
        inside->has_any |= !slice_is(name, "lost+found");
        inside->has_lock |= slice_is(name, LOCK);
        inside->has_contents |= slice_is(name, CONTENTS);
        inside->has_progress |= slice_is(name, PROGRESS);
    }
    buffer_free(&names);
    return ok;
}

static bool take_lock(struct folder *folder, struct error *error)
{
    struct disk *disk = &folder->disk;
    folder->is_locked = disk_open(disk, LOCK, FS_WRITE | FS_CREATE, &folder->lock);
    /* The lock marks the folder as a backup, so it must outlast a power cut before all else. */
    if (!folder->is_locked || !disk_sync_directory(disk, LAYOUT_ROOT) ||
        !disk_make_directory(disk, LAYOUT_TOPICS))
        return folder_fail(folder, error);
    return disk->fs->lock(disk->fs, folder->lock.handle) == 0 ||
           error_set(error, "another leat backup is writing to %s", folder->path);
}

void folder_init(struct folder *folder, struct fs *fs, const char *path)
{
    /* Damage is named by those who meet it. */
    *folder = (struct folder){path,
                              {log_nothing},
                              .disk = {.fs = fs, .logger = &folder->logger},
                              .partitions.compare = partition_id_compare};
}

bool folder_open_for_reading(struct folder *folder, struct error *error)
{
    struct inside inside;
    if (!look_inside(folder, &inside, error))
        return false;
    return inside.has_contents ? load(folder, CONTENTS, error)
                               : error_set(error,
                                           "%s is no backup, or its first run did not finish: it "
                                           "has no file " CONTENTS,
                                           folder->path);
}

bool folder_open_for_writing(struct folder *folder, struct error *error)
{
    struct inside inside;
    if (!look_inside(folder, &inside, error))
        return false;
    if (inside.has_any && !inside.has_contents && !inside.has_lock)
        return error_set(error, "%s is not empty, and is no backup", folder->path);
    /* Another run may have ended meanwhile. */
    if (!take_lock(folder, error) || !look_inside(folder, &inside, error))
        return false;
    if (inside.has_progress)
        return load(folder, PROGRESS, error);
    return !inside.has_contents || load(folder, CONTENTS, error);
}

void folder_close(struct folder *folder)
{
    ARRAY_EACH (saved, &folder->partitions.members)
        free_partition(*saved);
    sorted_set_free(&folder->partitions);
    buffer_free(&folder->metadata);
    if (folder->is_locked)
        disk_close(&folder->disk, &folder->lock);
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

static bool store(struct folder *folder, const char *name, struct slice metadata,
                  struct error *error)
{
    struct buffer out = {0};
    size_t start = FILE_HEADER_SIZE + FRAME_HEADER_SIZE;
    file_header_put(buffer_extend(&out, start), FILE_BACKUP);
    contents_put(&out, folder, metadata);
    bool ok = out.size - start <= FRAME_PAYLOAD_MAX ||
              error_set(error, "the metadata and the groups' positions take more than 1 GiB");
    if (ok)
        frame_seal(out.data + FILE_HEADER_SIZE, out.size - start, 0, FILE_HEADER_SIZE);
    ok = ok && ((disk_sync_directory(&folder->disk, LAYOUT_TOPICS) &&
                 disk_replace(&folder->disk, LAYOUT_ROOT, name, buffer_slice(&out))) ||
                folder_fail(folder, error));
    buffer_free(&out);
    return ok;
}

/* Without the metadata, so that data keys lie in one file only. */
bool folder_save_progress(struct folder *folder, struct error *error)
{
    return store(folder, PROGRESS, SLICE(""), error);
}

static bool sync_topics(struct folder *folder, struct error *error)
{
    uint64_t synced_id = 0;
    ARRAY_EACH (member, &folder->partitions.members) {
        const struct saved_partition *saved = *member;
        if (saved->pieces.count == 0 || saved->id.topic_id == synced_id)
            continue;
        synced_id = saved->id.topic_id;
        if (!disk_sync_directory(&folder->disk, layout_topic(synced_id).text))
            return folder_fail(folder, error);
    }
    return true;
}

bool folder_commit(struct folder *folder, struct error *error)
{
    if (!sync_topics(folder, error) ||
        !store(folder, CONTENTS, buffer_slice(&folder->metadata), error))
        return false;
    (void)disk_remove(&folder->disk, PROGRESS);
    tidy(folder);
    return true;
}

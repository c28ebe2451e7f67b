#include "check/originals.h"

#include "base/memory.h"

#define COPY_BYTES MIB

static bool choose_folder(struct disk *disk, struct path *folder)
{
    struct buffer names = {0};
    unsigned number = 0;
    bool ok;
    do {
        *folder = layout_path(LAYOUT_SET_ASIDE "/repair-%u", ++number);
        ok = disk_list(disk, folder->text, &names);
    } while (ok && names.size);
    buffer_free(&names);
    return ok;
}

/* Makes each directory on the way to `path`, and sets `parent` to the last. */
static bool make_parents(struct disk *disk, const char *path, struct path *parent)
{
    *parent = layout_path(LAYOUT_ROOT);
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        struct path child = layout_path("%.*s", (int)(slash - path), path);
        if (!disk_make_directory(disk, child.text) || !disk_sync_directory(disk, parent->text))
            return false;
        *parent = child;
    }
    return true;
}

static bool copy(struct disk *disk, const struct file *from, const char *path)
{
    struct file to;
    uint64_t size;
    if (!disk_size(disk, from, &size) ||
        !disk_open(disk, path, FS_WRITE | FS_CREATE | FS_TRUNCATE, &to))
        return false;
    char *bytes = memory_zeroed(1, COPY_BYTES);
    bool ok = true;
    for (uint64_t done = 0; ok && done < size; done += COPY_BYTES) {
        size_t piece = MIN(size - done, COPY_BYTES);
        ok = disk_read(disk, from, done, bytes, piece) &&
             disk_write(disk, &to, done, (struct slice){bytes, piece});
    }
    ok = ok && disk_sync(disk, &to);
    free(bytes);
    disk_close(disk, &to);
    return ok;
}

static bool keep(struct disk *disk, const struct file *original, const struct path *folder)
{
    struct path target = layout_path("%s/%s", folder->text, original->path.text);
    struct path draft = layout_path("%s/" LAYOUT_DRAFT, folder->text);
    struct path parent;
    if (make_parents(disk, target.text, &parent) && copy(disk, original, draft.text))
        return disk_rename(disk, draft.text, target.text) && disk_sync_directory(disk, parent.text);
    (void)disk->fs->remove(disk->fs, draft.text);
    return false;
}

bool originals_keep(struct disk *disk, struct path *folder, const char *path)
{
    struct file original;
    if (!disk_open(disk, path, FS_READ, &original))
        return disk_is_missing(disk);
    bool ok = (*folder->text || choose_folder(disk, folder)) && keep(disk, &original, folder);
    disk_close(disk, &original);
    return ok;
}

#include "store/directory.h"

#include <errno.h>

static const char *const folders[] = {LAYOUT_JOURNAL, LAYOUT_CHECKPOINTS, LAYOUT_METASTORE,
                                      LAYOUT_TOPICS};

static bool take_lock(struct disk *disk, const struct file *lock)
{
    int status = disk->fs->lock(disk->fs, lock->handle);
    if (status == EWOULDBLOCK)
        return error_set(&disk->error, "it is in use by another process, which holds the lock on "
                                       "its file " LAYOUT_NODE);
    return status == 0 || error_set_system(&disk->error, status, "locking " LAYOUT_NODE " failed");
}

bool directory_lock(struct disk *disk, struct file *lock)
{
    if (!disk_open(disk, LAYOUT_NODE, FS_WRITE | FS_CREATE, lock))
        return false;
    char header[FILE_HEADER_SIZE];
    if (take_lock(disk, lock) && disk_read(disk, lock, 0, header, sizeof header) &&
        disk_check_version(disk, LAYOUT_NODE, FILE_NODE, (struct slice){header, sizeof header}))
        return true;
    disk_close(disk, lock);
    return false;
}

bool directory_prepare(struct disk *disk, const struct file *lock)
{
    char header[FILE_HEADER_SIZE];
    file_header_put(header, FILE_NODE);
    if (!disk_write(disk, lock, 0, (struct slice){header, sizeof header}) || !disk_sync(disk, lock))
        return false;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (!disk_make_directory(disk, folders[i]) || !disk_sync_directory(disk, folders[i]))
            return false;
    }
    return disk_sync_directory(disk, LAYOUT_ROOT);
}

#include "check/read_only_fs.h"

#include <errno.h>
#include <time.h>

/* Enough for the last write of a killed process. Whoever holds a lock for longer is running. */
#define LOCK_ATTEMPTS 100
#define LOCK_PAUSE_NS 50000000

static struct fs *real(struct fs *fs)
{
    return CONTAINER_OF(fs, struct read_only_fs, fs)->real;
}

static int view_open(struct fs *fs, const char *path, UNUSED unsigned flags, int *file)
{
    return real(fs)->open(real(fs), path, FS_READ, file);
}

static void view_close(struct fs *fs, int file)
{
    real(fs)->close(real(fs), file);
}

static int view_read(struct fs *fs, int file, uint64_t position, void *bytes, size_t size,
                     size_t *got)
{
    return real(fs)->read(real(fs), file, position, bytes, size, got);
}

static int view_size(struct fs *fs, int file, uint64_t *size)
{
    return real(fs)->size(real(fs), file, size);
}

static int view_lock(struct fs *fs, int file)
{
    return real(fs)->lock(real(fs), file);
}

static int view_await_lock(struct fs *fs, int file)
{
    int status = EWOULDBLOCK;
    for (int attempt = 0; attempt < LOCK_ATTEMPTS && status == EWOULDBLOCK; attempt++) {
        (void)nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NS}, NULL);
        status = view_lock(fs, file);
    }
    return status;
}

static int view_list(struct fs *fs, const char *path, struct buffer *names)
{
    return real(fs)->list(real(fs), path, names);
}

static int view_space(struct fs *fs, struct fs_space *space)
{
    return real(fs)->space(real(fs), space);
}

static int skip_write(UNUSED struct fs *fs, UNUSED int file, UNUSED uint64_t position,
                      UNUSED const struct slice *parts, UNUSED size_t part_count)
{
    return 0;
}

static int skip_allocate(UNUSED struct fs *fs, UNUSED int file, UNUSED uint64_t size)
{
    return 0;
}

static void skip_writeback(UNUSED struct fs *fs, UNUSED int file)
{
}

static int skip_sync(UNUSED struct fs *fs, UNUSED int file)
{
    return 0;
}

static int skip_path(UNUSED struct fs *fs, UNUSED const char *path)
{
    return 0;
}

static int skip_rename(UNUSED struct fs *fs, UNUSED const char *from, UNUSED const char *to)
{
    return 0;
}

struct read_only_fs read_only_fs_over(struct fs *real)
{
    struct fs view = {
        .open = view_open,
        .close = view_close,
        .read = view_read,
        .write = skip_write,
        .size = view_size,
        .allocate = skip_allocate,
        .start_writeback = skip_writeback,
        .sync = skip_sync,
        .lock = view_lock,
        .await_lock = view_await_lock,
        .make_directory = skip_path,
        .sync_directory = skip_path,
        .list = view_list,
        .rename = skip_rename,
        .remove = skip_path,
        .space = view_space,
    };
    return (struct read_only_fs){view, real};
}

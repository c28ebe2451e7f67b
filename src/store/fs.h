/* fs.h: every file operation of the store, so that a test can put a simulated disk behind it.
 *
 * Calls block, may come from several threads, and return 0 or an errno value. Paths are relative
 * to the data directory, which is ".". Nothing survives a power cut unless it was synced: content
 * and size by `sync`, and names by `sync_directory` on the directory that holds them. */
#ifndef LEAT_STORE_FS_H
#define LEAT_STORE_FS_H
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

/* What FS_DIRECT asks of addresses, sizes and positions. */
#define FS_BLOCK_SIZE ((size_t)4096)

enum fs_open_flags {
    FS_READ = 0,
    FS_WRITE = 1 << 0, /* Reading too. */
    FS_CREATE = 1 << 1,
    FS_TRUNCATE = 1 << 2,
    FS_DIRECT = 1 << 3, /* Bypass the page cache, where the file system allows it. */
};

struct fs_space {
    uint64_t total_bytes;
    uint64_t available_bytes;
};

struct fs {
    int (*open)(struct fs *fs, const char *path, unsigned flags, int *file);
    void (*close)(struct fs *fs, int file);
    /* `*got` is below `size` only at the end of the file. */
    int (*read)(struct fs *fs, int file, uint64_t position, void *bytes, size_t size, size_t *got);
    /* Writes the parts one after another. After a failure, any prefix may have been written. */
    int (*write)(struct fs *fs, int file, uint64_t position, const struct slice *parts,
                 size_t part_count);
    int (*size)(struct fs *fs, int file, uint64_t *size);
    /* Takes disk space for the first `size` bytes; new ones read as zeros. */
    int (*allocate)(struct fs *fs, int file, uint64_t size);
    /* Hints that a sync will come. It promises nothing. */
    void (*start_writeback)(struct fs *fs, int file);
    int (*sync)(struct fs *fs, int file);
    /* Held until the file is closed. EWOULDBLOCK if another process has it. */
    int (*lock)(struct fs *fs, int file);
    /* The same, but it waits for the other. */
    int (*await_lock)(struct fs *fs, int file);

    int (*make_directory)(struct fs *fs, const char *path);
    int (*sync_directory)(struct fs *fs, const char *path);
    /* Appends each name but "." and "..", each with a NUL after it, in no fixed order. */
    int (*list)(struct fs *fs, const char *path, struct buffer *names);
    /* Replaces a file at `to`, but not a directory that holds anything. */
    int (*rename)(struct fs *fs, const char *from, const char *to);
    /* A file, or an empty directory. */
    int (*remove)(struct fs *fs, const char *path);
    int (*space)(struct fs *fs, struct fs_space *space);
};

/* The real disk. Makes `directory` and its parents, durably, if they are missing. Its files are
 * the system's descriptors. NULL on failure. */
struct fs *fs_posix_open(const char *directory, struct error *error);
void fs_posix_close(struct fs *fs);
#endif

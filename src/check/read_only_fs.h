/* read_only_fs.h: a view of a disk on which every change succeeds and does nothing, so that
 * recovery's own readers can run without touching a byte. */
#ifndef LEAT_CHECK_READ_ONLY_FS_H
#define LEAT_CHECK_READ_ONLY_FS_H
#include "store/fs.h"

struct read_only_fs {
    struct fs fs;
    struct fs *real;
};

/* Borrows `real`. */
struct read_only_fs read_only_fs_over(struct fs *real);
#endif

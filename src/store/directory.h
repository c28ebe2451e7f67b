/* directory.h: takes possession of the data directory. */
#ifndef LEAT_STORE_DIRECTORY_H
#define LEAT_STORE_DIRECTORY_H
#include "store/disk.h"

/* Refuses a directory that is in use, or of a newer format, and then has changed nothing in it.
 * It is ours until `lock` is closed. */
bool directory_lock(struct disk *disk, struct file *lock);
/* Makes what is missing of its layout, and syncs the names that an earlier process may not have. */
bool directory_prepare(struct disk *disk, const struct file *lock);
#endif

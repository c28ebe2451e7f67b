/* originals.h: keeps damaged files as they were, under their own paths in set-aside/repair-<n>. */
#ifndef LEAT_CHECK_ORIGINALS_H
#define LEAT_CHECK_ORIGINALS_H
#include "store/disk.h"

/* Makes a durable copy, unless the file is missing. `folder` starts empty, and names a new folder
 * from the first copy on. */
bool originals_keep(struct disk *disk, struct path *folder, const char *path);
#endif

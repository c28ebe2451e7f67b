/* contents.h: the payload of a backup's contents file. docs/backup.md has its layout. */
#ifndef LEAT_BACKUP_CONTENTS_H
#define LEAT_BACKUP_CONTENTS_H
#include "backup/folder.h"

/* `metadata` stands for the folder's own. */
void contents_put(struct buffer *out, struct folder *folder, struct slice metadata);
/* Fills a folder that has no partitions yet. False if a restore could not use all of it. */
bool contents_parse(struct folder *folder, struct slice payload);

#endif

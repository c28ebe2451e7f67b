/* verify.h: reads all of a backup's packs, so that a restore meets no damage halfway. */
#ifndef LEAT_BACKUP_VERIFY_H
#define LEAT_BACKUP_VERIFY_H
#include "backup/folder.h"

/* The error names the first file that is not as it was written. */
bool verify_folder(struct folder *folder, struct error *error);

#endif

/* file_parts.h: reads and rewrites a few bytes of a file that exists. */
#ifndef LEAT_CHECK_FILE_PARTS_H
#define LEAT_CHECK_FILE_PARTS_H
#include "store/disk.h"

/* As disk_read. */
bool file_part_read(struct disk *disk, const char *path, uint64_t position, char *bytes,
                    size_t size);
/* Fails for a newer format too. */
bool file_part_check_header(struct disk *disk, const char *path, enum file_kind kind,
                            bool *is_sound);
bool file_part_write_header(struct disk *disk, const char *path, enum file_kind kind);
#endif

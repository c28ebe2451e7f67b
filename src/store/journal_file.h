/* journal_file.h: the journal's files. Each is filled once when it is made, and from then on only
 * overwritten and renamed: an overwrite syncs without a commit of the file system's own journal,
 * and cannot run out of space.
 *
 *     | file header | frame(salt) | zeros to JOURNAL_FIRST_UNIT | unit | unit | ... | old units |
 */
#ifndef LEAT_STORE_JOURNAL_FILE_H
#define LEAT_STORE_JOURNAL_FILE_H
#include "base/array.h"
#include "format/unit.h"
#include "store/disk.h"

#define JOURNAL_FIRST_UNIT UNIT_ALIGNMENT

/* Open for direct writes, and locked: a second open waits until this one is closed. */
struct journal_file {
    struct file file;
    uint64_t number;
    uint64_t size;
};

struct journal_listing {
    ARRAY(uint64_t) numbers; /* Rising. */
    bool has_salt;
    uint32_t salt; /* Every file holds the same, so one good header is enough. */
};

/* Changes nothing on disk. The caller frees `numbers`. */
bool journal_list(struct disk *disk, struct journal_listing *listing);
bool journal_file_open(struct disk *disk, uint64_t number, struct journal_file *file);
bool journal_file_make(struct disk *disk, uint64_t number, uint32_t salt, size_t size,
                       struct journal_file *file);
/* Gives an old file a new number, which voids its units. One that is missing or too small for
 * `size` is made anew. */
bool journal_file_recycle(struct disk *disk, uint64_t old_number, uint64_t number, uint32_t salt,
                          size_t size, struct journal_file *file);
#endif

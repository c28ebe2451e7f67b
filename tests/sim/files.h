/* files.h: finds and harms the files of a node that is down, and tells the ledger what that may
 * cost. */
#ifndef LEAT_TESTS_FILES_H
#define LEAT_TESTS_FILES_H
#include "sim/world.h"

struct stored_file {
    struct path path;
    struct buffer content; /* The caller frees it. */
};

/* Any file with `part` in its path. False if there is none. */
bool files_pick(struct world *world, const char *part, struct stored_file *file);
/* Where the message's payload lies in a file with `part` in its path. False if nowhere. */
bool files_find_payload(struct world *world, const char *part, uint64_t serial, struct path *path,
                        size_t *position);
/* Excuses the batches that have a byte, or framing, in this range of the file. */
void files_excuse(struct world *world, const struct stored_file *file, size_t position,
                  size_t size);
void files_delete_all(struct world *world, const char *part);
#endif

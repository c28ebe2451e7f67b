/* mend.h: repairs what an inventory has found. Each file is copied before it is changed, and each
 * step leaves a directory that a node can start from, so a crash only leaves work for the next run.
 */
#ifndef LEAT_CHECK_MEND_H
#define LEAT_CHECK_MEND_H
#include "check/inventory.h"

struct mend {
    struct inventory *inventory;
    struct host *host;
    struct disk disk;
    struct path *originals; /* See originals.h. */
};

/* The files that a start needs. The caller holds the directory's lock. */
bool mend_state_files(struct mend *mend);
/* Takes the lock itself, and recovers as a start does. Then it inspects every segment again, adds
 * to the findings, and packs the damaged ones anew. */
bool mend_messages(struct mend *mend);
#endif

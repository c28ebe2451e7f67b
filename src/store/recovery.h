/* recovery.h: from the files of the data directory to a broker and a consensus that can serve. */
#ifndef LEAT_STORE_RECOVERY_H
#define LEAT_STORE_RECOVERY_H
#include "store/store.h"

/* Blocks. Reads the newer checkpoint and the journal after it, and never the backlog. All that it
 * lets anyone see is synced. It may be cut short at any point, and run again. */
bool recovery_run(struct store *store);
#endif

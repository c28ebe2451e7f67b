/* burials.h: messages that became dead letters after their group's position was read.
 *
 * The backup has the letter, and a position that still owes the message. Left so, a restored group
 * would fail on it again, and bury it twice. */
#ifndef LEAT_BACKUP_BURIALS_H
#define LEAT_BACKUP_BURIALS_H
#include "backup/folder.h"

/* Settles, in its group's saved state, the original of each letter in those batches of a topic.
 * Sealed letters do not tell where they came from. */
void burials_settle(struct folder *folder, const struct catalogue *catalogue, uint64_t topic_id,
                    struct slice batches);

#endif

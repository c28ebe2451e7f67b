/* salvage.h: finds records in segment files that the checkpoint and the journal do not account for:
 * after damage to those, or in a folder that an operator put back. It reads only what is unknown.
 */
#ifndef LEAT_STORE_SALVAGE_H
#define LEAT_STORE_SALVAGE_H
#include "broker/broker.h"
#include "store/disk.h"

/* Looks at every topic's folder, or with `only_unknown` at those that the broker has no state for.
 * What it takes in is synced. Sets `*found` if there was anything. */
bool salvage_topics(struct disk *disk, struct broker *broker, bool only_unknown, bool *found);
/* Reads the segment's copy of a batch that is damaged in the journal. False unless it is intact. */
bool salvage_batch(struct disk *disk, const struct change *append, struct buffer *copy);
#endif

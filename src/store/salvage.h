/* salvage.h: finds records in segment files that the checkpoint and the journal do not account for:
 * after damage to those, or in a folder that an operator put back. It reads only what is unknown.
 */
#ifndef LEAT_STORE_SALVAGE_H
#define LEAT_STORE_SALVAGE_H
#include "broker/broker.h"
#include "store/disk.h"

struct salvage {
    bool history_lost; /* Set by the caller: the checkpoint and the journal lack some. */
    bool found;
    bool journal_fell_short; /* It looked whole, and was not. */
};

/* Whether any change may be missing from what the checkpoint and the journal gave. */
static inline bool salvage_shows_gaps(const struct salvage *salvage)
{
    return salvage->found || salvage->history_lost;
}

/* Lists every topic's folder, and measures each partition's last segment. Only synced units are
 * ever flushed, so whatever is valid there was accepted. What it takes in is synced. */
bool salvage_topics(struct disk *disk, struct broker *broker, struct salvage *salvage);
/* Reads the segment's copy of a batch that is damaged in the journal. False unless it is intact. */
bool salvage_batch(struct disk *disk, const struct change *append, struct buffer *copy);
#endif

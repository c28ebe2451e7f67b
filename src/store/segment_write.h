/* segment_write.h: changes to segment files. No file stays open between calls. */
#ifndef LEAT_STORE_SEGMENT_WRITE_H
#define LEAT_STORE_SEGMENT_WRITE_H
#include "broker/checkpoint.h"
#include "broker/flush.h"
#include "store/disk.h"

/* Removals are durable when it returns, or logged and left for the next start to find. Writes are
 * not durable: the journal holds them until a checkpoint. */
bool segments_flush(struct disk *disk, const struct flush_plan *plan);
/* Makes the segments that a checkpoint names durable. */
bool segments_sync(struct disk *disk, const struct checkpoint_plan *plan);
#endif

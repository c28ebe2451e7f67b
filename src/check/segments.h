/* segments.h: inspects every segment and pack on a node's disk. */
#ifndef LEAT_CHECK_SEGMENTS_H
#define LEAT_CHECK_SEGMENTS_H
#include "check/inspection.h"
#include "check/inventory.h"

/* May put another segment in the place of the one that was inspected. False ends the tour. */
typedef bool segment_mender(void *context, struct partition *partition,
                            struct inspection *inspection);

/* Goes through `broker`, which is the inventory's own or a recovered one. `mend` may be NULL. */
bool segments_inspect(struct inventory *inventory, struct disk *disk, struct broker *broker,
                      segment_mender *mend, void *context);
#endif

/* index_slot.h: a segment's sparse index. Slot n names the batch that holds byte
 * (n + 1) * INDEX_STRIDE of the segment, so writing a slot twice does no harm.
 *
 *     0             8         16         24         28
 *     | base offset | time ms | position | checksum |
 */
#ifndef LEAT_FORMAT_INDEX_SLOT_H
#define LEAT_FORMAT_INDEX_SLOT_H
#include "format/batch.h"

#define INDEX_STRIDE (32 * KIB)
#define INDEX_SLOT_SIZE ((size_t)28)

struct index_slot {
    uint64_t base_offset;
    uint64_t time_ms;
    uint64_t position;
};

/* How many slots a segment of that size has. */
uint64_t index_slot_count(uint64_t segment_size);
/* Where a slot is in the index file. */
uint64_t index_slot_position(uint64_t number);
void index_slot_put(struct buffer *out, const struct segment_id *segment, uint64_t number,
                    const struct index_slot *slot);
/* Reads a slot from the whole index file. False if it is missing or damaged. */
bool index_slot_get(struct slice file, const struct segment_id *segment, uint64_t number,
                    struct index_slot *slot);
#endif

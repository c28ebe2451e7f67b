/* segment_index.h: the index file beside a segment. It is only a hint: it is never synced, what it
 * says is checked against the segment, and it is rebuilt when it is missing or damaged. */
#ifndef LEAT_STORE_SEGMENT_INDEX_H
#define LEAT_STORE_SEGMENT_INDEX_H
#include "store/segment_cursor.h"

/* The caller frees `bytes`. */
struct index_builder {
    struct segment_id segment;
    uint64_t first_slot;
    uint64_t next_slot;
    struct buffer bytes;
};

/* For the batches from `place` on. */
struct index_builder index_begin(const struct batch_place *place);
void index_add(struct index_builder *index, const char *batch, uint64_t position);
bool index_write(struct disk *disk, const struct index_builder *index);

/* Moves a new cursor close before the first batch that ends above `offset` and is no older than
 * `time_ms`. */
bool index_seek(struct segment_cursor *cursor, uint64_t offset, uint64_t time_ms);
#endif

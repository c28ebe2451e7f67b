/* samples.h: seeded values of the stored types. */
#ifndef LEAT_TESTS_SAMPLES_H
#define LEAT_TESTS_SAMPLES_H
#include "format/change.h"
#include "meta/command.h"
#include "support/prng.h"

/* Of any width from 0 to 64 bits, so that every size of varint comes up. */
uint64_t sample_number(struct prng *prng);
/* Up to `size_max` bytes, at most 4 KiB, which stay valid for good. */
struct slice sample_bytes(struct prng *prng, size_t size_max);
/* Each optional field is there half of the time. */
struct record sample_record(struct prng *prng);
/* Appends a batch of `count` records, at most 100, that is not stamped yet. */
void sample_batch(struct prng *prng, uint32_t count, struct buffer *out);
/* For CHANGE_APPEND, its stamped batch replaces what `batch` holds. */
struct change sample_change(struct prng *prng, enum change_kind kind, struct buffer *batch);
/* Draws on few names and ids, so that commands often meet the same topic. */
struct meta_command sample_command(struct prng *prng);
#endif

/* mapping.h: one rule that rewrites the subjects that match its source. */
#ifndef LEAT_ROUTING_MAPPING_H
#define LEAT_ROUTING_MAPPING_H
#include "base/array.h"
#include "base/buffer.h"
#include "routing/fault.h"
#include "routing/subject.h"

#define MAPPING_DESTINATION_BYTES_MAX 1024

enum mapping_kind {
    MAPPING_LITERAL,
    MAPPING_REST,
    MAPPING_WILDCARD,
    MAPPING_PARTITION,
    MAPPING_RANDOM,
    MAPPING_SPLIT,
    MAPPING_SPLIT_FROM_LEFT,
    MAPPING_SPLIT_FROM_RIGHT,
    MAPPING_SLICE_FROM_LEFT,
    MAPPING_SLICE_FROM_RIGHT,
    MAPPING_LEFT,
    MAPPING_RIGHT,
};

/* One token of a destination. What its kind does not use is zero. */
struct mapping_part {
    enum mapping_kind kind;
    uint32_t number;   /* How many numbers it chooses from, or how many bytes it cuts. */
    struct slice text; /* A literal or a separator, inside the rule's destination. */
    uint8_t input_count;
    uint8_t inputs[SUBJECT_TOKENS_MAX]; /* Which of the subject's tokens it reads, from 0. */
};

struct mapping {
    char *source;
    char *destination;
    ARRAY(struct mapping_part) parts;
};

/* Copies its texts. Faults have the pointer /<source>, and leave nothing to free. `sink` may be
 * NULL. */
bool mapping_parse(struct mapping *mapping, struct slice source, struct slice destination,
                   struct fault_sink *sink);
void mapping_free(struct mapping *mapping);
/* Reports a fault of the rule for `source`, and returns false. */
bool mapping_fault(struct fault_sink *sink, struct slice source, const char *problem,
                   const char *fix);

/* Appends what a valid subject that matches the source becomes. If that is no valid subject, it
 * appends nothing and returns false. */
bool mapping_apply(const struct mapping *mapping, struct slice subject, uint64_t random,
                   struct buffer *out, struct error *error);
#endif

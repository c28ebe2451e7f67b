/* mapping_shape.h: all the subjects that a destination can give, and the patterns that they meet.
 */
#ifndef LEAT_ROUTING_MAPPING_SHAPE_H
#define LEAT_ROUTING_MAPPING_SHAPE_H
#include "routing/mapping.h"
#include "routing/subject_tree.h"

/* For one question about a whole set of mappings. A step looks at one node of a tree. */
#define SHAPE_STEPS_MAX 1000000

/* A literal, a number, or else text of the publisher's choice. */
struct shape_token {
    struct slice literal;
    uint32_t numbers; /* It is a number below this. */
    uint8_t extra;    /* The publisher's text may run on for this many more tokens. */
};

struct shape {
    size_t count;
    struct shape_token tokens[SUBJECT_TOKENS_MAX];
};

/* Both borrow their literals. */
void shape_of_destination(struct shape *shape, const struct mapping *mapping);
void shape_of_pattern(struct shape *shape, struct slice pattern);
/* Adds it to `seen`, and tells whether it was missing. */
bool shape_is_new(struct subject_tree *seen, const struct shape *shape);

struct shape_search {
    /* `met` has the pattern's tokens in place of the publisher's text, and keeps its numbers. */
    void (*visit)(struct shape_search *search, uint64_t value, const struct shape *met);
    size_t steps;
};

/* Counts `steps`. False once there were over SHAPE_STEPS_MAX, and the answer is incomplete. */
bool shape_search_spend(struct shape_search *search, size_t steps);
/* Visits each pattern that matches some subject of the shape, once for each way that it does. */
void shape_search(struct shape_search *search, const struct subject_tree *tree,
                  const struct shape *shape);
#endif

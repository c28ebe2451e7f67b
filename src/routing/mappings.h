/* mappings.h: the set of rules that rewrite a subject before it is given to a topic. */
#ifndef LEAT_ROUTING_MAPPINGS_H
#define LEAT_ROUTING_MAPPINGS_H
#include "routing/mapping.h"
#include "routing/subject_tree.h"

#define MAPPINGS_MAX 10000

struct mappings {
    ARRAY(struct mapping) rules; /* In the byte order of their sources. */
    struct subject_tree sources; /* Each with its rule's index plus 1. */
};

/* Reads a JSON object of sources and destinations. NULL after a fault. `sink` may be NULL. */
struct mappings *mappings_parse(struct slice json, struct fault_sink *sink);
/* Takes NULL too. */
void mappings_free(struct mappings *mappings);
/* Appends that object, compact, with its sources in byte order. NULL is the empty set. */
void mappings_put(struct buffer *out, const struct mappings *mappings);

/* Appends a valid subject as the most specific rule rewrites it, or as it is if none matches. False
 * if the result is no valid subject; nothing is appended then. `mappings` may be NULL. */
bool mappings_apply(const struct mappings *mappings, struct slice subject, uint64_t random,
                    struct buffer *out, struct error *error);
#endif

/* mapping_moves.h: which topics may lose keys to others when the mappings change. */
#ifndef LEAT_ROUTING_MAPPING_MOVES_H
#define LEAT_ROUTING_MAPPING_MOVES_H
#include "routing/mappings.h"

struct moves {
    ARRAY(uint64_t) topics; /* Values of the claims, rising. The caller frees it. */
    bool gave_up;           /* It took too many steps, so more may be affected. */
};

/* Finds the topics that get subjects which `after` rewrites by another rule than `before`, which
 * may be NULL. It goes by whole rules, so it may name a topic too many, but none too few. */
struct moves moves_find(const struct mappings *before, const struct mappings *after,
                        const struct subject_tree *claims);
#endif

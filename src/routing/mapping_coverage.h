/* mapping_coverage.h: finds the numbers of `partition` and `random` that would reach no topic.
 *
 * A destination also holds text of the publisher's choice, which topics need not claim in full. But
 * a message's fate must not hang on its number: whatever is claimed with one number must be claimed
 * with all of them, and something must be claimed. */
#ifndef LEAT_ROUTING_MAPPING_COVERAGE_H
#define LEAT_ROUTING_MAPPING_COVERAGE_H
#include "routing/mappings.h"

#define COVERAGE_LISTED_MAX 100

struct coverage {
    ARRAY(char *) uncovered; /* Patterns, in which a wildcard stands for the publisher's text. */
    bool has_more;           /* Than are listed. */
    bool gave_up;            /* It took too many steps, so more may be uncovered. */
};

/* Fills `coverage`, and returns whether all is known to be covered. */
bool coverage_check(struct coverage *coverage, const struct mappings *mappings,
                    const struct subject_tree *claims);
void coverage_free(struct coverage *coverage);
#endif

/* mapping_token.h: reads one token of a destination: a literal, a reference or a function. */
#ifndef LEAT_ROUTING_MAPPING_TOKEN_H
#define LEAT_ROUTING_MAPPING_TOKEN_H
#include "routing/mapping.h"

/* Where a source has its `*`s, counted in tokens from 0. */
struct mapping_wildcards {
    size_t count;
    uint8_t positions[SUBJECT_TOKENS_MAX];
};

struct mapping_complaint {
    struct error problem; /* Goes on from the token: "has no closing brace". */
    struct error fix;
};

/* `part` and `complaint` start zeroed. The part borrows from `token`, which is not `>`. */
bool mapping_token_parse(struct mapping_part *part, struct slice token,
                         const struct mapping_wildcards *wildcards,
                         struct mapping_complaint *complaint);
#endif

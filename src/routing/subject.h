/* subject.h: subjects, which are tokens joined by dots, and the patterns that match them. */
#ifndef LEAT_ROUTING_SUBJECT_H
#define LEAT_ROUTING_SUBJECT_H
#include "base/error.h"
#include "base/slice.h"

#define SUBJECT_BYTES_MAX 255
#define SUBJECT_TOKENS_MAX 32

/* Both refuse spaces and control characters, so a space can separate them in a list. */
bool subject_check(struct slice subject, struct error *error);
/* In a pattern, `*` is one token, and a final `>` one or more. */
bool subject_pattern_check(struct slice pattern, struct error *error);
/* The pattern must be valid. The subject may be any bytes. */
bool subject_matches(struct slice pattern, struct slice subject);
/* Whether some subject matches both. */
bool subject_patterns_overlap(struct slice a, struct slice b);
#endif

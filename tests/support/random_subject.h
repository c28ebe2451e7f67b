/* random_subject.h: subjects and patterns over so few tokens that they often match. */
#ifndef LEAT_TESTS_RANDOM_SUBJECT_H
#define LEAT_TESTS_RANDOM_SUBJECT_H
#include "base/slice.h"
#include "support/prng.h"

#define RANDOM_PATTERN_TOKENS_MAX 3
/* Every subject of up to four tokens from a, 0, 1 and z. No random pattern spells z. */
#define SMALL_SUBJECT_COUNT (4 + 16 + 64 + 256)

struct small_subject {
    char text[8];
};

struct small_subject small_subject(size_t index);
struct small_subject random_pattern(struct prng *prng);
#endif

#include "support/random_subject.h"

struct small_subject small_subject(size_t index)
{
    struct small_subject subject = {0};
    for (char *at = subject.text;; index = index / 4 - 1) {
        *at++ = "a01z"[index % 4];
        if (index < 4)
            return subject;
        *at++ = '.';
    }
}

struct small_subject random_pattern(struct prng *prng)
{
    struct small_subject pattern = {0};
    char *at = pattern.text;
    for (size_t left = prng_below(prng, RANDOM_PATTERN_TOKENS_MAX); left; left--) {
        *at++ = "a01*"[prng_below(prng, 4)];
        *at++ = '.';
    }
    *at = "a01*>"[prng_below(prng, 5)];
    return pattern;
}

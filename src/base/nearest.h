/* nearest.h: finds the name that a mistyped word was meant to be. */
#ifndef LEAT_BASE_NEAREST_H
#define LEAT_BASE_NEAREST_H
#include "base/slice.h"

/* Start with {.word = ...}, and offer each known name. */
struct nearest {
    struct slice word;
    const char *best; /* NULL until a name was offered. */
    size_t distance;  /* Edits from `word` to `best`, letter case aside. */
};

/* Compares at most the first 64 bytes. Borrows `name` for as long as `best` is used. */
void nearest_offer(struct nearest *nearest, const char *name);
#endif

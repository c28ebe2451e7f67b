/* scalar.h: a JSON value as routes and schemas compare it. Numbers stay decimal, so no digit is
 * lost. */
#ifndef LEAT_BASE_SCALAR_H
#define LEAT_BASE_SCALAR_H
#include "base/array.h"
#include "base/json_scan.h"

/* A comparison is exact if one of its two numbers has a scale within this, either way. */
#define SCALAR_SCALE_MAX INT64_C(1000000000000000)

/* It borrows its text. A zeroed one is a missing value. Arrays and objects have only a kind. */
struct scalar {
    enum json_kind kind;
    int sign;          /* Of a number: -1, 0 or 1. */
    int64_t scale;     /* A number is 0.text times ten to this power. */
    struct slice text; /* A string's content, or a word, or a number's digits without the zeros at
                        * either end. A decimal point among those means nothing. */
};

/* `source` is one valid JSON value. A string with escapes overwrites `scratch`. */
struct scalar scalar_of_json(struct slice source, struct buffer *scratch);
/* Orders by kind, then numbers by size and the rest by bytes. Reads no more than the shorter. */
int scalar_compare(const struct scalar *a, const struct scalar *b);
/* Appends it as JSON. Equal values give equal bytes. */
void scalar_put(struct buffer *out, const struct scalar *scalar);

struct scalar_entry {
    struct scalar value;
    size_t tag;
};

/* Different values, each with a number of the caller's. A zeroed one is empty. */
struct scalar_set {
    ARRAY(struct scalar_entry) entries; /* In the order of adding. */
    ARRAY(uint32_t) sorted;             /* Indexes of `entries`. */
};

/* Copies the value in, unless it is there already. Returns the tag that it has in the set. */
size_t scalar_set_add(struct scalar_set *set, const struct scalar *value, size_t tag);
/* NULL if it is not there. */
const struct scalar_entry *scalar_set_find(const struct scalar_set *set,
                                           const struct scalar *value);
/* Appends the values that have `tag`, with commas between them. */
void scalar_set_put(struct buffer *out, const struct scalar_set *set, size_t tag);
void scalar_set_free(struct scalar_set *set);
#endif

/* slice.h: a borrowed run of bytes. It is not terminated, and may hold NUL. */
#ifndef LEAT_BASE_SLICE_H
#define LEAT_BASE_SLICE_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/ascii.h"

struct slice {
    const char *data;
    size_t size;
};

#define SLICE(literal) ((struct slice){"" literal, sizeof(literal) - 1})
/* The two arguments for "%.*s". */
#define SLICE_PRINT(slice) (int)(slice).size, (slice).size ? (slice).data : ""

static inline struct slice slice_of(const char *text)
{
    return (struct slice){text, strlen(text)};
}

/* What follows the first `count` bytes, which must exist. */
static inline struct slice slice_after(struct slice slice, size_t count)
{
    return count ? (struct slice){slice.data + count, slice.size - count} : slice;
}

/* At most the first `count` bytes. */
static inline struct slice slice_prefix(struct slice slice, size_t count)
{
    return (struct slice){slice.data, count < slice.size ? count : slice.size};
}

static inline bool slice_equal(struct slice a, struct slice b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool slice_is(struct slice slice, const char *text)
{
    return slice_equal(slice, slice_of(text));
}

static inline bool slice_starts_with(struct slice slice, struct slice prefix)
{
    return slice_equal(slice_prefix(slice, prefix.size), prefix);
}

/* Byte order, as memcmp gives it; a prefix comes first. */
int slice_compare(struct slice a, struct slice b);
/* The same, with ASCII letters folded to lower case. */
int slice_compare_folded(struct slice a, struct slice b);

static inline bool slice_equal_folded(struct slice a, struct slice b)
{
    return a.size == b.size && slice_compare_folded(a, b) == 0;
}

/* Returns what precedes the first `separator`, and leaves what follows it in `rest`. Without a
 * separator it returns everything, and leaves `rest` empty. */
struct slice slice_cut(struct slice *rest, char separator);
/* Whether it has nothing but ASCII letters, digits and bytes of `marks`. An empty one does. */
bool slice_has_only(struct slice slice, const char *marks);
/* Drops spaces and tabs from both ends. */
struct slice slice_trim(struct slice slice);
/* A decimal integer with an optional sign. False for anything else, or on overflow. */
bool slice_to_int64(struct slice text, int64_t *value);
/* The same without a sign, and up to `max`. */
bool slice_to_bounded(struct slice text, int64_t max, int64_t *number);
/* A terminated copy, which the caller frees. */
char *slice_duplicate(struct slice slice);

/* A slice that owns a copy of the bytes, until slice_free. A zeroed one owns nothing. */
struct slice slice_copy(struct slice slice);
void slice_replace(struct slice *owner, struct slice bytes);
void slice_free(struct slice owner);
#endif

/* assert_slice.h: compares slices, and shows both when they differ. */
#ifndef LEAT_TESTS_ASSERT_SLICE_H
#define LEAT_TESTS_ASSERT_SLICE_H
#include "base/slice.h"
#include "support/unit.h"

static inline bool slices_match(struct slice actual, struct slice expected)
{
    const size_t shown_max = 200;
    if (slice_equal(actual, expected))
        return true;
    print_error("got %zu bytes \"%.*s\", expected %zu bytes \"%.*s\"\n", actual.size,
                SLICE_PRINT(slice_prefix(actual, shown_max)), expected.size,
                SLICE_PRINT(slice_prefix(expected, shown_max)));
    return false;
}

#define ASSERT_SLICE(actual, expected) assert_true(slices_match(actual, expected))
#define ASSERT_TEXT(actual, text) ASSERT_SLICE(actual, slice_of(text))
#endif

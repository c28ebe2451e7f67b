#include "base/nearest.h"

#include "base/macros.h"

#define COMPARED_MAX 64

static bool same_letter(char a, char b)
{
    return ascii_lower(a) == ascii_lower(b);
}

/* An edit adds, drops or changes a letter, or swaps two neighbours. */
static size_t edit_distance(struct slice a, struct slice b)
{
    /* edits[i][j] is the distance between the first i bytes of `a` and the first j of `b`. */
    int edits[COMPARED_MAX + 1][COMPARED_MAX + 1] = {0};
    for (size_t i = 0; i <= COMPARED_MAX; i++)
        edits[i][0] = edits[0][i] = (int)i;

    for (size_t i = 1; i <= a.size; i++) {
        for (size_t j = 1; j <= b.size; j++) {
            int least = edits[i - 1][j - 1] + (same_letter(a.data[i - 1], b.data[j - 1]) ? 0 : 1);
            least = MIN(least, edits[i - 1][j] + 1);
            least = MIN(least, edits[i][j - 1] + 1);
            if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
                same_letter(a.data[i - 2], b.data[j - 1]))
                least = MIN(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = least;
        }
    }
    return (size_t)edits[a.size][b.size];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
    size_t distance = edit_distance(slice_prefix(nearest->word, COMPARED_MAX),
                                    slice_prefix(slice_of(name), COMPARED_MAX));
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = name;
        nearest->distance = distance;
    }
}

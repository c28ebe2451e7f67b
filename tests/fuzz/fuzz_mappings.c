/* fuzz_mappings.c: the first line is a set of mappings, and each further one a subject or a claim.
 * A set that is accepted reads back the same, and gives only valid subjects. */
#include "base/invariant.h"
#include "fuzz/fuzz.h"
#include "routing/mapping_coverage.h"
#include "routing/mapping_moves.h"

struct counter {
    struct fault_sink sink;
    size_t faults;
};

static void count_fault(struct fault_sink *sink, const struct fault *fault)
{
    INVARIANT((!*fault->pointer || *fault->pointer == '/') && *fault->problem && fault->fix);
    CONTAINER_OF(sink, struct counter, sink)->faults++;
}

static void check_round_trip(const struct mappings *mappings, const struct subject_tree *claims)
{
    struct buffer first = {0};
    struct buffer second = {0};
    mappings_put(&first, mappings);
    struct mappings *again = mappings_parse(buffer_slice(&first), NULL);
    INVARIANT(again);
    mappings_put(&second, again);
    INVARIANT(slice_equal(buffer_slice(&first), buffer_slice(&second)));
    INVARIANT(moves_find(mappings, again, claims).topics.count == 0);
    mappings_free(again);
    buffer_free(&first);
    buffer_free(&second);
}

static void check_subject(const struct mappings *mappings, struct slice subject)
{
    struct buffer out = {0};
    struct error error;
    if (mappings_apply(mappings, subject, subject.size, &out, &error))
        INVARIANT(subject_check(buffer_slice(&out), &error));
    else
        INVARIANT(out.size == 0);
    buffer_free(&out);
}

static void check_claims(const struct mappings *mappings, const struct subject_tree *claims)
{
    struct coverage coverage;
    coverage_check(&coverage, mappings, claims);
    ARRAY_EACH (subject, &coverage.uncovered)
        INVARIANT(!subject_tree_find(claims, slice_of(*subject)));
    coverage_free(&coverage);
    struct moves moves = moves_find(NULL, mappings, claims);
    INVARIANT(moves.topics.count <= claims->count);
    ARRAY_FREE(&moves.topics);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = {(const char *)data, size};
    struct counter counter = {.sink.report = count_fault};
    struct mappings *mappings = mappings_parse(slice_cut(&input, '\n'), &counter.sink);
    INVARIANT(!mappings == (counter.faults > 0));

    struct subject_tree claims = {0};
    while (input.size) {
        struct slice line = slice_cut(&input, '\n');
        struct error error;
        if (subject_check(line, &error))
            check_subject(mappings, line);
        if (subject_pattern_check(line, &error))
            subject_tree_put(&claims, line, claims.count + 1);
    }
    if (mappings) {
        check_round_trip(mappings, &claims);
        check_claims(mappings, &claims);
    }
    subject_tree_free(&claims);
    mappings_free(mappings);
    return 0;
}

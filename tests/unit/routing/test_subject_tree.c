#include "routing/subject_tree.h"
#include "support/property.h"
#include "support/random_subject.h"

#define STEPS 30

/* The same patterns in a plain list. The value of each is its index plus 1. */
struct model {
    struct small_subject patterns[STEPS];
    bool is_present[STEPS];
};

static bool is_more_specific(const char *a, const char *b)
{
    while (*a == *b) {
        a++;
        b++;
    }
    return *b == '>' || (*b == '*' && *a != '>');
}

static uint64_t model_find(const struct model *model, struct slice subject)
{
    uint64_t best = 0;
    for (size_t i = 0; i < STEPS; i++) {
        const char *pattern = model->patterns[i].text;
        if (model->is_present[i] && subject_matches(slice_of(pattern), subject) &&
            (!best || is_more_specific(pattern, model->patterns[best - 1].text)))
            best = i + 1;
    }
    return best;
}

static void expect_overlap(const struct subject_tree *tree, const struct model *model,
                           struct slice pattern, uint64_t ignored)
{
    uint64_t found = subject_tree_find_overlap(tree, pattern, ignored);
    size_t count = 0;
    bool is_one_of_them = false;
    for (size_t i = 0; i < STEPS; i++) {
        if (model->is_present[i] && i + 1 != ignored &&
            subject_patterns_overlap(slice_of(model->patterns[i].text), pattern)) {
            count++;
            is_one_of_them |= found == i + 1;
        }
    }
    assert_true(found ? is_one_of_them : count == 0);
}

static void expect_same(const struct subject_tree *tree, const struct model *model,
                        struct prng *prng)
{
    struct subject_tree fresh = {0};
    size_t count = 0;
    for (size_t i = 0; i < STEPS; i++) {
        if (model->is_present[i]) {
            count++;
            assert_int_equal(subject_tree_get(tree, slice_of(model->patterns[i].text)), i + 1);
            subject_tree_put(&fresh, slice_of(model->patterns[i].text), i + 1);
        }
        struct small_subject subject =
            small_subject(prng_below(prng, SMALL_SUBJECT_COUNT >> i % 4));
        assert_int_equal(subject_tree_find(tree, slice_of(subject.text)),
                         model_find(model, slice_of(subject.text)));
        struct small_subject pattern = random_pattern(prng);
        expect_overlap(tree, model, slice_of(pattern.text), i);
    }
    assert_int_equal(tree->count, count);
    assert_int_equal(subject_tree_steps(tree), subject_tree_steps(&fresh));
    subject_tree_free(&fresh);
}

PROPERTY(it_answers_as_a_list_of_its_patterns_would)
{
    struct subject_tree tree = {0};
    struct model model = {0};
    for (size_t step = 0; step < STEPS; step++) {
        expect_same(&tree, &model, prng);
        bool is_known = step && prng_one_in(prng, 3);
        model.patterns[step] =
            is_known ? model.patterns[prng_below(prng, step)] : random_pattern(prng);
        struct slice pattern = slice_of(model.patterns[step].text);
        for (size_t i = 0; i < step; i++)
            model.is_present[i] &= !slice_is(pattern, model.patterns[i].text);
        model.is_present[step] = !prng_one_in(prng, 3);
        if (model.is_present[step]) {
            size_t foretold = subject_tree_steps_with(&tree, pattern);
            subject_tree_put(&tree, pattern, step + 1);
            assert_int_equal(subject_tree_steps(&tree), foretold);
        } else {
            subject_tree_remove(&tree, pattern);
        }
    }
    for (size_t i = 0; i < STEPS; i++)
        subject_tree_remove(&tree, slice_of(model.patterns[i].text));
    assert_null(tree.root);
}

TEST(the_leftmost_token_decides_what_is_more_specific)
{
    struct subject_tree tree = {0};
    subject_tree_put(&tree, SLICE("*.b.c"), 1);
    assert_int_equal(subject_tree_steps_with(&tree, SLICE("a.> a.*.d")), 7);
    subject_tree_put(&tree, SLICE("a.>"), 2);
    subject_tree_put(&tree, SLICE("a.*.d"), 3);
    assert_int_equal(subject_tree_find(&tree, SLICE("a.b.c")), 2);
    assert_int_equal(subject_tree_find(&tree, SLICE("a.b.d")), 3);
    assert_int_equal(subject_tree_find(&tree, SLICE("x.b.c")), 1);
    assert_int_equal(subject_tree_find(&tree, SLICE("a")), 0);
    /* The root, a, a.*, a.*.d, *, *.b and *.b.c. */
    assert_int_equal(subject_tree_steps(&tree), 7);
    subject_tree_free(&tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(it_answers_as_a_list_of_its_patterns_would, 100),
        cmocka_unit_test(the_leftmost_token_decides_what_is_more_specific),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "base/macros.h"
#include "base/nearest.h"
#include "support/prng.h"
#include "support/unit.h"

static size_t distance(const char *from, const char *to)
{
    struct nearest nearest = {.word = slice_of(from)};
    nearest_offer(&nearest, to);
    assert_ptr_equal(nearest.best, to);
    return nearest.distance;
}

TEST(counts_edits)
{
    assert_int_equal(distance("TOPIC", "topic"), 0);
    assert_int_equal(distance("topc", "topic"), 1);
    assert_int_equal(distance("topics", "topic"), 1);
    assert_int_equal(distance("tpoic", "topic"), 1);
    assert_int_equal(distance("kitten", "sitting"), 3);
    assert_int_equal(distance("", "topic"), 5);
}

TEST(keeps_the_first_of_the_nearest)
{
    const char *names[] = {"server", "pub", "sub", "topic"};
    struct nearest nearest = {.word = SLICE("hub")};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        nearest_offer(&nearest, names[i]);
    assert_string_equal(nearest.best, "pub");
}

TEST(compares_only_the_start_of_long_words)
{
    char word[1000] = {0};
    memset(word, 'a', sizeof word - 1);
    assert_int_equal(distance(word, "b"), 64);
    assert_int_equal(distance(word, word + 900), 0);
}

TEST(is_symmetric_and_at_most_the_changes_made)
{
    struct prng prng = {1};
    for (int round = 0; round < 500; round++) {
        const char name[] = "abcabcabcabc";
        char word[] = "abcabcabcabc";
        size_t changes = prng_below(&prng, 5);
        for (size_t i = 0; i < changes; i++)
            word[prng_below(&prng, sizeof word - 1)] = (char)('a' + prng_below(&prng, 4));
        assert_in_range(distance(word, name), strcmp(word, name) != 0, changes);
        assert_int_equal(distance(word, name), distance(name, word));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_edits),
        cmocka_unit_test(keeps_the_first_of_the_nearest),
        cmocka_unit_test(compares_only_the_start_of_long_words),
        cmocka_unit_test(is_symmetric_and_at_most_the_changes_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

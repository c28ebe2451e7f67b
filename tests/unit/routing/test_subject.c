#include "base/buffer.h"
#include "routing/subject.h"
#include "support/property.h"
#include "support/random_subject.h"

TEST(a_fault_is_named)
{
    static const struct {
        const char *text;
        const char *fault;
        bool is_pattern;
    } cases[] = {
        {"", "it is empty", false},
        {".a", "token 1 is empty", false},
        {"a..b", "token 2 is empty", false},
        {"a.", "token 2 is empty", false},
        {"a.b c", "token 2 holds a space or a control character", false},
        {"a\x7f", "token 1 holds a space or a control character", false},
        {"a\xff", "it is not UTF-8", false},
        {"a.*", "token 2 holds *, which only a pattern may", true},
        {"*.>", "token 1 holds *, which only a pattern may", true},
        {"a*", "token 1 holds *, which only a pattern may", false},
        {">.a", "token 1 holds >, which only a pattern may", false},
    };
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(subject_check(slice_of(cases[i].text), &error));
        assert_string_equal(error.text, cases[i].fault);
        assert_int_equal(subject_pattern_check(slice_of(cases[i].text), &error),
                         cases[i].is_pattern);
    }
    assert_true(subject_check(SLICE("$sys.größe./?%"), &error));
}

TEST(the_limits_are_exact)
{
    struct error error;
    struct buffer text = {0};
    memset(buffer_extend(&text, SUBJECT_BYTES_MAX + 1), 'a', SUBJECT_BYTES_MAX + 1);
    assert_true(subject_check(slice_prefix(buffer_slice(&text), SUBJECT_BYTES_MAX), &error));
    assert_false(subject_check(buffer_slice(&text), &error));
    for (size_t i = 1; i < text.size; i += 2)
        text.data[i] = '.';
    assert_true(subject_check((struct slice){text.data, 2 * SUBJECT_TOKENS_MAX - 1}, &error));
    assert_false(subject_check((struct slice){text.data, 2 * SUBJECT_TOKENS_MAX + 1}, &error));
    assert_string_equal(error.text, "it has more than 32 tokens");
    buffer_free(&text);
}

TEST(wildcards_take_whole_tokens)
{
    assert_true(subject_matches(SLICE("a.*.c"), SLICE("a.bb.c")));
    assert_true(subject_matches(SLICE("a.>"), SLICE("a.b")));
    assert_true(subject_matches(SLICE("a.>"), SLICE("a.b.c")));
    assert_false(subject_matches(SLICE("a.>"), SLICE("a")));
    assert_false(subject_matches(SLICE("a.*"), SLICE("a.b.c")));
    assert_false(subject_matches(SLICE("a.*"), SLICE("a.")));
    assert_false(subject_matches(SLICE("a"), SLICE("ab")));
    assert_false(subject_matches(SLICE("a"), SLICE("A")));
}

PROPERTY(patterns_overlap_if_a_subject_matches_both)
{
    struct small_subject a = random_pattern(prng);
    struct small_subject b = random_pattern(prng);
    bool is_shared = false;
    for (size_t i = 0; i < SMALL_SUBJECT_COUNT; i++) {
        struct small_subject subject = small_subject(i);
        is_shared |= subject_matches(slice_of(a.text), slice_of(subject.text)) &&
                     subject_matches(slice_of(b.text), slice_of(subject.text));
    }
    assert_int_equal(subject_patterns_overlap(slice_of(a.text), slice_of(b.text)), is_shared);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_is_named),
        cmocka_unit_test(the_limits_are_exact),
        cmocka_unit_test(wildcards_take_whole_tokens),
        PROPERTY_TEST(patterns_overlap_if_a_subject_matches_both, 1000),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

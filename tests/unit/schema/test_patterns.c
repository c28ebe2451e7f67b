/* test_patterns.c: RE2 behind its shim, and how wide a pattern is judged to be. */
#include "base/buffer.h"
#include "schema/pattern.h"
#include "schema/pattern_cost.h"
#include "schema/steps.h"
#include "unit/schema/verdicts.h"

static unsigned width_of(const char *source)
{
    struct error error;
    struct pattern *pattern = pattern_compile(slice_of(source), &error);
    assert_non_null(pattern);
    pattern_free(pattern);
    int64_t steps = STEPS_MAX;
    unsigned width = pattern_cost(slice_of(source), &steps).width;
    assert_true(steps > 0);
    return width;
}

TEST(a_pattern_matches_the_whole_or_a_part)
{
    struct error error;
    struct pattern *pattern = pattern_compile(SLICE("a|é.c"), &error);
    assert_true(pattern_matches_whole(pattern, SLICE("é\0c")));
    assert_false(pattern_matches_whole(pattern, SLICE("ab")));
    assert_true(pattern_matches_part(pattern, SLICE("bab")));
    assert_false(pattern_matches_part(pattern, (struct slice){0}));
    pattern_free(pattern);
}

TEST(a_document_is_refused_for_a_bad_or_wide_pattern)
{
    assert_refused("{'pattern':'a(?=b)'}", "not an RE2 expression");
    assert_refused("{'patternProperties':{'(a)\\\\1':{}}}", "not an RE2 expression");
    assert_refused("{'$defs':{'unused':{'pattern':'x.{500}y'}}}", "32 matcher steps");
}

TEST(everyday_patterns_are_narrow)
{
    const char *sources[] = {
        "",
        "^x.{500}y",
        "^.{1,1000}$",
        "^(a+)+$",
        "(a|b)*a(a|b){8}",
        "[ab]*a[ab]{20}cdefghijklmnopqrstuvwxyz",
        "^[a-zA-Z0-9._%+-]+@[a-zA-Z0-9.-]+\\.[a-zA-Z]{2,}$",
        "^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\\.)+[a-z]{2,63}$",
        "^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$",
        "^((25[0-5]|2[0-4]\\d|1?\\d?\\d)\\.){3}(25[0-5]|2[0-4]\\d|1?\\d?\\d)$",
        "(?i)^(?P<name>\\pL{1,20})[]\\][:digit:]]\\x{41}\\101\\Q(*\\E{,2}$",
        "x[^x]{500}y",
        "é[a-z]{500}",
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (width_of(sources[i]) > PATTERN_WIDTH_MAX)
            fail_msg("%s is too wide", sources[i]);
    assert_in_range(width_of("[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}"), 9,
                    13);

    struct buffer words = {0};
    assert_in_range(width_of(repeated(&words, "(", "word@|", 300, "last)")), 1, 10);
    buffer_free(&words);
}

TEST(many_partial_matches_at_once_are_wide)
{
    const char *sources[] = {
        "x.{500}y",       "^.*x.{40}y",   "^a|x.{40}y",
        "(?m)^[^a]{40}b", "[a-z]{1,63}!", "^(a?){100}a{100}$",
        "(?i)X[a-z]{40}", "é\\pL{40}",    "^?a{40}",
        "a(?i){40}",      "\\Qa\\E{40}",  "(b|aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa)",
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (width_of(sources[i]) <= PATTERN_WIDTH_MAX)
            fail_msg("%s is not too wide", sources[i]);
    assert_int_equal(width_of("a{31}"), PATTERN_WIDTH_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pattern_matches_the_whole_or_a_part),
        cmocka_unit_test(a_document_is_refused_for_a_bad_or_wide_pattern),
        cmocka_unit_test(everyday_patterns_are_narrow),
        cmocka_unit_test(many_partial_matches_at_once_are_wide),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

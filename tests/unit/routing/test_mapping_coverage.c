#include "routing/mapping_coverage.h"
#include "support/assert_slice.h"
#include "support/property.h"
#include "support/random_subject.h"

static struct coverage check(struct slice json, const struct subject_tree *claims)
{
    struct mappings *mappings = mappings_parse(json, NULL);
    assert_non_null(mappings);
    struct coverage coverage;
    bool is_covered = coverage_check(&coverage, mappings, claims);
    assert_int_equal(is_covered, !coverage.uncovered.count && !coverage.gave_up);
    mappings_free(mappings);
    return coverage;
}

/* Of one rule. Spaces separate the claims. */
static struct coverage check_rule(const char *destination, const char *claimed)
{
    struct subject_tree claims = {0};
    for (struct slice rest = slice_of(claimed); rest.size;)
        subject_tree_put(&claims, slice_cut(&rest, ' '), 1);
    struct buffer json = {0};
    buffer_printf(&json, "{\"in.*.*%s\":\"%s\"}", strchr(destination, '>') ? ".>" : "",
                  destination);
    struct coverage coverage = check(buffer_slice(&json), &claims);
    buffer_free(&json);
    subject_tree_free(&claims);
    return coverage;
}

TEST(the_uncovered_subjects_are_listed)
{
    static const char *const cases[][3] = {
        {"o.$1.{{partition(3,1)}}", "o.*.0 o.*.1 o.*.2", ""},
        {"o.$1.{{partition(5,1)}}", "o.*.0 o.*.1 o.*.2", "o.*.3 o.*.4 "},
        {"o.$1.{{partition(2,1)}}", "", "o.*.0 o.*.1 "},
        {"o.$1.{{partition(2,1)}}", "o.*.00 o.*.+1 o.*.2 o.*.0.* o.0", "o.*.0 o.*.1 "},
        {"o.{{random(2)}}", "o.1", "o.0 "},
        {"o.$1", "", ""},
        {"o.{{partition(2000000000,1)}}", "o.*", ""},
        {"o.{{partition(2000000000,1)}}.{{random(2000000000)}}", "o.>", ""},
        {"{{partition(2000000000,1)}}.{{random(2)}}", "*.0 *.1", ""},
        {"{{partition(2,1)}}.{{partition(2,2)}}", "0.* 1.0", "1.1 "},
        {"$1.{{partition(2,2)}}", "eu.0 eu.1 us.*", ""},
        {"$1.{{partition(2,2)}}", "eu.0 eu.1 us.0", "us.1 "},
        {"$1.{{partition(2,2)}}", "*.0 eu.1", "*.1 "},
        {"{{partition(2,2)}}.$1", "0.eu 1.us", "1.eu 0.us "},
        {"{{partition(2,1)}}.>", "0.> 1.>", ""},
        {"{{partition(2,1)}}.>", "0.>", "1.> "},
        {"{{partition(2,1)}}.>", "0.a.b 1.a.b", ""},
        {"{{split(1,-)}}.{{random(2)}}", "a.b.c.0 a.b.c.1", ""},
        {"{{split(1,-)}}.{{random(2)}}", "*.0 *.1 a.b.0", "a.b.1 "},
        {"{{splitFromLeft(1,1)}}.{{random(2)}}", "*.*.0 *.*.1 a.b.c.0", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct coverage coverage = check_rule(cases[i][0], cases[i][1]);
        struct buffer listed = {0};
        ARRAY_EACH (subject, &coverage.uncovered)
            buffer_printf(&listed, "%s ", *subject);
        ASSERT_TEXT(buffer_slice(&listed), cases[i][2]);
        assert_false(coverage.has_more || coverage.gave_up);
        buffer_free(&listed);
        coverage_free(&coverage);
    }
}

TEST(the_list_is_cut_short)
{
    struct buffer destination = {0};
    struct buffer claim = {0};
    for (int i = 1; i < SUBJECT_TOKENS_MAX; i++) {
        buffer_put_text(&destination, "{{random(2000000000)}}.");
        buffer_put_text(&claim, "*.");
    }
    buffer_put_char(&destination, 'a');
    buffer_put_char(&claim, 'b');
    struct coverage coverage = check_rule(buffer_text(&destination), buffer_text(&claim));
    assert_int_equal(coverage.uncovered.count, COVERAGE_LISTED_MAX);
    assert_true(coverage.has_more && !coverage.gave_up);
    coverage_free(&coverage);
    buffer_free(&destination);
    buffer_free(&claim);
}

TEST(a_tangle_is_given_up_and_not_passed)
{
    struct coverage coverage =
        check_rule("{{split(1,-)}}.{{split(1,-)}}.{{split(1,-)}}.{{split(1,-)}}.{{split(1,-)}}."
                   "{{split(1,-)}}.{{split(1,-)}}.{{split(1,-)}}.{{split(1,-)}}.{{random(1)}}",
                   "*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.*.0");
    assert_true(coverage.gave_up);
    coverage_free(&coverage);
}

TEST(a_full_set_is_checked_to_its_end)
{
    struct subject_tree claims = {0};
    struct buffer text = {0};
    for (int i = 0; i < 1000 + 5 * MAPPINGS_MAX / 2 - 1; i++) {
        text.size = 0;
        if (i < 1000)
            buffer_printf(&text, "shared.*.%d", i);
        else
            buffer_printf(&text, "own.%d.*.%d", (i - 1000) / 5, i % 5);
        subject_tree_put(&claims, buffer_slice(&text), 1);
    }
    text.size = 0;
    for (int i = 0; i < MAPPINGS_MAX / 2; i++) {
        buffer_printf(&text, "%c\"a.%d.*\":\"shared.$1.{{partition(1000,1)}}\"", i ? ',' : '{', i);
        buffer_printf(&text, ",\"b.%d.*\":\"own.%d.$1.{{partition(5,1)}}\"", i, i);
    }
    buffer_put_char(&text, '}');
    struct coverage coverage = check(buffer_slice(&text), &claims);
    assert_false(coverage.gave_up);
    assert_int_equal(coverage.uncovered.count, 1);
    assert_string_equal(coverage.uncovered.items[0], "own.4999.*.4");
    coverage_free(&coverage);
    buffer_free(&text);
    subject_tree_free(&claims);
}

/* A form has a character for each token: # is a number below 2, and $ the publisher's text. */
static bool has_form(const char *subject, const char *form)
{
    if (strlen(subject) != 2 * strlen(form) - 1)
        return false;
    for (size_t i = 0; form[i]; i++)
        if (form[i] == '#' ? !strchr("01", subject[2 * i])
                           : form[i] == 'a' && subject[2 * i] != 'a')
            return false;
    return true;
}

static bool is_covered_by_trial(const char *form, const struct subject_tree *claims)
{
    bool is_any_claimed = false;
    for (size_t i = 0; i < SMALL_SUBJECT_COUNT; i++) {
        struct small_subject subject = small_subject(i);
        if (!has_form(subject.text, form) || !subject_tree_find(claims, slice_of(subject.text)))
            continue;
        is_any_claimed = true;
        for (size_t token = 0; form[token]; token++) {
            struct small_subject neighbour = subject;
            neighbour.text[2 * token] ^= form[token] == '#';
            if (!subject_tree_find(claims, slice_of(neighbour.text)))
                return false;
        }
    }
    return is_any_claimed;
}

PROPERTY(it_agrees_with_trying_every_subject)
{
    char form[RANDOM_PATTERN_TOKENS_MAX + 1] = {0};
    size_t count = 1 + prng_below(prng, RANDOM_PATTERN_TOKENS_MAX);
    size_t surely_a_number = prng_below(prng, count);
    struct buffer json = {0};
    buffer_put_text(&json, "{\"*\":\"");
    for (size_t i = 0; i < count; i++) {
        form[i] = "#$a"[i == surely_a_number ? 0 : prng_below(prng, 3)];
        buffer_put_text(&json, form[i] == '#' ? "{{random(2)}}" : form[i] == '$' ? "$1" : "a");
        buffer_put_text(&json, i + 1 < count ? "." : "\"}");
    }
    struct subject_tree claims = {0};
    for (size_t left = prng_below(prng, 30); left; left--) {
        struct small_subject claim = random_pattern(prng);
        if (!subject_tree_find_overlap(&claims, slice_of(claim.text), 0))
            subject_tree_put(&claims, slice_of(claim.text), 1);
    }
    struct coverage coverage = check(buffer_slice(&json), &claims);
    assert_int_equal(coverage.uncovered.count == 0, is_covered_by_trial(form, &claims));
    ARRAY_EACH (subject, &coverage.uncovered)
        assert_int_equal(subject_tree_find(&claims, slice_of(*subject)), 0);
    coverage_free(&coverage);
    subject_tree_free(&claims);
    buffer_free(&json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_uncovered_subjects_are_listed),
        cmocka_unit_test(the_list_is_cut_short),
        cmocka_unit_test(a_tangle_is_given_up_and_not_passed),
        cmocka_unit_test(a_full_set_is_checked_to_its_end),
        PROPERTY_TEST(it_agrees_with_trying_every_subject, 3000),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

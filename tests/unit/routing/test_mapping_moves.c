#include "routing/mapping_moves.h"
#include "support/assert_slice.h"
#include "support/property.h"
#include "support/random_subject.h"

#define RULE_COUNT 6

static void expect_moves(const char *before_json, const char *after_json, const char *topics)
{
    static const char *const claimed[] = {"p.0", "p.1", "p.2", "vip", "in.>"};
    struct subject_tree claims = {0};
    for (size_t i = 0; i < COUNT_OF(claimed); i++)
        subject_tree_put(&claims, slice_of(claimed[i]), i + 1);
    struct mappings *before = before_json ? mappings_parse(slice_of(before_json), NULL) : NULL;
    struct mappings *after = mappings_parse(slice_of(after_json), NULL);
    struct moves moves = moves_find(before, after, &claims);
    struct buffer listed = {0};
    ARRAY_EACH (topic, &moves.topics)
        buffer_printf(&listed, "%s ", claimed[*topic - 1]);
    ASSERT_TEXT(buffer_slice(&listed), topics);
    assert_false(moves.gave_up);
    buffer_free(&listed);
    ARRAY_FREE(&moves.topics);
    mappings_free(before);
    mappings_free(after);
    subject_tree_free(&claims);
}

#define TWO "\"in.*\":\"p.{{partition(2,1)}}\""

TEST(a_rule_that_changes_moves_keys_from_its_old_topics)
{
    expect_moves("{" TWO "}", "{\"in.*\":\"p.{{partition(3,1)}}\"}", "p.0 p.1 ");
    expect_moves("{" TWO "}", "{}", "p.0 p.1 ");
    expect_moves("{" TWO "}", "{" TWO "}", "");
    expect_moves("{" TWO "}", "{\"in.*\":\"p.{{ Partition(2, 1) }}\"}", "");
}

TEST(a_new_rule_moves_keys_from_where_its_subjects_went)
{
    expect_moves(NULL, "{" TWO "}", "in.> ");
    expect_moves(NULL, "{\"other\":\"vip\"}", "");
    expect_moves("{" TWO "}", "{" TWO ",\"in.7\":\"vip\"}", "p.0 p.1 ");
    expect_moves("{" TWO "}", "{" TWO ",\"in.>\":\"x.>\"}", "in.> ");
}

/* Drops or changes a few of the rules for `sources`. */
static struct mappings *random_mappings(struct prng *prng, const struct small_subject *sources)
{
    static const char *const destinations[] = {"a", "0.a", "{{partition(2)}}",
                                               "a.{{partition(2)}}"};
    struct buffer json = {0};
    buffer_put_char(&json, '{');
    for (size_t i = 0; i < RULE_COUNT; i++) {
        const char *source = sources[i].text;
        if (!prng_one_in(prng, 6))
            buffer_printf(&json, "%s\"%s\":\"%s%s\"", json.size > 1 ? "," : "", source,
                          destinations[(i + prng_one_in(prng, 8)) % COUNT_OF(destinations)],
                          strchr(source, '>') ? ".>" : "");
    }
    buffer_put_char(&json, '}');
    struct mappings *mappings = mappings_parse(buffer_slice(&json), NULL);
    assert_non_null(mappings);
    buffer_free(&json);
    return mappings;
}

static uint64_t topic_of(const struct mappings *mappings, const struct subject_tree *claims,
                         const char *subject)
{
    struct buffer mapped = {0};
    struct error error;
    assert_true(mappings_apply(mappings, slice_of(subject), 0, &mapped, &error));
    uint64_t topic = subject_tree_find(claims, buffer_slice(&mapped));
    buffer_free(&mapped);
    return topic;
}

PROPERTY(no_topic_that_loses_a_subject_is_missed)
{
    struct subject_tree claims = {0};
    struct subject_tree taken = {0};
    struct small_subject sources[RULE_COUNT] = {0};
    for (uint64_t topic = 1; topic < 20; topic++) {
        struct small_subject pattern = random_pattern(prng);
        if (!subject_tree_find_overlap(&claims, slice_of(pattern.text), 0))
            subject_tree_put(&claims, slice_of(pattern.text), topic);
    }
    while (taken.count < RULE_COUNT) {
        struct small_subject *source = &sources[taken.count];
        *source = random_pattern(prng);
        subject_tree_put(&taken, slice_of(source->text), 1);
    }
    struct mappings *before = random_mappings(prng, sources);
    struct mappings *after = random_mappings(prng, sources);
    struct moves moves = moves_find(before, after, &claims);
    for (size_t i = 0; i < SMALL_SUBJECT_COUNT; i++) {
        struct small_subject subject = small_subject(i);
        uint64_t topic = topic_of(before, &claims, subject.text);
        bool is_listed = false;
        ARRAY_EACH (listed, &moves.topics)
            is_listed |= *listed == topic;
        assert_true(is_listed || !topic || topic == topic_of(after, &claims, subject.text));
    }
    ARRAY_FREE(&moves.topics);
    mappings_free(before);
    mappings_free(after);
    subject_tree_free(&claims);
    subject_tree_free(&taken);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rule_that_changes_moves_keys_from_its_old_topics),
        cmocka_unit_test(a_new_rule_moves_keys_from_where_its_subjects_went),
        PROPERTY_TEST(no_topic_that_loses_a_subject_is_missed, 500),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "model/grants.h"
#include "model/namespace_config.h"
#include "support/assert_slice.h"
#include "support/property.h"

#define DESCRIBE ACTION_BIT(ACTION_DESCRIBE)
#define SAMPLE_GRANTS_MAX 6
#define SAMPLE_PATTERNS_MAX 3
#define LETTERS "ab."

struct name {
    char text[8];
};

/* The same grants twice: spelled out for a model, and as the list under test. */
struct sample {
    size_t count;
    struct sample_grant {
        enum action action;
        bool denies;
        size_t pattern_count;
        struct name patterns[SAMPLE_PATTERNS_MAX];
    } grants[SAMPLE_GRANTS_MAX];
    struct buffer list;
};

static struct name sample_name(struct prng *prng, bool has_star)
{
    struct name name = {{0}};
    size_t size = prng_below(prng, 3) + !has_star;
    for (size_t i = 0; i < size; i++)
        name.text[i] = LETTERS[prng_below(prng, strlen(LETTERS))];
    name.text[size] = has_star ? '*' : '\0';
    return name;
}

static void add_grant(struct prng *prng, struct sample *sample, enum action action, bool denies)
{
    struct sample_grant *grant = &sample->grants[sample->count++];
    *grant = (struct sample_grant){action, .denies = denies && action != ACTION_ADMIN};
    grant->pattern_count = action == ACTION_ADMIN ? 0 : 1 + prng_below(prng, SAMPLE_PATTERNS_MAX);
    struct buffer patterns = {0};
    for (size_t i = 0; i < grant->pattern_count; i++) {
        grant->patterns[i] = sample_name(prng, prng_one_in(prng, 2));
        buffer_printf(&patterns, "%s%s", i ? "," : "", grant->patterns[i].text);
    }
    grants_put(&sample->list, (struct grant){action, grant->denies, buffer_slice(&patterns)});
    buffer_free(&patterns);
}

static struct sample sample_grants(struct prng *prng, bool may_deny)
{
    struct sample sample = {0};
    for (size_t left = prng_below(prng, SAMPLE_GRANTS_MAX); left > 0; left--) {
        enum action action = (enum action)prng_below(prng, ACTION_COUNT);
        add_grant(prng, &sample, action, may_deny && prng_one_in(prng, 3));
    }
    return sample;
}

static bool model_has(const struct sample *sample, enum action action, bool denies,
                      const char *topic)
{
    for (const struct sample_grant *grant = sample->grants; grant < sample->grants + sample->count;
         grant++) {
        if (grant->action != action || grant->denies != denies)
            continue;
        if (action == ACTION_ADMIN)
            return true;
        for (size_t i = 0; i < grant->pattern_count; i++) {
            const char *pattern = grant->patterns[i].text;
            if (strchr(pattern, '*') ? strncmp(pattern, topic, strlen(pattern) - 1) == 0
                                     : strcmp(pattern, topic) == 0)
                return true;
        }
    }
    return false;
}

static unsigned model_allowed(const struct sample *sample, const char *topic, bool owns_it)
{
    unsigned allowed = 0;
    for (enum action action = 0; action < ACTION_COUNT; action++) {
        bool is_given =
            model_has(sample, action, false, topic) ||
            (action != ACTION_REPLICATE && model_has(sample, ACTION_ADMIN, false, "")) ||
            (owns_it &&
             (action == ACTION_ALTER || action == ACTION_DELETE || action == ACTION_DESCRIBE));
        if (is_given && !model_has(sample, action, true, topic))
            allowed |= ACTION_BIT(action) | DESCRIBE;
    }
    return model_has(sample, ACTION_DESCRIBE, true, topic) ? allowed & ~DESCRIBE : allowed;
}

PROPERTY(rights_are_those_of_the_model)
{
    struct sample sample = sample_grants(prng, true);
    struct slice list = buffer_slice(&sample.list);
    assert_int_equal(grants_have_admin(list), model_has(&sample, ACTION_ADMIN, false, ""));
    for (int round = 0; round < 20; round++) {
        struct name topic = sample_name(prng, false);
        bool owns_it = prng_one_in(prng, 4);
        struct rights rights = grants_on(list, slice_of(topic.text), owns_it);
        assert_int_equal(rights.allowed, model_allowed(&sample, topic.text, owns_it));
        assert_int_equal(rights.allowed & rights.denied, 0);
    }
    buffer_free(&sample.list);
}

PROPERTY(a_list_reads_back)
{
    struct sample sample = sample_grants(prng, true);
    struct slice rest = buffer_slice(&sample.list);
    struct grant grant;
    for (size_t i = 0; i < sample.count; i++) {
        assert_true(grants_take(&rest, &grant));
        assert_int_equal(grant.action, sample.grants[i].action);
        assert_int_equal(grant.denies, sample.grants[i].denies);
        for (size_t j = 0; j < sample.grants[i].pattern_count; j++)
            ASSERT_TEXT(slice_cut(&grant.patterns, ','), sample.grants[i].patterns[j].text);
        assert_int_equal(grant.patterns.size, 0);
    }
    assert_false(grants_take(&rest, &grant));
    buffer_free(&sample.list);
}

/* Tries every name of up to four letters, as numbers whose digits are the letters. */
static bool sees_a_topic(struct slice list, struct slice space)
{
    for (unsigned number = 1; number <= 3 + 9 + 27 + 81; number++) {
        struct name name = {{0}};
        for (unsigned rest = number; rest; rest = (rest - 1) / 3)
            name.text[strlen(name.text)] = LETTERS[(rest - 1) % 3];
        struct slice topic = slice_of(name.text);
        if (slice_equal(namespace_of_topic(topic), space) &&
            grants_on(list, topic, false).allowed & DESCRIBE)
            return true;
    }
    return false;
}

/* Denials of parts may add up to a whole, which is not worked out. */
PROPERTY(a_namespace_is_reached_if_a_topic_in_it_could_be_seen)
{
    static const char *const spaces[] = {"a", "b", "ab", "aab", NAMESPACE_DEFAULT};
    bool may_deny = prng_one_in(prng, 2);
    struct sample sample = sample_grants(prng, may_deny);
    struct slice list = buffer_slice(&sample.list);
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        bool sees = sees_a_topic(list, slice_of(spaces[i]));
        if (sees || !may_deny)
            assert_int_equal(grants_reach_namespace(list, slice_of(spaces[i])), sees);
    }
    buffer_free(&sample.list);
}

static bool reaches_despite(enum action denied, const char *pattern, const char *space)
{
    struct buffer list = {0};
    grants_put(&list, (struct grant){ACTION_CONSUME, false, SLICE("*")});
    grants_put(&list, (struct grant){denied, true, slice_of(pattern)});
    bool reaches = grants_reach_namespace(buffer_slice(&list), slice_of(space));
    buffer_free(&list);
    return reaches;
}

TEST(a_denial_of_a_whole_namespace_hides_it)
{
    assert_false(reaches_despite(ACTION_CONSUME, "team.*", "team"));
    assert_false(reaches_despite(ACTION_DESCRIBE, "te*", "team"));
    assert_false(reaches_despite(ACTION_CONSUME, "*", NAMESPACE_DEFAULT));
    assert_true(reaches_despite(ACTION_PRODUCE, "team.*", "team"));
    assert_true(reaches_despite(ACTION_CONSUME, "team.a*", "team"));
    assert_true(reaches_despite(ACTION_CONSUME, "teams*", "team"));
    assert_true(reaches_despite(ACTION_CONSUME, "team", "team"));
    assert_true(reaches_despite(ACTION_CONSUME, NAMESPACE_DEFAULT ".*", NAMESPACE_DEFAULT));
}

/* A comma or a space that got through would start another pattern, or another grant. */
TEST(a_pattern_has_only_a_names_characters_and_a_last_star)
{
    static const char valid[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-";
    struct error error;
    for (int byte = 0; byte < 256; byte++) {
        const char text[] = {'a', (char)byte, 'a'};
        bool is_valid = memchr(valid, byte, sizeof valid - 1);
        assert_int_equal(grant_pattern_check((struct slice){text, 3}, &error), is_valid);
        assert_int_equal(grant_pattern_check((struct slice){text, 2}, &error),
                         is_valid || byte == '*');
    }
    assert_true(grant_pattern_check(SLICE("*"), &error));
    assert_false(grant_pattern_check(SLICE("**"), &error));
    assert_false(grant_pattern_check(SLICE(""), &error));
}

TEST(a_pattern_has_255_characters_beside_its_star)
{
    char text[257];
    memset(text, 'a', sizeof text);
    text[256] = '*';
    struct error error;
    assert_true(grant_pattern_check((struct slice){text + 1, 256}, &error));
    assert_true(grant_pattern_check((struct slice){text, 255}, &error));
    assert_false(grant_pattern_check((struct slice){text, 257}, &error));
    assert_false(grant_pattern_check((struct slice){text, 256}, &error));
}

/* These letters are on disk. */
TEST(each_action_keeps_its_name_and_letter)
{
    static const char *const names[] = {"produce", "consume", "create", "admin",    "describe",
                                        "alter",   "delete",  "seek",   "replicate"};
    struct buffer list = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        enum action action = action_of_name(slice_of(names[i]));
        assert_string_equal(action_name(action), names[i]);
        grants_put(&list, (struct grant){action, .denies = action == ACTION_SEEK});
    }
    assert_string_equal(buffer_text(&list), "a b c d e f g H i");
    assert_int_equal(action_of_name(SLICE("Admin")), ACTION_COUNT);
    buffer_free(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(rights_are_those_of_the_model, 2000),
        PROPERTY_TEST(a_list_reads_back, 500),
        PROPERTY_TEST(a_namespace_is_reached_if_a_topic_in_it_could_be_seen, 500),
        cmocka_unit_test(a_denial_of_a_whole_namespace_hides_it),
        cmocka_unit_test(a_pattern_has_only_a_names_characters_and_a_last_star),
        cmocka_unit_test(a_pattern_has_255_characters_beside_its_star),
        cmocka_unit_test(each_action_keeps_its_name_and_letter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

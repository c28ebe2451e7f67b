#include "routing/mappings.h"
#include "support/assert_slice.h"

struct transcript {
    struct fault_sink sink;
    struct buffer text;
};

static void write_down(struct fault_sink *sink, const struct fault *fault)
{
    buffer_printf(&CONTAINER_OF(sink, struct transcript, sink)->text, "%s: %s [%s]\n",
                  fault->pointer, fault->problem, fault->fix);
}

static void expect_fault(const char *json, const char *words)
{
    struct transcript transcript = {.sink.report = write_down};
    assert_null(mappings_parse(slice_of(json), NULL));
    assert_null(mappings_parse(slice_of(json), &transcript.sink));
    if (!strstr(buffer_text(&transcript.text), words))
        fail_msg("expected \"%s\" in \"%s\"", words, transcript.text.data);
    buffer_free(&transcript.text);
}

TEST(a_fault_names_its_token)
{
    static const char *const cases[][2] = {
        {"{{partiton(3,1)}}", "calls an unknown function [did you mean \"partition\"?]"},
        {"{{LEFT(1,1)}}", "calls an unknown function [did you mean \"left\"?]"},
        {"{{}}", "calls an unknown function"},
        {"$2", "names a wildcard that the source lacks"},
        {"$0", "names a wildcard that the source lacks"},
        {"$99999999999999999999", "names a wildcard that the source lacks"},
        {"{{partition(3,1,2)}}", "names a wildcard that the source lacks"},
        {"{{wildcard(-1)}}", "names a wildcard that the source lacks"},
        {"{{partition(0,1)}}", "needs a count from 1 to 2147483647"},
        {"{{random(4294967297)}}", "needs a count from 1 to 2147483647"},
        {"{{random()}}", "has too few arguments [write it like {{random(3)}}]"},
        {"{{left(1)}}", "has too few arguments"},
        {"{{wildcard(1,1)}}", "has too many arguments"},
        {"{{partition(3,)}}", "has an argument that is not a whole number"},
        {"{{split(1,)}}", "needs a separator that a token can hold"},
        {"{{random}}", "needs its arguments in parentheses"},
        {"p{{random(3)}}", "is not one whole function"},
        {"{{random(3)}}{{random(3)}}", "is not one whole function"},
        {"{{random(3)}", "is not one whole function"},
        {"{{", "is not one whole function"},
        {"*", "holds *, which only a source may"},
        {"a b", "cannot be part of a subject"},
        {">", "needs a source that ends in >"},
        {"", "is empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer json = {0};
        struct buffer words = {0};
        buffer_printf(&json, "{\"a.*\": \"b.%s\"}", cases[i][0]);
        buffer_printf(&words, "/a.*: destination token 2, \"%s\", %s", cases[i][0], cases[i][1]);
        expect_fault(buffer_text(&json), buffer_text(&words));
        buffer_free(&json);
        buffer_free(&words);
    }
}

TEST(a_faulty_set_is_refused)
{
    expect_fault("[]", ": the mappings must be an object");
    expect_fault("{\"a\":\"b\"} x", ": the mappings are not JSON");
    expect_fault("{\"a\":[\"b\"]}", "/a: the destination must be a string");
    expect_fault("{\"a/~\":\"\"}", "/a~1~0: the destination is empty");
    expect_fault("{\"\":\"b\"}", "/: the source is not a subject pattern: it is empty");
    expect_fault("{\"a\":\"b\\u0000c\"}", "cannot be part of a subject");
    expect_fault("{\"a.>\":\"b\"}", "the source ends in >, and the destination does not");
    expect_fault("{\"a.>\":\">.b\"}", "must be the last one");
    expect_fault("{\"a\":\"b\",\"c\":\"d\",\"\\u0061\":\"b\"}", "/a: this source is given twice");
}

TEST(every_fault_is_reported_once)
{
    struct transcript transcript = {.sink.report = write_down};
    assert_null(mappings_parse(SLICE("{\"a..*\":\"$1.$2\",\"ok\":\"fine\",\"b\":\"*.x.$1\"}"),
                               &transcript.sink));
    struct slice lines = buffer_slice(&transcript.text);
    const char *const starts[] = {"/a..*: the source", "/a..*: destination token 2",
                                  "/b: destination token 1", "/b: destination token 3"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        ASSERT_TEXT(slice_prefix(slice_cut(&lines, '\n'), strlen(starts[i])), starts[i]);
    assert_int_equal(lines.size, 0);
    buffer_free(&transcript.text);
}

/* The destination is `start`, `count` times `unit`, then `end`. One more `unit` is too many. */
static void expect_limit(const char *start, const char *unit, size_t count, const char *end,
                         const char *words)
{
    for (size_t extra = 0; extra <= 1; extra++) {
        struct buffer json = {0};
        buffer_printf(&json, "{\"*\":\"%s", start);
        for (size_t i = 0; i < count + extra; i++)
            buffer_put_text(&json, unit);
        buffer_printf(&json, "%s\"}", end);
        struct mappings *mappings = mappings_parse(buffer_slice(&json), NULL);
        if (extra)
            expect_fault(buffer_text(&json), words);
        else
            assert_non_null(mappings);
        mappings_free(mappings);
        buffer_free(&json);
    }
}

TEST(a_destination_has_limits)
{
    expect_limit("", "a.", SUBJECT_TOKENS_MAX - 1, "a", "more than 32 tokens");
    expect_limit("$1.", "a", SUBJECT_BYTES_MAX - 2, "", "every result would be longer");
    expect_limit("{{partition(2", ",1", SUBJECT_TOKENS_MAX, ")}}", "more than 32 wildcards");
    expect_limit("{{", " ", MAPPING_DESTINATION_BYTES_MAX - 13, "random(2)}}", "longer than 1024");
}

static void expect_mapped(const struct mappings *mappings, const char *subject, const char *result)
{
    struct buffer out = {0};
    struct error error;
    buffer_put_char(&out, '=');
    assert_true(mappings_apply(mappings, slice_of(subject), 0, &out, &error));
    ASSERT_TEXT(slice_after(buffer_slice(&out), 1), result);
    buffer_free(&out);
}

TEST(a_set_has_a_limit)
{
    struct buffer json = {0};
    for (int i = 0; i < MAPPINGS_MAX; i++)
        buffer_printf(&json, "%c\"in.%d\":\"out.%d\"", i ? ',' : '{', i, i);
    buffer_put_char(&json, '}');
    struct mappings *mappings = mappings_parse(buffer_slice(&json), NULL);
    expect_mapped(mappings, "in.9999", "out.9999");
    mappings_free(mappings);
    json.size--;
    buffer_put_text(&json, ",\"a\":\"b\"}");
    expect_fault(buffer_text(&json), "more than 10000 mappings");
    buffer_free(&json);
}

/* Every mix of a and * over `count` tokens. */
static void put_crossing_sources(struct buffer *json, unsigned count)
{
    json->size = 0;
    for (unsigned mix = 0; mix < 1U << count; mix++) {
        buffer_put_text(json, mix ? ",\"x" : "{\"x");
        for (unsigned i = 0; i < count; i++)
            buffer_put_text(json, mix >> i & 1 ? ".*" : ".a");
        buffer_put_text(json, "\":\"b\"");
    }
    buffer_put_char(json, '}');
}

TEST(a_look_up_has_a_limit)
{
    struct buffer json = {0};
    put_crossing_sources(&json, 9);
    struct mappings *mappings = mappings_parse(buffer_slice(&json), NULL);
    assert_int_equal(subject_tree_steps(&mappings->sources), SUBJECT_TREE_STEPS_MAX);
    mappings_free(mappings);
    put_crossing_sources(&json, 10);
    expect_fault(buffer_text(&json), "could take 2048 steps");
    buffer_free(&json);
}

TEST(the_most_specific_rule_is_applied_once)
{
    struct mappings *mappings =
        mappings_parse(SLICE("{\"a.b\":\"a.c\", \"a.>\":\"rest.>\", \"a.*\":\"one.$1\"}"), NULL);
    expect_mapped(mappings, "a.b", "a.c");
    expect_mapped(mappings, "a.c", "one.c");
    expect_mapped(mappings, "a.b.c", "rest.b.c");
    expect_mapped(mappings, "b", "b");
    expect_mapped(NULL, "b", "b");

    struct buffer out = {0};
    mappings_put(&out, mappings);
    mappings_put(&out, NULL);
    ASSERT_TEXT(buffer_slice(&out), "{\"a.*\":\"one.$1\",\"a.>\":\"rest.>\",\"a.b\":\"a.c\"}{}");
    buffer_free(&out);
    mappings_free(mappings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_names_its_token),
        cmocka_unit_test(a_faulty_set_is_refused),
        cmocka_unit_test(every_fault_is_reported_once),
        cmocka_unit_test(a_destination_has_limits),
        cmocka_unit_test(a_set_has_a_limit),
        cmocka_unit_test(a_look_up_has_a_limit),
        cmocka_unit_test(the_most_specific_rule_is_applied_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

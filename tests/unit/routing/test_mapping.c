#include "routing/mapping.h"
#include "support/assert_slice.h"
#include "support/property.h"

/* Appends the result, or the error. */
static bool apply(const char *source, const char *destination, struct slice subject,
                  uint64_t random, struct buffer *out)
{
    struct mapping rule;
    struct error error;
    assert_true(mapping_parse(&rule, slice_of(source), slice_of(destination), NULL));
    bool ok = mapping_apply(&rule, subject, random, out, &error);
    if (!ok)
        buffer_put_text(out, error.text);
    mapping_free(&rule);
    return ok;
}

TEST(each_function_gives_its_result)
{
    static const char *const cases[][4] = {
        {"foo", "bar", "foo", "bar"},
        {"foo.*.bar.*", "foo.bar.$2.$1", "foo.5.bar.9", "foo.bar.9.5"},
        {"a.*.*.>", "b.$2.{{wildcard(1)}}.>", "a.x.y.z.w", "b.y.x.z.w"},
        {">", "old.>", "a.b", "old.a.b"},
        {"*", "$.$SYS.$1x.a$1.{a}", "x", "$.$SYS.$1x.a$1.{a}"},
        {"orders.*", "orders.$1.{{partition(3,1)}}", "orders.2", "orders.2.1"},
        {"orders.*", "orders.$1.{{partition(3,1)}}", "orders.3", "orders.3.2"},
        {"o.*.*", "p.{{partition(16,1,2)}}", "o.ab.c", "p.11"},
        {"o.*.*", "p.{{ Partition ( 16 , 1,2 ) }}", "o.a.bc", "p.11"},
        {"orders.*", "p.{{partition(8)}}", "orders.1", "p.5"},
        {"*", "{{partition(2147483647,1)}}", "foobar", "1067252073"},
        {"a", "{{random(1)}}", "a", "0"},
        {"t.*", "{{split(1,-)}}", "t.-eu--west-1-", "eu.west.1"},
        {"t.*", "{{split(1,ab)}}", "t.ababxabaaby", "x.a.y"},
        {"t.*", "{{split(1,))}}", "t.x)y", "x.y"},
        {"t.*", "{{splitFromLeft(1,2)}}.{{splitfromright(1,2)}}", "t.abcde", "ab.cde.abc.de"},
        {"t.*", "{{SliceFromLeft(1,3)}}", "t.abcdefg", "abc.def.g"},
        {"t.*", "{{sliceFromRight(1,3)}}", "t.abcdefg", "a.bcd.efg"},
        {"t.*", "{{sliceFromRight(1,3)}}", "t.abcdef", "abc.def"},
        {"t.*", "{{left(1,2)}}.{{right(1,2)}}.{{left(1,9)}}", "t.abcde", "ab.de.abcde"},
        {"*", "{{left(1,0)}}.{{right(1,-1)}}.{{splitFromLeft(1,3)}}", "abc", "abc.abc.abc"},
        {"*", "{{left(1,4294967297)}}.{{left(1,99999999999999999999)}}", "abc", "abc.abc"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer out = {0};
        apply(cases[i][0], cases[i][1], slice_of(cases[i][2]), 0, &out);
        ASSERT_TEXT(buffer_slice(&out), cases[i][3]);
        buffer_free(&out);
    }
}

TEST(a_result_that_is_no_subject_is_refused)
{
    char long_token[SUBJECT_BYTES_MAX / 2 + 2] = {0};
    memset(long_token, 'x', sizeof long_token - 1);
    const char *const cases[][3] = {
        {"a.{{split(1,-)}}", "--", "token 2 is empty"},
        {"{{left(1,1)}}", "é", "it is not UTF-8"},
        {"$1.$1", long_token, "it is longer than 255 bytes"},
        {"{{sliceFromLeft(1,3)}}", long_token, "it has more than 32 tokens"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer out = {0};
        struct buffer expected = {0};
        assert_false(apply("*", cases[i][0], slice_of(cases[i][1]), 0, &out));
        buffer_printf(&expected, "the mapping of \"*\" gives no valid subject: %s", cases[i][2]);
        ASSERT_SLICE(buffer_slice(&out), buffer_slice(&expected));
        buffer_free(&out);
        buffer_free(&expected);
    }
}

TEST(random_numbers_are_even_and_independent)
{
    size_t counts[2][3] = {0};
    for (uint64_t seed = 0; seed < 6000; seed++) {
        struct buffer out = {0};
        assert_true(apply("a", "{{random(2)}}.{{random(3)}}", SLICE("a"), seed, &out));
        assert_in_range(out.data[0], '0', '1');
        assert_in_range(out.data[2], '0', '2');
        counts[out.data[0] - '0'][out.data[2] - '0']++;
        buffer_free(&out);
    }
    for (size_t i = 0; i < 6; i++)
        assert_in_range(counts[i / 3][i % 3], 900, 1100);
}

PROPERTY(cutting_keeps_every_byte_in_order)
{
    static const char *const names[] = {"splitFromLeft", "splitFromRight", "sliceFromLeft",
                                        "sliceFromRight"};
    struct slice token = slice_prefix(SLICE("abcdefghijklmnopqrst"), 1 + prng_below(prng, 20));
    struct buffer destination = {0};
    struct buffer out = {0};
    buffer_printf(&destination, "{{%s(1,%d)}}", names[prng_below(prng, COUNT_OF(names))],
                  (int)prng_below(prng, 24) - 2);
    assert_true(apply("*", buffer_text(&destination), token, 0, &out));
    struct buffer joined = {0};
    for (struct slice rest = buffer_slice(&out); rest.size;)
        buffer_put(&joined, slice_cut(&rest, '.'));
    ASSERT_SLICE(buffer_slice(&joined), token);
    buffer_free(&destination);
    buffer_free(&out);
    buffer_free(&joined);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_function_gives_its_result),
        cmocka_unit_test(a_result_that_is_no_subject_is_refused),
        cmocka_unit_test(random_numbers_are_even_and_independent),
        PROPERTY_TEST(cutting_keeps_every_byte_in_order, 500),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* JSON values, compared and written exactly. */
#include "base/scalar.h"
#include "support/assert_slice.h"
#include "support/property.h"

static int order_of(const char *a, const char *b)
{
    struct buffer scratch[2] = {0};
    struct scalar left = scalar_of_json(slice_of(a), &scratch[0]);
    struct scalar right = scalar_of_json(slice_of(b), &scratch[1]);
    int order = scalar_compare(&left, &right);
    buffer_free(&scratch[0]);
    buffer_free(&scratch[1]);
    return COMPARE(order, 0);
}

static void put_again(struct buffer *out, const char *json)
{
    struct buffer scratch = {0};
    struct scalar value = scalar_of_json(slice_of(json), &scratch);
    out->size = 0;
    scalar_put(out, &value);
    buffer_free(&scratch);
}

TEST(values_have_one_order_and_one_spelling)
{
    /* Rising from row to row. The first of each is how all of that row are written. */
    static const char *const rows[][6] = {
        {"null"},
        {"false"},
        {"true"},
        {"-1e400", "-10E399"},
        {"-1.5", "-15e-1", "-1.50"},
        {"0", "-0", "0.000", "0e99999999999999999999999", "-0.0e-5"},
        {"1e-999999999999999", "0.1e-999999999999998"},
        {"0.001", "1e-3", "0.0010"},
        {"0.1"},
        {"0.10000000000000000000000001"},
        {"1", "1.0", "10e-1", "0.1E+1", "1e0000000000000000000000000"},
        {"100", "1e2", "100.00"},
        {"100.5", "1.005e2"},
        {"9007199254740992"},
        {"9007199254740993", "9007199254740993.0"},
        {"123456789012345678901234567890123456789"},
        {"1.25e400", "125e398"},
        {"\"\""},
        {"\"1\"", "\"\\u0031\""},
        {"\"a\""},
        {"\"a\\u0000\""},
        {"\"a/\\n\"", "\"a\\/\\u000A\""},
        {"\"\xf0\x9f\x98\x80\"", "\"\\ud83d\\ude00\""},
    };
    struct buffer out = {0};
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        for (const char *const *value = rows[row]; *value; value++) {
            put_again(&out, *value);
            ASSERT_TEXT(buffer_slice(&out), rows[row][0]);
            for (size_t other = 0; other < COUNT_OF(rows); other++)
                assert_int_equal(order_of(*value, rows[other][0]), COMPARE(row, other));
        }
    }
    buffer_free(&out);
}

TEST(an_exponent_of_any_length_lies_beyond_every_rule)
{
    assert_int_equal(order_of("0.001e18446744073709551617", "9e999999999999999"), 1);
    assert_int_equal(order_of("-1e18446744073709551617", "-9e999999999999999"), -1);
    assert_int_equal(order_of("1000e-18446744073709551617", "1e-1000000000000001"), -1);
    assert_int_equal(order_of("1e-18446744073709551617", "0"), 1);
}

/* Writes `units` times ten to the `power`, with the point and the zeros in random places. */
static void spell(struct prng *prng, struct buffer *out, int units, int power)
{
    int zeros = units ? (int)prng_below(prng, 4) : 0;
    int decimals = (int)prng_below(prng, 9);
    struct buffer digits = {0};
    buffer_printf(&digits, "%0*d%.*s", MAX(decimals + 1 - zeros, 1), abs(units), zeros, "000");
    int whole = (int)digits.size - decimals;
    buffer_printf(out, "%s%.*s%s%s", units < 0 ? "-" : "", whole, digits.data, decimals ? "." : "",
                  buffer_text(&digits) + whole);
    if (power - zeros + decimals)
        buffer_printf(out, prng_one_in(prng, 2) ? "e%d" : "E%+03d", power - zeros + decimals);
    assert_true(json_scan_is_valid(buffer_slice(out), 0));
    buffer_free(&digits);
}

PROPERTY(numbers_compare_as_the_integers_they_spell)
{
    int power = (int)prng_below(prng, 90) - 45;
    int a = (int)prng_below(prng, 2400) - 1200;
    int b = prng_one_in(prng, 2) ? a + (int)prng_below(prng, 3) - 1 : a / 10;
    struct buffer texts[2] = {0};
    struct buffer written[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        spell(prng, &texts[i], i ? b : a, power);
        put_again(&written[i], buffer_text(&texts[i]));
        assert_true(json_scan_is_valid(buffer_slice(&written[i]), 0));
        assert_int_equal(order_of(buffer_text(&written[i]), buffer_text(&texts[i])), 0);
    }
    assert_int_equal(order_of(buffer_text(&texts[0]), buffer_text(&texts[1])), COMPARE(a, b));
    assert_int_equal(slice_equal(buffer_slice(&written[0]), buffer_slice(&written[1])), a == b);
    for (size_t i = 0; i < 2; i++) {
        buffer_free(&texts[i]);
        buffer_free(&written[i]);
    }
}

PROPERTY(a_set_keeps_the_first_tag_of_each_value)
{
    size_t tags[200] = {0};
    struct scalar_set set = {0};
    struct buffer text = {0};
    for (size_t tag = 1; tag < 300; tag++) {
        size_t number = prng_below(prng, COUNT_OF(tags));
        text.size = 0;
        spell(prng, &text, (int)number - 100, 0);
        struct scalar value = scalar_of_json(buffer_slice(&text), NULL);
        const struct scalar_entry *entry = scalar_set_find(&set, &value);
        assert_int_equal(entry ? entry->tag : 0, tags[number]);
        tags[number] = tags[number] ? tags[number] : tag;
        assert_int_equal(scalar_set_add(&set, &value, tag), tags[number]);
    }
    scalar_set_free(&set);
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_have_one_order_and_one_spelling),
        cmocka_unit_test(an_exponent_of_any_length_lies_beyond_every_rule),
        PROPERTY_TEST(numbers_compare_as_the_integers_they_spell, 5000),
        PROPERTY_TEST(a_set_keeps_the_first_tag_of_each_value, 20),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

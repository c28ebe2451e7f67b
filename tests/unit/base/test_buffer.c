#include <stdio.h>

#include "base/buffer.h"
#include "support/assert_slice.h"
#include "support/prng.h"

TEST(an_empty_one_gives_empty_text)
{
    struct buffer buffer = {0};
    buffer_put(&buffer, (struct slice){0});
    assert_string_equal(buffer_text(&buffer), "");
    assert_int_equal(buffer.size, 0);
    buffer_free(&buffer);
}

TEST(writes_decimals)
{
    struct buffer buffer = {0};
    buffer_put_decimal(&buffer, 0);
    buffer_put_char(&buffer, ' ');
    buffer_put_decimal(&buffer, UINT64_MAX);
    assert_string_equal(buffer_text(&buffer), "0 18446744073709551615");
    for (uint64_t power = 1, digits = 1; digits <= 20; power *= 10, digits++) {
        for (uint64_t value = power - 1; value <= power + 1; value++) {
            char expected[24];
            (void)snprintf(expected, sizeof expected, "%llu", (unsigned long long)value);
            buffer.size = 0;
            buffer_put_decimal(&buffer, value);
            assert_string_equal(buffer_text(&buffer), expected);
        }
    }
    /* Each value of four digits, in each place where it is taken apart. */
    for (uint64_t four = 0; four < 10000; four++) {
        char expected[24];
        (void)snprintf(expected, sizeof expected, "%llu", four * 1000100010001ULL);
        buffer.size = 0;
        buffer_put_decimal(&buffer, four * 1000100010001ULL);
        assert_string_equal(buffer_text(&buffer), expected);
    }
    buffer_free(&buffer);
}

TEST(printf_fits_every_length)
{
    for (int width = 1; width < 300; width++) {
        struct buffer buffer = {0};
        buffer_put_text(&buffer, "a");
        buffer_printf(&buffer, "%*d", width, 7);
        assert_int_equal(buffer.size, 1 + width);
        assert_int_equal(buffer.data[0], 'a');
        assert_int_equal(buffer.data[width], '7');
        buffer_free(&buffer);
    }
}

TEST(keeps_its_bytes_and_grows_rarely)
{
    static char expected[64 * KIB];
    struct prng prng = {1};
    prng_fill(&prng, expected, sizeof expected);
    struct buffer buffer = {0};
    unsigned growths = 0;
    for (struct slice rest = {expected, sizeof expected}; rest.size;) {
        struct slice piece = slice_prefix(rest, prng_below(&prng, 100));
        size_t capacity = buffer.capacity;
        buffer_put(&buffer, piece);
        growths += buffer.capacity != capacity;
        rest = slice_after(rest, piece.size);
    }
    assert_int_equal(buffer.size, sizeof expected);
    assert_memory_equal(buffer.data, expected, sizeof expected);
    assert_in_range(growths, 1, 12);
    buffer_free(&buffer);
}

TEST(reset_gives_back_only_large_memory)
{
    struct buffer buffer = {0};
    buffer_extend(&buffer, KIB);
    buffer_reset(&buffer, KIB);
    assert_int_equal(buffer.size, 0);
    assert_int_equal(buffer.capacity, KIB);
    buffer_reset(&buffer, KIB - 1);
    assert_int_equal(buffer.capacity, 0);
    assert_null(buffer.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_one_gives_empty_text),
        cmocka_unit_test(writes_decimals),
        cmocka_unit_test(printf_fits_every_length),
        cmocka_unit_test(keeps_its_bytes_and_grows_rarely),
        cmocka_unit_test(reset_gives_back_only_large_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

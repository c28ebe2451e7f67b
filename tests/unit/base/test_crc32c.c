#include "base/crc32c.h"
#include "support/property.h"
#include "support/samples.h"

static uint32_t crc_bit_by_bit(uint32_t seed, struct slice bytes)
{
    uint32_t crc = ~seed;
    for (size_t i = 0; i < bytes.size; i++) {
        crc ^= (unsigned char)bytes.data[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0x82f63b78U : 0);
    }
    return ~crc;
}

TEST(it_gives_the_published_check_value)
{
    assert_int_equal(crc32c(0, SLICE("123456789")), 0xe3069283);
}

TEST(no_bytes_leave_the_seed)
{
    assert_int_equal(crc32c(77, (struct slice){0}), 77);
}

/* The library takes other paths by size and alignment. */
PROPERTY(it_matches_the_definition_whole_or_in_two_parts)
{
    uint32_t seed = (uint32_t)prng_next(prng);
    struct slice bytes = sample_bytes(prng, prng_one_in(prng, 2) ? 40 : 4 * KIB);
    size_t split = prng_below(prng, bytes.size + 1);
    uint32_t expected = crc_bit_by_bit(seed, bytes);
    assert_int_equal(crc32c(seed, bytes), expected);
    assert_int_equal(crc32c(crc32c(seed, slice_prefix(bytes, split)), slice_after(bytes, split)),
                     expected);
}

TEST(a_number_counts_as_its_eight_little_endian_bytes)
{
    assert_int_equal(crc32c_number(5, 0x3837363534333231), crc_bit_by_bit(5, SLICE("12345678")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_gives_the_published_check_value),
        cmocka_unit_test(no_bytes_leave_the_seed),
        PROPERTY_TEST(it_matches_the_definition_whole_or_in_two_parts, 500),
        cmocka_unit_test(a_number_counts_as_its_eight_little_endian_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

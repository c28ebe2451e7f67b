#include "base/bytes.h"
#include "support/assert_same.h"
#include "support/damage.h"
#include "support/property.h"
#include "support/samples.h"

TEST(integers_are_little_endian_at_any_address)
{
    char bytes[13] = {0};
    put_u32(bytes + 1, 0xf4030201);
    put_u64(bytes + 5, 0xf807060504030201);
    assert_hex((struct slice){bytes, sizeof bytes}, "00 010203f4 01020304050607f8");
    assert_int_equal(get_u32(bytes + 1), 0xf4030201);
    assert_int_equal(get_u64(bytes + 5), 0xf807060504030201);
}

static void expect_varint(uint64_t value, const char *hex)
{
    char bytes[VARINT_SIZE_MAX];
    assert_hex((struct slice){bytes, put_varint(bytes, value)}, hex);
}

TEST(a_varint_has_seven_bits_a_byte)
{
    expect_varint(0, "00");
    expect_varint(127, "7f");
    expect_varint(128, "80 01");
    expect_varint(16383, "ff 7f");
    expect_varint(16384, "80 80 01");
    expect_varint(UINT64_MAX, "ff ff ff ff ff ff ff ff ff 01");
}

PROPERTY(a_varint_reads_back_only_when_it_is_whole)
{
    char bytes[VARINT_SIZE_MAX + 1];
    uint64_t value = sample_number(prng);
    size_t size = put_varint(bytes, value);
    bytes[size] = '!';

    uint64_t taken;
    struct slice in = {bytes, size + 1};
    assert_true(take_varint(&in, &taken));
    assert_int_equal(taken, value);
    ASSERT_TEXT(in, "!");
    for (struct damage cut = {.intact = {bytes, size}}; damage_next_cut(&cut);) {
        in = cut.bytes;
        assert_false(take_varint(&in, &taken));
    }
}

TEST(a_varint_beyond_64_bits_is_refused)
{
    uint64_t value;
    assert_false(take_varint(&SLICE("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01"), &value));
    assert_false(take_varint(&SLICE("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x02"), &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_little_endian_at_any_address),
        cmocka_unit_test(a_varint_has_seven_bits_a_byte),
        PROPERTY_TEST(a_varint_reads_back_only_when_it_is_whole, 2000),
        cmocka_unit_test(a_varint_beyond_64_bits_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

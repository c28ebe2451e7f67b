#include <inttypes.h>
#include <stdio.h>

#include "model/receipt_handle.h"
#include "support/property.h"
#include "support/samples.h"

static void expect_round_trip(struct receipt_handle handle)
{
    char expected[64];
    (void)snprintf(expected, sizeof expected, "%" PRIu64 ":%" PRIu64 ":%" PRIu64, handle.partition,
                   handle.offset, handle.nonce);
    struct buffer text = {0};
    receipt_handle_put(&text, handle);
    assert_string_equal(buffer_text(&text), expected);

    struct receipt_handle parsed;
    assert_true(receipt_handle_parse(buffer_slice(&text), &parsed));
    assert_memory_equal(&parsed, &handle, sizeof handle);
    buffer_free(&text);
}

TEST(the_least_and_the_greatest_read_back)
{
    expect_round_trip((struct receipt_handle){0, 0, 1});
    expect_round_trip((struct receipt_handle){INT64_MAX, INT64_MAX, INT64_MAX});
}

PROPERTY(any_handle_reads_back)
{
    struct receipt_handle handle = {.partition = sample_number(prng) >> 1};
    handle.offset = sample_number(prng) >> 1;
    handle.nonce = sample_number(prng) >> 1 | 1;
    expect_round_trip(handle);
}

TEST(anything_but_three_plain_numbers_is_refused)
{
    const char *texts[] = {
        "",       "1",       "1:2",    "1:2:",    ":2:3",    "1::3",
        "1:2:3:", "1:2:3:4", "1:2:0",  "-1:2:3",  "1:-0:3",  "1:2:+3",
        " 1:2:3", "1:2:3 ",  "1:2:3x", "1:0x2:3", "1:2:3.0", "1:2:9223372036854775808",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (receipt_handle_parse(slice_of(texts[i]), &(struct receipt_handle){0}))
            fail_msg("took \"%s\"", texts[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_and_the_greatest_read_back),
        PROPERTY_TEST(any_handle_reads_back, 500),
        cmocka_unit_test(anything_but_three_plain_numbers_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

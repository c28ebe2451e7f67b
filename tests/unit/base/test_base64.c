#include "base/base64.h"
#include "support/assert_slice.h"
#include "support/prng.h"

TEST(encodes_the_examples_of_rfc_4648)
{
    const char *texts[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
    for (size_t size = 0; size < COUNT_OF(texts); size++) {
        struct buffer out = {0};
        base64_encode(&out, slice_prefix(SLICE("foobar"), size));
        ASSERT_TEXT(buffer_slice(&out), texts[size]);
        buffer_free(&out);
    }
}

TEST(takes_exactly_the_standard_alphabet)
{
    const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    struct buffer out = {0};
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        const char text[] = {(char)byte, 'A', 'A', 'A'};
        const char *digit = memchr(alphabet, byte, sizeof alphabet - 1);
        out.size = 0;
        assert_int_equal(base64_decode(&out, (struct slice){text, sizeof text}), digit != NULL);
        if (digit)
            assert_int_equal((unsigned char)out.data[0], (digit - alphabet) * 4);
    }
    buffer_free(&out);
}

TEST(skips_line_breaks_anywhere)
{
    struct buffer out = {0};
    assert_true(base64_decode(&out, SLICE("\nZm\r\n9vYg\n=\n=\r\n")));
    ASSERT_TEXT(buffer_slice(&out), "foob");
    buffer_free(&out);
}

TEST(bad_padding_leaves_the_buffer_as_it_was)
{
    const char *bad[] = {"Z",    "Zg",   "Zg=",      "Zm8",   "Z===",  "====",    "Zg=A",
                         "=AAA", "Zg= ", "Zg==Zg==", "Zg===", "Zm9v=", "Zm9v===="};
    struct buffer out = {0};
    buffer_put_text(&out, "kept");
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(base64_decode(&out, slice_of(bad[i])));
        ASSERT_TEXT(buffer_slice(&out), "kept");
    }
    buffer_free(&out);
}

TEST(appends_what_was_encoded)
{
    struct prng prng = {1};
    char bytes[300];
    for (size_t size = 0; size < sizeof bytes; size++) {
        struct buffer text = {0};
        struct buffer out = {0};
        struct slice original = {bytes, size};
        prng_fill(&prng, bytes, size);
        base64_encode(&text, original);
        buffer_put_char(&out, '>');
        assert_true(base64_decode(&out, buffer_slice(&text)));
        ASSERT_SLICE(slice_after(buffer_slice(&out), 1), original);
        buffer_free(&text);
        buffer_free(&out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encodes_the_examples_of_rfc_4648),
        cmocka_unit_test(takes_exactly_the_standard_alphabet),
        cmocka_unit_test(skips_line_breaks_anywhere),
        cmocka_unit_test(bad_padding_leaves_the_buffer_as_it_was),
        cmocka_unit_test(appends_what_was_encoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "base/json_plain.h"
#include "base/json_put.h"
#include "base/json_scan.h"
#include "base/utf8.h"
#include "support/assert_slice.h"
#include "support/prng.h"

static void assert_quoted(struct slice text, const char *expected)
{
    struct buffer out = {0};
    json_put_string(&out, text);
    ASSERT_TEXT(buffer_slice(&out), expected);
    buffer_free(&out);
}

TEST(escapes_only_what_it_must)
{
    assert_quoted((struct slice){0}, "\"\"");
    assert_quoted(SLICE("<é/\x7f>"), "\"<é/\x7f>\"");
    assert_quoted(SLICE("\"\\\b\f\n\r\t"), "\"\\\"\\\\\\b\\f\\n\\r\\t\"");
    assert_quoted(SLICE("\0\x1f"), "\"\\u0000\\u001f\"");
}

TEST(replaces_each_bad_byte)
{
    assert_quoted(SLICE("x\xffy\xe2\x82"), "\"x\ufffdy\ufffd\ufffd\"");
}

TEST(any_bytes_give_a_valid_string_and_text_comes_back)
{
    struct prng prng = {1};
    struct buffer text = {0};
    struct buffer out = {0};
    struct buffer scratch = {0};
    for (int round = 0; round < 4000; round++) {
        text.size = out.size = 0;
        for (uint64_t count = prng_below(&prng, 60); count > 0; count--)
            utf8_put(&text, (uint32_t)prng_below(&prng, prng_one_in(&prng, 8) ? 0xd800 : 0x80));
        if (round % 2)
            prng_fill(&prng, text.data, text.size / 2);
        json_put_string(&out, buffer_slice(&text));
        assert_true(json_scan_is_valid(buffer_slice(&out), 0));
        struct slice content = json_scan_unquote(buffer_slice(&out), &scratch);
        assert_int_equal(slice_equal(content, buffer_slice(&text)),
                         utf8_is_valid(buffer_slice(&text)));
    }
    buffer_free(&text);
    buffer_free(&out);
    buffer_free(&scratch);
}

TEST(both_ways_of_skipping_stop_at_any_special_byte_anywhere)
{
    char text[43];
    const char *end = text + sizeof text;
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        bool is_special = byte < ' ' || byte > 0x7f || byte == '"' || byte == '\\';
        for (size_t i = 0; i < sizeof text; i++) {
            memset(text, i % 2 ? ' ' : '\x7f', sizeof text);
            text[i] = (char)byte;
            assert_ptr_equal(json_plain_skip(text, end), is_special ? text + i : end);
            assert_ptr_equal(json_plain_skip_portable(text, end), is_special ? text + i : end);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(escapes_only_what_it_must),
        cmocka_unit_test(replaces_each_bad_byte),
        cmocka_unit_test(any_bytes_give_a_valid_string_and_text_comes_back),
        cmocka_unit_test(both_ways_of_skipping_stop_at_any_special_byte_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

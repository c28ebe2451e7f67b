#include "base/json_scan.h"
#include "base/memory.h"
#include "support/assert_slice.h"
#include "support/prng.h"

static bool scan_whole(struct json_scanner *scanner, struct slice text)
{
    struct slice source;
    json_scan_start(scanner, text);
    return json_scan_value(scanner, &source) && json_scan_finish(scanner);
}

TEST(gives_each_value_its_kind_and_its_own_bytes)
{
    const struct {
        const char *text;
        enum json_kind kind;
    } values[] = {
        {"null", JSON_KIND_NULL},
        {"true", JSON_KIND_BOOLEAN},
        {"false", JSON_KIND_BOOLEAN},
        {"-0", JSON_KIND_NUMBER},
        {"123456789012345678901234567890.50E+99999", JSON_KIND_NUMBER},
        {"\"é\\ud800\\/\"", JSON_KIND_STRING},
        {"[ [], {} ]", JSON_KIND_ARRAY},
        {"{\"a\" : 1,\n\"a\":[2]}", JSON_KIND_OBJECT},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        struct buffer text = {0};
        struct json_scanner scanner;
        struct slice source = {0};
        buffer_printf(&text, " \t%s\r\n", values[i].text);
        json_scan_start(&scanner, buffer_slice(&text));
        assert_int_equal(json_scan_peek(&scanner), values[i].kind);
        assert_true(json_scan_value(&scanner, &source));
        ASSERT_TEXT(source, values[i].text);
        assert_true(json_scan_finish(&scanner));
        assert_true(json_scan_is_valid(buffer_slice(&text), 2));
        buffer_free(&text);
    }
}

TEST(names_each_fault_and_its_place)
{
    const char *faults[][2] = {
        {"", "1:1 unexpected end of input"},
        {"[\"a", "1:4 unexpected end of input"},
        {"[1,]", "1:4 expected a value"},
        {"[1}", "1:3 expected ',' or ']'"},
        {"{\"a\":1]", "1:7 expected ',' or '}'"},
        {"{\"a\":1,}", "1:8 expected a name in double quotes"},
        {"{\n \"é\" 1}", "2:6 expected ':'"},
        {"01", "1:2 number with a leading zero"},
        {"1.e1", "1:3 expected a digit"},
        {"nulL", "1:4 expected true, false or null"},
        {"\"\\x\"", "1:3 unknown escape"},
        {"\"\\u12g4\"", "1:6 expected four hex digits after \\u"},
        {"\"\n\"", "1:2 control character in a string"},
        {"\"é\xed\xa0\x80\"", "1:3 invalid UTF-8"},
        {"1 2", "1:3 unexpected text after the value"},
        {"\xff\xfe{", "1:1 the text is UTF-16, and must be UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct json_scanner scanner;
        struct buffer report = {0};
        size_t line = 0;
        size_t column = 0;
        assert_false(json_scan_is_valid(slice_of(faults[i][0]), JSON_DEPTH_MAX));
        assert_false(scan_whole(&scanner, slice_of(faults[i][0])));
        json_scan_position(&scanner, &line, &column);
        buffer_printf(&report, "%zu:%zu %s", line, column, scanner.fault);
        ASSERT_TEXT(buffer_slice(&report), faults[i][1]);
        buffer_free(&report);
    }
}

TEST(a_byte_order_mark_may_start_a_document_but_not_a_payload)
{
    struct json_scanner scanner;
    assert_true(scan_whole(&scanner, SLICE("\xef\xbb\xbf{}")));
    assert_false(json_scan_is_valid(SLICE("\xef\xbb\xbf{}"), 1));
    assert_false(scan_whole(&scanner, SLICE("{\0}\0")));
    assert_non_null(strstr(scanner.fault, "UTF-16"));
}

TEST(limits_the_depth)
{
    assert_true(json_scan_is_valid(SLICE("1"), 0));
    assert_true(json_scan_is_valid(SLICE("[{},[1]]"), 2));
    assert_false(json_scan_is_valid(SLICE("[{},[1]]"), 1));

    static char text[2 * (JSON_DEPTH_MAX + 1)];
    memset(text, '[', sizeof text / 2);
    memset(text + sizeof text / 2, ']', sizeof text / 2);
    struct json_scanner scanner;
    assert_true(scan_whole(&scanner, (struct slice){text + 1, sizeof text - 2}));
    assert_false(scan_whole(&scanner, (struct slice){text, sizeof text}));
    assert_string_equal(scanner.fault, "nested too deeply");
    assert_false(json_scan_is_valid((struct slice){text, sizeof text}, 2 * JSON_DEPTH_MAX));
}

TEST(after_a_fault_nothing_moves)
{
    struct json_scanner scanner;
    struct slice source;
    json_scan_start(&scanner, SLICE("[1 [2]]"));
    json_scan_enter(&scanner);
    assert_true(json_scan_next_element(&scanner));
    assert_true(json_scan_value(&scanner, &source));
    assert_false(json_scan_next_element(&scanner));

    assert_int_equal(json_scan_peek(&scanner), JSON_KIND_NONE);
    json_scan_enter(&scanner);
    assert_false(json_scan_value(&scanner, &source));
    assert_false(json_scan_next_member(&scanner, &source));
    assert_false(json_scan_finish(&scanner));
    assert_int_equal(scanner.at - scanner.start, 3);
    assert_string_equal(scanner.fault, "expected ',' or ']'");
}

TEST(unquotes)
{
    const char *strings[][2] = {
        {"\"a\\\"\\\\\\/\\b\\f\\n\\r\\tz\"", "a\"\\/\b\f\n\r\tz"},
        {"\"\\u0041\\u00E9\\u20ac\"", "Aé€"},
        {"\"\\ud83d\\ude00\"", "\U0001f600"},
        {"\"\\ud83d\"", "\ufffd"},
        {"\"\\ude00\\ud83d\\u0041\"", "\ufffd\ufffdA"},
        {"\"\\ud83d\\ud83d\\ude00\"", "\ufffd\U0001f600"},
        {"\"\\ud83d\\\\ude00\"", "\ufffd\\ude00"},
    };
    struct buffer scratch = {0};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        ASSERT_TEXT(json_scan_unquote(slice_of(strings[i][0]), &scratch), strings[i][1]);
    struct slice plain = SLICE("\"plain\"");
    assert_ptr_equal(json_scan_unquote(plain, &scratch).data, plain.data + 1);
    buffer_free(&scratch);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by `depth`
static void generate(struct prng *prng, struct buffer *out, unsigned depth)
{
    static const char *const scalars[] = {
        "0", "-12.5e-3", "true", "false", "null", "\"\"", "\"more than 16 bytes: é\\u00e9\\n\""};
    if (depth == 0 || (out->size && prng_one_in(prng, 2))) {
        buffer_put_text(out, scalars[prng_below(prng, COUNT_OF(scalars))]);
        return;
    }
    bool is_object = prng_one_in(prng, 2);
    buffer_put_char(out, is_object ? '{' : '[');
    for (uint64_t i = 0, count = prng_below(prng, 4); i < count; i++) {
        buffer_printf(out, "%s%s", i ? "," : "", is_object ? "\"name\":" : "");
        generate(prng, out, depth - 1);
    }
    buffer_put_char(out, is_object ? '}' : ']');
}

/* Steps through every array and object, and writes what it finds. */
// NOLINTNEXTLINE(misc-no-recursion): the generated documents are shallow
static void copy_by_steps(struct json_scanner *scanner, struct buffer *out)
{
    enum json_kind kind = json_scan_peek(scanner);
    struct slice source = {0};
    if (kind != JSON_KIND_OBJECT && kind != JSON_KIND_ARRAY) {
        json_scan_value(scanner, &source);
        buffer_put(out, source);
        return;
    }
    bool is_object = kind == JSON_KIND_OBJECT;
    buffer_put_char(out, is_object ? '{' : '[');
    json_scan_enter(scanner);
    for (const char *comma = "";
         is_object ? json_scan_next_member(scanner, &source) : json_scan_next_element(scanner);
         comma = ",") {
        buffer_printf(out, "%s%.*s%s", comma, SLICE_PRINT(source), is_object ? ":" : "");
        copy_by_steps(scanner, out);
    }
    buffer_put_char(out, is_object ? '}' : ']');
}

TEST(stepping_sees_all_and_agrees_with_validation)
{
    const char noise[] = "[]{},:\"\\ 0-.e\xff";
    for (uint64_t seed = 0; seed < 5000; seed++) {
        struct prng prng = {seed};
        struct buffer text = {0};
        struct buffer copy = {0};
        struct json_scanner scanner;
        generate(&prng, &text, 5);
        json_scan_start(&scanner, buffer_slice(&text));
        copy_by_steps(&scanner, &copy);
        assert_true(json_scan_finish(&scanner));
        ASSERT_SLICE(buffer_slice(&copy), buffer_slice(&text));

        size_t position = prng_below(&prng, text.size);
        text.data[position] = noise[prng_below(&prng, sizeof noise)];
        json_scan_start(&scanner, buffer_slice(&text));
        copy_by_steps(&scanner, &copy);
        assert_int_equal(json_scan_finish(&scanner), json_scan_is_valid(buffer_slice(&text), 99));
        buffer_free(&text);
        buffer_free(&copy);
    }
}

TEST(no_start_of_a_document_is_valid_or_read_past)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct buffer text = {0};
        generate(&(struct prng){seed}, &text, 4);
        for (size_t size = 0; size <= text.size; size++) {
            /* Of the exact size, so that the address sanitizer sees a byte too many. */
            char *cut = memory_alloc(size);
            memcpy(cut, text.data, size);
            assert_int_equal(json_scan_is_valid((struct slice){cut, size}, 4), size == text.size);
            free(cut);
        }
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_each_value_its_kind_and_its_own_bytes),
        cmocka_unit_test(names_each_fault_and_its_place),
        cmocka_unit_test(a_byte_order_mark_may_start_a_document_but_not_a_payload),
        cmocka_unit_test(limits_the_depth),
        cmocka_unit_test(after_a_fault_nothing_moves),
        cmocka_unit_test(unquotes),
        cmocka_unit_test(stepping_sees_all_and_agrees_with_validation),
        cmocka_unit_test(no_start_of_a_document_is_valid_or_read_past),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* fuzz_json.c: the scanner's two ways through a document agree, with each other and jansson. */
#include <jansson.h>

#include "base/invariant.h"
#include "base/json_put.h"
#include "base/json_scan.h"
#include "base/utf8.h"
#include "fuzz/fuzz.h"

#define WALK_DEPTH_MAX 32

static void check_string(struct slice source)
{
    struct buffer scratch = {0};
    struct slice content = json_scan_unquote(source, &scratch);
    INVARIANT(utf8_is_valid(content));
    json_t *theirs = json_loadb(source.data, source.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    if (theirs) {
        struct slice expected = {json_string_value(theirs), json_string_length(theirs)};
        INVARIANT(slice_equal(content, expected));
    }
    json_decref(theirs);
    buffer_free(&scratch);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by WALK_DEPTH_MAX
static void walk(struct json_scanner *scanner, unsigned depth)
{
    enum json_kind kind = json_scan_peek(scanner);
    struct slice source;
    if (kind == JSON_KIND_OBJECT && depth < WALK_DEPTH_MAX) {
        for (json_scan_enter(scanner); json_scan_next_member(scanner, &source);) {
            check_string(source);
            walk(scanner, depth + 1);
        }
    } else if (kind == JSON_KIND_ARRAY && depth < WALK_DEPTH_MAX) {
        for (json_scan_enter(scanner); json_scan_next_element(scanner);)
            walk(scanner, depth + 1);
    } else if (json_scan_value(scanner, &source) && kind == JSON_KIND_STRING) {
        check_string(source);
    }
}

static void check_both_ways(struct slice text)
{
    struct json_scanner whole;
    struct json_scanner stepped;
    struct slice source;
    json_scan_start(&whole, text);
    json_scan_start(&stepped, text);
    json_scan_value(&whole, &source);
    walk(&stepped, 0);
    INVARIANT(json_scan_finish(&whole) == json_scan_finish(&stepped));
    INVARIANT(whole.at == stepped.at);

    size_t line = 0;
    size_t column = 0;
    json_scan_position(&whole, &line, &column);
    INVARIANT(line >= 1 && column >= 1 && line + column <= text.size + 2);
}

/* jansson refuses some valid JSON: huge numbers, deep nesting, and escapes such as \ud800. */
static void check_against_jansson(struct slice text)
{
    bool is_valid = json_scan_is_valid(text, JSON_DEPTH_MAX);
    if (memchr(text.data, '\0', text.size)) {
        INVARIANT(!is_valid);
        return;
    }
    json_error_t error;
    json_t *theirs = json_loadb(text.data, text.size, JSON_DECODE_ANY, &error);
    if (theirs)
        INVARIANT(is_valid);
    else if (is_valid)
        INVARIANT(json_error_code(&error) == json_error_numeric_overflow ||
                  json_error_code(&error) == json_error_stack_overflow ||
                  memmem(text.data, text.size, "\\u", 2));
    json_decref(theirs);
}

static void check_quoting(struct slice text)
{
    struct buffer quoted = {0};
    struct buffer scratch = {0};
    json_put_string(&quoted, text);
    INVARIANT(json_scan_is_valid(buffer_slice(&quoted), 0));
    struct slice content = json_scan_unquote(buffer_slice(&quoted), &scratch);
    INVARIANT(slice_equal(content, text) == utf8_is_valid(text));
    buffer_free(&quoted);
    buffer_free(&scratch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice text = {(const char *)data, size};
    /* Too short to reach the depth limit, which the two ways count from different places. */
    check_both_ways(slice_prefix(text, JSON_DEPTH_MAX));
    check_against_jansson(text);
    check_quoting(text);
    return 0;
}

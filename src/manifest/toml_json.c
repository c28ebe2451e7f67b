#include "manifest/toml_json.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "base/json_put.h"
#include "base/json_scan.h"
#include "base/scalar.h"
#include "manifest/toml_put.h"

/* With the fewest digits that read back as `real`. Both formats take the result. */
static void put_real(struct buffer *out, double real)
{
    size_t start = out->size;
    for (int digits = 1; digits <= DBL_DECIMAL_DIG; digits++) {
        out->size = start;
        buffer_printf(out, "%.*g", digits, real);
        if (strtod(buffer_text(out) + start, NULL) == real)
            break;
    }
}

/* A schema's only property may be called json too, and is then a table or a boolean. */
static const struct toml_value *embedded_json(const struct toml_value *value)
{
    const struct toml_value *json = value->count == 1 ? toml_get(value, "json") : NULL;
    return json && json->kind != TOML_KIND_TABLE && json->kind != TOML_KIND_BOOLEAN ? json : NULL;
}

bool toml_lacks_json(const struct toml_value *value)
{
    const struct toml_value *embedded = embedded_json(value);
    if (embedded)
        return !json_scan_is_valid(toml_string(embedded), 0);
    return value->kind == TOML_KIND_TIME ||
           (value->kind == TOML_KIND_FLOAT && !isfinite(value->real));
}

static void report_lack(const struct toml_value *value, struct diagnostics *all)
{
    if (value->kind == TOML_KIND_TABLE) {
        diagnostics_fault(all, value, "json must be a string that holds one JSON scalar");
        diagnostics_fix(all, "write it like { json = \"null\" }");
        return;
    }
    diagnostics_fault(all, value, "JSON has no %s",
                      value->kind == TOML_KIND_TIME ? "dates or times" : "such number");
    diagnostics_fix(all, "put it in double quotes to compare it as text");
}

/* NOLINTNEXTLINE(misc-no-recursion): at most TOML_DEPTH_MAX deep. */
void toml_to_json(struct buffer *out, const struct toml_value *value, struct diagnostics *all)
{
    if (toml_lacks_json(value)) {
        report_lack(value, all);
        buffer_put_text(out, "\"\"");
    } else if (embedded_json(value)) {
        buffer_put(out, toml_string(embedded_json(value)));
    } else if (value->kind == TOML_KIND_STRING) {
        json_put_string(out, toml_string(value));
    } else if (value->kind == TOML_KIND_INTEGER) {
        buffer_printf(out, "%" PRId64, value->integer);
    } else if (value->kind == TOML_KIND_FLOAT) {
        put_real(out, value->real);
    } else if (value->kind == TOML_KIND_BOOLEAN) {
        buffer_put_text(out, value->integer ? "true" : "false");
    } else {
        bool is_table = value->kind == TOML_KIND_TABLE;
        buffer_put_char(out, is_table ? '{' : '[');
        for (size_t i = 0; i < value->count; i++) {
            buffer_put_text(out, i ? "," : "");
            if (is_table) {
                json_put_string(out, toml_slice(value->items[i].key));
                buffer_put_char(out, ':');
            }
            toml_to_json(out, &value->items[i], all);
        }
        buffer_put_char(out, is_table ? '}' : ']');
    }
}

/* False unless a TOML integer or float holds it exactly. */
static bool put_number(struct buffer *out, struct slice json)
{
    int64_t integer;
    if (slice_to_int64(json, &integer)) {
        buffer_put(out, json);
        return true;
    }
    char *text = slice_duplicate(json);
    double real = strtod(text, NULL);
    free(text);
    if (!isnormal(real))
        return false;
    struct buffer written = {0};
    struct buffer scratch[2] = {0};
    put_real(&written, real);
    struct scalar exact = scalar_of_json(json, &scratch[0]);
    struct scalar rounded = scalar_of_json(buffer_slice(&written), &scratch[1]);
    bool is_exact = scalar_compare(&exact, &rounded) == 0;
    if (is_exact)
        buffer_put(out, buffer_slice(&written));
    buffer_free(&written);
    buffer_free(&scratch[0]);
    buffer_free(&scratch[1]);
    return is_exact;
}

/* NOLINTNEXTLINE(misc-no-recursion): the caller bounds the depth. */
static void put_value(struct buffer *out, struct json_scanner *scanner, struct buffer *scratch)
{
    enum json_kind kind = json_scan_peek(scanner);
    struct slice source = {0};
    if (kind == JSON_KIND_OBJECT) {
        json_scan_enter(scanner);
        buffer_put_char(out, '{');
        for (const char *gap = " "; json_scan_next_member(scanner, &source); gap = ", ") {
            buffer_put_text(out, gap);
            toml_put_key(out, json_scan_unquote(source, scratch));
            buffer_put_text(out, " = ");
            put_value(out, scanner, scratch);
        }
        buffer_put_text(out, " }");
    } else if (kind == JSON_KIND_ARRAY) {
        json_scan_enter(scanner);
        buffer_put_char(out, '[');
        for (const char *gap = ""; json_scan_next_element(scanner); gap = ", ") {
            buffer_put_text(out, gap);
            put_value(out, scanner, scratch);
        }
        buffer_put_char(out, ']');
    } else if (json_scan_value(scanner, &source) && kind == JSON_KIND_STRING) {
        toml_put_string(out, json_scan_unquote(source, scratch));
    } else if (kind == JSON_KIND_BOOLEAN) {
        buffer_put(out, source);
    } else if (kind != JSON_KIND_NUMBER || !put_number(out, source)) {
        buffer_printf(out, "{ json = \"%.*s\" }", SLICE_PRINT(source));
    }
}

void toml_from_json(struct buffer *out, struct slice json)
{
    struct json_scanner scanner;
    struct buffer scratch = {0};
    json_scan_start(&scanner, json);
    put_value(out, &scanner, &scratch);
    buffer_free(&scratch);
}

static const struct toml_value *step_into(const struct toml_value *value, struct slice token)
{
    int64_t index;
    if (value->kind == TOML_KIND_ARRAY)
        return slice_to_int64(token, &index) && (uint64_t)index < value->count
                   ? &value->items[index]
                   : NULL;
    struct buffer key = {0};
    for (size_t i = 0; i < token.size; i++) {
        bool is_escape = token.data[i] == '~' && i + 1 < token.size;
        i += is_escape;
        if (is_escape)
            buffer_put_char(&key, token.data[i] == '1' ? '/' : '~');
        else
            buffer_put_char(&key, token.data[i]);
    }
    const struct toml_value *member = toml_find(value, buffer_slice(&key));
    buffer_free(&key);
    return member;
}

const struct toml_value *toml_follow(const struct toml_value *value, struct slice pointer)
{
    while (pointer.size) {
        struct slice rest = slice_after(pointer, 1);
        struct slice token = slice_cut(&rest, '/');
        const struct toml_value *next = step_into(value, token);
        if (!next)
            break;
        value = next;
        pointer = slice_after(pointer, 1 + token.size);
    }
    return value;
}

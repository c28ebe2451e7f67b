/* answer_values.c: finds the values in an answer's text. */
#include "cli/client/answer.h"

struct json_scanner answer_enter(struct slice value, enum json_kind kind)
{
    struct json_scanner scanner;
    json_scan_start(&scanner, value);
    if (json_scan_peek(&scanner) != kind)
        scanner.fault = "another kind of value";
    json_scan_enter(&scanner);
    return scanner;
}

struct slice answer_string(struct slice value)
{
    return slice_starts_with(value, SLICE("\"")) ? (struct slice){value.data + 1, value.size - 2}
                                                 : SLICE("");
}

struct slice answer_unquote(struct slice value, struct buffer *scratch)
{
    return answer_string(value).size ? json_scan_unquote(value, scratch) : SLICE("");
}

struct slice answer_unquote_name(struct slice name, struct buffer *scratch)
{
    return answer_unquote((struct slice){name.data - 1, name.size + 2}, scratch);
}

size_t answer_count(struct slice object, const char *list)
{
    size_t count = 0;
    struct json_scanner elements = answer_enter_list(object, list);
    for (struct slice element; answer_next_element(&elements, &element);)
        count++;
    return count;
}

struct json_scanner answer_enter_list(struct slice object, const char *name)
{
    return answer_enter(answer_member(object, slice_of(name)), JSON_KIND_ARRAY);
}

bool answer_next_member(struct json_scanner *scanner, struct slice *name, struct slice *value)
{
    if (!json_scan_next_member(scanner, name))
        return false;
    *name = answer_string(*name);
    return json_scan_value(scanner, value);
}

bool answer_next_element(struct json_scanner *scanner, struct slice *value)
{
    return json_scan_next_element(scanner) && json_scan_value(scanner, value);
}

struct slice answer_member(struct slice object, struct slice name)
{
    struct json_scanner scanner = answer_enter(object, JSON_KIND_OBJECT);
    for (struct slice key, value; answer_next_member(&scanner, &key, &value);) {
        if (slice_equal(key, name))
            return value;
    }
    return SLICE("");
}

struct slice answer_find(struct slice object, const char *list, const char *key, const char *value)
{
    struct json_scanner entries = answer_enter_list(object, list);
    for (struct slice entry; answer_next_element(&entries, &entry);) {
        if (slice_is(answer_text(entry, key), value))
            return entry;
    }
    return SLICE("");
}

struct slice answer_text(struct slice object, const char *name)
{
    return answer_string(answer_member(object, slice_of(name)));
}

void answer_put_text(struct buffer *out, struct slice object, const char *name)
{
    struct buffer scratch = {0};
    buffer_put(out, answer_unquote(answer_member(object, slice_of(name)), &scratch));
    buffer_free(&scratch);
}

int64_t answer_number(struct slice object, const char *name)
{
    int64_t number = 0;
    return slice_to_int64(answer_member(object, slice_of(name)), &number) ? number : 0;
}

double answer_fraction(struct slice object, const char *name)
{
    char *text = slice_duplicate(answer_member(object, slice_of(name)));
    double number = strtod(text, NULL);
    free(text);
    return number;
}

bool answer_is_true(struct slice object, const char *name)
{
    return slice_is(answer_member(object, slice_of(name)), "true");
}

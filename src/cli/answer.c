#include "cli/answer.h"

#include "cli/render.h"
#include "cli/terminal.h"

#define ANSWER_DEPTH_MAX 100

bool answer_fetch(struct client *client, struct call *call, struct error *error)
{
    if (!client_send(client, call, error))
        return false;
    struct slice answer = buffer_slice(&call->answer);
    return (json_scan_is_valid(answer, ANSWER_DEPTH_MAX) &&
            !answer_enter(answer, JSON_KIND_OBJECT).fault) ||
           error_set(error, "the answer is not a JSON object: is --server a Leat server?");
}

bool answer_print(struct client *client, struct call *call, struct error *error)
{
    if (!answer_fetch(client, call, error))
        return false;
    struct buffer out = {0};
    render_json_text(&out, buffer_slice(&call->answer));
    bool ok = terminal_print(buffer_slice(&out), error);
    buffer_free(&out);
    return ok;
}

struct json_scanner answer_enter(struct slice value, enum json_kind kind)
{
    struct json_scanner scanner;
    json_scan_start(&scanner, value);
    if (json_scan_peek(&scanner) != kind)
        scanner.fault = "another kind of value";
    json_scan_enter(&scanner);
    return scanner;
}

static struct slice without_quotes(struct slice value)
{
    return slice_starts_with(value, SLICE("\"")) ? (struct slice){value.data + 1, value.size - 2}
                                                 : SLICE("");
}

bool answer_next_member(struct json_scanner *scanner, struct slice *name, struct slice *value)
{
    if (!json_scan_next_member(scanner, name))
        return false;
    *name = without_quotes(*name);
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

struct slice answer_text(struct slice object, const char *name)
{
    return without_quotes(answer_member(object, slice_of(name)));
}

int64_t answer_number(struct slice object, const char *name)
{
    int64_t number = 0;
    return slice_to_int64(answer_member(object, slice_of(name)), &number) ? number : 0;
}

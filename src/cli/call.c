#include "cli/call.h"

#include <ctype.h>
#include <inttypes.h>

#define STATUS_MISDIRECTED 421
#define STATUS_TOO_MANY_REQUESTS 429
#define STATUS_NOT_IMPLEMENTED 501

static void put_encoded(struct buffer *out, struct slice text)
{
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (isalnum(c) || c == '-' || c == '_' || c == '.')
            buffer_put_char(out, (char)c);
        else
            buffer_printf(out, "%%%02X", c);
    }
}

void call_prepare_path(struct call *call, const char *method, const char *path)
{
    call->method = method;
    call->body = (struct slice){0};
    call->body_is_json = call->is_long_poll = false;
    call->headers.count = call->target.size = 0;
    buffer_put_text(&call->target, path);
}

void call_add_segment(struct call *call, struct slice segment)
{
    buffer_put_char(&call->target, '/');
    put_encoded(&call->target, segment);
}

void call_prepare(struct call *call, const char *method, const char *topic, const char *suffix)
{
    call_prepare_path(call, method, "/v1/topics");
    if (topic) {
        call_add_segment(call, slice_of(topic));
        buffer_put_text(&call->target, suffix);
    }
}

void call_add_query(struct call *call, const char *name, struct slice value)
{
    bool is_first = !memchr(call->target.data, '?', call->target.size);
    buffer_printf(&call->target, "%c%s=", is_first ? '?' : '&', name);
    put_encoded(&call->target, value);
}

void call_add_number(struct call *call, const char *name, int64_t value)
{
    call_add_query(call, name, SLICE(""));
    buffer_printf(&call->target, "%" PRId64, value);
}

void call_free(struct call *call)
{
    buffer_free(&call->target);
    buffer_free(&call->answer);
    ARRAY_FREE(&call->headers);
}

const char *call_text(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

int64_t call_number(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

json_t *call_answer_object(const struct call *call, struct error *error)
{
    json_t *answer = json_loadb(call->answer.data, call->answer.size, JSON_ALLOW_NUL, NULL);
    if (json_is_object(answer))
        return answer;
    json_decref(answer);
    error_set(error, "the answer is not a JSON object: is --server a Leat server?");
    return NULL;
}

/* Some refusals are plain text, and a proxy's may be a whole page. */
static struct slice first_line(struct slice text)
{
    struct slice line = slice_cut(&text, '\n');
    return slice_prefix(slice_cut(&line, '\r'), ERROR_TEXT_MAX);
}

bool call_succeeded(const struct call *call, struct error *error)
{
    if (call->status / 100 == 2)
        return true;
    if (call->status == CALL_NO_ANSWER) {
        *error = call->failure;
        return false;
    }
    json_t *answer = call_answer_object(call, error);
    struct slice words = slice_of(call_text(answer, "error"));
    const char *detail = call_text(answer, "detail");
    if (words.size == 0)
        words =
            call->answer.size ? first_line(buffer_slice(&call->answer)) : SLICE("no reason given");
    if (*detail)
        error_set(error, "http %ld: %.*s (%s)", call->status, SLICE_PRINT(words), detail);
    else
        error_set(error, "http %ld: %.*s", call->status, SLICE_PRINT(words));
    json_decref(answer);
    return false;
}

bool call_may_retry(const struct call *call)
{
    return call->status == CALL_NO_ANSWER || call->status == STATUS_MISDIRECTED ||
           call->status == STATUS_TOO_MANY_REQUESTS ||
           (call->status / 100 == 5 && call->status != STATUS_NOT_IMPLEMENTED);
}

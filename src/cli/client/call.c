#include "cli/client/call.h"

#include <inttypes.h>

#include "base/invariant.h"
#include "cli/client/advice.h"
#include "cli/client/answer.h"
#include "model/api_terms.h"
#include "model/group_config.h"
#include "work/libcurl.h"

void call_prepare_path(struct client_call *call, const char *method, const char *path)
{
    call->method = method;
    call->body = (struct slice){0};
    call->message_id = NULL;
    call->body_is_json = call->may_be_given_up = call->holds_secret = false;
    call->is_repeatable = strcmp(method, "GET") == 0;
    call->headers.count = call->target.size = 0;
    buffer_put_text(&call->target, path);
}

void call_add_segment(struct client_call *call, struct slice segment)
{
    buffer_put_char(&call->target, '/');
    libcurl_escape(&call->target, segment);
}

void call_prepare(struct client_call *call, const char *method, const char *topic,
                  const char *suffix)
{
    call_prepare_path(call, method, "/v1/topics");
    if (topic) {
        call_add_segment(call, slice_of(topic));
        buffer_put_text(&call->target, suffix);
    }
}

void call_prepare_ack(struct client_call *call, const char *topic, struct slice receipt_handle)
{
    call_prepare(call, "POST", topic, "/ack");
    call_add_query(call, "receipt_handle", receipt_handle);
    call->is_repeatable = true;
}

void call_add_query(struct client_call *call, const char *name, struct slice value)
{
    bool is_first = !memchr(call->target.data, '?', call->target.size);
    buffer_printf(&call->target, "%c%s=", is_first ? '?' : '&', name);
    libcurl_escape(&call->target, value);
}

void call_add_number(struct client_call *call, const char *name, int64_t value)
{
    call_add_query(call, name, SLICE(""));
    buffer_printf(&call->target, "%" PRId64, value);
}

void call_add_duration(struct client_call *call, const char *name, int64_t ms)
{
    call_add_number(call, name, ms);
    buffer_put_text(&call->target, "ms");
}

void call_want_fresh(struct client_call *call)
{
    call_add_query(call, "fresh", SLICE("true"));
}

void call_add_group(struct client_call *call, const char *group)
{
    if (strcmp(group, DEFAULT_GROUP_NAME) != 0)
        call_add_query(call, "group", slice_of(group));
}

void call_set_json(struct client_call *call, json_t *object)
{
    char *text = json_dumps(object, JSON_COMPACT);
    INVARIANT(text);
    call->own_body.size = 0;
    buffer_put_text(&call->own_body, text);
    call->body = buffer_slice(&call->own_body);
    call->body_is_json = true;
    free(text);
    json_decref(object);
}

void call_add_member(struct client_call *call, const char *name, struct slice value)
{
    struct buffer *body = &call->own_body;
    body->size--;
    buffer_printf(body, "%s\"%s\":%.*s}", body->size > 1 ? "," : "", name, SLICE_PRINT(value));
    call->body = buffer_slice(body);
}

bool call_set_text(json_t *object, const char *name, const char *text, struct error *error)
{
    return !text || json_object_set_new(object, name, json_string(text)) == 0 ||
           error_set(error, "the %s must be UTF-8", name);
}

void call_free(struct client_call *call)
{
    buffer_free(&call->own_body);
    buffer_free(&call->target);
    buffer_free(&call->answer);
    ARRAY_FREE(&call->headers);
}

/* Some refusals are plain text, and a proxy's may be a whole page. */
static struct slice first_line(struct slice text)
{
    struct slice line = slice_cut(&text, '\n');
    return slice_prefix(slice_cut(&line, '\r'), ERROR_TEXT_MAX);
}

bool call_succeeded(const struct client_call *call, struct error *error)
{
    if (call->status / 100 == 2)
        return true;
    if (call->status == CALL_NO_ANSWER) {
        *error = call->failure;
        return false;
    }
    struct slice answer = answer_check(call, error) ? buffer_slice(&call->answer) : SLICE("");
    struct buffer reason = {0};
    struct buffer detail = {0};
    struct buffer advice = {0};
    answer_put_text(&reason, answer, "error");
    answer_put_text(&detail, answer, "detail");
    struct slice words = buffer_slice(&reason);
    if (words.size == 0)
        words =
            call->answer.size ? first_line(buffer_slice(&call->answer)) : SLICE("no reason given");
    advice_on_refusal(&advice, call, buffer_text(&detail));
    error_set(error, "http %ld: %.*s%s", call->status, SLICE_PRINT(words), buffer_text(&advice));
    buffer_free(&reason);
    buffer_free(&detail);
    buffer_free(&advice);
    return false;
}

bool call_met_closed_node(const struct client_call *call)
{
    static const char *const signs[] = {WORDS_DRAINING, WORDS_REMOVED, WORDS_BEHIND};
    if (call->status != CALL_UNAVAILABLE || call->answer.size == 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (memmem(call->answer.data, call->answer.size, signs[i], strlen(signs[i])))
            return true;
    }
    return false;
}

bool call_may_retry(const struct client_call *call)
{
    if (call->status == CALL_NO_ANSWER)
        return !call->failure_is_final;
    return call->status == CALL_MISDIRECTED || call->status == CALL_TOO_MANY_REQUESTS ||
           (call->status / 100 == 5 && call->status != CALL_NOT_IMPLEMENTED);
}

bool call_may_have_stored(const struct client_call *call)
{
    static const char sign[] = WORDS_IN_DOUBT;
    if (call->status == CALL_NO_ANSWER)
        return call->was_sent;
    if (call->status == CALL_UNAVAILABLE)
        return call->answer.size &&
               memmem(call->answer.data, call->answer.size, sign, strlen(sign));
    return call->status / 100 == 5 && call->status != CALL_NO_STORAGE;
}

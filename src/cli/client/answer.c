#include "cli/client/answer.h"

#include "cli/render/render.h"
#include "cli/terminal/terminal.h"

#define ANSWER_DEPTH_MAX 100
#define NO_OBJECT "the answer is not a JSON object: is --server a Leat server?"

bool answer_check(const struct client_call *call, struct error *error)
{
    struct slice answer = buffer_slice(&call->answer);
    return (json_scan_is_valid(answer, ANSWER_DEPTH_MAX) &&
            !(answer_enter(answer, JSON_KIND_OBJECT).fault &&
              answer_enter(answer, JSON_KIND_ARRAY).fault)) ||
           error_set(error, NO_OBJECT);
}

bool answer_fetch(struct client *client, struct client_call *call, struct error *error)
{
    return client_send(client, call, error) && answer_check(call, error);
}

bool answer_print(struct client *client, struct client_call *call, struct error *error)
{
    return answer_fetch(client, call, error) &&
           answer_print_text(buffer_slice(&call->answer), error);
}

bool answer_print_and_free(struct client *client, struct client_call *call, struct error *error)
{
    bool ok = answer_print(client, call, error);
    call_free(call);
    return ok;
}

bool answer_print_path(struct client *client, const char *path, struct error *error)
{
    struct client_call call = {0};
    call_prepare_path(&call, "GET", path);
    return answer_print_and_free(client, &call, error);
}

json_t *answer_load(struct client *client, struct client_call *call, struct error *error)
{
    if (!answer_fetch(client, call, error))
        return NULL;
    json_t *answer = json_loadb(call->answer.data, call->answer.size, JSON_ALLOW_NUL, NULL);
    if (json_is_object(answer))
        return answer;
    json_decref(answer);
    error_set(error, NO_OBJECT);
    return NULL;
}

/* Appends the page's entries to the open array in `listing`, and leaves the next token. */
static bool take_page(struct slice page, const char *kind, struct buffer *token,
                      struct buffer *listing, struct error *error)
{
    struct json_scanner entries = answer_enter_list(page, kind);
    if (entries.fault)
        return error_set(error, "the answer holds no list of %s", kind);
    for (struct slice entry; answer_next_element(&entries, &entry);) {
        if (listing->data[listing->size - 1] != '[')
            buffer_put_char(listing, ',');
        buffer_put(listing, entry);
    }
    struct slice next = answer_text(page, "next_page_token");
    if (next.size && slice_equal(next, buffer_slice(token)))
        return error_set(error, "the server gave the same page of %s twice", kind);
    token->size = 0;
    buffer_put(token, next);
    return true;
}

bool answer_fetch_pages(struct client *client, const char *kind, int64_t page_size,
                        struct buffer *listing, struct error *error)
{
    struct client_call call = {0};
    struct buffer token = {0};
    buffer_printf(listing, "{\"next_page_token\":\"\",\"%s\":[", kind);
    bool ok;
    do {
        call_prepare_path(&call, "GET", "/v1");
        call_add_segment(&call, slice_of(kind));
        call_add_number(&call, "limit", page_size);
        if (token.size)
            call_add_query(&call, "page_token", buffer_slice(&token));
        ok = answer_fetch(client, &call, error) &&
             take_page(buffer_slice(&call.answer), kind, &token, listing, error);
    } while (ok && token.size);
    buffer_put_text(listing, "]}");
    buffer_free(&token);
    call_free(&call);
    return ok;
}

bool answer_print_value(json_t *value, struct error *error)
{
    struct buffer out = {0};
    render_json(&out, value);
    json_decref(value);
    return terminal_print_and_free(&out, error);
}

bool answer_print_text(struct slice value, struct error *error)
{
    struct buffer out = {0};
    render_json_text(&out, value);
    return terminal_print_and_free(&out, error);
}

bool answer_print_as(struct slice value, const struct arguments *arguments,
                     void (*render)(struct buffer *out, struct slice value), struct error *error)
{
    struct buffer out = {0};
    (arguments_has(arguments, "json") ? render_json_text : render)(&out, value);
    return terminal_print_and_free(&out, error);
}

void answer_note_warnings(struct slice object)
{
    struct buffer scratch = {0};
    struct json_scanner warnings = answer_enter_list(object, "warnings");
    for (struct slice warning; answer_next_element(&warnings, &warning);) {
        struct slice text = answer_unquote(warning, &scratch);
        terminal_note("warning: %.*s", SLICE_PRINT(text));
    }
    buffer_free(&scratch);
}

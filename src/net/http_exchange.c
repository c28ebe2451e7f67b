#include "net/http_exchange.h"

#include "base/invariant.h"
#include "net/http_call.h"
#include "net/http_syntax.h"

const struct slice *http_find_header(const struct http_request *request, struct slice name)
{
    for (size_t i = 0; i < request->header_count; i++) {
        if (slice_equal(request->headers[i].name, name))
            return &request->headers[i].value;
    }
    return NULL;
}

void http_add_header(struct http_exchange *exchange, const char *name, struct slice value)
{
    struct buffer *lines = &CONTAINER_OF(exchange, struct http_call, exchange)->header_lines;
    buffer_put_text(lines, name);
    buffer_put(lines, SLICE(": "));
    char *copy = buffer_extend(lines, value.size);
    for (size_t i = 0; i < value.size; i++)
        copy[i] = (char)(http_is_control(value.data[i]) ? ' ' : value.data[i]);
    buffer_put(lines, SLICE("\r\n"));
}

bool http_answer_may_grow(const struct http_exchange *exchange, size_t bytes)
{
    return exchange->answer.size + bytes <= HTTP_FREE_ANSWER_BYTES ||
           http_budget_admits_requests(CONTAINER_OF(exchange, struct http_call, exchange)->budget);
}

void http_respond(struct http_exchange *exchange, unsigned status, const char *content_type)
{
    struct http_call *call = CONTAINER_OF(exchange, struct http_call, exchange);
    INVARIANT(call->is_open);
    INVARIANT(status >= 200 && status <= 599);
    call->is_open = false;
    call->status = status;
    call->content_type = content_type;
    /* Here and not at the socket, which may be another thread's and many answers behind. */
    if (exchange->answer.size > HTTP_FREE_ANSWER_BYTES)
        http_budget_charge_answer(call->budget, &call->charge, exchange->answer.size);
    call->return_path.on_answer(call->return_path.context, call);
}

void http_accept_body(struct http_exchange *exchange, size_t limit)
{
    struct http_call *call = CONTAINER_OF(exchange, struct http_call, exchange);
    INVARIANT(call->is_open && exchange->awaits_body);
    call->is_open = false;
    call->status = HTTP_STATUS_CONTINUE;
    call->body_limit = limit;
    call->return_path.on_answer(call->return_path.context, call);
}

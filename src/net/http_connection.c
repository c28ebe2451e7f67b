#include "net/http_connection.h"

#include <unistd.h>

#include "base/invariant.h"
#include "base/memory.h"

/* The same set serves reading and handling, so an ordinary request never changes it. */
#define WATCH_INPUT (UV_READABLE | UV_DISCONNECT)

static void on_event(uv_poll_t *poll, int status, int events);

static void watch(struct http_connection *connection, int events)
{
    stream_watch(&connection->stream, events, on_event);
}

static void set_deadline(struct http_connection *connection, enum http_lane lane)
{
    timeout_start(&connection->deadline, &connection->shard->timeouts, lane);
}

static void set_review(struct http_connection *connection, enum http_lane lane)
{
    timeout_start(&connection->review, &connection->shard->timeouts, lane);
}

static enum stream_result receive(struct http_connection *connection, struct slice *input)
{
    return stream_read(&connection->stream, connection->shard->read_space, HTTP_READ_BYTES_MAX,
                       input);
}

/* Keeps input for a later request. It is either the backlog's own tail, or there is no backlog. */
static void keep_unparsed(struct http_connection *connection, struct slice input)
{
    if (input.size && !connection->backlog.data) {
        buffer_put(&connection->backlog, input);
        input = buffer_slice(&connection->backlog);
    } else if (!input.size && connection->backlog.data) {
        buffer_free(&connection->backlog);
    }
    connection->unparsed = input;
}

static void release_call(struct http_connection *connection)
{
    if (!connection->call)
        return;
    http_shard_release(connection->shard, &connection->call->charge);
    http_call_give_back(&connection->shard->calls, connection->call);
    connection->call = NULL;
}

/* Closing */

static void free_if_unused(struct http_connection *connection)
{
    if (!connection->stream_closed || connection->call)
        return;
    http_shard_forget(connection->shard, &connection->shard_link);
    free(connection);
}

static void on_stream_closed(uv_handle_t *handle)
{
    struct http_connection *connection = handle->data;
    const struct http_shard_owner *owner = &connection->shard->owner;
    owner->on_socket_closed(owner->context);
    connection->stream_closed = true;
    free_if_unused(connection);
}

static void report_hangup(struct http_connection *connection)
{
    connection->client_left = true;
    if (connection->call->hangup_reported)
        return;
    connection->call->hangup_reported = true;
    const struct http_shard_owner *owner = &connection->shard->owner;
    owner->on_hangup(owner->context, connection->call);
}

void http_connection_abort(struct http_connection *connection)
{
    if (connection->state == HTTP_CONNECTION_CLOSED)
        return;
    bool handler_has_call = connection->state == HTTP_CONNECTION_HANDLING;
    connection->state = HTTP_CONNECTION_CLOSED;
    timeout_stop(&connection->deadline);
    timeout_stop(&connection->review);
    list_remove(&connection->queue_link);
    keep_unparsed(connection, (struct slice){0});
    stream_close(&connection->stream, on_stream_closed);
    if (handler_has_call)
        report_hangup(connection);
    else
        release_call(connection);
}

/* Closing a socket with unread input resets it, which can destroy an answer that the client has
 * not read yet. So end our side, and drop input until the client ends its own. */
static void linger(struct http_connection *connection)
{
    connection->state = HTTP_CONNECTION_LINGERING;
    list_remove(&connection->queue_link);
    keep_unparsed(connection, (struct slice){0});
    stream_end(&connection->stream);
    set_deadline(connection, HTTP_LANE_LINGER);
    set_review(connection, HTTP_LANE_LINGER_SILENCE);
    watch(connection, WATCH_INPUT);
}

static void drop_input(struct http_connection *connection)
{
    struct slice input;
    enum stream_result result = receive(connection, &input);
    if (result == STREAM_OK)
        set_review(connection, HTTP_LANE_LINGER_SILENCE);
    else if (result != STREAM_WOULD_BLOCK)
        http_connection_abort(connection);
}

void http_connection_close_if_idle(struct http_connection *connection)
{
    if (connection->state != HTTP_CONNECTION_READING || connection->call)
        return;
    if (connection->unparsed.size || connection->discard_bytes)
        linger(connection);
    else
        http_connection_abort(connection);
}

/* Writing */

static void finish_answer(struct http_connection *connection)
{
    bool more_may_come = connection->call->parser.fault || connection->unparsed.size ||
                         connection->stream.watched != WATCH_INPUT;
    release_call(connection);
    timeout_stop(&connection->review);

    if (connection->keep_alive && !connection->shard->is_closing) {
        connection->state = HTTP_CONNECTION_READING;
        set_deadline(connection, connection->discard_bytes ? HTTP_LANE_READ : HTTP_LANE_IDLE);
        if (connection->unparsed.size)
            http_shard_make_ready(connection->shard, &connection->queue_link);
        else
            watch(connection, WATCH_INPUT);
    } else if (more_may_come) {
        linger(connection);
    } else {
        http_connection_abort(connection);
    }
}

/* From here on the call holds its answer and nothing else. */
static void wait_for_reader(struct http_connection *connection)
{
    struct http_call *call = connection->call;
    struct http_shard *shard = connection->shard;
    buffer_free(&call->parser.body);
    http_shard_release(shard, &call->charge);
    http_budget_charge_answer(&shard->budget, &call->charge,
                              call->response_head.size + call->exchange.answer.size);
    set_review(connection, HTTP_LANE_SLOW_READER);
    watch(connection, UV_WRITABLE);
}

static void write_answer(struct http_connection *connection)
{
    struct http_call *call = connection->call;
    enum stream_result result =
        stream_write(&connection->stream, &call->unsent_head, &call->unsent_body);
    if (result == STREAM_OK)
        finish_answer(connection);
    else if (result != STREAM_WOULD_BLOCK)
        http_connection_abort(connection);
    else if (call->charge.unsent_bytes == 0)
        wait_for_reader(connection);
}

static const char *connection_header(const struct http_connection *connection)
{
    if (!connection->keep_alive)
        return "close";
    return connection->call->parser.head.framing.is_http_1_0 ? "keep-alive" : NULL;
}

void http_connection_answer(struct http_call *call)
{
    struct http_connection *connection = call->connection;
    if (connection->state == HTTP_CONNECTION_CLOSED) {
        release_call(connection);
        free_if_unused(connection);
        return;
    }
    INVARIANT(connection->state == HTTP_CONNECTION_HANDLING);
    connection->state = HTTP_CONNECTION_WRITING;
    connection->keep_alive &= !connection->shard->is_closing;

    struct http_response response = {
        .status = call->status,
        .content_type = call->content_type,
        .connection = connection_header(connection),
        .date_line = http_date_line(&connection->shard->date, time(NULL)),
        .header_lines = buffer_slice(&call->header_lines),
        .body_bytes = call->exchange.answer.size,
    };
    http_response_put_head(&call->response_head, &response);
    bool sends_body = http_status_has_body(call->status) &&
                      !slice_equal(call->parser.head.request.method, SLICE("HEAD"));
    call->unsent_head = buffer_slice(&call->response_head);
    call->unsent_body = sends_body ? buffer_slice(&call->exchange.answer) : (struct slice){0};
    write_answer(connection);
}

/* Whatever the socket does not take now goes out ahead of the answer. */
static void send_continue(struct http_connection *connection)
{
    struct slice line = SLICE("HTTP/1.1 100 Continue\r\n\r\n");
    struct slice nothing = {0};
    if (stream_write(&connection->stream, &line, &nothing) != STREAM_OK)
        buffer_put(&connection->call->response_head, line);
}

/* Handling */

/* Whether the client wants another request, and we can tell where it would start. */
static bool can_keep_alive(const struct http_parser *parser)
{
    const struct http_framing *framing = &parser->head.framing;
    if (framing->asks_close || (framing->is_http_1_0 && !framing->asks_keep_alive))
        return false;
    if (parser->fault == HTTP_FAULT_NONE)
        return true;
    /* A client that asked first may or may not go on to send its body. */
    return (parser->fault == HTTP_FAULT_BODY_TOO_LARGE ||
            parser->fault == HTTP_FAULT_BUDGET_FULL) &&
           !framing->chunked && !framing->expects_continue &&
           parser->body_bytes_left <= HTTP_DISCARD_BYTES_MAX;
}

/* The handler may answer at once, so this is the last thing that its caller does. */
static void hand_over(struct http_connection *connection)
{
    struct http_call *call = connection->call;
    connection->state = HTTP_CONNECTION_HANDLING;
    connection->keep_alive = can_keep_alive(&call->parser);
    connection->discard_bytes = connection->keep_alive ? (size_t)call->parser.body_bytes_left : 0;
    list_remove(&connection->queue_link);
    set_deadline(connection, HTTP_LANE_WRITE);
    if (connection->stream.watched != UV_DISCONNECT)
        watch(connection, WATCH_INPUT);

    call->exchange.request = call->parser.head.request;
    call->exchange.fault = call->parser.fault;
    call->exchange.fault_cause = call->parser.fault_cause;
    call->exchange.peer = connection->peer;
    call->exchange.client_left = connection->client_left;
    const struct http_shard_owner *owner = &connection->shard->owner;
    owner->on_request(owner->context, call);
}

static void hand_over_fault(struct http_connection *connection, enum http_fault fault,
                            const char *cause)
{
    if (!connection->call || !http_parser_has_begun(&connection->call->parser)) {
        http_connection_abort(connection);
        return;
    }
    http_parser_fail(&connection->call->parser, fault, cause);
    hand_over(connection);
}

static void on_input_while_handling(struct http_connection *connection, int events)
{
    if (events & UV_DISCONNECT) {
        /* It may have closed only its sending side, and still want the answer. */
        watch(connection, 0);
        report_hangup(connection);
    } else if (connection->unparsed.size) {
        watch(connection, UV_DISCONNECT);
    } else {
        struct slice input;
        enum stream_result result = receive(connection, &input);
        if (result == STREAM_OK)
            keep_unparsed(connection, input);
        else if (result == STREAM_FAILED)
            http_connection_abort(connection);
    }
}

/* Reading */

static void discard_refused_body(struct http_connection *connection, struct slice *input)
{
    size_t count = MIN(connection->discard_bytes, input->size);
    *input = slice_after(*input, count);
    connection->discard_bytes -= count;
    if (connection->discard_bytes == 0)
        set_deadline(connection, HTTP_LANE_IDLE);
}

static void feed_call(struct http_connection *connection, struct slice *input)
{
    struct http_shard *shard = connection->shard;
    struct http_parser *parser = &connection->call->parser;
    bool was_in_head = parser->state == HTTP_PARSER_HEAD;
    http_parser_feed(parser, input, &shard->limits);
    if (parser->fault || parser->state == HTTP_PARSER_HEAD)
        return;
    if (!http_budget_charge_body(&shard->budget, &connection->call->charge, parser->body.size,
                                 (size_t)parser->body_bytes_left))
        http_parser_fail(parser, HTTP_FAULT_BUDGET_FULL, NULL);
    else if (was_in_head && parser->state == HTTP_PARSER_BODY &&
             parser->head.framing.expects_continue)
        send_continue(connection);
}

/* Takes at most one request from `input`, and keeps the rest. */
static void parse(struct http_connection *connection, struct slice input)
{
    if (connection->discard_bytes)
        discard_refused_body(connection, &input);
    bool is_new = !connection->call;
    if (is_new) {
        connection->call = http_call_take(&connection->shard->calls);
        connection->call->connection = connection;
    }
    feed_call(connection, &input);
    keep_unparsed(connection, input);

    const struct http_parser *parser = &connection->call->parser;
    if (parser->state == HTTP_PARSER_DONE) {
        hand_over(connection);
        return;
    }
    watch(connection, WATCH_INPUT);
    if (is_new && http_parser_has_begun(parser))
        set_deadline(connection, HTTP_LANE_READ);
    else if (is_new)
        release_call(connection);
}

/* The list to wait in, or NULL if the budget lets it read. */
static struct list *held_in(struct http_connection *connection)
{
    struct http_shard *shard = connection->shard;
    if (!connection->call)
        return http_budget_admits_requests(&shard->budget) ? NULL : &shard->held_for_answers;
    return http_budget_admit_body(&shard->budget, &connection->call->charge)
               ? NULL
               : &shard->held_for_bodies;
}

void http_connection_resume(struct http_connection *connection)
{
    INVARIANT(connection->state == HTTP_CONNECTION_READING);
    struct list *held = held_in(connection);
    if (held) {
        list_append(held, &connection->queue_link);
        watch(connection, 0);
        return;
    }
    struct slice input = connection->unparsed;
    switch (input.size ? STREAM_OK : receive(connection, &input)) {
    case STREAM_OK:
        parse(connection, input);
        break;
    case STREAM_WOULD_BLOCK:
        watch(connection, WATCH_INPUT);
        break;
    case STREAM_ENDED:
        connection->client_left = true;
        hand_over_fault(connection, HTTP_FAULT_MALFORMED, "the request ends early");
        break;
    case STREAM_FAILED:
        http_connection_abort(connection);
        break;
    }
}

/* Events */

static void on_event(uv_poll_t *poll, int status, int events)
{
    struct http_connection *connection = poll->data;
    if (status < 0) {
        http_connection_abort(connection);
        return;
    }
    switch (connection->state) {
    case HTTP_CONNECTION_READING:
        if (!list_is_linked(&connection->queue_link)) /* Else its turn is coming. */
            http_connection_resume(connection);
        break;
    case HTTP_CONNECTION_HANDLING:
        on_input_while_handling(connection, events);
        break;
    case HTTP_CONNECTION_WRITING:
        write_answer(connection);
        break;
    case HTTP_CONNECTION_LINGERING:
        drop_input(connection);
        break;
    case HTTP_CONNECTION_CLOSED:
        break;
    }
}

void http_connection_expire(struct timeout *deadline)
{
    struct http_connection *connection = CONTAINER_OF(deadline, struct http_connection, deadline);
    if (connection->state == HTTP_CONNECTION_READING)
        hand_over_fault(connection, HTTP_FAULT_TIMEOUT, NULL);
    else
        http_connection_abort(connection);
}

/* A slow reader keeps its whole write timeout, unless others are waiting for its memory. */
void http_connection_review(struct timeout *review)
{
    struct http_connection *connection = CONTAINER_OF(review, struct http_connection, review);
    if (connection->state == HTTP_CONNECTION_WRITING &&
        list_is_empty(&connection->shard->held_for_answers))
        set_review(connection, HTTP_LANE_SLOW_READER);
    else
        http_connection_abort(connection);
}

void http_connection_open(struct http_shard *shard, int fd)
{
    struct http_connection *connection = NEW(struct http_connection);
    if (!address_of_peer(fd, connection->peer) ||
        !stream_open(&connection->stream, shard->loop, fd)) {
        close(fd);
        free(connection);
        shard->owner.on_socket_closed(shard->owner.context);
        return;
    }
    connection->stream.poll.data = connection;
    connection->shard = shard;
    list_append(&shard->connections, &connection->shard_link);
    set_deadline(connection, HTTP_LANE_READ);
    watch(connection, WATCH_INPUT);
}

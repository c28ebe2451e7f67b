/* http_intake.c: a connection that is READING, until the handler has the call. */
#include "base/invariant.h"
#include "net/http_connection_parts.h"

/* Whatever the socket does not take now goes out ahead of the answer. */
static void send_continue(struct http_connection *connection)
{
    struct slice line = SLICE("HTTP/1.1 100 Continue\r\n\r\n");
    struct slice nothing = {0};
    if (stream_write(&connection->stream, &line, &nothing) != STREAM_OK)
        buffer_put(&connection->call->response_head, line);
}

static bool wants_another_request(const struct http_framing *framing)
{
    return !framing->asks_close && (!framing->is_http_1_0 || framing->asks_keep_alive);
}

/* The handler may answer at once, so this is the last thing that its caller does. */
static void hand_over(struct http_connection *connection)
{
    struct http_call *call = connection->call;
    connection->state = HTTP_CONNECTION_HANDLING;
    connection->keep_alive = http_discard_begin(&connection->discard, &call->parser) &&
                             wants_another_request(&call->parser.head.framing);
    list_remove(&connection->queue_link);
    set_deadline(connection, HTTP_LANE_WRITE);
    if (connection->stream.watched != UV_DISCONNECT)
        watch(connection, WATCH_INPUT);

    call->exchange.request = call->parser.head.request;
    call->exchange.fault = call->parser.fault;
    call->exchange.fault_cause = call->parser.fault_cause;
    call->exchange.peer = connection->peer;
    call->exchange.certificate =
        connection->stream.tls ? tls_client_certificate(connection->stream.tls) : NULL;
    call->exchange.awaits_body = call->parser.state == HTTP_PARSER_BODY;
    call->exchange.declared_bytes = call->parser.head.framing.content_length;
    call->exchange.session = connection->session;
    call->exchange.closes = false;
    call->exchange.client_left = connection->client_left;
    call->exchange.client_is_gone = false;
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

/* False if the connection is closing. */
static bool discard_refused_body(struct http_connection *connection, struct slice *input)
{
    if (!http_discard_feed(&connection->discard, input)) {
        http_connection_linger(connection);
        return false;
    }
    if (!http_discard_is_open(&connection->discard))
        set_deadline(connection, HTTP_LANE_IDLE);
    return true;
}

/* Returns whether the handler should have the call: for it is whole, or for its head. So a client
 * that would be refused gets no share of the memory for bodies. */
static bool feed_call(struct http_connection *connection, struct slice *input)
{
    struct http_shard *shard = connection->shard;
    struct http_parser *parser = &connection->call->parser;
    bool was_in_head = parser->state == HTTP_PARSER_HEAD;
    http_parser_feed(parser, input, &shard->limits);
    if (parser->state == HTTP_PARSER_HEAD)
        return false;
    if (!parser->fault &&
        !http_budget_charge_body(&shard->budget, &connection->call->charge, parser->body.size,
                                 (size_t)parser->body_bytes_left))
        http_parser_fail(parser, HTTP_FAULT_BUDGET_FULL, NULL);
    const struct http_framing *framing = &parser->head.framing;
    return parser->state == HTTP_PARSER_DONE ||
           (was_in_head && (framing->chunked || framing->expects_continue ||
                            framing->content_length > HTTP_FREE_BODY_BYTES));
}

void http_connection_take_body(struct http_connection *connection)
{
    struct http_parser *parser = &connection->call->parser;
    connection->state = HTTP_CONNECTION_READING;
    connection->discard = (struct http_discard){0};
    http_parser_limit_body(parser, connection->call->body_limit);
    if (!parser->fault && parser->head.framing.expects_continue)
        send_continue(connection);
    set_deadline(connection, HTTP_LANE_READ);
    if (parser->fault || connection->unparsed.size)
        http_shard_make_ready(connection->shard, &connection->queue_link);
    else
        watch(connection, WATCH_INPUT);
}

/* Takes at most one request from `input`, and keeps the rest. */
static void parse(struct http_connection *connection, struct slice input)
{
    if (http_discard_is_open(&connection->discard) && !discard_refused_body(connection, &input))
        return;
    bool is_new = !connection->call;
    if (is_new) {
        connection->call = http_call_take(&connection->shard->calls);
        connection->call->connection = connection;
        connection->call->budget = &connection->shard->budget;
    }
    bool is_for_handler = feed_call(connection, &input);
    keep_unparsed(connection, input);

    const struct http_parser *parser = &connection->call->parser;
    if (is_for_handler) {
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
    if (connection->call && connection->call->parser.fault) {
        hand_over(connection);
        return;
    }
    if (stream_is_shaking_hands(&connection->stream) && !connection->shard->may_shake_hands) {
        http_shard_queue_handshake(connection->shard, &connection->queue_link);
        watch(connection, 0);
        return;
    }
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
    case STREAM_REFUSED:
        http_shard_log_handshake(connection->shard, connection->peer,
                                 stream_refusal(&connection->stream));
        http_connection_linger(connection);
        break;
    case STREAM_FAILED:
        http_connection_abort(connection);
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

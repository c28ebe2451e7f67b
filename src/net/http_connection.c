#include "net/http_connection.h"

#include <unistd.h>

#include "base/invariant.h"
#include "base/memory.h"
#include "net/http_connection_parts.h"

/* Closing */

static void free_if_unused(struct http_connection *connection)
{
    if (!connection->stream_closed || connection->call)
        return;
    const struct http_shard_owner *owner = &connection->shard->owner;
    if (connection->session)
        owner->on_session_end(owner->context, connection->session);
    http_shard_forget(connection->shard, &connection->shard_link);
    stream_free(&connection->stream);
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
    const struct http_shard_owner *owner = &connection->shard->owner;
    if (handler_has_call)
        owner->on_gone(owner->context, connection->call);
    else
        release_call(connection);
}

/* Closing a socket with unread input resets it, which can destroy an answer that the client has
 * not read yet. So end our side, and drop input until the client ends its own. */
void http_connection_linger(struct http_connection *connection)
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
    enum stream_result result =
        stream_drop(&connection->stream, connection->shard->read_space, HTTP_READ_BYTES_MAX);
    if (result == STREAM_OK)
        set_review(connection, HTTP_LANE_LINGER_SILENCE);
    else if (result != STREAM_WOULD_BLOCK)
        http_connection_abort(connection);
}

void http_connection_close_if_idle(struct http_connection *connection)
{
    if (connection->state != HTTP_CONNECTION_READING || connection->call)
        return;
    if (connection->unparsed.size || http_discard_is_open(&connection->discard))
        http_connection_linger(connection);
    else
        http_connection_abort(connection);
}

/* Writing */

static void finish_answer(struct http_connection *connection)
{
    bool more_may_come = connection->call->parser.fault || connection->call->exchange.awaits_body ||
                         connection->unparsed.size || connection->stream.watched != WATCH_INPUT;
    release_call(connection);
    timeout_stop(&connection->review);

    if (connection->keep_alive && !connection->shard->is_closing) {
        connection->state = HTTP_CONNECTION_READING;
        set_deadline(connection,
                     http_discard_is_open(&connection->discard) ? HTTP_LANE_READ : HTTP_LANE_IDLE);
        if (connection->unparsed.size)
            http_shard_make_ready(connection->shard, &connection->queue_link);
        else
            watch(connection, WATCH_INPUT);
    } else if (more_may_come) {
        http_connection_linger(connection);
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
    struct http_charge unsent = {0};
    http_budget_charge_answer(&shard->budget, &unsent,
                              call->response_head.size + call->exchange.answer.size);
    http_shard_release(shard, &call->charge);
    call->charge = unsent;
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
    else if (connection->stream.watched != UV_WRITABLE)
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
    connection->session = call->exchange.session;
    if (connection->state == HTTP_CONNECTION_CLOSED) {
        release_call(connection);
        free_if_unused(connection);
        return;
    }
    INVARIANT(connection->state == HTTP_CONNECTION_HANDLING);
    if (call->status == HTTP_STATUS_CONTINUE) {
        http_connection_take_body(connection);
        return;
    }
    connection->state = HTTP_CONNECTION_WRITING;
    connection->keep_alive &= !connection->shard->is_closing && !call->exchange.closes;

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

/* Events */

static void on_input_while_handling(struct http_connection *connection, int events)
{
    const struct http_shard_owner *owner = &connection->shard->owner;
    if (connection->stream.watched == WATCH_RESET) {
        http_connection_abort(connection);
    } else if (events & UV_DISCONNECT) {
        /* It may have closed only its sending side, and still want the answer. */
        watch(connection, WATCH_RESET);
        connection->client_left = true;
        owner->on_half_close(owner->context, connection->call);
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

void http_connection_on_event(uv_poll_t *poll, int status, int events)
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
        !stream_open(&connection->stream, shard->loop, fd, shard->tls)) {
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

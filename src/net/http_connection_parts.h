/* http_connection_parts.h: the small steps that http_connection.c and http_intake.c share. */
#ifndef LEAT_NET_HTTP_CONNECTION_PARTS_H
#define LEAT_NET_HTTP_CONNECTION_PARTS_H
#include "net/http_connection.h"

/* The same set serves reading and handling, so an ordinary request never changes it. */
#define WATCH_INPUT (UV_READABLE | UV_DISCONNECT)
/* libuv reports errors only while it watches for something, and HTTP has no urgent data. */
#define WATCH_RESET UV_PRIORITIZED

void http_connection_on_event(uv_poll_t *poll, int status, int events);
/* Closes one that has no call, in a way that lets the client read what it was sent. */
void http_connection_linger(struct http_connection *connection);

static inline void watch(struct http_connection *connection, int events)
{
    stream_watch(&connection->stream, events, http_connection_on_event);
}

static inline void set_deadline(struct http_connection *connection, enum http_lane lane)
{
    timeout_start(&connection->deadline, &connection->shard->timeouts, lane);
}

static inline void set_review(struct http_connection *connection, enum http_lane lane)
{
    timeout_start(&connection->review, &connection->shard->timeouts, lane);
}

static inline enum stream_result receive(struct http_connection *connection, struct slice *input)
{
    return stream_read(&connection->stream, connection->shard->read_space, HTTP_READ_BYTES_MAX,
                       input);
}

/* Keeps input for a later request. It is either the backlog's own tail, or there is no backlog. */
static inline void keep_unparsed(struct http_connection *connection, struct slice input)
{
    if (input.size && !connection->backlog.data) {
        buffer_put(&connection->backlog, input);
        input = buffer_slice(&connection->backlog);
    } else if (!input.size && connection->backlog.data) {
        buffer_free(&connection->backlog);
    }
    connection->unparsed = input;
}

static inline void release_call(struct http_connection *connection)
{
    if (!connection->call)
        return;
    http_shard_release(connection->shard, &connection->call->charge);
    http_call_give_back(&connection->shard->calls, connection->call);
    connection->call = NULL;
}
#endif

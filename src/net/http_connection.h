/* http_connection.h: one client's socket, from request to answer and round again.
 *
 *     READING -> HANDLING -> WRITING -> LINGERING -> CLOSED
 *        ^---------'------------'
 *
 * HANDLING goes back to READING when the handler has seen only a head, and wants the body.
 * Any state can go straight to CLOSED. A connection frees itself once it is closed and the handler
 * has answered. */
#ifndef LEAT_NET_HTTP_CONNECTION_H
#define LEAT_NET_HTTP_CONNECTION_H
#include "net/address.h"
#include "net/http_discard.h"
#include "net/http_shard.h"
#include "net/stream.h"

enum http_connection_state {
    HTTP_CONNECTION_READING,   /* Without a call, it is between requests. */
    HTTP_CONNECTION_HANDLING,  /* The handler has the call. */
    HTTP_CONNECTION_WRITING,   /* The answer is not all sent. */
    HTTP_CONNECTION_LINGERING, /* Our side has ended, and input is dropped. */
    HTTP_CONNECTION_CLOSED,
};

struct http_connection {
    struct stream stream;
    struct http_shard *shard;
    struct list shard_link;
    struct list queue_link; /* While ready, or held by the budget. */
    enum http_connection_state state;
    struct http_call *call;
    void *session;

    struct buffer backlog; /* At most one read, of what came after the current request. */
    struct slice unparsed; /* The rest of the backlog. */
    struct http_discard discard;

    struct timeout deadline; /* Ends the current state. */
    struct timeout review;   /* Ends it early if the client is slow or silent. */
    bool keep_alive;         /* After the current answer. */
    bool client_left;
    bool stream_closed;
    char peer[ADDRESS_IP_TEXT_MAX];
};

/* Takes over an accepted socket. */
void http_connection_open(struct http_shard *shard, int fd);
/* Sends the answer that the handler left in the call. Never calls the handler. */
void http_connection_answer(struct http_call *call);

/* The rest is for its shard. */

/* The handler has accepted the body of its call. */
void http_connection_take_body(struct http_connection *connection);
void http_connection_resume(struct http_connection *connection);
void http_connection_expire(struct timeout *deadline);
void http_connection_review(struct timeout *review);
void http_connection_close_if_idle(struct http_connection *connection);
/* Closes the socket now, and tells the handler if it has the call. */
void http_connection_abort(struct http_connection *connection);
#endif

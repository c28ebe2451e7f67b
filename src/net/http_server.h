/* http_server.h: an HTTP/1.1 listener on a libuv loop. */
#ifndef LEAT_NET_HTTP_SERVER_H
#define LEAT_NET_HTTP_SERVER_H
#include <uv.h>

#include "base/error.h"
#include "base/logger.h"
#include "net/http_exchange.h"
#include "net/tls.h"

#define HTTP_SMALL_BODY_BUDGET_DEFAULT (64 * MIB)
#define HTTP_ANSWER_BUDGET_DEFAULT (256 * MIB)

struct http_handler {
    void *context;
    size_t state_size;
    /* The largest body that this head could be allowed. Pure: it may run on a socket thread. */
    size_t (*body_limit)(const struct http_request *head);
    /* These three run on the thread of the loop given to http_server_open. A connection has one
     * exchange open at a time. */
    void (*on_request)(void *context, struct http_exchange *exchange);
    /* The client closed its side while the exchange was open, or is gone: it may be called for the
     * one and then for the other. The exchange must still be answered. */
    void (*on_hangup)(void *context, struct http_exchange *exchange);
    /* The connection of a session that is not NULL has closed, and has no exchange open. */
    void (*on_session_end)(void *context, void *session);
};

/* A timeout of 0 is none. */
struct http_server_options {
    const char *address; /* host:port. No host means every address; port 0 picks a free one. */
    uint64_t read_timeout_ms;
    uint64_t write_timeout_ms; /* From the request's end to the answer's last byte. */
    uint64_t idle_timeout_ms;
    size_t head_bytes_max;
    size_t connections_max;   /* Further ones wait in the kernel's backlog. */
    size_t large_body_budget; /* For all bodies over 1 MiB together; 0 is no limit. */
    size_t small_body_budget; /* Beyond it, senders of other bodies wait; 0 is the default. */
    size_t answer_budget;    /* Beyond it in unsent answers, new requests wait; 0 is the default. */
    unsigned socket_threads; /* Extra threads that read, parse and write; 0 uses the loop's own. */
    struct logger *logger;
    struct tls_identity *tls; /* NULL for plain HTTP. It must outlive the server. */
};

struct http_server;

/* Binds and listens. Copies `options` and `handler`. NULL on failure. */
struct http_server *http_server_open(uv_loop_t *loop, const struct http_server_options *options,
                                     const struct http_handler *handler, struct error *error);
/* The bound host:port. */
const char *http_server_address(const struct http_server *server);

/* Stops accepting, closes idle connections, and closes the others after their answer or after
 * `grace_ms`. Once every exchange is answered, it frees the server and calls `on_closed`. */
void http_server_close(struct http_server *server, uint64_t grace_ms, void (*on_closed)(void *),
                       void *argument);
#endif

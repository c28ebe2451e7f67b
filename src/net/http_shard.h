/* http_shard.h: the connections of one loop, and what they share. Used from one thread only. */
#ifndef LEAT_NET_HTTP_SHARD_H
#define LEAT_NET_HTTP_SHARD_H
#include "base/bucket.h"
#include "base/logger.h"
#include "net/http_call.h"
#include "net/http_response.h"
#include "net/stream.h"
#include "net/timeouts.h"

#define HTTP_READ_BYTES_MAX STREAM_READ_BYTES_MIN

/* Whom a shard reports to: the server, or a relay that carries the reports to the server. */
struct http_shard_owner {
    void *context;
    /* Sets the call's return path, which must end in http_connection_answer. */
    void (*on_request)(void *context, struct http_call *call);
    /* Each at most once for a call, between its request and its answer. After the first, the client
     * may still read. */
    void (*on_half_close)(void *context, struct http_call *call);
    void (*on_gone)(void *context, struct http_call *call);
    /* Once for each socket that the shard was given. */
    void (*on_socket_closed)(void *context);
    void (*on_session_end)(void *context, void *session);
    /* After http_shard_close. The shard is freed by then. */
    void (*on_closed)(void *context);
};

struct http_shard_options {
    uint64_t read_timeout_ms;
    uint64_t write_timeout_ms;
    uint64_t idle_timeout_ms;
    struct http_limits limits;
    struct http_budget budget;
    size_t state_size;
    struct tls_identity *tls;
    struct logger *logger;
};

enum http_lane {
    HTTP_LANE_IDLE,
    HTTP_LANE_READ,
    HTTP_LANE_WRITE,
    HTTP_LANE_SLOW_READER,
    HTTP_LANE_LINGER,
    HTTP_LANE_LINGER_SILENCE,
    HTTP_LANE_GRACE,
};

struct http_shard {
    uv_loop_t *loop;
    struct http_shard_owner owner;
    struct http_limits limits;
    struct http_budget budget;
    struct http_call_pool calls;
    struct tls_identity *tls;
    struct logger *logger;
    struct bucket handshake_lines;
    struct http_date date;
    struct timeouts timeouts;

    struct list connections;
    struct list ready;            /* Connections with work that no socket event will announce. */
    struct list held_for_bodies;  /* Connections that the budget keeps from reading. */
    struct list held_for_answers; /* Likewise. */
    struct list handshakes;       /* Connections that wait for their turn at one. */
    bool may_shake_hands;         /* It is one's turn. */
    uv_idle_t runner;             /* Active while any are ready, or wait for that turn. */

    bool is_closing;
    struct timeout grace;
    unsigned closing_handles;

    char read_space[HTTP_READ_BYTES_MAX]; /* Every read lands here, so waiting needs no buffer. */
};

struct http_shard *http_shard_open(uv_loop_t *loop, const struct http_shard_options *options,
                                   const struct http_shard_owner *owner);
/* As http_server_close describes. */
void http_shard_close(struct http_shard *shard, uint64_t grace_ms);

/* The rest is for its connections. */

/* Has http_connection_resume called on the loop's next pass, for the connection of this link. */
void http_shard_make_ready(struct http_shard *shard, struct list *link);
/* The same, but one such connection has its turn in each pass, so that others are served between.
 */
void http_shard_queue_handshake(struct http_shard *shard, struct list *link);
/* Logs a handshake that failed, unless many have just been logged. */
void http_shard_log_handshake(struct http_shard *shard, const char *peer, const char *cause);
/* Frees the charge, and wakes the connections that there is now room for. */
void http_shard_release(struct http_shard *shard, struct http_charge *charge);
/* Takes a link out of `connections`, which may be what closing waited for. */
void http_shard_forget(struct http_shard *shard, struct list *link);
#endif

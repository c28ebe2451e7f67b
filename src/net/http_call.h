/* http_call.h: an exchange with all that the server keeps beside it, and a pool of them. */
#ifndef LEAT_NET_HTTP_CALL_H
#define LEAT_NET_HTTP_CALL_H
#include <stdalign.h>

#include "base/list.h"
#include "net/http_budget.h"
#include "net/http_parser.h"

#define HTTP_STATUS_CONTINUE 100

struct http_connection;
struct http_call;

/* Where http_respond hands a call, on the handler's thread. */
struct http_return_path {
    void *context;
    void (*on_answer)(void *context, struct http_call *call);
};

struct http_call {
    /* These are the handler's thread's, from the request until the answer. */
    struct http_exchange exchange;
    bool is_open;
    unsigned status;
    size_t body_limit; /* With HTTP_STATUS_CONTINUE. */
    const char *content_type;
    struct buffer header_lines;
    struct http_return_path return_path;
    struct http_budget *budget;
    struct http_charge charge;

    /* These are always the connection's thread's. */
    struct http_connection *connection;
    struct http_parser parser;
    struct buffer response_head;
    struct slice unsent_head;
    struct slice unsent_body;
    unsigned loans; /* Messages about it that another thread has yet to send back. */
    size_t spare_bytes;
    struct http_call *next_free;

    alignas(max_align_t) char state[];
};

/* Zero it, and set `state_size`. */
struct http_call_pool {
    size_t state_size;
    struct http_call *free;
    size_t free_count;
    size_t spare_bytes; /* Of large buffers kept for reuse, whether in free calls or taken ones. */
};

struct http_call *http_call_take(struct http_call_pool *pool);
void http_call_give_back(struct http_call_pool *pool, struct http_call *call);
/* Every call must be back. */
void http_call_pool_free(struct http_call_pool *pool);
#endif

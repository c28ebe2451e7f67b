/* http_exchange.h: one request and its answer, as a handler sees them. */
#ifndef LEAT_NET_HTTP_EXCHANGE_H
#define LEAT_NET_HTTP_EXCHANGE_H
#include "base/buffer.h"
#include "model/client_certificate.h"

struct http_header {
    struct slice name; /* In lower case. */
    struct slice value;
};

struct http_request {
    struct slice method;
    struct slice path;  /* Still percent-encoded. */
    struct slice query; /* Without the question mark; still percent-encoded. */
    const struct http_header *headers;
    size_t header_count;
    struct slice body; /* Whole, with any chunked framing removed. */
};

/* A request that could not be read still reaches the handler, which words and counts all answers.
 */
enum http_fault {
    HTTP_FAULT_NONE,
    HTTP_FAULT_MALFORMED,      /* The request's fields may be empty. */
    HTTP_FAULT_HEAD_TOO_LARGE, /* The request's fields may be empty. */
    HTTP_FAULT_TIMEOUT,        /* The request's fields may be empty. */
    HTTP_FAULT_BODY_TOO_LARGE, /* The head is there, and no body. */
    HTTP_FAULT_BUDGET_FULL,    /* The head is there, and no body. */
};

/* The exchange and all that it points to stay valid until http_respond, even if the client left. */
struct http_exchange {
    struct http_request request;
    enum http_fault fault;
    const char *fault_cause;                      /* Static words, for HTTP_FAULT_MALFORMED. */
    const char *peer;                             /* The client's IP address. */
    const struct client_certificate *certificate; /* Or NULL. */
    /* Only the head is here, and a body follows that is large, chunked, or waits to be asked for.
     * The handler answers without it, or calls http_accept_body. */
    bool awaits_body;
    uint64_t declared_bytes; /* Of that body; 0 if it is chunked. */
    void *session;           /* The handler's, kept from one request of a connection to the next. */
    bool closes;             /* The handler sets it to close the connection after this answer. */
    bool client_left;        /* It closed its side; set before on_hangup, or from the start. */
    bool client_is_gone;     /* Likewise, if no answer can reach it any more. */
    struct buffer answer;    /* The handler writes the response body here. Starts empty. */
    void *state;             /* The handler's `state_size` bytes, not cleared. */
};

/* The first header of that lower-case name, or NULL. */
const struct slice *http_find_header(const struct http_request *request, struct slice name);

/* Adds a response header. `name` is a token; control characters in `value` become spaces. */
void http_add_header(struct http_exchange *exchange, const char *name, struct slice value);

/* Whether the budget for unsent answers allows for that much more. It is checked before a request
 * is read, so only a handler that makes large answers later has to ask. */
bool http_answer_may_grow(const struct http_exchange *exchange, size_t bytes);

/* Ends an exchange that awaits its body, in place of http_respond. The request comes again, with
 * the body or with HTTP_FAULT_BODY_TOO_LARGE. */
void http_accept_body(struct http_exchange *exchange, size_t limit);

/* Ends the exchange: exactly once, during on_request or any time later. It adds Content-Length,
 * Date and Connection, and leaves out the body for HEAD. `content_type` is static, or NULL.
 * It never calls the handler, so a pipelined request cannot re-enter the caller. */
void http_respond(struct http_exchange *exchange, unsigned status, const char *content_type);
#endif

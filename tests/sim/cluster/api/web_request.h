/* web_request.h: a request as a client words it, and how that client behaves. */
#ifndef LEAT_TESTS_CLUSTER_API_WEB_REQUEST_H
#define LEAT_TESTS_CLUSTER_API_WEB_REQUEST_H
#include "base/buffer.h"
#include "base/list.h"

/* None gives up by itself: only the server ends a request that goes on for too long. */
enum manner {
    MANNER_POLITE,
    MANNER_SLOW, /* It sends and reads a few bytes at a time. */
    MANNER_DEAF, /* It never reads the answer, and may send many more requests. */
};

/* Start with `done`, which may be NULL. */
struct web_request {
    /* Once, never inside front_send, and with a status of 0 if no answer came. */
    void (*done)(struct web_request *request);
    struct buffer bytes;
    enum manner manner;
    bool is_chunked;        /* These two are for web_request_write. */
    bool asks_to_continue;  /* It does not wait for the reply. */
    size_t certified_clerk; /* Whose certificate the client shows, or 0. */

    bool has_ended;
    unsigned status;
    struct buffer answer;
    struct buffer header_lines;

    /* Its client's own. */
    struct list link;
    struct web_client *client;
    uint64_t answer_tick;
};

/* `login` is an Authorization header's value, or empty. Each of `header_lines` ends with CRLF. */
void web_request_write(struct web_request *request, const char *method, struct slice target,
                       const char *login, struct slice header_lines, struct slice body);
/* False unless `bytes` are a whole answer. */
bool web_request_take_answer(struct web_request *request, struct slice bytes);
bool web_request_says(struct web_request *request, const char *words);
void web_request_free(struct web_request *request);
#endif

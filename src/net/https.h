/* https.h: requests to other servers, and whoever carries them. */
#ifndef LEAT_NET_HTTPS_H
#define LEAT_NET_HTTPS_H
#include <stdatomic.h>

#include "base/buffer.h"
#include "base/list.h"

#define HTTPS_ANSWER_BYTES_MAX (2 * MIB)

enum https_outcome { HTTPS_ANSWERED, HTTPS_UNREACHABLE, HTTPS_TLS_FAILED, HTTPS_ADDRESS_REFUSED };

/* Allocate it zeroed, and fill in the request. It owns its buffers. */
struct https_call {
    /* On the loop's thread, and never inside `send`. The call is freed afterwards. */
    void (*done)(struct https_call *call);
    void *context;
    struct buffer url;
    struct buffer headers; /* Lines, each with a NUL after it. */
    struct buffer body;    /* With one, it is a POST. */
    struct buffer ca_pem;  /* Empty for the system's roots. */
    bool may_compress;     /* With zstd, where that saves a tenth. */
    bool must_compress;
    bool wants_certificate; /* It then makes a connection of its own. */
    uint64_t timeout_ms;
    uint64_t idle_ms; /* These two are of a connection that it may reuse. */
    uint64_t age_ms;

    enum https_outcome outcome;
    long status;
    struct buffer answer;         /* Cut at the limit. */
    struct buffer answer_headers; /* As they came. */
    uint64_t elapsed_us;
    uint64_t certificate_end_ms; /* Or 0. */

    /* The carrier's own. */
    struct https_client *client;
    struct list link;
    void *curl;
    struct curl_slist *list;
    atomic_bool is_cancelled;
    bool was_refused;
    char failure[256]; /* In libcurl's words. */
};

struct https {
    void (*send)(struct https *https, struct https_call *call);
    /* It ends soon, with HTTPS_UNREACHABLE unless it has its answer already. */
    void (*cancel)(struct https *https, struct https_call *call);
};

/* For one that was never sent. */
void https_call_free(struct https_call *call);
/* The value of an answer's header, or empty. */
struct slice https_header(const struct https_call *call, const char *name);

#endif

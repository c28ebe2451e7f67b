/* endpoints.h: the endpoint table. */
#ifndef LEAT_API_ENDPOINTS_H
#define LEAT_API_ENDPOINTS_H
#include "api/call.h"
#include "api/query.h"

#define BODY_BYTES_MAX MIB
#define BATCH_BODY_BYTES_MAX (16 * MIB)

enum endpoint_flags {
    ENDPOINT_ON_API_PORT = 1 << 0,
    ENDPOINT_ON_METRICS_PORT = 1 << 1, /* Or on the API's, while there is no other. */
    ENDPOINT_PROBE = 1 << 2,           /* Answers before the node has recovered. */
    ENDPOINT_IGNORES_QUERY = 1 << 3,
    ENDPOINT_TAKES_BATCH = 1 << 4,
};

/* What a handler gets beside its call. Valid only until the handler returns. */
struct request {
    const struct http_request *http;
    struct query query;
    struct topic *topic; /* For a path below /v1/topics/. It exists. */
};

struct endpoint {
    const char *method; /* GET serves HEAD too. */
    const char *pattern;
    /* Replies, now or later. */
    void (*handle)(struct call *call, const struct request *request);
    unsigned flags;
    const char *parameters[QUERY_PARAMETERS_MAX];
};

/* `port` has the ENDPOINT_ON_ flags to look under. NULL if nothing matches. */
const struct endpoint *endpoint_find(const struct http_request *request, unsigned port);
/* Answers 404 or 405, for a request that endpoint_find did not match. */
void endpoint_refuse(struct call *call, unsigned port);
/* Reads the query, finds the topic, and calls the handler. */
void endpoint_serve(struct call *call);
/* The decoded last name of the path. Valid until the handler returns. */
bool endpoint_operand(struct call *call, struct slice *operand);
size_t endpoint_body_limit(const struct http_request *request);
/* The part of a matched path that stands for {topic}, as it was sent. */
struct slice endpoint_topic_part(struct slice path);
#endif

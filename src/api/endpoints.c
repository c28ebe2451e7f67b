#include "api/endpoints.h"

#include "api/handlers.h"

#define TOPIC_PREFIX "/v1/topics/"
#define TOPIC_PATH TOPIC_PREFIX "{topic}"

#define API ENDPOINT_ON_API_PORT
#define METRICS (ENDPOINT_ON_METRICS_PORT | ENDPOINT_IGNORES_QUERY)
#define PROBE (API | METRICS | ENDPOINT_PROBE)

/* The busiest come first. Those of one path are in the order that Allow lists them in. */
static const struct endpoint endpoints[] = {
    {"POST", TOPIC_PATH "/produce", handle_produce, API, {"key", "partition", "receipt"}},
    {"GET", TOPIC_PATH "/consume", handle_consume, API, {"wait", "partition", "max", "offset"}},
    {"POST", TOPIC_PATH "/ack", handle_ack, API, {"receipt_handle", "extend"}},
    {"POST",
     TOPIC_PATH "/produce/batch",
     handle_produce_batch,
     API | ENDPOINT_TAKES_BATCH,
     {"receipt"}},
    {"DELETE", TOPIC_PATH, handle_delete_topic, API, {"force"}},
    {"GET", TOPIC_PATH, handle_get_topic, API, {"partition"}},
    {"PATCH", TOPIC_PATH, handle_update_topic, API, {NULL}},
    {"GET", "/v1/topics", handle_list_topics, API, {"limit", "page_token"}},
    {"POST", "/v1/topics", handle_create_topic, API, {NULL}},
    {"GET", "/healthz", handle_health, PROBE, {NULL}},
    {"GET", "/readyz", handle_readiness, PROBE, {NULL}},
    {"GET", "/metrics", handle_metrics, METRICS, {NULL}},
};

struct slice endpoint_topic_part(struct slice path)
{
    if (!slice_starts_with(path, SLICE(TOPIC_PREFIX)))
        return SLICE("");
    struct slice rest = slice_after(path, strlen(TOPIC_PREFIX));
    return slice_cut(&rest, '/');
}

static bool has_topic(const struct endpoint *endpoint)
{
    return strncmp(endpoint->pattern, TOPIC_PATH, strlen(TOPIC_PATH)) == 0;
}

static bool matches_path(const struct endpoint *endpoint, struct slice path, struct slice topic)
{
    if (!has_topic(endpoint))
        return slice_is(path, endpoint->pattern);
    return topic.size && slice_is(slice_after(path, strlen(TOPIC_PREFIX) + topic.size),
                                  endpoint->pattern + strlen(TOPIC_PATH));
}

const struct endpoint *endpoint_find(const struct http_request *request, unsigned port)
{
    struct slice method = slice_is(request->method, "HEAD") ? SLICE("GET") : request->method;
    struct slice topic = endpoint_topic_part(request->path);
    for (const struct endpoint *endpoint = endpoints; endpoint < endpoints + COUNT_OF(endpoints);
         endpoint++) {
        if (endpoint->flags & port && slice_is(method, endpoint->method) &&
            matches_path(endpoint, request->path, topic))
            return endpoint;
    }
    return NULL;
}

void endpoint_refuse(struct call *call, unsigned port)
{
    struct slice path = call->exchange->request.path;
    struct buffer *allowed = &call->api->text;
    allowed->size = 0;
    for (const struct endpoint *endpoint = endpoints; endpoint < endpoints + COUNT_OF(endpoints);
         endpoint++) {
        if (endpoint->flags & port && matches_path(endpoint, path, endpoint_topic_part(path)))
            buffer_printf(allowed, "%s%s%s", allowed->size ? ", " : "", endpoint->method,
                          strcmp(endpoint->method, "GET") == 0 ? ", HEAD" : "");
    }
    if (allowed->size == 0) {
        call_reply_text(call, 404, "404 page not found");
        return;
    }
    http_add_header(call->exchange, "Allow", buffer_slice(allowed));
    call_reply_text(call, 405, "Method Not Allowed");
}

static bool find_topic(struct call *call, struct request *request)
{
    struct api *api = call->api;
    struct slice name;
    api->text.size = 0;
    const struct topic_config *config =
        percent_decode(endpoint_topic_part(request->http->path), &api->text, &name)
            ? catalogue_find(api->catalogue, name)
            : NULL;
    request->topic = config ? broker_topic(api->broker, config->id) : NULL;
    return request->topic || call_refuse_no_topic(call);
}

bool endpoint_prepare(struct call *call, struct request *request)
{
    const struct endpoint *endpoint = call->endpoint;
    return (endpoint->flags & ENDPOINT_IGNORES_QUERY ||
            query_parse(call, endpoint->parameters, &request->query)) &&
           (!has_topic(endpoint) || find_topic(call, request));
}

size_t endpoint_body_limit(const struct http_request *request)
{
    const struct endpoint *endpoint = endpoint_find(request, ENDPOINT_ON_API_PORT);
    return endpoint && endpoint->flags & ENDPOINT_TAKES_BATCH ? BATCH_BODY_BYTES_MAX
                                                              : BODY_BYTES_MAX;
}

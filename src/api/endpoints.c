#include "api/endpoints.h"

#include "api/handlers.h"

#define TOPIC_PREFIX "/v1/topics/"
#define TOPIC_PATH TOPIC_PREFIX "{topic}"
#define CHILDREN_PATH TOPIC_PREFIX "{parent}/children"
#define ROUTE_PATH "/v1/routes/{name}"
/* This one takes the rest of the path, since a subject may hold a slash. */
#define SUBJECT "{subject}"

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
    {"POST", "/v1/publish/" SUBJECT, handle_publish, API, {"key", "receipt"}},
    {"POST", "/v1/publish", handle_produce_batch, API | ENDPOINT_TAKES_BATCH, {"receipt"}},
    {"DELETE", TOPIC_PATH, handle_delete_topic, API, {"force"}},
    {"GET", TOPIC_PATH, handle_get_topic, API, {"partition"}},
    {"PATCH", TOPIC_PATH, handle_update_topic, API, {NULL}},
    {"GET", "/v1/topics", handle_list_topics, API, {"limit", "page_token"}},
    {"POST", "/v1/topics", handle_create_topic, API, {NULL}},
    {"GET", CHILDREN_PATH, handle_list_children, API, {"partitions"}},
    {"POST", CHILDREN_PATH, handle_attach, API, {NULL}},
    {"DELETE", CHILDREN_PATH "/{child}", handle_detach, API, {"force"}},
    {"GET", "/v1/routes", handle_list_routes, API, {"limit", "page_token"}},
    {"DELETE", ROUTE_PATH, handle_delete_route, API, {NULL}},
    {"GET", ROUTE_PATH, handle_get_route, API, {NULL}},
    {"PUT", ROUTE_PATH, handle_put_route, API, {"dry_run"}},
    {"POST", ROUTE_PATH "/pause", handle_pause_route, API, {NULL}},
    {"POST", ROUTE_PATH "/resume", handle_resume_route, API, {NULL}},
    {"GET", "/v1/mappings", handle_get_mappings, API, {NULL}},
    {"PUT", "/v1/mappings", handle_put_mappings, API, {"force", "dry_run"}},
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
    return slice_starts_with(slice_of(endpoint->pattern), SLICE(TOPIC_PREFIX));
}

/* `*last` gets what stands for the pattern's last name in braces. */
static bool matches_path(const struct endpoint *endpoint, struct slice path, struct slice *last)
{
    for (const char *pattern = endpoint->pattern;; pattern = strchr(pattern, '}') + 1) {
        struct slice literal = {pattern, (size_t)(strchrnul(pattern, '{') - pattern)};
        if (!slice_starts_with(path, literal))
            return false;
        path = slice_after(path, literal.size);
        pattern += literal.size;
        if (!*pattern)
            return path.size == 0;
        struct slice rest = path;
        *last = strcmp(pattern, SUBJECT) == 0 ? path : slice_cut(&rest, '/');
        if (last->size == 0)
            return false;
        path = slice_after(path, last->size);
    }
}

const struct endpoint *endpoint_find(const struct http_request *request, unsigned port)
{
    struct slice method = slice_is(request->method, "HEAD") ? SLICE("GET") : request->method;
    struct slice last;
    for (const struct endpoint *endpoint = endpoints; endpoint < endpoints + COUNT_OF(endpoints);
         endpoint++) {
        if (endpoint->flags & port && slice_is(method, endpoint->method) &&
            matches_path(endpoint, request->path, &last))
            return endpoint;
    }
    return NULL;
}

void endpoint_refuse(struct call *call, unsigned port)
{
    struct slice path = call->exchange->request.path;
    struct buffer *allowed = &call->api->text;
    struct slice last;
    allowed->size = 0;
    for (const struct endpoint *endpoint = endpoints; endpoint < endpoints + COUNT_OF(endpoints);
         endpoint++) {
        if (endpoint->flags & port && matches_path(endpoint, path, &last))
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
        percent_decode_path(endpoint_topic_part(request->http->path), &api->text, &name)
            ? catalogue_find(api->catalogue, name)
            : NULL;
    request->topic = config ? broker_topic(api->broker, config->id) : NULL;
    return request->topic || call_refuse_no_topic(call);
}

void endpoint_serve(struct call *call)
{
    const struct endpoint *endpoint = call->endpoint;
    struct request request = {.http = &call->exchange->request};
    if ((endpoint->flags & ENDPOINT_IGNORES_QUERY ||
         query_parse(call, endpoint->parameters, &request.query)) &&
        (!has_topic(endpoint) || find_topic(call, &request)))
        endpoint->handle(call, &request);
}

bool endpoint_operand(struct call *call, struct slice *operand)
{
    struct slice sent = {0};
    matches_path(call->endpoint, call->exchange->request.path, &sent);
    call->api->path_text.size = 0;
    return percent_decode_path(sent, &call->api->path_text, operand) ||
           call_refuse(call, 400, "invalid path: bad percent-encoding",
                       "in \"%.*s\", each %% needs two hex digits; write a %% itself as %%25",
                       EXCERPT(sent));
}

size_t endpoint_body_limit(const struct http_request *request)
{
    const struct endpoint *endpoint = endpoint_find(request, ENDPOINT_ON_API_PORT);
    return endpoint && endpoint->flags & ENDPOINT_TAKES_BATCH ? BATCH_BODY_BYTES_MAX
                                                              : BODY_BYTES_MAX;
}

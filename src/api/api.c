#include "api/api.h"

#include "api/guard/browser.h"
#include "api/drafts.h"
#include "api/endpoints.h"

void api_init(struct api *api)
{
    list_init(&api->early_calls);
    list_init(&api->undecoded_calls);
    identities_init(&api->identities);
    api->drafts = drafts_new();
}

void api_free(struct api *api)
{
    identities_free(&api->identities);
    request_stats_free(&api->stats);
    buffer_free(&api->query_text);
    buffer_free(&api->path_text);
    buffer_free(&api->text);
    drafts_free(api->drafts);
}

static void refuse_fault(struct call *call)
{
    switch (call->exchange->fault) {
    case HTTP_FAULT_HEAD_TOO_LARGE:
        call_reply_text(call, 431, "431 Request Header Fields Too Large");
        break;
    case HTTP_FAULT_TIMEOUT:
        call_refuse(call, 408, "request timeout", "the request did not arrive whole in time");
        break;
    case HTTP_FAULT_BODY_TOO_LARGE:
        call_refuse_body_size(call, endpoint_body_limit(&call->exchange->request));
        break;
    case HTTP_FAULT_BUDGET_FULL:
        call_refuse(call, 503, "too many large batches are being read; retry later",
                    "nothing was stored; the limit is http.max_batch_body_bytes_in_flight");
        break;
    default:
        call_refuse(call, 400, "malformed request", "%s", call->exchange->fault_cause);
    }
}

static void dispatch(struct call *call)
{
    struct api *api = call->api;
    const struct endpoint *endpoint = call->endpoint;
    if (!api->recovered && !(endpoint->flags & ENDPOINT_PROBE)) {
        if (api->phase == API_STARTING)
            list_append(&api->early_calls, &call->link);
        else
            call_refuse(call, 503, "shutting down", "nothing was changed");
        return;
    }
    endpoint_serve(call);
}

static void receive(struct api *api, struct http_exchange *exchange, bool on_metrics_port)
{
    const struct http_request *http = &exchange->request;
    struct call *call = call_begin(api, exchange);
    bool has_head = exchange->fault == HTTP_FAULT_NONE ||
                    exchange->fault == HTTP_FAULT_BODY_TOO_LARGE ||
                    exchange->fault == HTTP_FAULT_BUDGET_FULL;
    if (!has_head) {
        refuse_fault(call);
        return;
    }
    unsigned port = on_metrics_port ? ENDPOINT_ON_METRICS_PORT
                    : api->options.has_metrics_port
                        ? ENDPOINT_ON_API_PORT
                        : ENDPOINT_ON_API_PORT | ENDPOINT_ON_METRICS_PORT;
    call->endpoint = endpoint_find(http, port);
    if (!browser_may_change_state(http))
        call_refuse(call, 415,
                    "state-changing requests must send Content-Type: application/json or "
                    "application/octet-stream, or an X-Narad-Client header",
                    "this request came from a browser, where another site could have made it");
    else if (!call->endpoint)
        endpoint_refuse(call, port);
    else if (exchange->fault != HTTP_FAULT_NONE)
        refuse_fault(call);
    else
        dispatch(call);
}

static void on_api_request(void *api, struct http_exchange *exchange)
{
    receive(api, exchange, false);
}

static void on_metrics_request(void *api, struct http_exchange *exchange)
{
    receive(api, exchange, true);
}

static void on_hangup(UNUSED void *api, struct http_exchange *exchange)
{
    struct call *call = exchange->state;
    if (call->on_hangup)
        call->on_hangup(call);
}

static void dispatch_early_calls(struct api *api)
{
    LIST_EACH (link, &api->early_calls) {
        struct call *call = CONTAINER_OF(link, struct call, link);
        list_remove(link);
        dispatch(call);
    }
}

void api_start(struct api *api)
{
    api->recovered = true;
    if (api->phase == API_STARTING)
        api->phase = API_SERVING;
    dispatch_early_calls(api);
}

void api_stop(struct api *api)
{
    api->phase = API_STOPPING;
    dispatch_early_calls(api);
}

struct http_handler api_handler(struct api *api)
{
    return (struct http_handler){api, sizeof(struct call), endpoint_body_limit, on_api_request,
                                 on_hangup};
}

struct http_handler api_metrics_handler(struct api *api)
{
    struct http_handler handler = api_handler(api);
    handler.on_request = on_metrics_request;
    return handler;
}

#include "api/api.h"

#include "api/cluster/node_status.h"
#include "api/consume/consume.h"
#include "api/endpoints.h"
#include "api/guard/browser.h"
#include "api/guard/gate.h"
#include "api/guard/session.h"
#include "api/guard/usage.h"
#include "api/overview/report.h"
#include "api/produce/drafts.h"
#include "api/produce/produce.h"
#include "model/api_terms.h"
#include "remotes/reports.h"

#define EARLY_PATIENCE_MS 2000

void api_init(struct api *api)
{
    list_init(&api->early_calls);
    list_init(&api->waiting_scrapes);
    rota_init(&api->rota);
    identities_init(&api->identities);
    meters_init(&api->meters);
    api->decoding = (struct job_queue){.executor = api->executor, .running_max = API_DECODERS};
    api->checking =
        (struct job_queue){.executor = api->executor, .running_max = api->options.checks_at_once};
    api->resolving = (struct job_queue){.executor = api->executor, .running_max = API_RESOLVERS};
    api->lines[LINE_RESOLVING] = &api->resolving;
    api->lines[LINE_DECODING] = &api->decoding;
    api->lines[LINE_CHECKING] = &api->checking;
    api->lines[LINE_HASHING] = &api->logins->passwords.hashing;
    api->drafts = drafts_new();
}

void api_free(struct api *api)
{
    timers_free(&api->timers);
    job_queue_free(&api->decoding);
    job_queue_free(&api->checking);
    job_queue_free(&api->resolving);
    meters_free(&api->meters);
    ARRAY_FREE(&api->remote_rations.paced);
    buffer_free(&api->resource_text);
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
    default:
        call_refuse(call, 400, "malformed request", "%s", call->exchange->fault_cause);
    }
}

static void serve(struct call *call)
{
    if (!browser_may_change_state(&call->exchange->request))
        call_refuse(call, 415,
                    "state-changing requests must send Content-Type: application/json or "
                    "application/octet-stream, or an X-Narad-Client header",
                    "this request came from a browser, where another site could have made it");
    else if (call->endpoint)
        endpoint_serve(call);
    else
        endpoint_refuse(call);
}

/* Metrics tell why a node finds no cluster, but its stale metadata must not let anyone in. */
static bool needs_no_metadata(const struct call *call)
{
    const struct api *api = call->api;
    const struct api_options *options = &api->options;
    return call->endpoint &&
           (call->endpoint->flags & ENDPOINT_PROBE ||
            (call->endpoint->access == ACCESS_METRICS && (api->recovered || api->awaits_cluster) &&
             (!options->is_secured || options->has_metrics_port || options->has_open_metrics)));
}

/* It hears of no revocation any more. */
static void refuse_as_removed(struct call *call)
{
    bool is_produce =
        call->endpoint && call->endpoint->flags & (ENDPOINT_TAKES_MESSAGE | ENDPOINT_TAKES_BATCH);
    call_refuse(call, 503, is_produce ? DRAINING_WORDS : WORDS_REMOVED,
                "nothing was changed; use another node");
}

static void dispatch(struct call *call)
{
    struct api *api = call->api;
    if (needs_no_metadata(call) || (api->recovered && !api->cluster->is_removed))
        gate_enter(call, serve);
    else if (api->recovered)
        refuse_as_removed(call);
    else if (api->phase == API_STOPPING)
        call_refuse(call, 503, "shutting down", "nothing was changed");
    else if (!api->awaits_cluster || api->early_patience.place)
        list_append(&api->early_calls, &call->link);
    else
        call_refuse(call, 503, WORDS_BEHIND,
                    "nothing was changed; try another node, and see /readyz on this one");
}

static void refuse_host(struct call *call, struct slice host)
{
    audit_refusal(call, REFUSED_ACCESS, host, "a browser named a foreign host");
    call_refuse(call, 403, "host not allowed",
                "security is off, so a browser may not reach this node as \"%.*s\"; use localhost, "
                "or add the name to http.allowed_hosts",
                EXCERPT(host));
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
    call->port = on_metrics_port                 ? ENDPOINT_ON_METRICS_PORT
                 : api->options.has_metrics_port ? ENDPOINT_ON_API_PORT
                                                 : ENDPOINT_ON_API_PORT | ENDPOINT_ON_METRICS_PORT;
    call->endpoint = endpoint_find(http, call->port);
    struct slice host;
    if (!api->options.is_secured && browser_names_foreign_host(http, api->options.own_hosts, &host))
        refuse_host(call, host);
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

static void on_session_end(UNUSED void *api, void *session)
{
    session_free(session);
}

static void on_principal_change(void *context, uint64_t id, bool is_gone)
{
    struct api *api = context;
    struct meter *meter = meters_find(&api->meters, id);
    if (meter)
        consume_review_waiting(meter);
    if (is_gone) {
        meters_remove(&api->meters, id);
        passwords_forget(&api->logins->passwords, id);
    }
}

uint64_t api_next_ms(const struct api *api)
{
    return api->rota.count ? 0 : timers_next_ms(&api->timers);
}

uint64_t api_poll(struct api *api)
{
    struct issuer *issuer = &api->logins->issuer;
    uint64_t key_changes = issuer->key_changes;
    uint64_t issuer_ms = issuer_poll(issuer);
    if (issuer->key_changes != key_changes) {
        ARRAY_EACH (meter, &api->meters.by_id.members)
            consume_review_waiting(*meter);
    }
    if (api->timers.heap.count)
        timers_fire(&api->timers, host_steady_ms(api->host));
    rota_poll(&api->rota, api->host);
    uint64_t timers_ms = api_next_ms(api);
    uint64_t usage_ms = usage_share(api);
    return MIN(issuer_ms, MIN(timers_ms, usage_ms));
}

static void dispatch_early_calls(struct api *api)
{
    LIST_EACH (link, &api->early_calls) {
        struct call *call = CONTAINER_OF(link, struct call, link);
        list_remove(link);
        dispatch(call);
    }
}

static void on_early_patience_ended(struct timer *timer)
{
    dispatch_early_calls(CONTAINER_OF(timer, struct api, early_patience));
}

void api_await_cluster(struct api *api)
{
    struct rpc_handler *handlers = api->cluster->peers.handlers;
    handlers[WIRE_STATUS] = (struct rpc_handler){node_status_serve, api};
    handlers[WIRE_OVERVIEW] = (struct rpc_handler){report_serve, api};
    handlers[WIRE_USAGE] = (struct rpc_handler){usage_take, api};
    handlers[WIRE_REMOTES] = (struct rpc_handler){reports_serve, api->remotes};
    if (consensus_status(api->consensus).is_alone)
        return;
    api->awaits_cluster = true;
    api->early_patience.fire = on_early_patience_ended;
    timers_set(&api->timers, &api->early_patience, host_steady_ms(api->host) + EARLY_PATIENCE_MS);
}

void api_start(struct api *api)
{
    api->recovered = true;
    api->catalogue->principal_observer = (struct principal_observer){on_principal_change, api};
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
    return (struct http_handler){
        api, sizeof(struct call), endpoint_body_limit, on_api_request, on_hangup, on_session_end};
}

struct http_handler api_metrics_handler(struct api *api)
{
    struct http_handler handler = api_handler(api);
    handler.on_request = on_metrics_request;
    return handler;
}

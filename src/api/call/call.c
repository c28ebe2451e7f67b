#include "api/call/call.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "api/call/errand.h"
#include "api/call/inquest.h"
#include "api/call/round.h"
#include "api/call/tour.h"
#include "api/endpoints.h"
#include "api/guard/brake.h"
#include "base/json_put.h"

#define SUMMARIES_PER_USER 8
#define STATUS_CLIENT_LEFT 499
#define SPREAD_PATIENCE_MS 1000

#define FORMAT_ARGUMENTS(text, format)                                                             \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (void)vsnprintf(text, sizeof(text), format, arguments);                                    \
        va_end(arguments);                                                                         \
    } while (0)

struct call *call_begin(struct api *api, struct http_exchange *exchange)
{
    struct call *call = exchange->state;
    *call =
        (struct call){.api = api, .exchange = exchange, .started_us = host_steady_us(api->host)};
    api->stats.in_flight++;
    return call;
}

void call_await_body(struct call *call, size_t limit)
{
    call->api->stats.in_flight--;
    http_accept_body(call->exchange, limit);
}

bool call_claim(struct call *call, enum traffic_kind kind, uint64_t weight)
{
    struct api *api = call->api;
    uint64_t limit = api->options.in_flight_max[kind];
    /* A copied name ends with a NUL. */
    const char *identity =
        call->caller.user ? call->caller.user->config.name.data : call->exchange->peer;
    if (limit == 0 ||
        identities_claim(&api->identities, identity, kind, weight, limit, &call->claim))
        return true;

    const char *name = kind == TRAFFIC_PRODUCE ? "produce" : "consume";
    struct error error;
    error_set(&error,
              "too many in-flight %s requests for this identity (limit %" PRIu64 " per node)", name,
              limit);
    return call_refuse(call, 429, error.text,
                       "a batch counts once for each message; the limit is "
                       "http.max_%s_in_flight_per_identity",
                       name);
}

bool call_claim_summary(struct call *call)
{
    return !call->caller.user ||
           identities_claim(&call->api->identities, call->caller.user->config.name.data,
                            TRAFFIC_SUMMARY, 1, SUMMARIES_PER_USER, &call->claim) ||
           call_refuse(call, 429, "too many overviews and scrapes are open; retry later",
                       "a user may have %d on a node", SUMMARIES_PER_USER);
}

static void on_spread(struct canvass *spread)
{
    struct call *call = CONTAINER_OF(spread, struct call, held.spread);
    http_respond(call->exchange, call->held.status, call->held.content_type);
}

/* So that a client behind a load balancer finds its change on whichever node it meets next. */
static bool awaits_spread(struct call *call, unsigned status, const char *content_type)
{
    call->on_hangup = NULL;
    call->held.spread = (struct canvass){.done = on_spread};
    call->held.status = status;
    call->held.content_type = content_type;
    cluster_ask_all(call->api->cluster, &call->held.spread, WIRE_SYNC, SLICE(""),
                    SPREAD_PATIENCE_MS);
    return call->held.spread.open_count > 0;
}

static bool is_about_remotes(const struct call *call)
{
    return call->remote.is_admitted ||
           (call->endpoint && call->endpoint->flags & ENDPOINT_ABOUT_REMOTES);
}

void call_reply_typed(struct call *call, unsigned status, const char *content_type)
{
    struct api *api = call->api;
    struct http_exchange *exchange = call->exchange;
    if (call->on_end)
        call->on_end(call);
    errand_free(call->errand);
    inquest_drop(call);
    tour_drop(call);
    round_drop(call);
    if (is_about_remotes(call))
        http_add_header(exchange, "Cache-Control", SLICE("no-store"));
    audit_write(call, status);
    list_remove(&call->link);
    identities_release(&api->identities, &call->claim);
    api->stats.in_flight--;
    request_stats_count(&api->stats, call->endpoint, exchange->request.method,
                        exchange->client_left ? STATUS_CLIENT_LEFT : status,
                        host_steady_us(api->host) - call->started_us);
    if (call->has_changed ? !awaits_spread(call, status, content_type)
                          : !brake_holds(call, status, content_type))
        http_respond(exchange, status, content_type);
}

void call_reply_empty(struct call *call, unsigned status)
{
    call_reply_typed(call, status, NULL);
}

void call_reply_json(struct call *call, unsigned status)
{
    buffer_put_char(&call->exchange->answer, '\n');
    call_reply_typed(call, status, "application/json");
}

void call_reply_text(struct call *call, unsigned status, const char *line)
{
    buffer_printf(&call->exchange->answer, "%s\n", line);
    call_reply_typed(call, status, "text/plain; charset=utf-8");
}

static bool refuse(struct call *call, unsigned status, const char *error, const char *detail)
{
    struct buffer *out = &call->exchange->answer;
    out->size = 0;
    buffer_put_text(out, "{\"error\":");
    json_put_string(out, slice_of(error));
    if (detail && *detail) {
        buffer_put_text(out, ",\"detail\":");
        json_put_string(out, slice_of(detail));
    }
    buffer_put_char(out, '}');
    if (status == 503 || status == 507)
        http_add_header(call->exchange, "Retry-After",
                        slice_of(is_about_remotes(call) ? "2" : "1"));
    call_reply_json(call, status);
    return false;
}

bool call_refuse(struct call *call, unsigned status, const char *error, const char *detail, ...)
{
    char text[ERROR_TEXT_MAX];
    FORMAT_ARGUMENTS(text, detail);
    return refuse(call, status, error, text);
}

/* A browser answers a Basic challenge with a login dialog, over the console's own. */
static struct slice challenge_for(const struct http_request *request)
{
    const struct slice *client = http_find_header(request, SLICE("x-leat-client"));
    return slice_of(client && slice_is(*client, "console") ? "Bearer realm=\"narad\""
                                                           : "Basic realm=\"narad\"");
}

bool call_refuse_as(struct call *call, const struct refusal *refusal)
{
    if (refusal->status == 401)
        http_add_header(call->exchange, "WWW-Authenticate",
                        challenge_for(&call->exchange->request));
    if (refusal->retry_after_s) {
        char seconds[sizeof "18446744073709551615"];
        (void)snprintf(seconds, sizeof seconds, "%" PRIu64, refusal->retry_after_s);
        http_add_header(call->exchange, "Retry-After", slice_of(seconds));
    }
    return refuse(call, refusal->status, refusal->error.text, refusal->detail);
}

bool call_refuse_invalid(struct call *call, const char *error, ...)
{
    char text[ERROR_TEXT_MAX];
    FORMAT_ARGUMENTS(text, error);
    return refuse(call, 400, text, NULL);
}

bool call_refuse_body_size(struct call *call, size_t limit)
{
    unsigned flags = call->endpoint->flags;
    return call_refuse(call, flags & ENDPOINT_LARGE_IS_INVALID ? 400 : 413,
                       "request body too large", "this body may have at most %zu bytes%s", limit,
                       flags & ENDPOINT_TAKES_MESSAGE ? ", by the topic's max_message_bytes" : "");
}

bool call_refuse_unknown_topic(struct call *call, struct slice name)
{
    return call_refuse(call, 404, "topic not found",
                       "there is no topic \"%.*s\"; create it with POST /v1/topics", EXCERPT(name));
}

bool call_refuse_no_topic(struct call *call)
{
    return call_refuse_unknown_topic(call, endpoint_resource(call));
}

bool call_refuse_gone_group(struct call *call)
{
    return call_refuse(call, 404, "group not found", "it was deleted meanwhile");
}

bool call_refuse_no_space(struct call *call)
{
    return refuse(
        call, 507, "insufficient storage",
        "the disk is full, and nothing of this request was stored; free some space, delete "
        "a topic or shorten a retention, and writes resume by themselves");
}

const char *owner_fault_words(enum broker_result result, unsigned *status)
{
    *status = result == BROKER_MOVED ? 421 : result == BROKER_NO_ANSWER ? 502 : 503;
    return result == BROKER_MOVED       ? "this node does not own the requested partition"
           : result == BROKER_NO_ANSWER ? "Bad Gateway"
                                        : "partition owner is down; retry later";
}

bool call_refuse_for_owner(struct call *call, enum broker_result result)
{
    unsigned status;
    const char *words = owner_fault_words(result, &status);
    if (result == BROKER_MOVED)
        return refuse(call, status, words, "it has just moved; try again");
    if (status == 503)
        http_add_header(call->exchange, "Retry-After", SLICE("1"));
    call->exchange->answer.size = 0;
    call_reply_text(call, status, words);
    return false;
}

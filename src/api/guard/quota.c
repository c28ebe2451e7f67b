#include "api/guard/quota.h"

#include <inttypes.h>

#include "api/guard/audit.h"
#include "api/guard/session.h"
#include "api/guard/usage.h"
#include "meta/namespaces.h"

#define BURST_NS ((uint64_t)NS_PER_S)
/* A namespace's size is added up this often. In between, what it accepts is added on. */
#define MEASURE_INTERVAL_MS 250

_Static_assert((int)TRAFFIC_PRODUCE == QUOTA_PRODUCE_RATE &&
                   (int)TRAFFIC_CONSUME == QUOTA_CONSUME_RATE,
               "a kind of traffic is also the index of its limit");

/* A user or a namespace. A zeroed one stands for nobody, and has no limits. */
struct payer {
    struct meter *meter;
    const struct quota *quota;
    const char *kind;
    struct slice name;
};

static struct payer user_payer(struct call *call)
{
    const struct user *user = call->caller.user;
    if (!user)
        return (struct payer){0};
    struct meter *meter = session_of(call->exchange)->user;
    if (!meter || meter->id != user->config.id)
        meter = meters_ensure(&call->api->meters, user->config.id);
    return (struct payer){meter, &user->config.quota, "user", user->config.name};
}

static struct payer space_payer(struct call *call, const struct topic_config *topic)
{
    const struct namespace_entry *space = topic ? topic_entry_of(topic)->space : NULL;
    if (!space)
        return (struct payer){0};
    return (struct payer){meters_ensure(&call->api->meters, space->config.id), &space->config.quota,
                          "namespace", space->config.name};
}

static bool exceed(struct call *call, const struct payer *payer, enum quota_kind kind,
                   uint64_t wait_ns, struct refusal *refusal)
{
    payer->meter->refusals++;
    refusal_set(refusal, 429, "nothing was stored or leased; Retry-After says when to try again",
                "quota exceeded: the %s \"%.*s\" has %s %" PRIu64, payer->kind,
                SLICE_PRINT(payer->name), quota_name(kind), payer->quota->limits[kind]);
    refusal->retry_after_s = (wait_ns + NS_PER_S - 1) / NS_PER_S;
    audit_refusal(call, REFUSED_QUOTA, payer->name, refusal->error.text);
    return false;
}

static bool count_connection(struct call *call, const struct payer *payer, struct meter **counted,
                             struct refusal *refusal)
{
    if (!payer->meter || payer->meter == *counted)
        return true;
    uint64_t most = payer->quota->limits[QUOTA_CONNECTIONS];
    call->api->meters.has_news |= most != 0;
    if (most && payer->meter->connections +
                        usage_remote_connections(payer->meter, host_steady_ms(call->api->host)) >=
                    most) {
        call->exchange->closes = true;
        return exceed(call, payer, QUOTA_CONNECTIONS, NS_PER_S, refusal);
    }
    meter_move_connection(counted, payer->meter);
    return true;
}

bool quota_count_user(struct call *call, struct refusal *refusal)
{
    struct payer user = user_payer(call);
    return count_connection(call, &user, &session_of(call->exchange)->user, refusal);
}

static bool count_in_namespace(struct call *call, const struct payer *space,
                               struct refusal *refusal)
{
    return !space->meter || /* Then it needs no session. */
           count_connection(call, space, &session_of(call->exchange)->space, refusal);
}

/* NULL if there is no limit. */
static struct bucket *allowance_of(const struct payer *payer, enum traffic_kind kind)
{
    if (!payer->meter)
        return NULL;
    uint64_t rate = payer->quota->limits[kind];
    struct bucket *allowance = meter_allowance(payer->meter, kind, rate);
    return rate ? allowance : NULL;
}

static uint64_t cost_ns(const struct payer *payer, enum traffic_kind kind, uint64_t bytes)
{
    return bytes * BURST_NS / payer->quota->limits[kind];
}

static bool affords(struct call *call, const struct payer *payer, enum traffic_kind kind,
                    uint64_t bytes, struct refusal *refusal)
{
    const struct bucket *allowance = allowance_of(payer, kind);
    uint64_t wait_ns = allowance ? bucket_wait_ns(allowance, host_steady_ns(call->api->host),
                                                  cost_ns(payer, kind, bytes), BURST_NS)
                                 : 0;
    return wait_ns == 0 || exceed(call, payer, (enum quota_kind)kind, wait_ns, refusal);
}

static void charge(struct call *call, const struct payer *payer, enum traffic_kind kind,
                   uint64_t bytes)
{
    struct bucket *allowance = allowance_of(payer, kind);
    if (allowance)
        bucket_take(allowance, host_steady_ns(call->api->host), cost_ns(payer, kind, bytes));
    if (allowance && call->api->gateway->has_company) {
        payer->meter->traffic[kind].untold_ns += cost_ns(payer, kind, bytes);
        call->api->meters.has_news = true;
    }
    if (payer->meter)
        payer->meter->traffic[kind].bytes += bytes;
}

bool quota_admits(struct call *call, enum traffic_kind kind, const struct topic_config *topic,
                  uint64_t bytes, struct refusal *refusal)
{
    struct payer user = user_payer(call);
    struct payer space = space_payer(call, topic);
    return count_in_namespace(call, &space, refusal) &&
           affords(call, &user, kind, bytes, refusal) &&
           affords(call, &space, kind, bytes, refusal);
}

static uint64_t room_of(struct call *call, struct payer payer, enum traffic_kind kind)
{
    const struct bucket *allowance = allowance_of(&payer, kind);
    if (!allowance)
        return UINT64_MAX;
    uint64_t debt_ns = MIN(bucket_debt_ns(allowance, host_steady_ns(call->api->host)), BURST_NS);
    return (uint64_t)((double)payer.quota->limits[kind] * (double)(BURST_NS - debt_ns) /
                      (double)BURST_NS);
}

uint64_t quota_room(struct call *call, enum traffic_kind kind, const struct topic_config *topic)
{
    uint64_t user_room = room_of(call, user_payer(call), kind);
    uint64_t space_room = room_of(call, space_payer(call, topic), kind);
    return MIN(user_room, space_room);
}

void quota_charge(struct call *call, enum traffic_kind kind, const struct topic_config *topic,
                  uint64_t bytes)
{
    struct payer user = user_payer(call);
    struct payer space = space_payer(call, topic);
    charge(call, &user, kind, bytes);
    charge(call, &space, kind, bytes);
    if (space.meter && kind == TRAFFIC_PRODUCE)
        space.meter->stored_bytes += bytes * topic_replicas(topic);
}

uint64_t quota_measure_namespace(const struct api *api, const struct namespace_entry *space)
{
    const struct meter *meter = meters_find(&api->meters, space->config.id);
    return usage_own_bytes(api, space) + (meter ? usage_remote_bytes(api, meter) : 0);
}

static bool has_space(struct call *call, const struct namespace_entry *space, struct meter *meter,
                      struct refusal *refusal)
{
    uint64_t most = space->config.limits[NAMESPACE_MAX_BYTES];
    if (!most)
        return true;
    uint64_t now_ms = host_steady_ms(call->api->host);
    if (now_ms >= meter->measured_ms + MEASURE_INTERVAL_MS) {
        meter->stored_bytes = quota_measure_namespace(call->api, space);
        meter->measured_ms = now_ms;
    }
    if (meter->stored_bytes + meter->copied_bytes <= most)
        return true;
    meter->refusals++;
    refusal_set(refusal, 507,
                "nothing was stored; delete a topic, shorten a retention or raise the limit",
                "namespace limit reached: \"%.*s\" has max_bytes %" PRIu64 ", and holds %" PRIu64,
                SLICE_PRINT(space->config.name), most, meter->stored_bytes);
    audit_refusal(call, REFUSED_QUOTA, space->config.name, refusal->error.text);
    return false;
}

uint64_t quota_storage_room(struct call *call, const struct topic_config *topic,
                            struct refusal *refusal)
{
    const struct namespace_entry *space = topic_entry_of(topic)->space;
    if (!space || !space->config.limits[NAMESPACE_MAX_BYTES])
        return UINT64_MAX;
    struct meter *meter = space_payer(call, topic).meter;
    meter->copied_bytes = topic_replicas(topic);
    bool has_any = has_space(call, space, meter, refusal);
    meter->copied_bytes = 0;
    return has_any ? (space->config.limits[NAMESPACE_MAX_BYTES] - meter->stored_bytes) /
                         topic_replicas(topic)
                   : 0;
}

/* Sets each namespace's `owed_bytes`. `topics` gets one topic of each, and the result is their
 * count. */
static size_t add_up(struct call *call, const struct drafts *drafts,
                     const struct topic_config **topics, uint64_t *total)
{
    size_t count = 0;
    const struct topic *last = NULL;
    struct meter *meter = NULL;
    for (const struct draft *draft = drafts->items; draft < drafts->items + drafts->count;
         draft++) {
        uint64_t bytes = draft->payload.size + draft->key.size + draft->headers.size;
        *total += bytes;
        if (draft->topic != last)
            meter = space_payer(call, draft->topic->config).meter;
        last = draft->topic;
        if (!meter)
            continue;
        if (meter->owed_bytes == 0)
            topics[count++] = last->config;
        meter->owed_bytes += bytes;
        meter->copied_bytes += bytes * topic_replicas(last->config);
    }
    return count;
}

bool quota_charge_produce(struct call *call, const struct drafts *drafts, struct refusal *refusal)
{
    const struct topic_config *topics[PRODUCE_MESSAGES_MAX];
    uint64_t total = 0;
    size_t count = add_up(call, drafts, topics, &total);
    struct payer user = user_payer(call);

    bool ok = affords(call, &user, TRAFFIC_PRODUCE, total, refusal);
    for (size_t i = 0; ok && i < count; i++) {
        struct payer space = space_payer(call, topics[i]);
        ok = count_in_namespace(call, &space, refusal) &&
             has_space(call, topic_entry_of(topics[i])->space, space.meter, refusal) &&
             affords(call, &space, TRAFFIC_PRODUCE, space.meter->owed_bytes, refusal);
    }
    if (ok)
        charge(call, &user, TRAFFIC_PRODUCE, total);
    for (size_t i = 0; i < count; i++) {
        struct payer space = space_payer(call, topics[i]);
        uint64_t paid = ok ? space.meter->owed_bytes : 0;
        charge(call, &space, TRAFFIC_PRODUCE, paid);
        space.meter->stored_bytes += ok ? space.meter->copied_bytes : 0;
        space.meter->owed_bytes = space.meter->copied_bytes = 0;
    }
    return ok;
}

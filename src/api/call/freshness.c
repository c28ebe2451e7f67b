#include "api/call/freshness.h"

#include "api/call/query.h"
#include "api/endpoints.h"
#include "api/guard/gate.h"
#include "base/bytes.h"
#include "cluster/controller.h"
#include "meta/members.h"
#include "model/api_terms.h"

#define ASKING_MS 1000
#define PATIENCE_MS 2000
#define LOOK_EVERY_MS 5

static void on_answer(struct canvass *canvass, const struct peer *peer, struct slice answer)
{
    struct call *call = CONTAINER_OF(canvass, struct call, freshness.canvass);
    const struct member *member = members_find(call->api->catalogue, slice_of(peer->name));
    uint64_t purged;
    uint64_t last_index;
    if (!member || !take_varint(&answer, &purged) || !take_varint(&answer, &last_index))
        return;
    call->freshness.last_index = MAX(call->freshness.last_index, last_index);
    call->freshness.voters += controller_is_voter(call->api->cluster, member->number);
}

static void look(struct timer *timer)
{
    struct call *call = CONTAINER_OF(timer, struct call, freshness.timer);
    struct api *api = call->api;
    const struct freshness *wait = &call->freshness;
    struct consensus_status status = consensus_status(api->consensus);
    uint64_t now_ms = host_steady_ms(api->host);
    bool has_quorum = wait->voters > status.voters / 2;
    if (has_quorum && status.applied >= wait->last_index) {
        call->freshness = (struct freshness){0}; /* Handlers take the union for zeroed. */
        call->is_fresh = true;
        if (gate_renew_or_refuse(call))
            endpoint_serve(call);
    } else if (has_quorum && now_ms < wait->until_ms) {
        timers_set(&api->timers, timer, now_ms + LOOK_EVERY_MS);
    } else {
        call_refuse(call, 503, WORDS_BEHIND, "%s; nothing was changed, so try another node",
                    has_quorum ? "others have newer metadata" : "most voters do not answer it");
    }
}

static void on_canvassed(struct canvass *canvass)
{
    struct call *call = CONTAINER_OF(canvass, struct call, freshness.canvass);
    timers_set(&call->api->timers, &call->freshness.timer, 0);
}

bool freshness_ensure(struct call *call)
{
    struct cluster *cluster = call->api->cluster;
    struct freshness *wait = &call->freshness;
    if (call->is_fresh || consensus_status(cluster->consensus).is_alone)
        return true;
    *wait = (struct freshness){{.fire = look},
                               {on_answer, on_canvassed, 0},
                               controller_is_voter(cluster, cluster_self(cluster)),
                               consensus_last_index(cluster->consensus),
                               .until_ms = host_steady_ms(cluster->host) + PATIENCE_MS};
    cluster_ask_all(cluster, &wait->canvass, WIRE_SYNC, SLICE(""), ASKING_MS);
    if (wait->canvass.open_count == 0)
        on_canvassed(&wait->canvass);
    return false;
}

bool freshness_ensure_if_asked(struct call *call, const struct query *query)
{
    bool is_asked;
    return query_flag(call, query, "fresh", &is_asked) && (!is_asked || freshness_ensure(call));
}

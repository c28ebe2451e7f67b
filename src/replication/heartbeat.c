/* heartbeat.c: one heartbeat for each pair of nodes. To answer one is to promise not to succeed its
 * sender for SUCCESSION_MS, except by an election that the answer's metadata already shows. */
#include "meta/members.h"
#include "replication/parts.h"

#define HEARTBEAT_MS 250
#define TICK_MS 50
/* Both leave time to take a follower out of the in-sync set before its promise runs out. */
#define OUT_OF_REACH_MS 100
#define SILENCE_MS 1100

static void code_pulse(struct codec *codec, struct pulse *pulse)
{
    codec_number(codec, &pulse->applied);
    codec_flag(codec, &pulse->is_leaving);
    codec_number(codec, &pulse->pause_ms);
    codec_number(codec, &pulse->bytes_wanted);
    codec->failed |= pulse->pause_ms > INT64_MAX;
}

void pulse_put(struct codec *codec, const struct cluster *cluster)
{
    code_pulse(codec,
               &(struct pulse){*cluster->peers.applied, cluster->is_leaving,
                               cluster_copying_pause_ms(cluster, host_steady_ms(cluster->host)),
                               cluster_copying_bytes(cluster)});
}

bool serve_heartbeat(void *context, const struct rpc_request *request)
{
    struct replicator *replicator = context;
    struct broker *broker = replicator->broker;
    struct cluster *cluster = replicator->cluster;
    const struct member *sender = members_find(cluster->catalogue, slice_of(request->peer->name));
    struct codec codec = replicator_write(replicator);
    if (sender && broker->catalogue && !broker->failed) {
        contact_ensure(broker, sender->number)->answered_ms = host_steady_ms(broker->host);
        pulse_put(&codec, cluster);
    }
    rpc_answer(&cluster->peers, request->origin, buffer_slice(codec.out));
    return true;
}

static void take_promise(struct partner *partner, uint64_t now_ms)
{
    if (!partner->promise_ms ||
        *partner->replicator->cluster->peers.applied < partner->promise_applied)
        return;
    contact_trust(partner->replicator->broker, partner->contact, partner->promise_ms + TRUST_MS,
                  now_ms);
    partner->promise_ms = 0;
}

static void review(struct partner *partner, uint64_t now_ms)
{
    bool is_down =
        partner->is_leaving || now_ms > partner->reached_ms + OUT_OF_REACH_MS ||
        (partner->unanswered_ms != NEVER && now_ms > partner->unanswered_ms + SILENCE_MS);
    contact_set_down(partner->replicator->broker, partner->contact, is_down);
}

bool pulse_take(struct codec *codec, struct partner *partner, struct pulse *pulse)
{
    code_pulse(codec, pulse);
    if (codec->failed)
        return false;
    uint64_t now_ms = host_steady_ms(partner->replicator->broker->host);
    partner->unanswered_ms = rpc_is_open(&partner->heartbeat) ? partner->unanswered_ms : NEVER;
    partner->reached_ms = now_ms;
    partner->is_leaving = pulse->is_leaving;
    partner->pause_until_ms = now_ms + pulse->pause_ms;
    partner->bytes_wanted = pulse->bytes_wanted;
    review(partner, now_ms);
    return true;
}

static void on_pulse(struct rpc *rpc, const struct slice *answer)
{
    struct partner *partner = CONTAINER_OF(rpc, struct partner, heartbeat);
    struct codec codec = {.in = answer ? *answer : SLICE("")};
    struct pulse pulse = {0};
    if (!pulse_take(&codec, partner, &pulse))
        return;
    /* A later one would ask for later metadata, so a node that lags would never get there. */
    if (!partner->promise_ms) {
        partner->promise_ms = partner->sent_ms;
        partner->promise_applied = pulse.applied;
    }
    take_promise(partner, host_steady_ms(partner->replicator->broker->host));
}

static void forget_absence(struct partner *partner, uint64_t now_ms)
{
    partner->is_leaving = false;
    partner->unanswered_ms = NEVER;
    partner->reached_ms = now_ms;
}

/* A node that has started again gets new copies at once, and must not lose them for its past. */
static void notice_return(struct partner *partner, uint64_t now_ms)
{
    struct replicator *replicator = partner->replicator;
    if (!partner->is_away ||
        !peer_is_reachable(cluster_peer(replicator->cluster, partner->contact->member)))
        return;
    partner->is_away = false;
    forget_absence(partner, now_ms);
    replicator->heartbeat_ms = MIN(replicator->heartbeat_ms, now_ms);
}

static void beat(struct partner *partner, uint64_t now_ms)
{
    struct cluster *cluster = partner->replicator->cluster;
    struct peer *peer = cluster_peer(cluster, partner->contact->member);
    partner->is_away = !peer_is_reachable(peer);
    if (!partner->is_away)
        partner->reached_ms = now_ms;
    uint64_t pause_ms = now_ms < partner->contact->trusted_until_ms ? HEARTBEAT_MS : TICK_MS;
    partner->heartbeat.done = on_pulse;
    if (!rpc_is_open(&partner->heartbeat) && now_ms >= partner->sent_ms + pause_ms &&
        rpc_call(&partner->heartbeat, peer, WIRE_HEARTBEAT, SLICE(""), TRUST_MS)) {
        partner->sent_ms = now_ms;
        partner->unanswered_ms = MIN(partner->unanswered_ms, now_ms);
    }
    review(partner, now_ms);
}

uint64_t heartbeats_poll(struct replicator *replicator, uint64_t now_ms)
{
    struct broker *broker = replicator->broker;
    ARRAY_EACH (partner, &replicator->partners) {
        take_promise(*partner, now_ms);
        notice_return(*partner, now_ms);
    }
    if (list_is_empty(&broker->leads))
        return NEVER;
    if (now_ms < replicator->heartbeat_ms)
        return replicator->heartbeat_ms;

    /* After a pause of its own, or a time without leads, what it knew of the others is old. */
    bool has_paused = now_ms > replicator->heartbeat_ms + HEARTBEAT_MS;
    ARRAY_EACH (partner, &replicator->partners) {
        if (has_paused)
            forget_absence(*partner, now_ms);
        beat(*partner, now_ms);
    }
    leads_watch_disk(broker);
    return replicator->heartbeat_ms = now_ms + TICK_MS;
}

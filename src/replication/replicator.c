#include "base/memory.h"
#include "replication/parts.h"

#define KEPT_BYTES (2 * MIB)

void replicator_init(struct replicator *replicator, struct broker *broker, struct cluster *cluster)
{
    *replicator = (struct replicator){.broker = broker, .cluster = cluster};
    list_init(&replicator->receipts);
    list_init(&replicator->mender.requests);
    struct rpc_handler *handlers = cluster->peers.handlers;
    handlers[WIRE_HEARTBEAT] = (struct rpc_handler){serve_heartbeat, replicator};
    handlers[WIRE_RELAY] = (struct rpc_handler){serve_relay, replicator};
    handlers[WIRE_BULK_RELAY] = (struct rpc_handler){serve_bulk_relay, replicator};
    handlers[WIRE_MEND] = (struct rpc_handler){serve_mend, replicator};
}

static void add_partners(struct replicator *replicator, uint64_t now_ms)
{
    while (replicator->partners.count < replicator->broker->contacts.count) {
        struct partner *partner = NEW(struct partner);
        *partner = (struct partner){replicator,
                                    replicator->broker->contacts.items[replicator->partners.count],
                                    .reached_ms = now_ms, .unanswered_ms = NEVER};
        *ARRAY_PUSH(&replicator->partners) = partner;
        replicator->heartbeat_ms = 0;
    }
}

struct codec replicator_write(struct replicator *replicator)
{
    buffer_reset(&replicator->bytes, KEPT_BYTES);
    return (struct codec){.out = &replicator->bytes};
}

uint64_t replicator_poll(struct replicator *replicator)
{
    struct broker *broker = replicator->broker;
    if (broker->contacts.count == 0 && list_is_empty(&broker->unreported) &&
        list_is_empty(&replicator->receipts) && list_is_empty(&replicator->mender.requests) &&
        list_is_empty(&broker->repairs))
        return NEVER;
    if (broker->failed)
        return NEVER;
    uint64_t now_ms = host_steady_ms(broker->host);
    add_partners(replicator, now_ms);
    uint64_t wake_ms[] = {receipts_poll(replicator, now_ms), heartbeats_poll(replicator, now_ms),
                          mending_poll(replicator)};
    uint64_t reports_ms = reports_poll(replicator, now_ms);
    /* What a cold read has brought is evicted by the next broker_poll. */
    replicator_push(replicator);
    return MIN(MIN(wake_ms[0], wake_ms[1]), MIN(wake_ms[2], reports_ms));
}

bool replicator_must_hand_over(const struct replicator *replicator)
{
    LIST_EACH (link, &replicator->broker->leads) {
        const struct lead *lead = CONTAINER_OF(link, struct lead, link);
        ARRAY_EACH (follower, &lead->followers) {
            if (copy_is_caught_up(&(*follower)->copy) && !(*follower)->contact->is_down)
                return !replicator->broker->failed;
        }
    }
    return false;
}

void replicator_free(struct replicator *replicator)
{
    receipts_free(replicator);
    mending_free(replicator);
    ARRAY_EACH (partner, &replicator->partners)
        free(*partner);
    ARRAY_FREE(&replicator->partners);
    buffer_free(&replicator->bytes);
}

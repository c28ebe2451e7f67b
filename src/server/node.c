#include "server/node.h"

#include "store/recovery.h"

void node_init(struct node *node, const struct node_parts *parts)
{
    catalogue_init(&node->catalogue);
    node->consensus = consensus_new(parts->host, &node->catalogue, &parts->consensus);
    broker_init(&node->broker, parts->host, parts->executor, &parts->limits.broker);
    node->store = (struct store){
        .host = parts->host,
        .executor = parts->executor,
        .broker = &node->broker,
        .consensus = node->consensus,
        .limits = parts->limits,
        .disk = {.fs = parts->fs, .logger = parts->host->logger},
    };
    store_init(&node->store);
}

bool node_recover(struct node *node, struct error *error)
{
    if (!recovery_run(&node->store)) {
        *error = node->store.disk.error;
        return false;
    }
    if (!consensus_status(node->consensus).caught_up)
        return error_set(error, "its metadata belongs to a cluster of several nodes");
    broker_follow(&node->broker, &node->catalogue);
    return true;
}

uint64_t node_poll(struct node *node)
{
    /* The next write starts before the last one's answers are sent, so that the two overlap. */
    store_poll(&node->store);
    uint64_t consensus_ms = consensus_poll(node->consensus);
    uint64_t broker_ms = broker_poll(&node->broker);
    uint64_t store_ms = store_poll(&node->store);
    return MIN(store_ms, MIN(consensus_ms, broker_ms));
}

void node_free(struct node *node)
{
    store_close(&node->store);
    broker_free(&node->broker);
    consensus_free(node->consensus);
    catalogue_free(&node->catalogue);
}

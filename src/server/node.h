/* node.h: the core and its store, wired together. It knows no loop, thread, socket or real disk, so
 * the server and the simulation run the same node. */
#ifndef LEAT_SERVER_NODE_H
#define LEAT_SERVER_NODE_H
#include "gateway/gateway.h"
#include "moves/moves.h"
#include "replication/replicator.h"
#include "store/store.h"

/* All of it must outlive the node. */
struct node_parts {
    struct host *host;
    struct fs *fs;
    struct executor *executor;
    struct store_limits limits;
    struct consensus_options consensus;
    struct objects *objects; /* Or NULL. */
    struct master_key master;
};

/* It must not move after node_init. */
struct node {
    struct catalogue catalogue;
    struct consensus *consensus;
    struct cluster cluster;
    struct broker broker;
    struct gateway gateway;
    struct mover moves;
    struct replicator replicator;
    struct store store;
};

void node_init(struct node *node, const struct node_parts *parts);
/* Blocks. It may run on another thread, if nothing else touches the node meanwhile. A node that is
 * alone serves from here on; any other, once it has met its cluster and caught up. */
bool node_recover(struct node *node, struct error *error);
/* After that. `network` may be NULL, and is borrowed until node_disconnect. */
void node_meet_cluster(struct node *node, const struct cluster_options *options,
                       struct network *network);
/* Call it after each round of inputs. Returns when to call again, on the steady clock. */
uint64_t node_poll(struct node *node);
/* A stop is near: it ends long polls, and gives away what it leads. Go on polling until it has
 * handed over, or for as long as that is worth. */
void node_leave(struct node *node);
bool node_has_handed_over(const struct node *node);
/* Closes its channels, so that no more work comes from other nodes. */
void node_disconnect(struct node *node);
/* Ends the commands that are still open. No job may be running. */
void node_free(struct node *node);

static inline bool node_is_serving(const struct node *node)
{
    return node->broker.catalogue != NULL;
}
#endif

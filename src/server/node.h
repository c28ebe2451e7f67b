/* node.h: the core and its store, wired together. It knows no loop, thread or real disk, so the
 * server and the simulation run the same node. */
#ifndef LEAT_SERVER_NODE_H
#define LEAT_SERVER_NODE_H
#include "store/store.h"

/* All of it must outlive the node. */
struct node_parts {
    struct host *host;
    struct fs *fs;
    struct executor *executor;
    struct store_limits limits;
    struct consensus_options consensus;
};

/* It must not move after node_init. */
struct node {
    struct catalogue catalogue;
    struct consensus *consensus;
    struct broker broker;
    struct store store;
};

void node_init(struct node *node, const struct node_parts *parts);
/* Blocks. It may run on another thread, if nothing else touches the node meanwhile. */
bool node_recover(struct node *node, struct error *error);
/* Call it after each round of inputs. Returns when to call again, on the steady clock. */
uint64_t node_poll(struct node *node);
/* No command may be open, and no job running. */
void node_free(struct node *node);
#endif

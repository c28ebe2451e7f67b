/* audit.h: how every scenario begins and ends. */
#ifndef LEAT_TESTS_CLUSTER_AUDIT_H
#define LEAT_TESTS_CLUSTER_AUDIT_H
#include "sim/cluster/world.h"

/* A cluster of three or more, with topics and busy clients. */
struct world *world_in_use(uint64_t seed);
/* Ends every fault, and starts every node. */
void world_heal(struct world *world);
/* In convergence.c. Stops the clients, and waits until the cluster has nothing left to do. */
void audit_convergence(struct world *world);
/* Heals, restarts, checks all that is stored and delivered against the ledger, and frees it. */
void audit_and_end(struct world *world);
#endif

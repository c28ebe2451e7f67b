/* audit.h: how every scenario begins and ends. */
#ifndef LEAT_TESTS_CLUSTER_AUDIT_H
#define LEAT_TESTS_CLUSTER_AUDIT_H
#include "sim/cluster/world.h"

/* A cluster of three or more, all of which have joined. It has no topics. */
struct world *world_formed(uint64_t seed, struct recipe recipe);
/* A cluster of three or more, with topics and busy clients. */
struct world *world_of(uint64_t seed, struct recipe recipe);
/* Seeds take turns: some topics are replicated, or all, or none. */
struct world *world_in_use(uint64_t seed);
/* The same, for a fault that needs an unreplicated topic. */
struct world *world_with_single_sources(uint64_t seed);
/* Ends every fault, and starts every node. */
void world_heal(struct world *world);
void audit_await_answers(struct world *world);
/* NULL if there is none. The cluster must be at rest. */
struct partition *audit_owned_partition(struct world *world, struct partition_id id,
                                        struct site **owner);
/* Whether all that the topic has committed is acked. */
bool audit_is_drained(struct world *world, uint64_t topic_id, uint32_t partitions);
/* In convergence.c. Stops the clients, and waits until the cluster has nothing left to do. */
void audit_convergence(struct world *world);
/* NULL if they are as many as the topic asks for, in sync, and led. Else what is amiss. */
const char *audit_copies_unrest(const struct copies *copies, const struct topic_config *topic);
/* The same for all that a node has of any partition. */
const char *audit_partitions_unrest(const struct node *node);
/* In audit_balance.c. NULL, or what could be spread better. */
const char *audit_imbalance(const struct catalogue *catalogue);
/* In audit_copies.c. At rest, all copies of a partition must hold the same. */
void audit_copies(struct world *world);
/* The scrub that follows a start must mend all rot. */
void audit_await_scrubs(struct world *world);
/* Heals, restarts, checks all that is stored and delivered against the ledger, and frees it. */
void audit_and_end(struct world *world);
#endif

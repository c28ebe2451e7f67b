/* controller.h: what the leader decides: who is dead, who votes, what moves, and who may leave. It
 * keeps nothing that a successor would need. */
#ifndef LEAT_CLUSTER_CONTROLLER_H
#define LEAT_CLUSTER_CONTROLLER_H
#include "cluster/cluster.h"

uint64_t controller_poll(struct cluster *cluster);
/* Does nothing while its last proposal is open. */
void controller_propose(struct cluster *cluster, const struct meta_command *command);

/* These work on any node. */
/* Whether the leader has led for long enough to know who can be reached. */
bool controller_is_settled(const struct cluster *cluster);
/* By the id in its address; or NULL. */
const struct raft_server *controller_server_named(const struct cluster *cluster, struct slice name);
bool controller_is_voter(const struct cluster *cluster, uint32_t number);
/* Whether most of the other voters are alive. */
bool controller_keeps_quorum_without(const struct cluster *cluster, uint32_t number);

/* In departures.c. The bits of the hindrances that refuse a decommission. */
uint32_t departures_refusals(const struct cluster *cluster, const struct member *member);
/* Takes a draining member one step towards its removal. */
void departures_step(struct cluster *cluster, const struct member *member);
void departures_free(struct cluster *cluster);

#endif

/* elections.h: the controller gives each replicated partition a leader that is in reach, and
 * spreads the leaderships. It decides for many partitions in one command. */
#ifndef LEAT_CLUSTER_ELECTIONS_H
#define LEAT_CLUSTER_ELECTIONS_H
#include "cluster/consensus.h"

struct cluster;

struct elections {
    struct proposal proposal;
    bool is_proposing;
    uint64_t applied; /* These three are of the last walk. */
    uint64_t walked_ms;
    uint64_t roll;             /* A digest of the members that were in reach. */
    uint64_t walk_ms;          /* When the next is due, or NEVER. */
    uint64_t waiting_since_ms; /* For a copy in reach to report its tip, or 0. */
    uint64_t balance_ms;
    uint64_t balanced_applied;
};

void elections_poll(struct cluster *cluster, uint64_t now_ms);

#endif

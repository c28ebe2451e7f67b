/* node_refusals.h: logs refused handshakes, without repeating itself as fast as nodes redial. */
#ifndef LEAT_NET_NODE_REFUSALS_H
#define LEAT_NET_NODE_REFUSALS_H
#include "net/node_trust.h"

/* For each role: the most lines in one quiet period, all of them different. */
#define NODE_REFUSAL_LINES_MAX 16
#define NODE_REFUSAL_QUIET_MS 10000

struct node_refusal {
    uint32_t digest;
    uint64_t quiet_until_ms;
};

struct node_refusals {
    struct logger *logger;
    struct node_refusal dialled[NODE_REFUSAL_LINES_MAX];
    struct node_refusal accepted[NODE_REFUSAL_LINES_MAX];
};

/* `role` is this node's. */
void node_refusals_log(struct node_refusals *refusals, enum node_role role, const char *address,
                       const char *reason, uint64_t now_ms);
#endif

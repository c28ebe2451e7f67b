/* joining.h: how a node founds a cluster or is admitted to one, and checks in after each start. */
#ifndef LEAT_CLUSTER_JOINING_H
#define LEAT_CLUSTER_JOINING_H
#include "cluster/cluster.h"

/* Sent by number. */
enum join_verdict {
    JOIN_UNFORMED, /* The one who answers knows of no cluster. */
    JOIN_WAIT,     /* The text names the leader, as id@host:port, or is empty. */
    JOIN_ADMITTED,
    JOIN_REMOVED,
    JOIN_REFUSED, /* The text says why. */
    JOIN_VERDICT_COUNT,
};

struct join_request {
    bool has_log;
    struct slice url;
    uint64_t rival_log_id; /* As a leader last told it, or 0. */
};

struct join_answer {
    enum join_verdict verdict;
    uint32_t number;
    uint64_t cluster_id;
    struct slice text;
    uint64_t rival_log_id; /* Of the member whose place the asker would take, or 0. */
};

void joining_start(struct cluster *cluster);
uint64_t joining_poll(struct cluster *cluster);
void joining_note_removal(struct cluster *cluster);

/* The leader's side, in admission.c. Each time that it is asked, it takes one step. */
struct join_answer admission_judge(struct cluster *cluster, const struct peer *peer,
                                   const struct join_request *request);
#endif

/* cluster.h: this node as one of several: its peers, its way in, and the leader's work. */
#ifndef LEAT_CLUSTER_CLUSTER_H
#define LEAT_CLUSTER_CLUSTER_H
#include "base/bucket.h"
#include "cluster/balance.h"
#include "cluster/consensus.h"
#include "cluster/copy_balance.h"
#include "cluster/elections.h"
#include "cluster/rpc.h"
#include "meta/members.h"

/* Its texts are never NULL, and outlive the cluster. */
struct cluster_options {
    const char *name;
    const char *address;      /* That others dial. Empty if they cannot. */
    const char *url;          /* Of its API. */
    const char *rack;         /* Or empty; or NULL. */
    const char *const *peers; /* Each as id@host:port. */
    size_t peer_count;
    const char *const *founders; /* The ids among them that vote first; with none, all do. */
    size_t founder_count;
    const char *join; /* The address of any member, or empty. */
    uint64_t dead_after_ms;
    uint64_t move_bytes_per_second; /* 0 is no cap. */
};

struct joining {
    struct canvass round;
    uint64_t round_ms;
    size_t unformed_count; /* Of this round. */
    uint64_t rival_log_id; /* See joining.h. */
    bool saw_cluster;
    bool was_refused;
    struct proposal check_in;
    bool is_checking_in;
    uint64_t check_in_ms;
};

struct controller {
    struct proposal proposal; /* It makes one change at a time. */
    bool is_proposing;
    uint64_t tick_ms;
    uint64_t applied;
    uint64_t plan_ms;
    uint64_t receivers; /* A digest of those that can take partitions. */
    struct balance balance;
    struct copy_balance copy_balance;
    uint64_t count_ms; /* When those must count anew. */
    bool has_more_moves;
    uint64_t removal_ms; /* When a removed member has had the time to hear of it; or 0. */
    ARRAY(struct backlog_inquiry *) inquiries;
    struct elections elections;
};

struct cluster {
    struct host *host;
    struct catalogue *catalogue;
    struct consensus *consensus;
    struct cluster_options options;
    struct peers peers;
    struct joining joining;
    struct controller controller;
    struct bucket copying; /* What this node takes in from moves, and for copies that catch up. */

    uint64_t started_ms;
    uint64_t seen_applied;
    uint64_t caught_up_ms; /* NEVER until the catalogue has all that was committed at the start. */
    bool is_started;
    bool has_checked_in;
    bool is_removed;
    bool is_leaving;
};

/* What a node has yet to hand to others: the answer to WIRE_BACKLOG. */
struct backlog {
    bool is_draining;
    uint32_t drain_number;
    uint64_t produces;
    uint64_t records;
};

void cluster_init(struct cluster *cluster, struct host *host, struct catalogue *catalogue,
                  struct consensus *consensus);
/* Once consensus has started. `network` is NULL for a node that must stay alone. */
void cluster_start(struct cluster *cluster, const struct cluster_options *options,
                   struct network *network);
uint64_t cluster_poll(struct cluster *cluster);
/* A stop is near: from now on it gives away any leadership that it has. */
void cluster_leave(struct cluster *cluster);
/* Whether it is the leader, and another could be. */
bool cluster_must_hand_over(const struct cluster *cluster);
/* Does nothing unless that is so. */
void cluster_hand_over(struct cluster *cluster);
void cluster_free(struct cluster *cluster);

/* NULL if it is, and else why not. */
const char *cluster_unreadiness(const struct cluster *cluster);
/* Briefly true while a first voter has yet to check in. */
bool cluster_is_forming(const struct cluster *cluster);
/* NULL for this node, or one that is no member. */
struct peer *cluster_peer(const struct cluster *cluster, uint32_t member);
/* This node is. */
bool cluster_can_reach(const struct cluster *cluster, uint32_t member);
uint64_t cluster_silence_ms(const struct cluster *cluster, uint32_t member);
/* In reach, and not yet suspiciously silent. */
bool cluster_hears_from(const struct cluster *cluster, uint32_t member);
/* Asks every other member that can be reached. */
void cluster_ask_all(struct cluster *cluster, struct canvass *canvass, enum wire_kind kind,
                     struct slice body, uint64_t timeout_ms);
void cluster_charge_copying(struct cluster *cluster, size_t bytes);
/* How long to wait before more is taken in, and how much at a time; 0 without a cap. */
uint64_t cluster_copying_pause_ms(const struct cluster *cluster, uint64_t now_ms);
uint64_t cluster_copying_bytes(const struct cluster *cluster);

void backlog_code(struct codec *codec, struct backlog *backlog);

static inline uint32_t cluster_self(const struct cluster *cluster)
{
    return consensus_identity(cluster->consensus)->number;
}

static inline bool cluster_has_caught_up(const struct cluster *cluster)
{
    return cluster->caught_up_ms != NEVER;
}

/* For this long, a move's other end must be silent before it is given up on. */
static inline uint64_t cluster_give_up_ms(const struct cluster *cluster)
{
    return 4 * cluster->options.dead_after_ms;
}
#endif

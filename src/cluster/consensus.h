/* consensus.h: drives libraft, and applies what it commits to the catalogue. A single node is a
 * cluster of one voter. It does no I/O: the store takes its writes, and its post the messages. */
#ifndef LEAT_CLUSTER_CONSENSUS_H
#define LEAT_CLUSTER_CONSENSUS_H
#include "base/host.h"
#include "base/list.h"
#include "cluster/raft_log.h"

/* Whatever the counts below say, the log is bounded in bytes: a schema makes a large entry. */
#define SNAPSHOT_AFTER_BYTES (32 * MIB) /* Or the last snapshot's size, if that is more. */
#define TRAILING_BYTES_MAX (8 * MIB)
/* How long a proposal looks for a leader, and waits for its outcome. A sole voter has no limit. */
#define PROPOSAL_SEARCH_MS 2500
#define PROPOSAL_PATIENCE_MS 8000
#define ROLE_NONE (-1)

struct consensus_options {
    const char *node_id;
    uint64_t snapshot_threshold;   /* Entries between snapshots. */
    uint64_t snapshot_interval_ms; /* How often that is checked. */
    uint64_t trailing_entries;     /* Kept behind a snapshot. */
    bool awaits_others;            /* With an empty disk, it founds no cluster of its own. */
};

struct proposal {
    /* Called exactly once, maybe before consensus_propose returns. `topic` is as catalogue_apply
     * gives it, and is borrowed for the call. */
    void (*done)(struct proposal *proposal, enum meta_result result,
                 const struct topic_config *topic);
    bool is_leaders_own; /* It rests on what this leader knows, so no later one gets it. */

    /* Consensus's own. */
    struct list link;
    struct buffer bytes;
    uint64_t ticket;
    uint64_t term; /* Whose leader has it, or 0. */
    uint64_t started_ms;
    uint64_t retry_ms;
};

/* Metadata records to make durable. */
struct consensus_write {
    struct buffer records;
    bool replaces_all; /* They take the place of the whole log, rather than follow it. */
    bool purges;       /* No older copy of it may stay, as that has keys which were erased. */
};

struct consensus_post {
    /* `address` is id@host:port, and may be out of date. False if the message did not leave. */
    bool (*send)(void *context, uint32_t number, const char *address, struct slice message,
                 bool is_bulk);
    void *context;
};

struct consensus_status {
    const char *state; /* "follower", "candidate" or "leader". */
    bool has_log;      /* It has founded a cluster, or was admitted to one. */
    bool is_alone;     /* It is the only server, and so has all that was ever committed. */
    bool is_leader;
    uint32_t leader;          /* 0 if there is none, or it has been silent for seconds. */
    uint64_t leader_heard_ms; /* When it last heard from one, or was one. */
    uint64_t leading_since_ms;
    uint64_t term;
    uint64_t applied;
    bool is_reconfiguring;
    unsigned voters;
    unsigned nonvoters;
};

struct consensus;

/* Borrows `host`, `catalogue` and the node id until consensus_free. */
struct consensus *consensus_new(struct host *host, struct catalogue *catalogue,
                                const struct consensus_options *options);
/* `records` is what the store found, and `damaged` says that some were lost between them. */
bool consensus_start(struct consensus *consensus, struct slice records, bool damaged,
                     struct error *error);
void consensus_free(struct consensus *consensus);

/* On any node: it finds its way to the leader, and ends when this node has applied it. */
void consensus_propose(struct consensus *consensus, const struct meta_command *command,
                       struct proposal *proposal);
/* Ends every open proposal with META_NO_LEADER, and takes no further part. */
void consensus_abandon(struct consensus *consensus);
/* Runs what is due, and returns when to call again. */
uint64_t consensus_poll(struct consensus *consensus);
struct consensus_status consensus_status(const struct consensus *consensus);
/* Of its log, committed or not. */
uint64_t consensus_last_index(const struct consensus *consensus);
/* These two stay up to date. */
const uint64_t *consensus_applied(const struct consensus *consensus);
const struct identity *consensus_identity(const struct consensus *consensus);

/* Whether its disk holds none of the data keys whose erasure it has applied. */
bool consensus_has_purged(const struct consensus *consensus);

/* One write at a time. The caller owns its records. */
bool consensus_take_write(struct consensus *consensus, struct consensus_write *write);
void consensus_write_done(struct consensus *consensus);
/* While set, only deletions are proposed: they get the log's last room. */
void consensus_set_short_of_space(struct consensus *consensus, bool short_of_space);

void consensus_set_post(struct consensus *consensus, struct consensus_post post);
/* `address` is the sender's, as id@host:port. False if the message cannot be read. */
bool consensus_receive(struct consensus *consensus, const char *address, struct slice message);

/* These two give a log to a node that has none. All founders must name the same voters in the same
 * order; they are numbered from 1. */
void consensus_found(struct consensus *consensus, const char *const *voters, size_t count,
                     uint32_t own_number);
void consensus_enter(struct consensus *consensus, uint32_t number, uint64_t cluster_id);

/* The newest list, which may not be committed yet. Valid until the next input. */
const struct raft_configuration *consensus_servers(const struct consensus *consensus);
/* NULL if it is not in that list. */
const struct raft_server *consensus_server(const struct consensus *consensus, uint32_t number);

/* The rest is for a leader. */
/* Adds a server, gives it another role, or with ROLE_NONE removes it. False if it must wait. */
bool consensus_set_role(struct consensus *consensus, uint32_t number, const char *address,
                        int role);
/* Takes a sole voter to three in one change. False if it must wait. */
bool consensus_share_vote(struct consensus *consensus, uint32_t second, uint32_t third);
/* The cluster uses formats that are newer than this program's. It applies nothing from there on,
 * since it would skip what it cannot read, and the node must stop. */
bool consensus_is_outgrown(const struct consensus *consensus);
/* How far the server's log is known to match this one. */
uint64_t consensus_matched(const struct consensus *consensus, uint32_t number);
/* Whether it is known to have all that this one has applied. */
bool consensus_is_level(const struct consensus *consensus, uint32_t number);
/* Asks that voter to take over. */
void consensus_hand_over(struct consensus *consensus, uint32_t number);
#endif

/* consensus.h: drives libraft, and applies what it commits to the catalogue. A single node is a
 * cluster of one voter. It does no I/O: the store takes its writes, and reports them done. */
#ifndef LEAT_CLUSTER_CONSENSUS_H
#define LEAT_CLUSTER_CONSENSUS_H
#include "base/host.h"
#include "base/list.h"
#include "meta/catalogue.h"

/* Whatever the counts below say, the log is bounded in bytes: a schema makes a large entry. */
#define SNAPSHOT_AFTER_BYTES (32 * MIB) /* Or the last snapshot's size, if that is more. */
#define TRAILING_BYTES_MAX (8 * MIB)

struct consensus_options {
    const char *node_id;
    uint64_t snapshot_threshold;   /* Entries between snapshots. */
    uint64_t snapshot_interval_ms; /* How often that is checked. */
    uint64_t trailing_entries;     /* Kept behind a snapshot. */
};

struct proposal {
    /* Called exactly once, maybe before consensus_propose returns. `topic` is as catalogue_apply
     * gives it, and is borrowed for the call. */
    void (*done)(struct proposal *proposal, enum meta_result result,
                 const struct topic_config *topic);
    struct list link;
    uint64_t index;
};

/* Metadata records to make durable. */
struct consensus_write {
    struct buffer records;
    bool replaces_all; /* They take the place of the whole log, rather than follow it. */
    uint64_t last_index;
};

struct consensus_status {
    const char *state; /* "follower", "candidate" or "leader". */
    bool has_leader;
    bool caught_up; /* The catalogue holds all that was committed before this start. */
    uint64_t term;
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

void consensus_propose(struct consensus *consensus, const struct meta_command *command,
                       struct proposal *proposal);
/* Ends every open proposal with META_NO_LEADER, and refuses later ones. */
void consensus_abandon(struct consensus *consensus);
/* Runs what is due, and returns when to call again. */
uint64_t consensus_poll(struct consensus *consensus);
struct consensus_status consensus_status(struct consensus *consensus);

/* One write at a time. The caller owns its records. */
bool consensus_take_write(struct consensus *consensus, struct consensus_write *write);
void consensus_write_done(struct consensus *consensus, const struct consensus_write *write);
/* While set, only deletions are proposed: they get the log's last room. */
void consensus_set_short_of_space(struct consensus *consensus, bool short_of_space);
#endif

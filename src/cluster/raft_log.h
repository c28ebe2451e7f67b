/* raft_log.h: what Raft must remember, in memory, and its form as metadata records. */
#ifndef LEAT_CLUSTER_RAFT_LOG_H
#define LEAT_CLUSTER_RAFT_LOG_H
#include <raft.h>

#include "format/meta_record.h"
#include "meta/catalogue.h"

struct identity {
    uint64_t log_id;     /* Drawn when the log is begun. */
    uint64_t cluster_id; /* 0 until it is known that the node belongs with others. */
    uint32_t number;     /* 0 until it has founded a cluster, or was admitted to one. */
};

struct raft_log {
    struct identity identity;
    raft_term term;
    raft_id voted_for;
    struct {
        raft_index index; /* 0 while there is none. */
        raft_term term;
        raft_index configuration_index;
        struct buffer configuration;
    } snapshot;
    raft_index first_index; /* Of entries[0]. It may lie inside the snapshot. */
    ARRAY(struct raft_entry) entries;
};

/* Takes in stored records, oldest first. The snapshot's state goes straight into `catalogue`. */
void raft_log_load(struct raft_log *log, struct slice records, struct catalogue *catalogue);
/* Copies the entry in, and drops any that were at or after `index`. Entries that damage took
 * before it become barriers, which change nothing. */
void raft_log_put(struct raft_log *log, raft_index index, const struct raft_entry *entry);
const struct raft_entry *raft_log_get(const struct raft_log *log, raft_index index);
raft_index raft_log_last_index(const struct raft_log *log);
void raft_log_drop_first(struct raft_log *log, size_t count);
void raft_log_free(struct raft_log *log);

void raft_log_write_identity(const struct raft_log *log, struct buffer *records);
void raft_log_write_vote(const struct raft_log *log, struct buffer *records);
void raft_log_write_entries(const struct raft_log *log, raft_index first, struct buffer *records);
/* The catalogue, as the records of a snapshot at `index`. */
void raft_log_write_state(const struct catalogue *catalogue, raft_index index,
                          struct buffer *records);
/* Everything. `catalogue` must be at the snapshot's index. */
void raft_log_write_all(const struct raft_log *log, const struct catalogue *catalogue,
                        struct buffer *records);

struct outcome {
    uint64_t ticket;
    enum meta_result result;
    const struct topic_config *topic; /* As catalogue_apply gives it. */
};

/* Applies an entry's command. Other entries, and unreadable ones, change nothing. */
struct outcome raft_entry_apply(const struct raft_entry *entry, struct catalogue *catalogue);
#endif

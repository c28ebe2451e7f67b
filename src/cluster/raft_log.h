/* raft_log.h: what Raft must remember, in memory, and its form as metadata records. */
#ifndef LEAT_CLUSTER_RAFT_LOG_H
#define LEAT_CLUSTER_RAFT_LOG_H
#include <raft.h>

#include "format/meta_record.h"
#include "meta/catalogue.h"

struct raft_log {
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

void raft_log_write_vote(const struct raft_log *log, struct buffer *records);
void raft_log_write_entries(const struct raft_log *log, raft_index first, struct buffer *records);
/* Everything. `catalogue` must be at the snapshot's index. */
void raft_log_write_all(const struct raft_log *log, const struct catalogue *catalogue,
                        struct buffer *records);

/* Applies an entry's command. Other entries, and unreadable ones, change nothing. */
enum meta_result raft_entry_apply(const struct raft_entry *entry, struct catalogue *catalogue,
                                  const struct topic_config **topic);
#endif

/* consensus_snapshots.c: keeps Raft's log short, and takes in a leader's snapshot. */
#include "base/invariant.h"
#include "cluster/consensus_parts.h"

void snapshots_note_servers(struct consensus *consensus, const struct raft_configuration *servers,
                            raft_index index)
{
    struct raft_buffer encoded;
    INVARIANT(raft_configuration_encode(servers, &encoded) == 0);
    consensus->applied_servers.size = 0;
    buffer_put(&consensus->applied_servers, (struct slice){encoded.base, encoded.len});
    consensus->applied_servers_index = index;
    raft_free(encoded.base);
}

static bool must_purge(const struct consensus *consensus)
{
    return consensus->purged_erasures != consensus->catalogue->keyring.erasures;
}

bool consensus_has_purged(const struct consensus *consensus)
{
    return !must_purge(consensus) && consensus->writes_done >= consensus->purge_write;
}

void snapshots_note_rewrite(struct consensus *consensus)
{
    if (!must_purge(consensus))
        return;
    consensus->purged_erasures = consensus->catalogue->keyring.erasures;
    consensus->purge_write = consensus->writes_taken + 1;
    consensus->unwritten.purges = true;
}

void snapshots_set(struct consensus *consensus)
{
    struct raft_log *log = &consensus->log;
    log->snapshot.index = consensus->applied;
    log->snapshot.term = consensus->applied_term;
    log->snapshot.configuration_index = consensus->applied_servers_index;
    log->snapshot.configuration.size = 0;
    buffer_put(&log->snapshot.configuration, buffer_slice(&consensus->applied_servers));

    consensus->unwritten.records.size = 0;
    consensus->unwritten.replaces_all = true;
    raft_log_write_all(log, consensus->catalogue, &consensus->unwritten.records);
    consensus->snapshot_bytes = consensus->unwritten.records.size;
    consensus->bytes_since_snapshot = 0;
    snapshots_note_rewrite(consensus);
}

bool snapshots_describe(const struct raft_log *log, struct raft_snapshot_metadata *metadata)
{
    *metadata = (struct raft_snapshot_metadata){
        .index = log->snapshot.index,
        .term = log->snapshot.term,
        .configuration_index = log->snapshot.configuration_index,
    };
    struct raft_buffer encoded = {log->snapshot.configuration.data,
                                  log->snapshot.configuration.size};
    return raft_configuration_decode(&encoded, &metadata->configuration) == 0;
}

static uint64_t count_trailing(const struct consensus *consensus, uint64_t covered)
{
    uint64_t count = 0;
    for (size_t bytes = 0; count < MIN(covered, consensus->options.trailing_entries); count++) {
        bytes += raft_log_get(&consensus->log, consensus->applied - count)->buf.len;
        if (bytes > TRAILING_BYTES_MAX)
            break;
    }
    return count;
}

static void take(struct consensus *consensus)
{
    struct raft_log *log = &consensus->log;
    uint64_t covered = consensus->applied - log->first_index + 1;
    /* The entry that added a key has it too. */
    uint64_t trailing = must_purge(consensus) ? 0 : count_trailing(consensus, covered);
    raft_log_drop_first(log, covered - trailing);
    snapshots_set(consensus);

    struct raft_event event = {.type = RAFT_SNAPSHOT, .snapshot.trailing = (unsigned)trailing};
    INVARIANT(snapshots_describe(log, &event.snapshot.metadata));
    INVARIANT(consensus_step(consensus, &event) == 0);
}

void snapshots_poll(struct consensus *consensus, uint64_t now_ms)
{
    bool is_due =
        (must_purge(consensus) && consensus->writes_done >= consensus->purge_write) ||
        consensus->bytes_since_snapshot > MAX(SNAPSHOT_AFTER_BYTES, consensus->snapshot_bytes);
    if (now_ms >= consensus->snapshot_check_ms) {
        consensus->snapshot_check_ms = now_ms + consensus->options.snapshot_interval_ms;
        is_due |= consensus->applied - consensus->log.snapshot.index >=
                  consensus->options.snapshot_threshold;
    }
    /* Raft must still know the entries that it has yet to be told are stored. */
    if (is_due && consensus->raft.last_stored >= consensus->applied)
        take(consensus);
}

void snapshots_install(struct consensus *consensus, struct raft_snapshot_metadata *metadata,
                       struct slice state)
{
    struct raft_log *log = &consensus->log;
    raft_log_drop_first(log, log->entries.count);
    snapshots_note_servers(consensus, &metadata->configuration, metadata->configuration_index);
    raft_configuration_close(&metadata->configuration);
    consensus->applied = metadata->index;
    consensus->applied_term = metadata->term;

    struct catalogue fresh;
    struct raft_log scratch = {0};
    catalogue_init(&fresh);
    raft_log_load(&scratch, state, &fresh);
    raft_log_free(&scratch);
    catalogue_replace(consensus->catalogue, &fresh);

    snapshots_set(consensus);
    consensus->install_write = consensus->writes_taken + 1;
    proposals_lose_track(consensus);
}

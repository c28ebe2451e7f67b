#include "cluster/consensus.h"

#include "base/invariant.h"
#include "base/memory.h"
#include "cluster/raft_log.h"

#define FOUNDER_ID 1

struct consensus {
    struct host *host;
    struct catalogue *catalogue;
    struct consensus_options options;
    struct raft raft;
    struct raft_log log;
    raft_index applied;
    raft_index persisted;
    raft_index index_at_start;
    struct list proposals; /* In index order. */
    struct consensus_write unwritten;
    uint64_t snapshot_check_ms;
    size_t snapshot_bytes;
    size_t bytes_since_snapshot;
    bool short_of_space;
    bool abandoned;
};

struct consensus *consensus_new(struct host *host, struct catalogue *catalogue,
                                const struct consensus_options *options)
{
    struct consensus *consensus = NEW(struct consensus);
    consensus->host = host;
    consensus->catalogue = catalogue;
    consensus->options = *options;
    list_init(&consensus->proposals);

    INVARIANT(raft_init(&consensus->raft, NULL, NULL, FOUNDER_ID, options->node_id) == 0);
    raft_seed(&consensus->raft, (unsigned)host->random(host));
    raft_set_pre_vote(&consensus->raft, true);
    /* Raft's own check would refuse deletions too, just when they are needed. */
    raft_set_capacity_threshold(&consensus->raft, 0);
    return consensus;
}

void consensus_free(struct consensus *consensus)
{
    raft_close(&consensus->raft, NULL);
    raft_log_free(&consensus->log);
    buffer_free(&consensus->unwritten.records);
    free(consensus);
}

static void apply_committed(struct consensus *consensus)
{
    while (consensus->applied < raft_commit_index(&consensus->raft)) {
        const struct topic_config *topic;
        const struct raft_entry *entry = raft_log_get(&consensus->log, ++consensus->applied);
        enum meta_result result = raft_entry_apply(entry, consensus->catalogue, &topic);
        consensus->bytes_since_snapshot += entry->buf.len;

        struct proposal *proposal = LIST_FIRST_OF(&consensus->proposals, struct proposal, link);
        if (proposal && proposal->index == consensus->applied) {
            list_remove(&proposal->link);
            proposal->done(proposal, result, topic);
        }
    }
}

static int step(struct consensus *consensus, struct raft_event *event)
{
    struct raft_update update;
    event->time = host_steady_ms(consensus->host);
    int status = raft_step(&consensus->raft, event, &update);
    if (status != 0)
        return status;

    struct raft_log *log = &consensus->log;
    if (update.flags & (RAFT_UPDATE_CURRENT_TERM | RAFT_UPDATE_VOTED_FOR)) {
        log->term = raft_current_term(&consensus->raft);
        log->voted_for = raft_voted_for(&consensus->raft);
        raft_log_write_vote(log, &consensus->unwritten.records);
    }
    if (update.flags & RAFT_UPDATE_ENTRIES) {
        for (unsigned i = 0; i < update.entries.n; i++)
            raft_log_put(log, update.entries.index + i, &update.entries.batch[i]);
        raft_log_write_entries(log, update.entries.index, &consensus->unwritten.records);
    }
    /* A sole voter has nobody to send to, or to get a snapshot from. */
    INVARIANT(!(update.flags & (RAFT_UPDATE_MESSAGES | RAFT_UPDATE_SNAPSHOT)));
    return 0;
}

static void set_snapshot(struct consensus *consensus, raft_term term,
                         const struct raft_configuration *configuration)
{
    struct raft_log *log = &consensus->log;
    struct raft_buffer encoded;
    INVARIANT(raft_configuration_encode(configuration, &encoded) == 0);
    log->snapshot.index = consensus->applied;
    log->snapshot.term = term;
    log->snapshot.configuration.size = 0;
    buffer_put(&log->snapshot.configuration, (struct slice){encoded.base, encoded.len});
    raft_free(encoded.base);

    consensus->unwritten.records.size = 0;
    consensus->unwritten.replaces_all = true;
    raft_log_write_all(log, consensus->catalogue, &consensus->unwritten.records);
    consensus->snapshot_bytes = consensus->unwritten.records.size;
    consensus->bytes_since_snapshot = 0;
}

/* Raft takes over the configuration in what this returns. */
static bool describe_snapshot(const struct raft_log *log, struct raft_snapshot_metadata *metadata)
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

/* Starts a new history from whatever survived: nothing on a new node, and on a damaged one the
 * commands that could be read. A sole voter commits all that it stores, so all of them count. */
static void found_cluster(struct consensus *consensus)
{
    struct raft_log *log = &consensus->log;
    const struct topic_config *topic;
    for (size_t i = 0; i < log->entries.count; i++) {
        if (log->first_index + i > log->snapshot.index)
            raft_entry_apply(&log->entries.items[i], consensus->catalogue, &topic);
    }
    raft_log_drop_first(log, log->entries.count);
    log->term = consensus->applied = log->snapshot.configuration_index = 1;
    log->voted_for = 0;

    struct raft_configuration configuration;
    raft_configuration_init(&configuration);
    INVARIANT(raft_configuration_add(&configuration, FOUNDER_ID, consensus->options.node_id,
                                     RAFT_VOTER) == 0);
    set_snapshot(consensus, log->term, &configuration);
    raft_configuration_close(&configuration);
}

bool consensus_start(struct consensus *consensus, struct slice records, bool damaged,
                     struct error *error)
{
    struct raft_log *log = &consensus->log;
    raft_log_load(log, records, consensus->catalogue);
    if (damaged || log->snapshot.configuration.size == 0)
        found_cluster(consensus);
    consensus->applied = log->snapshot.index;
    consensus->index_at_start = consensus->persisted = raft_log_last_index(log);

    struct raft_snapshot_metadata snapshot;
    if (!describe_snapshot(log, &snapshot))
        return error_set(error, "the metadata's list of members cannot be read");
    struct raft_event event = {
        .type = RAFT_START,
        .start = {.term = log->term,
                  .voted_for = log->voted_for,
                  .metadata = &snapshot,
                  .start_index = log->entries.count ? log->first_index : snapshot.index + 1,
                  .entries = log->entries.items,
                  .n_entries = (unsigned)log->entries.count},
    };
    int status = step(consensus, &event);
    if (status != 0) {
        /* Raft may have freed them. */
        memset(&log->entries, 0, sizeof log->entries);
        return error_set(error, "starting Raft failed: %s", raft_strerror(status));
    }
    apply_committed(consensus);
    return true;
}

/* A change to a user may take a right or a leaked password away, which must not wait for room. */
static bool is_removal(enum meta_command_kind kind)
{
    return kind == META_DELETE_TOPIC || kind == META_DETACH || kind == META_DELETE_ROUTE ||
           kind == META_DELETE_NAMESPACE || kind == META_UPDATE_USER || kind == META_DELETE_USER ||
           kind == META_REVOKE_TOKEN;
}

void consensus_propose(struct consensus *consensus, const struct meta_command *command,
                       struct proposal *proposal)
{
    if (consensus->short_of_space && !is_removal(command->kind)) {
        proposal->done(proposal, META_NO_SPACE, NULL);
        return;
    }
    struct buffer bytes = {0};
    meta_command_put(&bytes, command);
    struct raft_entry entry = {.term = raft_current_term(&consensus->raft),
                               .type = RAFT_COMMAND,
                               .buf = {bytes.data, bytes.size},
                               .batch = bytes.data};
    struct raft_event event = {.type = RAFT_SUBMIT, .submit = {&entry, 1}};
    bool submitted = !consensus->abandoned && step(consensus, &event) == 0;
    buffer_free(&bytes);

    if (!submitted) {
        proposal->done(proposal, META_NO_LEADER, NULL);
        return;
    }
    proposal->index = raft_last_index(&consensus->raft);
    list_append(&consensus->proposals, &proposal->link);
}

void consensus_abandon(struct consensus *consensus)
{
    consensus->abandoned = true;
    LIST_EACH (link, &consensus->proposals) {
        struct proposal *proposal = CONTAINER_OF(link, struct proposal, link);
        list_remove(link);
        proposal->done(proposal, META_NO_LEADER, NULL);
    }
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

static void take_snapshot(struct consensus *consensus)
{
    struct raft_log *log = &consensus->log;
    raft_term term = raft_log_get(log, consensus->applied)->term;
    uint64_t covered = consensus->applied - log->first_index + 1;
    uint64_t trailing = count_trailing(consensus, covered);
    raft_log_drop_first(log, covered - trailing);
    log->snapshot.configuration_index = consensus->raft.configuration_committed_index;
    set_snapshot(consensus, term, &consensus->raft.configuration_committed);

    struct raft_event event = {.type = RAFT_SNAPSHOT, .snapshot.trailing = (unsigned)trailing};
    INVARIANT(describe_snapshot(log, &event.snapshot.metadata));
    INVARIANT(step(consensus, &event) == 0);
}

uint64_t consensus_poll(struct consensus *consensus)
{
    uint64_t now_ms = host_steady_ms(consensus->host);
    if (now_ms >= raft_timeout(&consensus->raft))
        INVARIANT(step(consensus, &(struct raft_event){.type = RAFT_TIMEOUT}) == 0);

    if (now_ms >= consensus->snapshot_check_ms) {
        consensus->snapshot_check_ms = now_ms + consensus->options.snapshot_interval_ms;
        if (consensus->applied - consensus->log.snapshot.index >=
            consensus->options.snapshot_threshold)
            take_snapshot(consensus);
    }
    if (consensus->bytes_since_snapshot > MAX(SNAPSHOT_AFTER_BYTES, consensus->snapshot_bytes))
        take_snapshot(consensus);
    return MIN(raft_timeout(&consensus->raft), consensus->snapshot_check_ms);
}

struct consensus_status consensus_status(struct consensus *consensus)
{
    struct raft *raft = &consensus->raft;
    raft_id leader;
    const char *address;
    raft_leader(raft, &leader, &address);
    struct consensus_status status = {
        .state = raft_state_name((int)raft_state(raft)),
        .has_leader = leader != 0,
        .caught_up = leader != 0 && consensus->applied >= consensus->index_at_start,
        .term = raft_current_term(raft),
    };
    for (unsigned i = 0; i < raft->configuration.n; i++)
        status.voters += raft->configuration.servers[i].role == RAFT_VOTER;
    status.nonvoters = raft->configuration.n - status.voters;
    return status;
}

bool consensus_take_write(struct consensus *consensus, struct consensus_write *write)
{
    if (consensus->unwritten.records.size == 0)
        return false;
    *write = consensus->unwritten;
    write->last_index = raft_log_last_index(&consensus->log);
    consensus->unwritten = (struct consensus_write){0};
    return true;
}

void consensus_write_done(struct consensus *consensus, const struct consensus_write *write)
{
    if (write->last_index <= consensus->persisted)
        return;
    consensus->persisted = write->last_index;
    struct raft_event event = {.type = RAFT_PERSISTED_ENTRIES,
                               .persisted_entries.index = write->last_index};
    INVARIANT(step(consensus, &event) == 0);
    apply_committed(consensus);
}

void consensus_set_short_of_space(struct consensus *consensus, bool short_of_space)
{
    consensus->short_of_space = short_of_space;
}

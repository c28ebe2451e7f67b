#include "base/invariant.h"
#include "base/memory.h"
#include "cluster/consensus_parts.h"
#include "format/wire.h"
#include "meta/members.h"

#define ELECTION_TIMEOUT_MS 500
#define HEARTBEAT_MS 100
#define TIMEOUT_STEP_MS 10
#define LEADER_SILENCE_MS 5000
/* Not 1: libraft would take an empty log for one that needs no snapshot. */
#define FOUNDING_INDEX 2

struct consensus *consensus_new(struct host *host, struct catalogue *catalogue,
                                const struct consensus_options *options)
{
    struct consensus *consensus = NEW(struct consensus);
    consensus->host = host;
    consensus->catalogue = catalogue;
    consensus->options = *options;
    list_init(&consensus->proposals);
    return consensus;
}

void consensus_free(struct consensus *consensus)
{
    if (consensus->has_raft)
        raft_close(&consensus->raft, NULL);
    LIST_EACH (link, &consensus->proposals)
        buffer_free(&CONTAINER_OF(link, struct proposal, link)->bytes);
    messages_free(consensus);
    raft_log_free(&consensus->log);
    buffer_free(&consensus->applied_servers);
    buffer_free(&consensus->unwritten.records);
    free(consensus);
}

static void apply_servers(struct consensus *consensus, const struct raft_entry *entry)
{
    struct raft_event event = {.type = RAFT_CONFIGURATION,
                               .configuration.index = consensus->applied};
    if (raft_configuration_decode(&entry->buf, &event.configuration.conf) != 0)
        return;
    snapshots_note_servers(consensus, &event.configuration.conf, consensus->applied);
    INVARIANT(consensus_step(consensus, &event) == 0);
}

/* From here on, damage to the log must not make it a cluster of its own. */
static void note_company(struct consensus *consensus)
{
    struct identity *identity = &consensus->log.identity;
    if (identity->cluster_id || !consensus->catalogue->cluster_id ||
        consensus->raft.configuration.n < 2)
        return;
    identity->cluster_id = consensus->catalogue->cluster_id;
    raft_log_write_identity(&consensus->log, &consensus->unwritten.records);
}

bool consensus_is_outgrown(const struct consensus *consensus)
{
    return consensus->catalogue->version > WIRE_VERSION_MAX;
}

void consensus_apply_committed(struct consensus *consensus)
{
    while (consensus->applied < raft_commit_index(&consensus->raft) &&
           !consensus_is_outgrown(consensus)) {
        const struct raft_entry *entry = raft_log_get(&consensus->log, ++consensus->applied);
        consensus->applied_term = entry->term;
        consensus->bytes_since_snapshot += entry->buf.len;
        if (entry->type == RAFT_CHANGE) {
            apply_servers(consensus, entry);
        } else {
            struct outcome outcome = raft_entry_apply(entry, consensus->catalogue);
            proposals_applied(consensus, &outcome);
        }
    }
    note_company(consensus);
}

static void store_entries(struct consensus *consensus, const struct raft_update *update)
{
    struct raft_log *log = &consensus->log;
    for (unsigned i = 0; i < update->entries.n; i++)
        raft_log_put(log, update->entries.index + i, &update->entries.batch[i]);
    raft_log_write_entries(log, update->entries.index, &consensus->unwritten.records);
    consensus->writing_index = MIN(consensus->writing_index, update->entries.index - 1);
    raft_free(update->entries.batch[0].batch);
}

int consensus_step(struct consensus *consensus, struct raft_event *event)
{
    struct raft_update update;
    event->time = host_steady_ms(consensus->host);
    int status = raft_step(&consensus->raft, event, &update);

    struct raft_log *log = &consensus->log;
    if (update.flags & (RAFT_UPDATE_CURRENT_TERM | RAFT_UPDATE_VOTED_FOR)) {
        log->term = raft_current_term(&consensus->raft);
        log->voted_for = raft_voted_for(&consensus->raft);
        raft_log_write_vote(log, &consensus->unwritten.records);
        consensus->vote_write = consensus->writes_taken + 1;
    }
    if (status != 0)
        return status;
    if (update.flags & RAFT_UPDATE_ENTRIES)
        store_entries(consensus, &update);
    for (unsigned i = 0; i < update.messages.n; i++)
        messages_queue(consensus, &update.messages.batch[i]);
    if (event->type == RAFT_SUBMIT)
        guards_spread_entry(consensus, &update);
    if (update.flags & RAFT_UPDATE_SNAPSHOT) {
        struct raft_buffer state = update.snapshot.chunk;
        snapshots_install(consensus, &update.snapshot.metadata,
                          (struct slice){state.base, state.len});
        raft_free(state.base);
    }
    return 0;
}

bool consensus_submit(struct consensus *consensus, enum raft_entry_type type, struct slice data)
{
    struct raft_entry entry = {.term = raft_current_term(&consensus->raft),
                               .type = type,
                               .buf = {(void *)data.data, data.size},
                               .batch = raft_malloc(1)};
    if (consensus_step(consensus,
                       &(struct raft_event){.type = RAFT_SUBMIT, .submit = {&entry, 1}}) == 0)
        return true;
    raft_free(entry.batch);
    return false;
}

static bool start_raft(struct consensus *consensus, struct error *error)
{
    struct raft_log *log = &consensus->log;
    struct raft *raft = &consensus->raft;
    INVARIANT(raft_init(raft, NULL, NULL, log->identity.number, consensus->options.node_id) == 0);
    consensus->has_raft = true;
    raft_seed(raft, (unsigned)host_random(consensus->host));
    raft_set_pre_vote(raft, true);
    raft_set_election_timeout(raft, ELECTION_TIMEOUT_MS);
    raft_set_heartbeat_timeout(raft, HEARTBEAT_MS);
    /* Raft's own check would refuse deletions too, just when they are needed. */
    raft_set_capacity_threshold(raft, 0);

    struct raft_snapshot_metadata snapshot = {0};
    if (log->snapshot.index && !snapshots_describe(log, &snapshot))
        return error_set(error, "the metadata's list of members cannot be read");
    if (log->snapshot.index)
        snapshots_note_servers(consensus, &snapshot.configuration, snapshot.configuration_index);
    consensus->applied = snapshot.index;
    consensus->applied_term = snapshot.term;
    struct raft_event event = {
        .type = RAFT_START,
        .start = {.term = log->term,
                  .voted_for = log->voted_for,
                  .metadata = snapshot.index ? &snapshot : NULL,
                  .start_index = log->entries.count ? log->first_index : snapshot.index + 1,
                  .entries = log->entries.items,
                  .n_entries = (unsigned)log->entries.count},
    };
    int status = consensus_step(consensus, &event);
    if (status != 0) {
        /* Raft may have freed them. */
        memset(&log->entries, 0, sizeof log->entries);
        return error_set(error, "starting Raft failed: %s", raft_strerror(status));
    }
    consensus_apply_committed(consensus);
    return true;
}

void consensus_found(struct consensus *consensus, const char *const *voters, size_t count,
                     uint32_t own_number)
{
    struct raft_configuration servers;
    raft_configuration_init(&servers);
    for (size_t i = 0; i < count; i++)
        INVARIANT(raft_configuration_add(&servers, i + 1, voters[i], RAFT_VOTER) == 0);
    snapshots_note_servers(consensus, &servers, FOUNDING_INDEX);
    raft_configuration_close(&servers);

    consensus->log.identity.number = own_number;
    consensus->log.term = consensus->applied_term = 1;
    consensus->applied = FOUNDING_INDEX;
    snapshots_set(consensus);
    consensus->vote_write = consensus->writes_taken + 1;
    INVARIANT(start_raft(consensus, &(struct error){0}));
}

void consensus_enter(struct consensus *consensus, uint32_t number, uint64_t cluster_id)
{
    consensus->log.identity.number = number;
    consensus->log.identity.cluster_id = cluster_id;
    raft_log_write_identity(&consensus->log, &consensus->unwritten.records);
    INVARIANT(start_raft(consensus, &(struct error){0}));
}

/* A sole voter commits all that it stores, so all the commands that could be read count. Any other
 * node may have forgotten what it promised, and has to be admitted as a new one. */
static void start_afresh(struct consensus *consensus, bool has_past)
{
    struct raft_log *log = &consensus->log;
    for (size_t i = 0; i < log->entries.count; i++) {
        if (log->first_index + i > log->snapshot.index)
            raft_entry_apply(&log->entries.items[i], consensus->catalogue);
    }
    struct identity identity = {host_random(consensus->host) | 1, log->identity.cluster_id, 0};
    /* Each founder has offered an id, so damage to the first leaves another in the catalogue. */
    if (!identity.cluster_id && members_count(consensus->catalogue) > 1)
        identity.cluster_id = consensus->catalogue->cluster_id;
    raft_log_free(log);
    *log = (struct raft_log){.identity = identity};

    if (identity.cluster_id || consensus->options.awaits_others) {
        consensus->unwritten.replaces_all = true;
        raft_log_write_identity(log, &consensus->unwritten.records);
        snapshots_note_rewrite(consensus);
    } else {
        if (has_past)
            keyring_give_up_lost(&consensus->catalogue->keyring, host_wall_ms(consensus->host));
        consensus_found(consensus, &consensus->options.node_id, 1, FOUNDER);
    }
}

bool consensus_start(struct consensus *consensus, struct slice records, bool damaged,
                     struct error *error)
{
    struct raft_log *log = &consensus->log;
    raft_log_load(log, records, consensus->catalogue);
    consensus->purged_erasures = consensus->catalogue->keyring.erasures;
    bool awaits_snapshot =
        log->identity.cluster_id && log->entries.count == 0 && log->snapshot.index == 0;
    if (!damaged && log->identity.number && (log->snapshot.configuration.size || awaits_snapshot))
        return start_raft(consensus, error);
    start_afresh(consensus, records.size > 0);
    return true;
}

static bool leads(const struct consensus *consensus)
{
    return consensus->has_raft && !consensus->abandoned && consensus->raft.state == RAFT_LEADER;
}

bool consensus_note_leader(struct consensus *consensus, raft_term term)
{
    bool is_new = consensus->led_term != term;
    consensus->led_term = term;
    consensus->leader_heard_ms = host_steady_ms(consensus->host);
    if (is_new)
        consensus->leading_since_ms = consensus->leader_heard_ms;
    return is_new;
}

/* An entry of the new term tells each proposer that what it sent before is lost. */
static void lead(struct consensus *consensus)
{
    if (consensus_note_leader(consensus, consensus->log.term)) {
        consensus->told.count = consensus->sent_snapshots.count = 0;
        if (consensus->raft.configuration.n > 1)
            consensus_submit(consensus, RAFT_BARRIER, SLICE("-"));
    }
    messages_announce_commit(consensus);
}

uint64_t consensus_poll(struct consensus *consensus)
{
    if (consensus->abandoned)
        return NEVER;
    uint64_t now_ms = host_steady_ms(consensus->host);
    if (!consensus->has_raft)
        return proposals_poll(consensus, now_ms);
    if (now_ms >= MAX(raft_timeout(&consensus->raft), consensus->timeout_ms)) {
        consensus->timeout_ms = now_ms + TIMEOUT_STEP_MS;
        INVARIANT(consensus_step(consensus, &(struct raft_event){.type = RAFT_TIMEOUT}) == 0);
        consensus_apply_committed(consensus);
    }
    if (leads(consensus))
        lead(consensus);
    snapshots_poll(consensus, now_ms);
    uint64_t proposals_ms = proposals_poll(consensus, now_ms);
    messages_flush(consensus);

    uint64_t raft_ms = MAX(raft_timeout(&consensus->raft), consensus->timeout_ms);
    return MIN(MIN(raft_ms, proposals_ms), consensus->snapshot_check_ms);
}

struct consensus_status consensus_status(const struct consensus *consensus)
{
    const struct raft *raft = &consensus->raft;
    struct consensus_status status = {
        .state = consensus->has_raft ? raft_state_name(raft->state) : "follower",
        .has_log = consensus->has_raft,
        .is_alone = raft->state == RAFT_LEADER && raft->configuration.n == 1,
        .is_leader = leads(consensus),
        .leader_heard_ms = consensus->leader_heard_ms,
        .leading_since_ms = consensus->leading_since_ms,
        .term = consensus->log.term,
        .applied = consensus->applied,
        .is_reconfiguring = raft->configuration_uncommitted_index != 0,
    };
    if (status.is_leader)
        status.leader = consensus->log.identity.number;
    else if (raft->state == RAFT_FOLLOWER &&
             host_steady_ms(consensus->host) < consensus->leader_heard_ms + LEADER_SILENCE_MS)
        status.leader = (uint32_t)raft->follower_state.current_leader.id;
    for (unsigned i = 0; i < raft->configuration.n; i++)
        status.voters += raft->configuration.servers[i].role == RAFT_VOTER;
    status.nonvoters = raft->configuration.n - status.voters;
    return status;
}

uint64_t consensus_last_index(const struct consensus *consensus)
{
    return raft_log_last_index(&consensus->log);
}

const uint64_t *consensus_applied(const struct consensus *consensus)
{
    return &consensus->applied;
}

const struct identity *consensus_identity(const struct consensus *consensus)
{
    return &consensus->log.identity;
}

bool consensus_take_write(struct consensus *consensus, struct consensus_write *write)
{
    if (consensus->unwritten.records.size == 0)
        return false;
    *write = consensus->unwritten;
    consensus->unwritten = (struct consensus_write){0};
    consensus->writes_taken++;
    consensus->writing_index = raft_log_last_index(&consensus->log);
    return true;
}

void consensus_write_done(struct consensus *consensus)
{
    consensus->writes_done = consensus->writes_taken;
    if (!consensus->has_raft || consensus->install_write > consensus->writes_done)
        return;
    struct raft_event event = {.type = RAFT_PERSISTED_ENTRIES,
                               .persisted_entries.index = consensus->writing_index};
    if (consensus->install_write) {
        consensus->install_write = 0;
        event =
            (struct raft_event){.type = RAFT_PERSISTED_SNAPSHOT, .persisted_snapshot.last = true};
        INVARIANT(snapshots_describe(&consensus->log, &event.persisted_snapshot.metadata));
    } else if (consensus->writing_index <= consensus->raft.last_stored) {
        return;
    }
    INVARIANT(consensus_step(consensus, &event) == 0);
    consensus_apply_committed(consensus);
}

void consensus_set_short_of_space(struct consensus *consensus, bool short_of_space)
{
    consensus->short_of_space = short_of_space;
}

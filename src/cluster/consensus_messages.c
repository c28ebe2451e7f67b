/* consensus_messages.c: Raft's messages as bytes.
 *
 *     | kind | the sender's number | the kind's fields, as varints |
 */
#include "base/invariant.h"
#include "base/memory.h"
#include "cluster/consensus_parts.h"
#include "cluster/rpc.h"

/* The outbox holds the larger of these. */
#define LETTERS_PER_SERVER 128
#define LETTERS_MIN 1024
/* A snapshot that is not answered this long after it has crossed the link goes again.
 * libraft's 30 s would keep a node that missed one out of service for that long. */
#define INSTALL_MS 2000

static void code_wide(struct codec *codec, unsigned long long *value)
{
    uint64_t number = *value;
    codec_number(codec, &number);
    codec->failed |= number > INT64_MAX;
    *value = number;
}

static void code_version(struct codec *codec, unsigned char *version)
{
    *version = (unsigned char)codec_below(codec, *version, UINT8_MAX);
}

static void code_vote(struct codec *codec, struct raft_request_vote *vote)
{
    code_version(codec, &vote->version);
    code_wide(codec, &vote->term);
    code_wide(codec, &vote->candidate_id);
    code_wide(codec, &vote->last_log_index);
    code_wide(codec, &vote->last_log_term);
    codec_flag(codec, &vote->disrupt_leader);
    codec_flag(codec, &vote->pre_vote);
}

/* All but entries and snapshots, which follow. */
static void code_fields(struct codec *codec, struct raft_message *message)
{
    switch (message->type) {
    case RAFT_APPEND_ENTRIES:
        code_version(codec, &message->append_entries.version);
        code_wide(codec, &message->append_entries.term);
        code_wide(codec, &message->append_entries.prev_log_index);
        code_wide(codec, &message->append_entries.prev_log_term);
        code_wide(codec, &message->append_entries.leader_commit);
        break;
    case RAFT_APPEND_ENTRIES_RESULT:
        code_version(codec, &message->append_entries_result.version);
        code_wide(codec, &message->append_entries_result.term);
        code_wide(codec, &message->append_entries_result.rejected);
        code_wide(codec, &message->append_entries_result.last_log_index);
        break;
    case RAFT_REQUEST_VOTE:
        code_vote(codec, &message->request_vote);
        break;
    case RAFT_REQUEST_VOTE_RESULT:
        code_version(codec, &message->request_vote_result.version);
        code_wide(codec, &message->request_vote_result.term);
        codec_flag(codec, &message->request_vote_result.vote_granted);
        codec_flag(codec, &message->request_vote_result.pre_vote);
        break;
    case RAFT_INSTALL_SNAPSHOT:
        code_version(codec, &message->install_snapshot.version);
        code_wide(codec, &message->install_snapshot.term);
        code_wide(codec, &message->install_snapshot.last_index);
        code_wide(codec, &message->install_snapshot.last_term);
        code_wide(codec, &message->install_snapshot.conf_index);
        break;
    case RAFT_TIMEOUT_NOW:
        code_version(codec, &message->timeout_now.version);
        code_wide(codec, &message->timeout_now.term);
        code_wide(codec, &message->timeout_now.last_log_index);
        code_wide(codec, &message->timeout_now.last_log_term);
        break;
    default:
        codec->failed = true;
    }
}

static void code_entry(struct codec *codec, struct raft_entry *entry)
{
    struct slice data = {entry->buf.base, entry->buf.len};
    code_wide(codec, &entry->term);
    entry->type = codec_below(codec, entry->type, RAFT_CHANGE + 1);
    codec_bytes(codec, &data);
    entry->buf = (struct raft_buffer){(void *)data.data, data.size};
    codec->failed |= entry->term == 0;
}

struct codec messages_begin(const struct consensus *consensus, struct buffer *bytes, unsigned kind)
{
    struct codec codec = {.out = bytes};
    codec_below(&codec, kind, MESSAGE_KIND_END);
    codec_below(&codec, consensus->log.identity.number, UINT32_MAX);
    return codec;
}

/* No stored snapshot is kept in memory. One of what is applied now serves as well. */
static void put_snapshot(const struct consensus *consensus, struct codec *codec,
                         struct raft_message *message)
{
    message->install_snapshot.last_index = consensus->applied;
    message->install_snapshot.last_term = consensus->applied_term;
    message->install_snapshot.conf_index = consensus->applied_servers_index;
    code_fields(codec, message);
    struct slice servers = buffer_slice(&consensus->applied_servers);
    codec_bytes(codec, &servers);
    raft_log_write_state(consensus->catalogue, consensus->applied, codec->out);
}

/* libraft lets a sole voter lead again after a start, in the same term. If it had lost an entry
 * that others have, two entries would have one index and term. So entries wait while voters are
 * few.
 */
static uint64_t awaited_write(const struct consensus *consensus, const struct raft_message *message)
{
    if (message->type != RAFT_APPEND_ENTRIES || message->append_entries.n_entries == 0 ||
        consensus_status(consensus).voters > 2)
        return consensus->vote_write;
    return consensus->writes_taken + (consensus->unwritten.records.size > 0);
}

static struct sent_snapshot *snapshot_sent_to(struct consensus *consensus, raft_id follower)
{
    ARRAY_EACH (sent, &consensus->sent_snapshots) {
        if (sent->follower == follower)
            return sent;
    }
    *ARRAY_PUSH(&consensus->sent_snapshots) = (struct sent_snapshot){.follower = follower};
    return ARRAY_LAST(&consensus->sent_snapshots);
}

/* Heartbeats overtake a large snapshot, and libraft may ask for another each time that one of them
 * is rejected. Making those would leave no time to send the first. */
static bool has_snapshot_under_way(struct consensus *consensus, raft_id follower)
{
    const struct sent_snapshot *sent = snapshot_sent_to(consensus, follower);
    return host_steady_ms(consensus->host) < sent->until_ms &&
           consensus_matched(consensus, (uint32_t)follower) < sent->index;
}

static void time_snapshot(struct consensus *consensus, const struct letter *letter)
{
    uint64_t timeout_ms = INSTALL_MS + rpc_transit_ms(letter->bytes.size);
    raft_set_install_snapshot_timeout(&consensus->raft, (unsigned)timeout_ms);
    *snapshot_sent_to(consensus, letter->number) = (struct sent_snapshot){
        letter->number, consensus->applied, host_steady_ms(consensus->host) + timeout_ms};
}

void messages_queue(struct consensus *consensus, const struct raft_message *message)
{
    size_t room = MAX(LETTERS_MIN, LETTERS_PER_SERVER * consensus_servers(consensus)->n);
    if (consensus->outbox.count >= room) /* The disk is stuck, and Raft will repeat it. */
        return;
    if (message->type == RAFT_INSTALL_SNAPSHOT &&
        has_snapshot_under_way(consensus, message->server_id))
        return;
    struct letter *letter = ARRAY_PUSH(&consensus->outbox);
    *letter = (struct letter){(uint32_t)message->server_id,
                              slice_duplicate(slice_of(message->server_address)),
                              .is_bulk = message->type == RAFT_INSTALL_SNAPSHOT,
                              .write = awaited_write(consensus, message)};
    struct codec codec = messages_begin(consensus, &letter->bytes, message->type);
    struct raft_message fields = *message;
    guards_amend(consensus, &fields);
    if (letter->is_bulk) {
        put_snapshot(consensus, &codec, &fields);
        time_snapshot(consensus, letter);
    } else {
        code_fields(&codec, &fields);
    }
    if (message->type != RAFT_APPEND_ENTRIES)
        return;
    for (unsigned i = 1; i <= message->append_entries.n_entries; i++) {
        struct raft_entry entry =
            *raft_log_get(&consensus->log, message->append_entries.prev_log_index + i);
        code_entry(&codec, &entry);
    }
}

void messages_offer_snapshot(struct consensus *consensus, raft_id follower, const char *address)
{
    if (host_steady_ms(consensus->host) >= snapshot_sent_to(consensus, follower)->until_ms)
        messages_queue(consensus,
                       &(struct raft_message){RAFT_INSTALL_SNAPSHOT, follower, address,
                                              .install_snapshot.term = consensus->log.term});
}

static void drop_letters(struct consensus *consensus, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(consensus->outbox.items[i].address);
        buffer_free(&consensus->outbox.items[i].bytes);
    }
    ARRAY_REMOVE(&consensus->outbox, 0, count);
}

void messages_flush(struct consensus *consensus)
{
    size_t count = 0;
    ARRAY_EACH (letter, &consensus->outbox) {
        if (letter->write > consensus->writes_done)
            break;
        bool is_sent =
            consensus->post.send &&
            consensus->post.send(consensus->post.context, letter->number, letter->address,
                                 buffer_slice(&letter->bytes), letter->is_bulk);
        if (letter->is_bulk && !is_sent)
            snapshot_sent_to(consensus, letter->number)->until_ms = 0;
        count++;
    }
    if (count)
        drop_letters(consensus, count);
}

void messages_free(struct consensus *consensus)
{
    if (consensus->outbox.count)
        drop_letters(consensus, consensus->outbox.count);
    ARRAY_FREE(&consensus->outbox);
    ARRAY_FREE(&consensus->told);
    ARRAY_FREE(&consensus->sent_snapshots);
}

static uint64_t *told_index(struct consensus *consensus, raft_id id)
{
    ARRAY_EACH (told, &consensus->told) {
        if (told->key == id)
            return &told->value;
    }
    *ARRAY_PUSH(&consensus->told) = (struct pair){id, 0};
    return &ARRAY_LAST(&consensus->told)->value;
}

/* libraft would leave it to the next heartbeat, and each change would wait for that. */
void messages_announce_commit(struct consensus *consensus)
{
    const struct raft_configuration *servers = consensus_servers(consensus);
    for (unsigned i = 0; i < servers->n; i++) {
        const struct raft_server *server = &servers->servers[i];
        if (server->id == consensus->raft.id ||
            !consensus_is_level(consensus, (uint32_t)server->id) ||
            *told_index(consensus, server->id) == consensus->applied)
            continue;
        *told_index(consensus, server->id) = consensus->applied;
        messages_queue(consensus, &(struct raft_message){
                                      RAFT_APPEND_ENTRIES, server->id, server->address,
                                      .append_entries = {.term = consensus->log.term,
                                                         .prev_log_index = consensus->applied,
                                                         .prev_log_term = consensus->applied_term,
                                                         .leader_commit = consensus->applied}});
    }
}

/* One at a time: libraft files a change of members under the index of its message's first entry. */
static bool receive_entries(struct consensus *consensus, struct raft_message *message,
                            struct codec *codec)
{
    struct raft_append_entries *append = &message->append_entries;
    if (append->term == 0 || !append->prev_log_index != !append->prev_log_term)
        return false;
    if (codec->in.size == 0)
        guards_step(consensus, message);
    while (codec->in.size) {
        struct raft_entry entry = {0};
        code_entry(codec, &entry);
        if (codec->failed)
            return false;
        entry.batch = raft_malloc(1); /* Raft frees it, or hands it back with the entry. */
        append->entries = &entry;
        append->n_entries = 1;
        guards_step(consensus, message);
        append->entries = NULL;
        append->prev_log_index++;
        append->prev_log_term = entry.term;
    }
    return true;
}

static bool receive_snapshot(struct consensus *consensus, struct raft_message *message,
                             struct codec *codec)
{
    struct raft_install_snapshot *install = &message->install_snapshot;
    struct slice servers = {0};
    codec_bytes(codec, &servers);
    if (consensus->install_write)
        return true;
    if (codec->failed || !install->last_index || !install->last_term ||
        raft_configuration_decode(&(struct raft_buffer){(void *)servers.data, servers.size},
                                  &install->conf) != 0)
        return false;
    install->data = (struct raft_buffer){slice_duplicate(codec->in), codec->in.size};
    guards_step(consensus, message);
    return true;
}

bool consensus_receive(struct consensus *consensus, const char *address, struct slice bytes)
{
    if (!consensus->has_raft || consensus->abandoned)
        return true;
    struct codec codec = {.in = bytes};
    unsigned kind = codec_below(&codec, 0, MESSAGE_KIND_END);
    uint32_t from = codec_below(&codec, 0, UINT32_MAX);
    if (from == 0 || from == consensus->log.identity.number)
        return false;
    if (kind >= MESSAGE_PROPOSAL)
        return proposals_receive(consensus, kind, from, address, &codec);

    struct raft_message message;
    memset(&message, 0, sizeof message);
    message.type = kind;
    message.server_id = from;
    message.server_address = address;
    code_fields(&codec, &message);
    if (codec.failed)
        return false;
    if (guards_answer_past_leader(consensus, &message))
        return true;
    if (kind == RAFT_INSTALL_SNAPSHOT)
        return receive_snapshot(consensus, &message, &codec);
    if (kind != RAFT_APPEND_ENTRIES) {
        guards_step(consensus, &message);
        return true;
    }
    consensus_note_leader(consensus, message.append_entries.term);
    return receive_entries(consensus, &message, &codec);
}

void consensus_set_post(struct consensus *consensus, struct consensus_post post)
{
    consensus->post = post;
}

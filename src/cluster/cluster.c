#include "cluster/cluster.h"

#include <stdio.h>

#include "base/bytes.h"
#include "cluster/controller.h"
#include "cluster/joining.h"

/* So that the first topics are spread over all of a new cluster. */
#define FORMING_MS 2000
/* Under a cap, it copies a tenth of a second's worth at a time. */
#define CHUNKS_PER_SECOND 10

static struct peer *want(struct cluster *cluster, const char *id_and_address,
                         enum address_source source)
{
    struct slice address = slice_of(id_and_address);
    struct slice name = slice_cut(&address, '@');
    return peers_want(&cluster->peers, name, address, source);
}

struct peer *cluster_peer(const struct cluster *cluster, uint32_t member)
{
    const struct member *found = members_get(cluster->catalogue, member);
    return found ? peers_find(&cluster->peers, found->name) : NULL;
}

bool cluster_can_reach(const struct cluster *cluster, uint32_t member)
{
    return member == cluster_self(cluster) || peer_is_reachable(cluster_peer(cluster, member));
}

uint64_t cluster_silence_ms(const struct cluster *cluster, uint32_t member)
{
    const struct peer *peer = cluster_peer(cluster, member);
    return peer ? host_steady_ms(cluster->host) - peer->heard_ms : 0;
}

bool cluster_hears_from(const struct cluster *cluster, uint32_t member)
{
    return cluster_can_reach(cluster, member) &&
           cluster_silence_ms(cluster, member) < PEER_SILENCE_MS / 2;
}

static bool post(void *context, uint32_t number, const char *address, struct slice message,
                 bool is_bulk)
{
    struct cluster *cluster = context;
    /* What is salvaged from a damaged log may give the number to a node that never got it. */
    struct peer *peer = *cluster->peers.applied ? cluster_peer(cluster, number) : NULL;
    struct slice rest = slice_of(address);
    if (!peer)
        peer = peers_find(&cluster->peers, slice_cut(&rest, '@'));
    return rpc_tell(peer, is_bulk ? TRACK_BULK : TRACK_CONTROL, WIRE_RAFT, message);
}

/* Whoever speaks Raft to this node needs an answer, though its metadata may not name them yet.
 * So does a member that was removed, and has been elected before it lost its vote. */
static bool on_raft(void *context, const struct rpc_request *request)
{
    struct cluster *cluster = context;
    const struct member *known = members_recall(cluster->catalogue, slice_of(request->peer->name));
    char address[MEMBER_NAME_MAX + MEMBER_ADDRESS_MAX + 2];
    (void)snprintf(address, sizeof address, "%s@%s", request->peer->name, request->peer->address);
    if (!known || known->log_id != request->peer->log_id ||
        (known->is_removed && known->number == consensus_status(cluster->consensus).leader))
        want(cluster, address, ADDRESS_TOLD);
    return consensus_receive(cluster->consensus, address, request->body);
}

/* The answer says up to where this node's disk has done with erased keys, and where its log ends.
 */
static bool on_sync(void *context, const struct rpc_request *request)
{
    struct cluster *cluster = context;
    char bytes[2 * VARINT_SIZE_MAX];
    uint64_t applied = *consensus_applied(cluster->consensus);
    size_t size = put_varint(bytes, consensus_has_purged(cluster->consensus) ? applied : 0);
    size += put_varint(bytes + size, consensus_last_index(cluster->consensus));
    rpc_answer(&cluster->peers, request->origin, (struct slice){bytes, size});
    return true;
}

void cluster_charge_copying(struct cluster *cluster, size_t bytes)
{
    uint64_t rate = cluster->options.move_bytes_per_second;
    if (rate)
        bucket_take(&cluster->copying, host_steady_ns(cluster->host), bytes * NS_PER_S / rate);
}

uint64_t cluster_copying_pause_ms(const struct cluster *cluster, uint64_t now_ms)
{
    return cluster->options.move_bytes_per_second
               ? bucket_debt_ns(&cluster->copying, now_ms * NS_PER_MS) / NS_PER_MS
               : 0;
}

uint64_t cluster_copying_bytes(const struct cluster *cluster)
{
    uint64_t rate = cluster->options.move_bytes_per_second;
    return rate ? MAX(rate / CHUNKS_PER_SECOND, 1) : 0;
}

void backlog_code(struct codec *codec, struct backlog *backlog)
{
    codec_flag(codec, &backlog->is_draining);
    codec_small(codec, &backlog->drain_number);
    codec_number(codec, &backlog->produces);
    codec_number(codec, &backlog->records);
}

void cluster_ask_all(struct cluster *cluster, struct canvass *canvass, enum wire_kind kind,
                     struct slice body, uint64_t timeout_ms)
{
    MEMBERS_EACH (member, cluster->catalogue)
        canvass_ask(canvass, peers_find(&cluster->peers, member->name), kind, body, timeout_ms);
}

static void follow_members(struct cluster *cluster)
{
    const struct raft_configuration *servers = consensus_servers(cluster->consensus);
    for (unsigned i = 0; i < servers->n; i++) {
        if (servers->servers[i].id != cluster_self(cluster) &&
            !members_get(cluster->catalogue, (uint32_t)servers->servers[i].id))
            want(cluster, servers->servers[i].address, ADDRESS_RECORDED);
    }
    ARRAY_EACH (member, &cluster->catalogue->members) {
        struct peer *peer =
            member->is_removed || member->number == cluster_self(cluster)
                ? peers_find(&cluster->peers, member->name)
                : peers_want(&cluster->peers, member->name, member->address, ADDRESS_RECORDED);
        if (peer)
            peer->expected_log_id = member->is_removed ? LOG_ID_NONE : member->log_id;
        if (member->is_removed && !consensus_server(cluster->consensus, member->number))
            peers_dismiss(peer);
        if (member->is_removed && member->log_id == cluster->peers.self.log_id)
            joining_note_removal(cluster);
    }
}

static void refresh(struct cluster *cluster)
{
    const struct identity *identity = consensus_identity(cluster->consensus);
    cluster->peers.self.cluster_id =
        identity->cluster_id ? identity->cluster_id : cluster->catalogue->cluster_id;
    cluster->peers.self.log_id = identity->log_id;
    cluster->peers.self.version_min = MAX(WIRE_VERSION_MIN, cluster->catalogue->version);
    cluster->seen_applied = *cluster->peers.applied;
    if (cluster->peers.network)
        follow_members(cluster);
}

void cluster_init(struct cluster *cluster, struct host *host, struct catalogue *catalogue,
                  struct consensus *consensus)
{
    *cluster = (struct cluster){host, catalogue, consensus, .caught_up_ms = NEVER};
    peers_init(&cluster->peers, host, consensus_applied(consensus));
}

void cluster_start(struct cluster *cluster, const struct cluster_options *options,
                   struct network *network)
{
    struct peers *peers = &cluster->peers;
    cluster->options = *options;
    cluster->is_started = true;
    cluster->started_ms = host_steady_ms(cluster->host);
    peers->self.name = slice_of(options->name);
    peers->self.address = slice_of(options->address);
    peers->handlers[WIRE_RAFT] = (struct rpc_handler){on_raft, cluster};
    peers->handlers[WIRE_SYNC] = (struct rpc_handler){on_sync, cluster};
    joining_start(cluster);
    consensus_set_post(cluster->consensus, (struct consensus_post){post, cluster});
    if (network)
        peers_open(peers, network);
    for (size_t i = 0; i < options->peer_count; i++)
        want(cluster, options->peers[i], ADDRESS_CONFIGURED);
    if (*options->join)
        peers_want(peers, SLICE(""), slice_of(options->join), ADDRESS_CONFIGURED);
    refresh(cluster);
}

static uint32_t successor(const struct cluster *cluster)
{
    uint32_t best = 0;
    int best_rank = 0;
    MEMBERS_EACH (member, cluster->catalogue) {
        const struct raft_server *server = consensus_server(cluster->consensus, member->number);
        /* No entry is taken until it has caught up. */
        bool is_level = consensus_is_level(cluster->consensus, member->number);
        int rank =
            4 * cluster_hears_from(cluster, member->number) + 2 * !member->is_draining + is_level;
        if (server && server->role == RAFT_VOTER && member->number != cluster_self(cluster) &&
            cluster_can_reach(cluster, member->number) && rank >= best_rank) {
            best = member->number;
            best_rank = rank;
        }
    }
    return best;
}

bool cluster_must_hand_over(const struct cluster *cluster)
{
    return consensus_status(cluster->consensus).is_leader && successor(cluster);
}

void cluster_hand_over(struct cluster *cluster)
{
    if (cluster_must_hand_over(cluster))
        consensus_hand_over(cluster->consensus, successor(cluster));
}

void cluster_leave(struct cluster *cluster)
{
    cluster->is_leaving = true;
}

uint64_t cluster_poll(struct cluster *cluster)
{
    if (!cluster->is_started)
        return NEVER;
    if (*cluster->peers.applied != cluster->seen_applied)
        refresh(cluster);
    uint64_t joining_ms = joining_poll(cluster);
    if (!cluster->peers.network)
        return joining_ms;
    if (cluster->is_leaving || cluster->is_removed)
        cluster_hand_over(cluster);
    uint64_t controller_ms = controller_poll(cluster);
    uint64_t peers_ms = peers_poll(&cluster->peers);
    return MIN(joining_ms, MIN(controller_ms, peers_ms));
}

void cluster_free(struct cluster *cluster)
{
    departures_free(cluster);
    peers_free(&cluster->peers);
}

bool cluster_is_forming(const struct cluster *cluster)
{
    if (host_steady_ms(cluster->host) >= cluster->caught_up_ms + FORMING_MS)
        return false;
    const struct raft_configuration *servers = consensus_servers(cluster->consensus);
    for (unsigned i = 0; i < servers->n; i++) {
        uint32_t number = (uint32_t)servers->servers[i].id;
        if (!members_get(cluster->catalogue, number) &&
            cluster->catalogue->by_id.members.count == 0)
            return true;
    }
    return false;
}

const char *cluster_unreadiness(const struct cluster *cluster)
{
    struct consensus_status status = consensus_status(cluster->consensus);
    if (cluster->is_removed)
        return "this node was removed from the cluster";
    if (!status.has_log)
        return "not a member of a cluster yet";
    if (!status.leader)
        return "no leader";
    if (!cluster_has_caught_up(cluster))
        return "catching up with the leader";
    return cluster_is_forming(cluster) ? "the cluster is forming" : NULL;
}

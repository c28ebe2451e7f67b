#include "cluster/peers.h"

#include <stdio.h>

#include "base/memory.h"
#include "cluster/rpc.h"
#include "model/topic_config.h"

#define PEERS_MAX 1024
#define TICK_MS 100
#define REDIAL_MS 200
#define PING_MS 500
/* On the other tracks, a large frame may be on its way. */
#define SLOW_PING_MS 2500
#define SLOW_SILENCE_MS 15000
#define REFUSAL_LOG_MS 5000
/* Nodes do not start at the same moment, so a first failure to reach one is no news. */
#define FIRST_CONTACT_MS 5000

#define SET_TEXT(field, slice) (void)snprintf(field, sizeof(field), "%.*s", SLICE_PRINT(slice))

static int compare_name(const void *name, const void *peer)
{
    return slice_compare(*(const struct slice *)name, slice_of(((const struct peer *)peer)->name));
}

static int compare_id(const void *id, const void *wire)
{
    return COMPARE(*(const uint64_t *)id, ((const struct wire *)wire)->id);
}

struct peer *peers_find(const struct peers *peers, struct slice name)
{
    return sorted_set_find(&peers->by_name, &name);
}

static struct peer *ensure_peer(struct peers *peers, struct slice name)
{
    struct peer *peer = peers_find(peers, name);
    if (peer || peers->by_name.members.count == PEERS_MAX || name.size > MEMBER_NAME_MAX)
        return peer;
    peer = NEW(struct peer);
    SET_TEXT(peer->name, name);
    peer->address = peer->addresses[ADDRESS_TOLD];
    peer->heard_ms = peer->met_ms = host_steady_ms(peers->host);
    sorted_set_put(&peers->by_name, &name, peer);
    return peer;
}

struct peer *peers_want(struct peers *peers, struct slice name, struct slice address,
                        enum address_source source)
{
    struct peer *peer = slice_equal(name, peers->self.name) ? NULL : ensure_peer(peers, name);
    if (!peer)
        return NULL;
    SET_TEXT(peer->addresses[source], address);
    if (!*peer->address)
        peer->address = peer->addresses[source];
    if (!peer->is_wanted)
        peers->tick_ms = 0;
    peer->is_wanted = true;
    return peer;
}

void peers_dismiss(struct peer *peer)
{
    if (peer)
        peer->is_wanted = false;
}

static bool is_open(const struct wire *wire)
{
    return wire && wire->is_open;
}

bool peer_is_as_expected(const struct peer *peer)
{
    return !peer->expected_log_id || peer->expected_log_id == peer->log_id;
}

static void try_next_address(struct peer *peer)
{
    size_t source = (size_t)(peer->address - peer->addresses[0]) / sizeof peer->addresses[0];
    for (size_t step = 1; step < ADDRESS_SOURCES; step++) {
        const char *next = peer->addresses[(source + step) % ADDRESS_SOURCES];
        if (*next) {
            peer->address = next;
            return;
        }
    }
}

bool peer_is_reachable(const struct peer *peer)
{
    return peer && peer_is_as_expected(peer) && is_open(peer->wires[TRACK_CONTROL]) &&
           is_open(peer->wires[TRACK_DATA]);
}

void wire_send_in_two(struct wire *wire, struct wire_head head, struct slice first,
                      struct slice second)
{
    struct peers *peers = wire->peers;
    peers->head.size = 0;
    wire_code_head(&(struct codec){.out = &peers->head}, &head);
    buffer_put(&peers->head, first);
    peers->network->send(peers->network, wire->channel, buffer_slice(&peers->head), second);
}

static struct wire *add_wire(struct peers *peers, struct peer *peer, enum track track)
{
    struct wire *wire = NEW(struct wire);
    *wire = (struct wire){peers, .id = ++peers->last_id, .peer = peer, .track = track};
    wire->heard_ms = wire->pinged_ms = host_steady_ms(peers->host);
    sorted_set_put(&peers->wires, &wire->id, wire);
    return wire;
}

static void log_loss(const struct peers *peers, struct peer *peer, const char *reason)
{
    bool is_news = peer->last_said == SAID_REACHABLE ||
                   (peer->last_said == SAID_NOTHING &&
                    host_steady_ms(peers->host) >= peer->met_ms + FIRST_CONTACT_MS);
    if (!is_news || peer_is_reachable(peer))
        return;
    peer->last_said = SAID_UNREACHABLE;
    if (peer->is_wanted)
        LOG(peers->host->logger, WARN, "a node is unreachable", LOG_TEXT("node", peer->name),
            LOG_TEXT("addr", peer->address), LOG_TEXT("reason", reason));
}

static void on_close(void *context, const char *reason)
{
    struct wire *wire = context;
    struct peers *peers = wire->peers;
    struct peer *peer = wire->peer;
    sorted_set_remove(&peers->wires, &wire->id);
    if (peer && wire->track != TRACK_COUNT) {
        peer->wires[wire->track] = NULL;
        peer->dial_ms = host_steady_ms(peers->host) + REDIAL_MS;
        log_loss(peers, peer, reason);
        if (!wire->is_open && wire->track == TRACK_CONTROL)
            try_next_address(peer);
        rpc_lose_wire(peers, wire->id);
    }
    free(wire);
}

static void close_wire(struct wire *wire, const char *reason)
{
    wire->peers->network->close(wire->peers->network, wire->channel);
    on_close(wire, reason);
}

static void say_hello(struct wire *wire, struct hello hello)
{
    struct buffer body = {0};
    wire_code_hello(&(struct codec){.out = &body}, &hello);
    wire_send(wire, (struct wire_head){.kind = WIRE_HELLO}, buffer_slice(&body));
    buffer_free(&body);
}

static void log_refusal(struct peers *peers, bool is_ours, struct slice address, const char *reason)
{
    uint64_t now_ms = host_steady_ms(peers->host);
    uint64_t *logged_ms = &peers->refusal_logged_ms[is_ours];
    if (*logged_ms && now_ms < *logged_ms + REFUSAL_LOG_MS)
        return;
    *logged_ms = now_ms;
    char text[MEMBER_ADDRESS_MAX + 1];
    SET_TEXT(text, address);
    LOG(peers->host->logger, ERROR, is_ours ? "refused a node" : "refused by a node",
        LOG_TEXT("addr", text), LOG_TEXT("reason", reason));
}

static bool judge(const struct wire *wire, const struct hello *hello, struct error *error)
{
    const struct hello *self = &wire->peers->self;
    const struct peer *known = peers_find(wire->peers, hello->name);
    if (wire->peers->is_withdrawn)
        return error_set(error, "the disk of \"%.*s\" hangs", SLICE_PRINT(self->name));
    if (hello->version_min > self->version_max || hello->version_max < self->version_min)
        return error_set(error, "no common protocol version: one has %u to %u, the other %u to %u",
                         hello->version_min, hello->version_max, self->version_min,
                         self->version_max);
    if (hello->cluster_id && self->cluster_id && hello->cluster_id != self->cluster_id)
        return error_set(error, "\"%.*s\" belongs to another cluster: %s, not %s as \"%.*s\" does",
                         SLICE_PRINT(hello->name), topic_id_format(hello->cluster_id).digits,
                         topic_id_format(self->cluster_id).digits, SLICE_PRINT(self->name));
    if (slice_equal(hello->name, self->name) && hello->log_id == self->log_id)
        return error_set(error,
                         "two running nodes have the id \"%.*s\", or another node's address leads "
                         "to this one: see that node's cluster.advertise_addr",
                         SLICE_PRINT(hello->name));
    if (slice_equal(hello->name, self->name) ||
        (known && known->log_id != hello->log_id && is_open(known->wires[TRACK_CONTROL])))
        return error_set(error, "two running nodes have the id \"%.*s\"", SLICE_PRINT(hello->name));
    if (wire->peer && *wire->peer->name && wire->peer != known)
        return error_set(error, "\"%.*s\" has the address at which \"%s\" was expected",
                         SLICE_PRINT(hello->name), wire->peer->name);
    return ensure_peer(wire->peers, hello->name) || error_set(error, "too many nodes");
}

static void open_dialled(struct wire *wire, struct peer *peer)
{
    if (wire->peer != peer) {
        peers_dismiss(wire->peer);
        peer->is_wanted = true;
        close_wire(wire, "");
        return;
    }
    wire->is_open = true;
    if (!peer_is_reachable(peer) || peer->last_said == SAID_REACHABLE)
        return;
    peer->last_said = SAID_REACHABLE;
    LOG(wire->peers->host->logger, INFO, "a node is reachable", LOG_TEXT("node", peer->name),
        LOG_TEXT("addr", peer->address));
}

/* A late hello of a process that has ended would otherwise lend its log to its successor, which
 * would then be let in as a voter that has forgotten its votes. */
static void close_former_life(struct peers *peers, const struct peer *peer)
{
    for (size_t i = peers->wires.members.count; i-- > 0;) {
        struct wire *wire = peers->wires.members.items[i];
        if (wire->peer == peer && wire->is_open)
            close_wire(wire, "another process has its id");
    }
}

static bool take_hello(struct wire *wire, struct codec *codec)
{
    struct peers *peers = wire->peers;
    struct hello hello = {0};
    struct error error;
    wire_code_hello(codec, &hello);
    if (codec->failed)
        return false;
    if (!judge(wire, &hello, &error)) {
        log_refusal(peers, true, hello.address, error.text);
        wire_send(wire, (struct wire_head){.kind = WIRE_REFUSAL}, slice_of(error.text));
        close_wire(wire, error.text);
        return true;
    }
    struct peer *peer = peers_find(peers, hello.name);
    if (peer->log_id != hello.log_id)
        close_former_life(peers, peer);
    SET_TEXT(peer->addresses[ADDRESS_TOLD], hello.address);
    if (!is_open(peer->wires[TRACK_CONTROL]) && wire->peer != peer)
        peer->address = peer->addresses[ADDRESS_TOLD];
    peer->log_id = hello.log_id;
    peer->dial_ms = peers->tick_ms = 0;
    if (wire->track != TRACK_COUNT) {
        open_dialled(wire, peer);
        return true;
    }
    struct hello answer = peers->self;
    answer.version_min = answer.version_max = MIN(hello.version_max, answer.version_max);
    say_hello(wire, answer);
    wire->peer = peer;
    wire->is_open = true;
    return true;
}

static void take_refusal(struct wire *wire, struct slice reason)
{
    struct error error;
    error_set(&error, "%.*s", SLICE_PRINT(reason));
    log_refusal(wire->peers, false, slice_of(wire->peer ? wire->peer->address : ""), error.text);
    close_wire(wire, error.text);
}

static bool take_frame(struct wire *wire, struct wire_head head, struct codec *codec)
{
    if (head.kind == WIRE_REFUSAL) {
        take_refusal(wire, codec->in);
        return true;
    }
    if (!wire->is_open)
        return head.kind == WIRE_HELLO && take_hello(wire, codec);
    if (peer_is_as_expected(wire->peer))
        wire->peer->heard_ms = wire->heard_ms;
    if (head.kind != WIRE_PING)
        return rpc_receive(wire, head, codec->in);
    if (wire->track == TRACK_COUNT)
        wire_send(wire, head, SLICE(""));
    return true;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): handlers stamp batches where they lie */
static void on_frame(void *context, char *frame, size_t size)
{
    struct wire *wire = context;
    struct codec codec = {.in = {frame, size}};
    struct wire_head head = {0};
    wire->heard_ms = host_steady_ms(wire->peers->host);
    wire_code_head(&codec, &head);
    if (!codec.failed && take_frame(wire, head, &codec))
        return;
    LOG(wire->peers->host->logger, ERROR, "a node sent a frame that cannot be read",
        LOG_TEXT("node", wire->peer ? wire->peer->name : ""),
        LOG_TEXT("kind", wire_kind_name(head.kind)));
    close_wire(wire, "it sent a frame that cannot be read");
}

static void *on_accept(struct network_listener *listener, struct channel *channel)
{
    struct wire *wire = add_wire(CONTAINER_OF(listener, struct peers, listener), NULL, TRACK_COUNT);
    wire->channel = channel;
    return wire;
}

static void dial(struct peers *peers, struct peer *peer, uint64_t now_ms)
{
    if (!peer->is_wanted || !*peer->address || now_ms < peer->dial_ms || peers->is_withdrawn)
        return;
    /* The others follow the first, so that a node which is down is tried only once each time. */
    int tracks = is_open(peer->wires[TRACK_CONTROL]) ? TRACK_COUNT : TRACK_CONTROL + 1;
    for (int track = 0; track < tracks; track++) {
        if (peer->wires[track])
            continue;
        struct wire *wire = peer->wires[track] = add_wire(peers, peer, track);
        wire->channel = peers->network->dial(peers->network, peer->address, wire);
        say_hello(wire, peers->self);
    }
}

static void hang_up(struct peer *peer, const char *reason)
{
    for (int track = 0; track < TRACK_COUNT; track++) {
        if (peer->wires[track])
            close_wire(peer->wires[track], reason);
    }
}

static void watch(struct wire *wire, uint64_t now_ms)
{
    bool is_control = wire->track == TRACK_CONTROL;
    if (now_ms >= wire->heard_ms + SLOW_SILENCE_MS) {
        close_wire(wire, "it is silent");
    } else if (wire->is_open && wire->track != TRACK_COUNT &&
               now_ms >= wire->pinged_ms + (is_control ? PING_MS : SLOW_PING_MS)) {
        wire->pinged_ms = now_ms;
        wire_send(wire, (struct wire_head){.kind = WIRE_PING}, SLICE(""));
    }
}

static void tick(struct peers *peers, uint64_t now_ms)
{
    /* After a pause of its own, it has yet to read what the others sent meanwhile. */
    if (peers->tick_ms && now_ms > peers->tick_ms + PING_MS) {
        ARRAY_EACH (wire, &peers->wires.members)
            ((struct wire *)*wire)->heard_ms = now_ms;
        ARRAY_EACH (peer, &peers->by_name.members)
            ((struct peer *)*peer)->heard_ms += now_ms - peers->tick_ms;
    }
    peers->tick_ms = now_ms + TICK_MS;
    for (size_t i = peers->wires.members.count; i-- > 0;)
        watch(peers->wires.members.items[i], now_ms);
    ARRAY_EACH (member, &peers->by_name.members) {
        struct peer *peer = *member;
        const struct wire *control = peer->wires[TRACK_CONTROL];
        peer->heard_ms = MIN(peer->heard_ms, now_ms);
        if (!peer->is_wanted || (control && now_ms >= control->heard_ms + PEER_SILENCE_MS))
            hang_up(peer, "it is silent");
        dial(peers, peer, now_ms);
    }
}

uint64_t peers_poll(struct peers *peers)
{
    if (!peers->network)
        return NEVER;
    uint64_t now_ms = host_steady_ms(peers->host);
    if (now_ms >= peers->tick_ms)
        tick(peers, now_ms);
    uint64_t calls_ms = rpc_poll(peers, now_ms);
    return MIN(calls_ms, peers->tick_ms);
}

static void close_all(struct peers *peers, const char *reason)
{
    while (peers->wires.members.count)
        close_wire(*ARRAY_LAST(&peers->wires.members), reason);
}

void peers_withdraw(struct peers *peers, bool is_withdrawn)
{
    if (is_withdrawn == peers->is_withdrawn || !peers->network)
        return;
    peers->is_withdrawn = is_withdrawn;
    if (is_withdrawn)
        close_all(peers, "this node's disk hangs");
}

void peers_init(struct peers *peers, struct host *host, const uint64_t *applied)
{
    *peers = (struct peers){
        .host = host,
        .applied = applied,
        .listener = {on_accept, on_frame, on_close},
        .self = {.version_min = WIRE_VERSION_MIN, .version_max = WIRE_VERSION_MAX},
        .by_name.compare = compare_name,
        .wires.compare = compare_id,
    };
    rpc_init(peers);
}

void peers_open(struct peers *peers, struct network *network)
{
    peers->network = network;
    network->listener = &peers->listener;
}

void peers_close(struct peers *peers)
{
    if (!peers->network)
        return;
    ARRAY_EACH (peer, &peers->by_name.members)
        peers_dismiss(*peer);
    close_all(peers, "");
    peers->network->listener = NULL;
    peers->network = NULL;
    rpc_end_all(peers);
}

void peers_free(struct peers *peers)
{
    ARRAY_EACH (peer, &peers->by_name.members)
        free(*peer);
    sorted_set_free(&peers->by_name);
    sorted_set_free(&peers->wires);
    sorted_set_free(&peers->calls);
    timers_free(&peers->timers);
    buffer_free(&peers->head);
}

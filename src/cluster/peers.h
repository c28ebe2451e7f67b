/* peers.h: the other nodes, and the channels to them. A node sends on channels that it has dialled,
 * and answers on the one that a request came by. */
#ifndef LEAT_CLUSTER_PEERS_H
#define LEAT_CLUSTER_PEERS_H
#include "base/host.h"
#include "base/list.h"
#include "base/network.h"
#include "base/sorted_set.h"
#include "base/timers.h"
#include "format/wire.h"
#include "model/member_config.h"

/* No log has this id. */
#define LOG_ID_NONE 2
/* A peer that is silent for this long is unreachable. */
#define PEER_SILENCE_MS 2000

/* Each has a channel of its own, so that none waits behind another. */
enum track { TRACK_CONTROL, TRACK_DATA, TRACK_BULK, TRACK_COUNT };
enum address_source { ADDRESS_TOLD, ADDRESS_CONFIGURED, ADDRESS_RECORDED, ADDRESS_SOURCES };
enum rpc_outcome { RPC_ANSWERED, RPC_TIMED_OUT, RPC_LOST, RPC_OUTCOME_COUNT };

struct wire {
    struct peers *peers;
    struct channel *channel;
    uint64_t id;
    struct peer *peer; /* NULL until the hello of one that was accepted. */
    enum track track;  /* TRACK_COUNT if it was accepted. */
    bool is_open;      /* Both have said hello. */
    uint64_t heard_ms;
    uint64_t pinged_ms;
};

/* It lasts as long as `peers`. */
struct peer {
    char name[MEMBER_NAME_MAX + 1]; /* Empty for an address that is yet to answer. */
    char addresses[ADDRESS_SOURCES][MEMBER_ADDRESS_MAX + 1];
    const char *address; /* The one in use. When it fails, the next is tried. */
    uint64_t log_id;
    uint64_t expected_log_id; /* By the metadata, or 0 for any. Another is only let to speak Raft
                                 and to join. */
    bool is_wanted;
    enum { SAID_NOTHING, SAID_REACHABLE, SAID_UNREACHABLE } last_said; /* In the log. */
    uint64_t met_ms;
    uint64_t heard_ms;
    uint64_t dial_ms;
    struct wire *wires[TRACK_COUNT];
};

/* Where an answer goes. It may be kept for as long as the answer takes. */
struct rpc_origin {
    uint64_t wire_id;
    uint64_t ticket;
};

/* Borrowed for the handler's call, which may change the body's bytes. */
struct rpc_request {
    struct peer *peer;
    struct rpc_origin origin;
    struct slice body;
};

struct rpc_handler {
    bool (*handle)(void *context, const struct rpc_request *request); /* False if unreadable. */
    void *context;
};

struct peers {
    struct host *host;
    struct network *network; /* NULL while there is none. */
    struct network_listener listener;
    struct hello self;       /* Its owner keeps this up to date. */
    const uint64_t *applied; /* The index of this node's metadata. */
    struct rpc_handler handlers[WIRE_KIND_COUNT];
    bool is_withdrawn;

    struct sorted_set by_name;
    struct sorted_set wires; /* By id. */
    struct sorted_set calls; /* By ticket. */
    struct list deferred;    /* Requests that wait for metadata. */
    size_t deferred_bytes;
    uint64_t
        waited_for; /* Metadata up to here did not come in time, and is not waited for again. */
    struct timers timers;
    uint64_t last_id;
    uint64_t tick_ms;
    uint64_t refusal_logged_ms[2];
    struct buffer head;
    uint64_t counts[WIRE_KIND_COUNT][RPC_OUTCOME_COUNT];
};

void peers_init(struct peers *peers, struct host *host, const uint64_t *applied);
/* Borrows the network until peers_close. */
void peers_open(struct peers *peers, struct network *network);
/* Closes every channel, and ends every call. */
void peers_close(struct peers *peers);
void peers_free(struct peers *peers);
uint64_t peers_poll(struct peers *peers);
/* While its disk hangs, a node keeps no channel. The others then go on as if it were cut off. */
void peers_withdraw(struct peers *peers, bool is_withdrawn);

/* NULL if it is unknown. */
struct peer *peers_find(const struct peers *peers, struct slice name);
/* Keeps channels to that node. With an empty name, whoever answers there is wanted. NULL for this
 * node, or too many. */
struct peer *peers_want(struct peers *peers, struct slice name, struct slice address,
                        enum address_source source);
void peers_dismiss(struct peer *peer);
bool peer_is_as_expected(const struct peer *peer);
/* Takes NULL too. */
bool peer_is_reachable(const struct peer *peer);

/* For the files of peers. */
void wire_send_in_two(struct wire *wire, struct wire_head head, struct slice first,
                      struct slice second);

static inline void wire_send(struct wire *wire, struct wire_head head, struct slice body)
{
    wire_send_in_two(wire, head, SLICE(""), body);
}
#endif

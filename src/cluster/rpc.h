/* rpc.h: requests to other nodes, and their answers. A request waits briefly at its receiver until
 * that has all the metadata which its sender had. */
#ifndef LEAT_CLUSTER_RPC_H
#define LEAT_CLUSTER_RPC_H
#include "cluster/peers.h"

/* Start with `done`. */
struct rpc {
    /* Called once, and never inside rpc_call. `answer` is NULL if none came: then the request may
     * or may not have been carried out. The callee may change the answer's bytes. */
    void (*done)(struct rpc *rpc, const struct slice *answer);

    struct peers *peers; /* NULL unless it is open. */
    enum wire_kind kind;
    uint64_t ticket;
    uint64_t wire_id; /* 0 once that has closed. */
    struct timer timer;
};

/* The time that so many bytes take on the slowest link that is supported, of 2 MiB/s. */
static inline uint64_t rpc_transit_ms(size_t bytes)
{
    return (uint64_t)bytes * 1000 / (2 * MIB);
}

/* These two return false if nothing was sent. `peer` may be NULL. The body's transit is added to
 * the timeout. */
bool rpc_call(struct rpc *rpc, struct peer *peer, enum wire_kind kind, struct slice body,
              uint64_t timeout_ms);
bool rpc_tell(struct peer *peer, enum track track, enum wire_kind kind, struct slice body);
/* `done` is not called. Does nothing unless it is open. */
void rpc_cancel(struct rpc *rpc);
void rpc_answer(struct peers *peers, struct rpc_origin origin, struct slice body);
/* The same for a body in two parts, of which the first is small. */
void rpc_answer_in_two(struct peers *peers, struct rpc_origin origin, struct slice first,
                       struct slice second);

static inline bool rpc_is_open(const struct rpc *rpc)
{
    return rpc->peers != NULL;
}

/* One question to several nodes. Start with the first two fields. */
struct canvass {
    void (*on_answer)(struct canvass *canvass, const struct peer *peer, struct slice answer);
    void (*done)(struct canvass *canvass); /* After the last that was sent; never if none was. */
    size_t open_count;
};

void canvass_ask(struct canvass *canvass, struct peer *peer, enum wire_kind kind, struct slice body,
                 uint64_t timeout_ms);

/* For the files of peers. */
void rpc_init(struct peers *peers);
bool rpc_receive(struct wire *wire, struct wire_head head, struct slice body);
void rpc_lose_wire(struct peers *peers, uint64_t wire_id);
uint64_t rpc_poll(struct peers *peers, uint64_t now_ms);
void rpc_end_all(struct peers *peers);
#endif

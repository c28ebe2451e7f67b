/* key_maker.h: has the data keys that this node wants added to the catalogue, many at once. */
#ifndef LEAT_GATEWAY_KEY_MAKER_H
#define LEAT_GATEWAY_KEY_MAKER_H
#include "cluster/consensus.h"

struct gateway;

/* Start with `done`. */
struct key_wait {
    /* Called once, from gateway_poll. With META_OK, the keys that were wanted are likely there. */
    void (*done)(struct key_wait *wait, enum meta_result result);
    struct list link;
};

struct key_maker {
    struct proposal proposal;
    enum { KEYS_IDLE, KEYS_PROPOSED, KEYS_DECIDED } stage;
    enum meta_result result;
    uint64_t rest_ms;     /* After a refusal, for links that ask again and again. */
    struct list waiting;  /* For the next proposal, */
    struct list awaiting; /* and for this one. */
};

void key_maker_init(struct key_maker *maker);
/* After sealing_prepare has said no. */
void key_maker_await(struct gateway *gateway, struct key_wait *wait);
void key_maker_poll(struct gateway *gateway);
bool key_maker_is_due(const struct gateway *gateway);

#endif

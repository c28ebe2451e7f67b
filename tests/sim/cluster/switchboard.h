/* switchboard.h: the network between simulated machines. As with TCP, a channel keeps its order and
 * loses only its end: a partition holds frames back, until it heals or somebody hangs up. */
#ifndef LEAT_TESTS_SWITCHBOARD_H
#define LEAT_TESTS_SWITCHBOARD_H
#include "base/array.h"
#include "base/network.h"
#include "support/prng.h"

#define SOCKETS_MAX 7
#define STALL_MS_MAX 4000

/* One machine's. The one at index 0 has the address "n1:7942". */
struct socket {
    struct network network;
    struct switchboard *board;
    ARRAY(struct channel *) channels;
    uint64_t due_ms; /* Nothing arrives before. */
    bool is_plugged;
    bool is_deaf_to[SOCKETS_MAX];
};

struct switchboard {
    struct socket sockets[SOCKETS_MAX];
    struct prng prng;
    const uint64_t *now_ms;
    uint64_t delay_ms; /* The most that a frame usually takes. */
    /* One in so many frames is held up for seconds; one in so many answers breaks its channel. */
    uint64_t stall_odds;
    uint64_t lost_answer_odds;
    bool is_cut;
    bool has_broken; /* A channel, since this was last reset. */
    /* Sees each frame before its receiver does. */
    void (*tap)(struct switchboard *board, size_t receiver, struct slice frame);
};

void switchboard_init(struct switchboard *board, uint64_t seed, const uint64_t *now_ms);
/* Every node must have closed its channels. */
void switchboard_free(struct switchboard *board);

/* Hands over what has arrived. False if nothing had. */
bool socket_deliver(struct socket *socket);
/* Its process ends. After a power cut, the other ends learn that late, and lose more. */
void socket_unplug(struct socket *socket, bool is_power_cut);
/* Drops what is on its way to the others. Only an unplugging may follow. */
void socket_drop_sent(struct socket *socket);
/* Breaks one of its channels. Each end notices in its own time. */
void socket_break_channel(struct socket *socket);

/* Holds back what goes one way. */
void switchboard_cut(struct switchboard *board, size_t from, size_t to);
void switchboard_heal(struct switchboard *board);
#endif

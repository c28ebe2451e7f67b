/* world.h: a machine, its clients and their ledger, and the ways in which time goes on. */
#ifndef LEAT_TESTS_WORLD_H
#define LEAT_TESTS_WORLD_H
#include "sim/ledger.h"
#include "sim/machine.h"
#include "sim/seeds.h"

#define HOUR_MS ((uint64_t)3600000)

struct world {
    struct prng prng;
    struct machine machine;
    struct ledger ledger;
    ARRAY(struct copies_link *) links;

    bool busy;            /* Whether clients act of their own accord. */
    bool changes_topics;  /* Whether they also create, change and delete topics. */
    struct list consumes; /* Open ones. */
    size_t open_requests;
    ARRAY(uint64_t) leased;              /* Serials that a client may hold a handle for. */
    uint64_t answers[BROKER_FAILED + 1]; /* To produces. */
    uint64_t deliveries;
};

/* The node is down, and its disk empty. */
struct world *world_new(uint64_t seed);
void world_free(struct world *world);
/* A world whose node has served its clients for a while. */
struct world *world_in_use(uint64_t seed);

uint64_t world_draw(struct world *world, uint64_t bound);
/* Lets the clients and the node act in any order, until `steps` are done or the node is not well.
 */
void world_run(struct world *world, uint64_t steps);
/* Lets that time pass with idle clients and a prompt disk. */
void world_rest(struct world *world, uint64_t ms);
/* Rests until every request has its answer. */
void world_await_answers(struct world *world);
/* Rests for as long as acks take to last. The disk must have room. */
void world_settle(struct world *world);
void world_move_wall_clock(struct world *world, int64_t by_ms);

/* A fault that is armed may keep it down. */
bool world_try_boot(struct world *world);
void world_boot(struct world *world);
void world_kill(struct world *world);
void world_cut_power(struct world *world);
/* As the server does on a signal. */
void world_stop(struct world *world);
/* Either of the three. */
void world_end_somehow(struct world *world);
#endif

/* producer.h: sends consecutive numbers, as fast as they are accepted or on a fixed schedule.
 * The schedule waits for nobody: a request that finds no free connection leaves late, and its
 * latency still counts from when it was due. */
#ifndef LEAT_LOAD_PRODUCER_H
#define LEAT_LOAD_PRODUCER_H
#include "load/workload.h"

struct producer {
    const struct plan *plan;
    const struct meter *meter; /* Its start is the schedule's. */
    struct request request;
    uint64_t target_count; /* Topics or subjects, which take turns. */

    /* A message's place counts from the plan's first number. */
    uint64_t next_place;
    uint64_t end_place;
    uint64_t *places; /* For each connection, of the first message in its request. */
};

/* Fails if the plan makes no sense, and then there is nothing to free. */
bool producer_init(struct producer *producer, const struct plan *plan, const struct meter *meter,
                   struct error *error);
/* Has the connection send its next request, sleep until that is due, or end. */
void producer_take_turn(struct producer *producer, struct turn *turn);
/* When the schedule sends a message. The plan must have a rate. */
uint64_t producer_due_ns(const struct producer *producer, uint64_t place);
void producer_free(struct producer *producer);
#endif

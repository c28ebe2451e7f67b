/* balance.h: which partition of one copy should move next. */
#ifndef LEAT_CLUSTER_BALANCE_H
#define LEAT_CLUSTER_BALANCE_H
#include "meta/catalogue.h"

struct seat {
    uint32_t member;
    bool is_draining;
    int64_t count;
    int64_t topic_count; /* Of the topic that is being looked at. */
};

/* The members that take part, and their partitions. It serves for many moves. */
struct balance {
    struct seat seats[MEMBERS_MAX];
    size_t seat_count;
    size_t next_topic;
};

/* Moves under way count as made. Members that are dead or out of reach are left alone. */
void balance_count(struct balance *balance, const struct catalogue *catalogue,
                   bool (*can_reach)(void *context, uint32_t member), void *context);
/* It empties draining members, takes replica children off their parents' members, and brings the
 * counts within one of each other. The move counts as made. False if there is nothing to do. */
bool balance_next_move(struct balance *balance, const struct catalogue *catalogue,
                       struct partition_id *partition, uint32_t *target);
#endif

/* balance.h: which partition should move next. */
#ifndef LEAT_CLUSTER_BALANCE_H
#define LEAT_CLUSTER_BALANCE_H
#include "meta/catalogue.h"

/* In this order, it empties draining members, takes replica children off their parents' members,
 * and brings the counts within one of each other. Moves under way count as made, and members that
 * are dead or out of reach are left alone. False if there is nothing to do. */
bool balance_next_move(const struct catalogue *catalogue,
                       bool (*can_reach)(void *context, uint32_t member), void *context,
                       struct partition_id *partition, uint32_t *target);
#endif

/* settle.h: acks, extends and nacks, each on the owner of its lease. */
#ifndef LEAT_GATEWAY_SETTLE_H
#define LEAT_GATEWAY_SETTLE_H
#include "gateway/demand.h"

/* Undoes the deliveries of messages that were claimed, and that nobody here has taken. It follows
 * their partitions to a new owner. */
void settle_give_back(struct gateway *gateway, struct source source, const struct message *messages,
                      size_t count);
#endif

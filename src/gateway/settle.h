/* settle.h: acks, extends and nacks, each on the owner of its lease. */
#ifndef LEAT_GATEWAY_SETTLE_H
#define LEAT_GATEWAY_SETTLE_H
#include "gateway/demand.h"

/* Ends the leases of messages that were claimed, and that nobody here has taken. */
void settle_give_back(struct gateway *gateway, uint32_t owner, struct source source,
                      const struct message *messages, size_t count);
#endif

/* voyage.h: takes links' shipments to their partitions. One that fails ends only when its
 * destination is worth another try, so a link waits for a dead node at no cost. */
#ifndef LEAT_GATEWAY_VOYAGE_H
#define LEAT_GATEWAY_VOYAGE_H
#include "gateway/gateway.h"

void voyages_poll(struct gateway *gateway);
void voyages_free(struct gateway *gateway);
#endif

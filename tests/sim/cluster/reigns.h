/* reigns.h: sees which node serves each partition, and tells the ledger what a change may cost. */
#ifndef LEAT_TESTS_CLUSTER_REIGNS_H
#define LEAT_TESTS_CLUSTER_REIGNS_H
#include "sim/cluster/world.h"

void reigns_watch(struct site *site);
/* For what a node does between two polls, or tells a client in the middle of one. */
void reigns_watch_topic(struct site *site, struct ledger_topic *topic);
/* Before its process ends. */
void reigns_end(struct site *site);
#endif

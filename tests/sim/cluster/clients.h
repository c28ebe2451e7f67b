/* clients.h: requests through a node's gateway. Each tells the ledger of its answer. */
#ifndef LEAT_TESTS_CLUSTER_CLIENTS_H
#define LEAT_TESTS_CLUSTER_CLIENTS_H
#include "sim/cluster/world.h"

/* Any request, or an operator's. `site` may be NULL. */
void clients_act(struct world *world, struct site *site);
/* One that is made and not ended, or NULL. */
struct family *clients_pick_family(struct world *world);

/* For these, the node must serve the topic and the partition. */
void clients_produce(struct site *site, struct family *family, uint32_t partition);
/* One batch, at that level. */
void clients_produce_at(struct site *site, struct family *family, uint32_t partition,
                        enum acks level);
void clients_consume(struct site *site, struct ledger_topic *topic, uint32_t partition,
                     uint32_t max, uint64_t wait_ms);
/* With `is_audit`, the message must be there, and is counted. */
void clients_replay(struct site *site, struct ledger_topic *topic, uint32_t partition,
                    uint64_t offset, bool is_audit);
/* Settles some of the held leases, if there are any. */
void clients_settle(struct site *site, enum settle_action action);
void clients_hang_up(struct site *site);

/* Fails the seed if that result is an error, and the scenario allows none. */
void clients_judge(const struct site *site, const char *request, enum broker_result result);
/* 0 if the node does not serve it. */
uint32_t clients_partition_count(const struct site *site, const struct ledger_topic *topic);
#endif

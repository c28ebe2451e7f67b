/* clients.h: requests to the node. Each checks its answer against the ledger, and writes it in. */
#ifndef LEAT_TESTS_CLIENTS_H
#define LEAT_TESTS_CLIENTS_H
#include "sim/world.h"

/* Some client does something. */
void clients_act(struct world *world);
/* A topic that exists, or NULL. */
struct ledger_topic *clients_pick_topic(struct world *world);

/* clients_topics.c */
struct ledger_topic *clients_create_topic(struct world *world, uint64_t retention_ms);
void clients_update_topic(struct world *world, struct ledger_topic *topic,
                          enum topic_setting setting, uint64_t value);
void clients_delete_topic(struct world *world, struct ledger_topic *topic);

/* clients_produce.c */
void clients_produce(struct world *world, struct ledger_topic *topic);

/* clients_consume.c */
void clients_consume(struct world *world, struct ledger_topic *topic, uint32_t partition,
                     uint32_t max, uint64_t wait_ms);
/* Uses the handle of `world->leased[index]`, and drops it unless it extends. */
void clients_settle(struct world *world, size_t index, enum settle_action action);
void clients_replay(struct world *world, struct ledger_topic *topic, uint32_t partition,
                    uint64_t offset);
/* Ends every open consume. */
void clients_hang_up(struct world *world);
#endif

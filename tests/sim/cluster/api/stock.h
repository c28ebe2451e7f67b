/* stock.h: reads all that a topic holds, in the world or in an outpost. */
#ifndef LEAT_TESTS_CLUSTER_API_STOCK_H
#define LEAT_TESTS_CLUSTER_API_STOCK_H
#include "sim/cluster/api/outpost.h"

/* Gets each message that can be read, partition by partition and oldest first. */
typedef void stock_visitor(void *context, const struct message *message);

/* The world must be at rest. */
void stock_of_world(struct world *world, uint64_t topic_id, stock_visitor *visit, void *context);
/* Nothing if it lacks the topic. */
void stock_of_outpost(struct outpost *outpost, uint64_t topic_id, stock_visitor *visit,
                      void *context);
#endif

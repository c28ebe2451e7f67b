/* group_metrics.h: the metrics of each group, added up over the partitions that this node owns. */
#ifndef LEAT_API_GROUP_METRICS_H
#define LEAT_API_GROUP_METRICS_H
#include "api/exposition.h"
#include "auth/caller.h"
#include "broker/broker.h"

/* Only those of the topics that `viewer` may describe. */
void group_metrics_put(struct exposition *exposition, const struct broker *broker,
                       const struct caller *viewer);
#endif

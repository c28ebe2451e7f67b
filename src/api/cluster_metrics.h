/* cluster_metrics.h: the metrics of Raft, of moves, and of the traffic between nodes. */
#ifndef LEAT_API_CLUSTER_METRICS_H
#define LEAT_API_CLUSTER_METRICS_H
#include "api/api.h"
#include "api/exposition.h"

void cluster_metrics_put(struct exposition *exposition, const struct api *api);
#endif

/* link_metrics.h: the metrics of children and routes. */
#ifndef LEAT_API_LINK_METRICS_H
#define LEAT_API_LINK_METRICS_H
#include "api/exposition.h"
#include "auth/caller.h"
#include "broker/broker.h"

/* It names only the routes that `viewer` may see. */
void link_metrics_put(struct exposition *exposition, const struct catalogue *catalogue,
                      const struct broker *broker, const struct caller *viewer);
#endif

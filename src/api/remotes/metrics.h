/* metrics.h: the metrics that only remote children have. */
#ifndef LEAT_API_REMOTES_METRICS_H
#define LEAT_API_REMOTES_METRICS_H
#include "api/api.h"
#include "api/exposition.h"

void remote_metrics_put(struct exposition *exposition, const struct api *api);

#endif

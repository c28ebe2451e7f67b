/* access_metrics.h: the metrics of logins, rights and quotas. */
#ifndef LEAT_API_ACCESS_METRICS_H
#define LEAT_API_ACCESS_METRICS_H
#include "api/api.h"
#include "api/exposition.h"

/* It names only the users and namespaces that `viewer` may see. */
void access_metrics_put(struct exposition *exposition, const struct api *api,
                        const struct caller *viewer);
#endif

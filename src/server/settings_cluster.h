/* settings_cluster.h: the rules for the cluster's settings, and the names that derive from them.
 * Private to the settings files. */
#ifndef LEAT_SERVER_SETTINGS_CLUSTER_H
#define LEAT_SERVER_SETTINGS_CLUSTER_H
#include "server/settings.h"

bool settings_cluster_finish(struct settings *settings, struct error *error);
/* The valid node id that is nearest to the host name. The caller frees it. */
char *settings_node_id_of_host(const char *host);
#endif

/* usage.h: makes quotas hold across a cluster. Each node tells the others what it has charged, and
 * they charge it too; so a client gets its whole rate wherever its requests go. */
#ifndef LEAT_API_GUARD_USAGE_H
#define LEAT_API_GUARD_USAGE_H
#include "api/api.h"

/* Returns when to call again. */
uint64_t usage_share(struct api *api);
bool usage_take(void *api, const struct rpc_request *request);

uint64_t usage_own_bytes(const struct api *api, const struct namespace_entry *space);
/* On the other nodes. */
uint64_t usage_remote_connections(const struct meter *meter, uint64_t now_ms);
uint64_t usage_remote_bytes(const struct api *api, const struct meter *meter);
#endif

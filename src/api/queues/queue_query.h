/* queue_query.h: the parameters that the routes of a queue have in common. */
#ifndef LEAT_API_QUEUES_QUEUE_QUERY_H
#define LEAT_API_QUEUES_QUEUE_QUERY_H
#include "api/endpoints.h"
#include "meta/groups.h"

/* These two answer 404 and return NULL if there is none. Without `group`, it is the default one. */
const struct group_config *queue_group(struct call *call, const struct request *request);
const struct group_config *queue_group_named(struct call *call, const struct topic *topic,
                                             struct slice name);

bool queue_check_partition(struct call *call, const struct topic *topic, uint64_t number);
/* ANY_PARTITION without `partition`. */
bool queue_partition(struct call *call, const struct request *request, uint32_t *partition);
/* 0 without `visibility`. */
bool queue_visibility(struct call *call, const struct query *query, uint64_t *visibility_ms);
#endif

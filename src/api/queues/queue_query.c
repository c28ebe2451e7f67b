#include "api/queues/queue_query.h"

#include "model/api_terms.h"

const struct group_config *queue_group_named(struct call *call, const struct topic *topic,
                                             struct slice name)
{
    const struct group_entry *group = groups_find(topic_entry_of(topic->config), name);
    if (group)
        return &group->config;
    call_refuse(call, 404, "group not found",
                "the topic has no group \"%.*s\"; GET /v1/topics/%s/groups lists those it has",
                EXCERPT(name), topic->config->name);
    return NULL;
}

const struct group_config *queue_group(struct call *call, const struct request *request)
{
    const struct slice *name = query_get(&request->query, "group");
    return queue_group_named(call, request->topic, name ? *name : SLICE(DEFAULT_GROUP_NAME));
}

bool queue_check_partition(struct call *call, const struct topic *topic, uint64_t number)
{
    return number < topic->partitions.count ||
           call_refuse(call, 400, "invalid argument: partition out of range",
                       "this topic has the partitions 0 to %zu", topic->partitions.count - 1);
}

bool queue_partition(struct call *call, const struct request *request, uint32_t *partition)
{
    struct slice text = query_text(&request->query, "partition");
    uint64_t number = ANY_PARTITION;
    if (text.size && !query_count(call, "partition", text, &number))
        return false;
    *partition = (uint32_t)number;
    return !text.size || queue_check_partition(call, request->topic, number);
}

bool queue_visibility(struct call *call, const struct query *query, uint64_t *visibility_ms)
{
    const struct slice *text = query_get(query, "visibility");
    *visibility_ms = 0;
    if (!text)
        return true;
    return query_duration(call, "visibility", *text, visibility_ms) &&
           ((*visibility_ms >= VISIBILITY_MS_MIN && *visibility_ms <= VISIBILITY_MS_MAX) ||
            call_refuse_invalid(call, "invalid visibility: \"%.*s\": it must be 100ms to 12h",
                                EXCERPT(*text)));
}

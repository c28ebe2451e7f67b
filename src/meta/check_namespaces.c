/* check_namespaces.c: the rules for namespaces, and those that a namespace sets for its topics. */
#include <inttypes.h>

#include "meta/check.h"
#include "meta/namespaces.h"

#define LIMIT_ADVICE "delete topics of that namespace, or have an admin raise its limit"

static bool check_count(const struct namespace_entry *space, enum namespace_limit limit,
                        uint64_t count, const char *things, struct meta_refusal *refusal)
{
    uint64_t most = space->config.limits[limit];
    return !most || count <= most ||
           meta_refuse(refusal, META_LIMIT, LIMIT_ADVICE,
                       "namespace limit reached: \"%.*s\" has max_%s %" PRIu64
                       ", and this would make %" PRIu64,
                       SLICE_PRINT(space->config.name), things, most, count);
}

static bool is_too_short(const struct namespace_config *space, uint64_t retention_ms)
{
    return retention_ms && retention_ms < space->limits[NAMESPACE_MIN_RETENTION_MS];
}

static bool check_least_retention(const struct namespace_entry *space, uint64_t retention_ms,
                                  struct meta_refusal *refusal)
{
    uint64_t least_ms = space->config.limits[NAMESPACE_MIN_RETENTION_MS];
    return !is_too_short(&space->config, retention_ms) ||
           meta_refuse(refusal, META_INVALID, "give the topic a longer retention_ms, or 0",
                       "invalid argument: retention_ms is %" PRIu64
                       ", but the namespace \"%.*s\" has min_retention_ms %" PRIu64,
                       retention_ms, SLICE_PRINT(space->config.name), least_ms);
}

static bool check_newcomer(const struct namespace_entry *space, const char *topic,
                           struct meta_refusal *refusal)
{
    if (!namespace_admits_name(space, slice_of(topic)))
        return meta_refuse(refusal, META_INVALID, "choose a name that matches it",
                           "invalid argument: the namespace \"%.*s\" has the name_pattern %.*s",
                           SLICE_PRINT(space->config.name),
                           SLICE_PRINT(space->config.name_pattern));
    return check_count(space, NAMESPACE_MAX_TOPICS, space->topic_count + 1, "topics", refusal);
}

bool check_topic_in_namespace(const struct namespace_entry *space,
                              const struct meta_command *command, const struct topic_entry *entry,
                              struct meta_refusal *refusal)
{
    if (!space)
        return true;
    const uint64_t *settings = command->topic.settings;
    uint64_t partitions = space->partition_count + settings[TOPIC_PARTITIONS] -
                          (entry ? entry->config.settings[TOPIC_PARTITIONS] : 0);
    return (!(command->mask & 1U << TOPIC_RETENTION_MS) ||
            check_least_retention(space, settings[TOPIC_RETENTION_MS], refusal)) &&
           (entry || check_newcomer(space, command->topic.name, refusal)) &&
           (!(command->mask & 1U << TOPIC_PARTITIONS) ||
            check_count(space, NAMESPACE_MAX_PARTITIONS, partitions, "partitions", refusal));
}

struct follower_check {
    const struct meta_command *command;
    struct meta_refusal *refusal;
};

static bool check_follower(void *context, struct topic_entry *entry)
{
    const struct follower_check *check = context;
    struct topic_config after = namespace_command_effect(check->command, &entry->config);
    uint64_t retention_ms = after.settings[TOPIC_RETENTION_MS];
    if (retention_ms != entry->config.settings[TOPIC_RETENTION_MS] &&
        is_too_short(&check->command->space, retention_ms))
        return meta_refuse(check->refusal, META_INVALID,
                           "keep a default retention_ms, or give the topic its own",
                           "invalid argument: the topic \"%s\" would get retention_ms %" PRIu64
                           ", which is below min_retention_ms",
                           after.name, retention_ms);
    return check_retention(entry, retention_ms, check->refusal);
}

bool check_namespace(const struct catalogue *catalogue, const struct meta_command *command,
                     struct meta_refusal *refusal)
{
    struct slice name = command->space.name;
    bool is_new = !namespaces_find(catalogue, name);
    if (!namespace_name_check(name, &refusal->error))
        return meta_refuse(refusal, META_INVALID, "", "invalid argument: no valid namespace");
    if (is_new && command->kind == META_DELETE_NAMESPACE)
        return meta_refuse(refusal, META_ABSENT, "it was deleted meanwhile", "namespace not found");
    if (is_new && catalogue->namespaces.members.count == NAMESPACES_MAX)
        return meta_refuse(refusal, META_LIMIT, "delete namespaces that are not needed",
                           "too many namespaces: there may be %zu", NAMESPACES_MAX);
    return namespaces_each_topic(catalogue, name, check_follower,
                                 &(struct follower_check){command, refusal});
}

#include "meta/namespaces.h"

#include "base/memory.h"
#include "schema/pattern.h"

#define LIVE_SETTINGS (META_ALL_SETTINGS & ~TOPIC_LENT_ONCE)

static int compare_name(const void *name, const void *space)
{
    return slice_compare(*(const struct slice *)name,
                         ((const struct namespace_entry *)space)->config.name);
}

void namespaces_init(struct catalogue *catalogue)
{
    catalogue->namespaces = (struct sorted_set){.compare = compare_name};
}

static void free_rules(struct namespace_entry *space)
{
    slice_free(space->config.name);
    slice_free(space->config.team);
    slice_free(space->config.name_pattern);
    pattern_free(space->expression);
}

void namespaces_free(struct catalogue *catalogue)
{
    ARRAY_EACH (space, &catalogue->namespaces.members) {
        free_rules(*space);
        free(*space);
    }
    sorted_set_free(&catalogue->namespaces);
}

struct namespace_entry *namespaces_find(const struct catalogue *catalogue, struct slice name)
{
    return sorted_set_find(&catalogue->namespaces, &name);
}

static bool is_expression(struct slice name_pattern)
{
    struct error error;
    return name_pattern.size && !grant_pattern_check(name_pattern, &error);
}

bool namespace_pattern_check(struct slice name_pattern, struct error *error)
{
    if (!is_expression(name_pattern))
        return true;
    struct pattern *expression = pattern_compile(name_pattern, error);
    bool is_valid = expression != NULL;
    pattern_free(expression);
    return is_valid;
}

bool namespace_admits_name(const struct namespace_entry *space, struct slice topic)
{
    struct slice name_pattern = space->config.name_pattern;
    return space->expression ? pattern_matches_whole(space->expression, topic)
                             : !name_pattern.size || grant_pattern_matches(name_pattern, topic);
}

bool namespaces_each_topic(const struct catalogue *catalogue, struct slice name,
                           bool (*visit)(void *context, struct topic_entry *entry), void *context)
{
    /* Those of any other namespace stand together, as their names start with its name. */
    struct slice start = slice_is(name, NAMESPACE_DEFAULT) ? SLICE("") : name;
    const struct sorted_set *topics = &catalogue->by_name;
    for (size_t i = sorted_set_seek(topics, &start); i < topics->members.count; i++) {
        struct topic_entry *entry = topics->members.items[i];
        struct slice topic = slice_of(entry->config.name);
        if (!slice_starts_with(topic, start))
            break;
        if (slice_equal(namespace_of_topic(topic), name) && !visit(context, entry))
            return false;
    }
    return true;
}

struct topic_config namespace_command_effect(const struct meta_command *command,
                                             const struct topic_config *topic)
{
    struct topic_config after = *topic;
    for (unsigned setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        if (after.lent_mask & LIVE_SETTINGS & 1U << setting)
            after.settings[setting] = command->topic.settings[setting];
    }
    after.lent_mask &= ~LIVE_SETTINGS;
    if (command->kind == META_PUT_NAMESPACE)
        namespace_lend_defaults(&command->space, LIVE_SETTINGS, &after);
    return after;
}

void namespace_add_topic(struct namespace_entry *space, struct topic_entry *entry)
{
    entry->space = space;
    if (!space)
        return;
    list_append(&space->topics, &entry->space_link);
    space->topic_count++;
    space->partition_count += entry->config.settings[TOPIC_PARTITIONS];
}

void namespace_remove_topic(struct topic_entry *entry)
{
    struct namespace_entry *space = entry->space;
    if (!space)
        return;
    list_remove(&entry->space_link);
    space->topic_count--;
    space->partition_count -= entry->config.settings[TOPIC_PARTITIONS];
    entry->space = NULL;
}

static bool adopt(void *space, struct topic_entry *entry)
{
    namespace_add_topic(space, entry);
    return true;
}

static void set_rules(struct namespace_entry *space, struct namespace_config config)
{
    struct error error;
    config.name = slice_copy(config.name);
    config.team = slice_copy(config.team);
    config.name_pattern = slice_copy(config.name_pattern);
    config.id = space->config.id ? space->config.id : config.id;
    free_rules(space);
    space->config = config;
    space->expression =
        is_expression(config.name_pattern) ? pattern_compile(config.name_pattern, &error) : NULL;
}

void namespaces_apply(struct catalogue *catalogue, const struct meta_command *command)
{
    struct slice name = command->space.name;
    struct namespace_entry *space = namespaces_find(catalogue, name);
    if (!space) {
        space = NEW(struct namespace_entry);
        list_init(&space->topics);
        sorted_set_put(&catalogue->namespaces, &name, space);
        namespaces_each_topic(catalogue, name, adopt, space);
    }
    set_rules(space, command->space);

    LIST_EACH (link, &space->topics) {
        struct topic_entry *entry = CONTAINER_OF(link, struct topic_entry, space_link);
        struct topic_config before = entry->config;
        entry->config = namespace_command_effect(command, &before);
        if (memcmp(before.settings, entry->config.settings, sizeof before.settings) != 0)
            catalogue_notify(catalogue, entry);
        if (command->kind == META_DELETE_NAMESPACE)
            namespace_remove_topic(entry);
    }
    if (command->kind == META_DELETE_NAMESPACE) {
        sorted_set_remove(&catalogue->namespaces, &name);
        free_rules(space);
        free(space);
    }
}

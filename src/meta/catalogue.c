#include "meta/catalogue.h"

#include "base/memory.h"

static struct slice name_of(const void *topic)
{
    return slice_of(((const struct topic_config *)topic)->name);
}

static int compare_name(const void *name, const void *topic)
{
    return slice_compare(*(const struct slice *)name, name_of(topic));
}

static int compare_folded_name(const void *name, const void *topic)
{
    return slice_compare_folded(*(const struct slice *)name, name_of(topic));
}

static int compare_id(const void *id, const void *topic)
{
    return COMPARE(*(const uint64_t *)id, ((const struct topic_config *)topic)->id);
}

void catalogue_init(struct catalogue *catalogue)
{
    *catalogue = (struct catalogue){
        .by_name.compare = compare_name,
        .by_folded_name.compare = compare_folded_name,
        .by_id.compare = compare_id,
    };
}

void catalogue_free(struct catalogue *catalogue)
{
    ARRAY_EACH (topic, &catalogue->by_id.members)
        free(*topic);
    sorted_set_free(&catalogue->by_name);
    sorted_set_free(&catalogue->by_folded_name);
    sorted_set_free(&catalogue->by_id);
    ARRAY_FREE(&catalogue->tombstones);
}

static void notify(const struct catalogue *catalogue, uint64_t id, const struct topic_config *topic)
{
    if (catalogue->observer.on_change)
        catalogue->observer.on_change(catalogue->observer.context, id, topic);
}

/* Puts a copy of `config` in the place of `old`, which may be NULL. */
static enum meta_result install(struct catalogue *catalogue, struct topic_config *old,
                                const struct topic_config *config,
                                const struct topic_config **installed)
{
    uint64_t added =
        config->settings[TOPIC_PARTITIONS] - (old ? old->settings[TOPIC_PARTITIONS] : 0);
    if (catalogue->partition_count + added > CATALOGUE_PARTITIONS_MAX ||
        (!old && catalogue->by_id.members.count == CATALOGUE_TOPICS_MAX))
        return META_LIMIT;

    struct topic_config *topic = NEW(struct topic_config);
    *topic = *config;
    struct slice name = name_of(topic);
    sorted_set_put(&catalogue->by_name, &name, topic);
    sorted_set_put(&catalogue->by_folded_name, &name, topic);
    sorted_set_put(&catalogue->by_id, &topic->id, topic);
    catalogue->partition_count += added;
    notify(catalogue, topic->id, topic);
    free(old);
    *installed = topic;
    return META_OK;
}

static enum meta_result create_topic(struct catalogue *catalogue, const struct topic_config *config,
                                     const struct topic_config **topic)
{
    struct slice name = name_of(config);
    *topic = sorted_set_find(&catalogue->by_folded_name, &name);
    if (*topic)
        return slice_equal(name, name_of(*topic)) ? META_EXISTS : META_CASE_CLASH;
    *topic = sorted_set_find(&catalogue->by_id, &config->id);
    return *topic ? META_EXISTS : install(catalogue, NULL, config, topic);
}

static enum meta_result update_topic(struct catalogue *catalogue,
                                     const struct meta_command *command,
                                     const struct topic_config **topic)
{
    struct topic_config *old = sorted_set_find(&catalogue->by_id, &command->topic.id);
    *topic = old;
    if (!old)
        return META_NOT_FOUND;
    if (command->mask & 1U << TOPIC_PARTITIONS &&
        command->topic.settings[TOPIC_PARTITIONS] <= old->settings[TOPIC_PARTITIONS])
        return META_NOT_MORE_PARTITIONS;

    struct topic_config config = *old;
    for (unsigned setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        if (command->mask & 1U << setting)
            config.settings[setting] = command->topic.settings[setting];
    }
    return install(catalogue, old, &config, topic);
}

/* Leaves a tombstone even for an unknown id: that is how a snapshot restores them. */
static enum meta_result delete_topic(struct catalogue *catalogue, uint64_t id)
{
    if (catalogue->tombstones.count == 2 * CATALOGUE_TOMBSTONES_KEPT)
        ARRAY_REMOVE(&catalogue->tombstones, 0, CATALOGUE_TOMBSTONES_KEPT);
    *ARRAY_PUSH(&catalogue->tombstones) = id;

    struct topic_config *topic = sorted_set_find(&catalogue->by_id, &id);
    if (!topic)
        return META_NOT_FOUND;
    struct slice name = name_of(topic);
    sorted_set_remove(&catalogue->by_name, &name);
    sorted_set_remove(&catalogue->by_folded_name, &name);
    sorted_set_remove(&catalogue->by_id, &id);
    catalogue->partition_count -= topic->settings[TOPIC_PARTITIONS];
    notify(catalogue, id, NULL);
    free(topic);
    return META_OK;
}

enum meta_result catalogue_apply(struct catalogue *catalogue, const struct meta_command *command,
                                 const struct topic_config **topic)
{
    *topic = NULL;
    if (command->kind == META_CREATE_TOPIC)
        return create_topic(catalogue, &command->topic, topic);
    if (command->kind == META_UPDATE_TOPIC)
        return update_topic(catalogue, command, topic);
    return delete_topic(catalogue, command->topic.id);
}

void catalogue_snapshot(const struct catalogue *catalogue,
                        void (*emit)(void *context, const struct meta_command *command),
                        void *context)
{
    ARRAY_EACH (id, &catalogue->tombstones)
        emit(context, &(struct meta_command){.kind = META_DELETE_TOPIC, .topic.id = *id});
    ARRAY_EACH (member, &catalogue->by_name.members) {
        const struct topic_config *topic = *member;
        emit(context, &(struct meta_command){META_CREATE_TOPIC, *topic, META_ALL_SETTINGS});
    }
}

const struct topic_config *catalogue_find(const struct catalogue *catalogue, struct slice name)
{
    return sorted_set_find(&catalogue->by_name, &name);
}

bool catalogue_was_deleted(const struct catalogue *catalogue, uint64_t id)
{
    for (size_t i = catalogue->tombstones.count; i > 0; i--) {
        if (catalogue->tombstones.items[i - 1] == id)
            return true;
    }
    return false;
}

#include <stdio.h>

#include "base/memory.h"
#include "meta/namespaces.h"
#include "meta/snapshot.h"
#include "support/property.h"

/* Those that take any number. */
#define SETTING_COUNT TOPIC_REPLICAS
#define SERVER_VALUE 2 /* Of every setting. */
#define SPACE_COUNT 3

static const char *const space_names[SPACE_COUNT] = {"default", "a", "ab"};
/* A topic's id is its index plus one. */
static const struct {
    const char *name;
    size_t space;
} places[] = {{"a", 0},     {".a", 0},  {"default.x", 0}, {"z", 0},   {"a.", 1},
              {"a.b.c", 1}, {"a.x", 1}, {"ab.x", 2},      {"ab.y", 2}};

/* In both, 0 is a value that is not set. */
struct model {
    struct namespace_config spaces[SPACE_COUNT];
    struct {
        uint64_t partitions; /* 0 if there is no such topic. */
        uint64_t own[SETTING_COUNT];
    } topics[COUNT_OF(places)];
};

static uint64_t value_of(const struct model *model, size_t topic, enum topic_setting setting)
{
    uint64_t own = model->topics[topic].own[setting];
    uint64_t lent = model->spaces[places[topic].space].defaults[setting];
    return own ? own : lent ? lent : SERVER_VALUE;
}

static struct namespace_entry usage_of(const struct model *model, size_t space)
{
    struct namespace_entry usage = {0};
    for (size_t topic = 0; topic < COUNT_OF(places); topic++) {
        uint64_t partitions = places[topic].space == space ? model->topics[topic].partitions : 0;
        usage.topic_count += partitions != 0;
        usage.partition_count += partitions;
    }
    return usage;
}

static bool exceeds(const struct namespace_config *space, enum namespace_limit limit,
                    uint64_t count)
{
    return space->limits[limit] && count > space->limits[limit];
}

static uint64_t maybe_value(struct prng *prng, uint64_t most)
{
    return prng_one_in(prng, 2) ? 0 : 1 + prng_below(prng, most);
}

static struct meta_command new_command(enum meta_command_kind kind)
{
    struct meta_command command = {kind, .mask = META_ALL_SETTINGS};
    for (int setting = 0; setting < SETTING_COUNT; setting++)
        command.topic.settings[setting] = SERVER_VALUE;
    return command;
}

/* These make a command and change the model by it. They return whether it should pass. */

static bool draw_rules(struct prng *prng, struct model *model, struct meta_command *command)
{
    const struct model before = *model;
    size_t space = prng_below(prng, SPACE_COUNT);
    bool puts = !prng_one_in(prng, 4);
    *command = new_command(puts ? META_PUT_NAMESPACE : META_DELETE_NAMESPACE);
    struct namespace_config *rules = &command->space;
    *rules =
        (struct namespace_config){puts ? 100 + space : 0, .name = slice_of(space_names[space])};
    for (int limit = 0; puts && limit < NAMESPACE_LIMIT_COUNT; limit++)
        rules->limits[limit] = maybe_value(prng, limit == NAMESPACE_MAX_PARTITIONS ? 12 : 3);
    for (int setting = 0; puts && setting < SETTING_COUNT; setting++) {
        rules->defaults[setting] = maybe_value(prng, 5);
        rules->default_mask |= (rules->defaults[setting] != 0) << setting;
    }
    model->spaces[space] = *rules;
    for (size_t topic = 0; topic < COUNT_OF(places); topic++) {
        uint64_t retention = value_of(model, topic, TOPIC_RETENTION_MS);
        if (model->topics[topic].partitions &&
            retention != value_of(&before, topic, TOPIC_RETENTION_MS) &&
            retention < rules->limits[NAMESPACE_MIN_RETENTION_MS])
            return false;
    }
    return puts || before.spaces[space].id;
}

static bool draw_topic(struct prng *prng, struct model *model, struct meta_command *command)
{
    size_t index = prng_below(prng, COUNT_OF(places));
    __auto_type topic = &model->topics[index];
    uint64_t had = topic->partitions;
    *command = new_command(!had                   ? META_CREATE_TOPIC
                           : prng_one_in(prng, 3) ? META_DELETE_TOPIC
                                                  : META_UPDATE_TOPIC);
    command->topic.id = index + 1;
    (void)snprintf(command->topic.name, sizeof command->topic.name, "%s", places[index].name);
    if (command->kind == META_DELETE_TOPIC) {
        topic->partitions = 0;
        return true;
    }
    if (had)
        command->mask = 1U << prng_below(prng, SETTING_COUNT);
    for (int setting = 0; setting < SETTING_COUNT; setting++) {
        if (!(command->mask & 1U << setting))
            continue;
        uint64_t own = had && setting == TOPIC_PARTITIONS ? had + 1 : maybe_value(prng, 5);
        topic->own[setting] = own;
        command->topic.settings[setting] = own ? own : SERVER_VALUE;
        command->topic.own_mask |= (own != 0) << setting;
    }
    bool grows = command->mask & 1U << TOPIC_PARTITIONS;
    if (grows)
        topic->partitions = value_of(model, index, TOPIC_PARTITIONS);

    const struct namespace_config *space = &model->spaces[places[index].space];
    struct namespace_entry usage = usage_of(model, places[index].space);
    return (had || !exceeds(space, NAMESPACE_MAX_TOPICS, usage.topic_count)) &&
           (!grows || !exceeds(space, NAMESPACE_MAX_PARTITIONS, usage.partition_count)) &&
           (!(command->mask & 1U << TOPIC_RETENTION_MS) ||
            value_of(model, index, TOPIC_RETENTION_MS) >=
                space->limits[NAMESPACE_MIN_RETENTION_MS]);
}

static void expect_model(const struct catalogue *catalogue, const struct model *model)
{
    for (size_t space = 0; space < SPACE_COUNT; space++) {
        const struct namespace_entry *entry =
            namespaces_find(catalogue, slice_of(space_names[space]));
        assert_int_equal(entry ? entry->config.id : 0, model->spaces[space].id);
        if (!entry)
            continue;
        assert_int_equal(entry->topic_count, usage_of(model, space).topic_count);
        assert_int_equal(entry->partition_count, usage_of(model, space).partition_count);
    }
    for (size_t topic = 0; topic < COUNT_OF(places); topic++) {
        const struct topic_entry *entry = catalogue_entry(catalogue, topic + 1);
        assert_int_equal(entry ? entry->config.settings[TOPIC_PARTITIONS] : 0,
                         model->topics[topic].partitions);
        for (int setting = TOPIC_PARTITIONS + 1; entry && setting < SETTING_COUNT; setting++)
            assert_int_equal(entry->config.settings[setting], value_of(model, topic, setting));
    }
}

static void restore(void *catalogue, const struct meta_command *command)
{
    const struct topic_config *topic;
    catalogue_apply(catalogue, command, &topic);
}

static struct catalogue *new_catalogue(void)
{
    struct catalogue *catalogue = NEW(struct catalogue);
    catalogue_init(catalogue);
    return catalogue;
}

static struct catalogue *replace_by_its_snapshot(struct catalogue *old)
{
    struct catalogue *catalogue = new_catalogue();
    snapshot_catalogue(old, restore, catalogue);
    catalogue_free(old);
    free(old);
    return catalogue;
}

PROPERTY(limits_usage_and_live_defaults_follow_a_plain_model_also_through_snapshots)
{
    struct model model = {0};
    struct catalogue *catalogue = new_catalogue();
    for (int step = 0; step < 300; step++) {
        struct model after = model;
        struct meta_command command;
        const struct topic_config *topic;
        bool passes = (prng_one_in(prng, 4) ? draw_rules : draw_topic)(prng, &after, &command);
        assert_int_equal(catalogue_apply(catalogue, &command, &topic) == META_OK, passes);
        if (passes)
            model = after;
        if (prng_one_in(prng, 10))
            catalogue = replace_by_its_snapshot(catalogue);
        expect_model(catalogue, &model);
    }
    catalogue_free(catalogue);
    free(catalogue);
}

static enum meta_result put(struct catalogue *catalogue, const char *name, const char *pattern)
{
    const struct topic_config *topic;
    struct meta_command command = new_command(META_PUT_NAMESPACE);
    command.space = (struct namespace_config){1, slice_of(name), .name_pattern = slice_of(pattern)};
    return catalogue_apply(catalogue, &command, &topic);
}

TEST(a_topic_keeps_the_copies_that_it_was_lent_but_follows_the_level)
{
    struct catalogue *catalogue = new_catalogue();
    const struct topic_config *topic;
    struct meta_command rules = new_command(META_PUT_NAMESPACE);
    rules.space = (struct namespace_config){
        1, SLICE("a"),
        .default_mask = 1U << TOPIC_REPLICAS | 1U << TOPIC_MIN_IN_SYNC | 1U << TOPIC_ACKS,
        .defaults = {[TOPIC_REPLICAS] = 3, [TOPIC_MIN_IN_SYNC] = 3, [TOPIC_ACKS] = ACKS_LEADER}};
    assert_int_equal(catalogue_apply(catalogue, &rules, &topic), META_OK);
    struct meta_command create = new_command(META_CREATE_TOPIC);
    create.topic.id = 1;
    memcpy(create.topic.name, "a.x", sizeof "a.x");
    assert_int_equal(catalogue_apply(catalogue, &create, &topic), META_OK);

    rules.space.defaults[TOPIC_REPLICAS] = rules.space.defaults[TOPIC_MIN_IN_SYNC] = 2;
    rules.space.defaults[TOPIC_ACKS] = ACKS_NONE;
    assert_int_equal(catalogue_apply(catalogue, &rules, &topic), META_OK);
    topic = catalogue_find(catalogue, SLICE("a.x"));
    assert_int_equal(topic->settings[TOPIC_REPLICAS], 3);
    assert_int_equal(topic->settings[TOPIC_MIN_IN_SYNC], 3);
    assert_int_equal(topic->settings[TOPIC_ACKS], ACKS_NONE);
    catalogue_free(catalogue);
    free(catalogue);
}

TEST(a_name_pattern_is_a_glob_if_it_can_be_and_else_an_expression)
{
    const struct {
        const char *pattern;
        const char *good;
        const char *bad;
    } cases[] = {{"a.x*", "a.xy", "a."},         {"a.x", "a.x", "a.xy"},
                 {"a.v1.x", "a.v1.x", "a.v1-x"}, {"a\\.x*", "a.", "a.xy"},
                 {"a.x|a.y", "a.y", "a.yz"},     {".*[0-9]", "a.1", "a.1x"}};
    struct catalogue catalogue;
    catalogue_init(&catalogue);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(put(&catalogue, "a", cases[i].pattern), META_OK);
        const struct namespace_entry *space = namespaces_find(&catalogue, SLICE("a"));
        assert_true(namespace_admits_name(space, slice_of(cases[i].good)));
        assert_false(namespace_admits_name(space, slice_of(cases[i].bad)));
    }
    catalogue_free(&catalogue);
}

TEST(the_limit_stops_only_new_namespaces)
{
    struct catalogue catalogue;
    catalogue_init(&catalogue);
    char name[16];
    for (unsigned i = 0; i < NAMESPACES_MAX; i++) {
        (void)snprintf(name, sizeof name, "n%05u", i);
        assert_int_equal(put(&catalogue, name, ""), META_OK);
    }
    assert_int_equal(put(&catalogue, "more", ""), META_LIMIT);
    assert_int_equal(put(&catalogue, name, "n*"), META_OK);
    catalogue_free(&catalogue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(limits_usage_and_live_defaults_follow_a_plain_model_also_through_snapshots,
                      100),
        cmocka_unit_test(a_topic_keeps_the_copies_that_it_was_lent_but_follows_the_level),
        cmocka_unit_test(a_name_pattern_is_a_glob_if_it_can_be_and_else_an_expression),
        cmocka_unit_test(the_limit_stops_only_new_namespaces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

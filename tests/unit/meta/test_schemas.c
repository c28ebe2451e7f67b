#include "base/memory.h"
#include "meta/catalogue.h"
#include "support/assert_same.h"
#include "support/property.h"

#define TOPICS 5
#define STEPS 60
#define TEXT "true"

/* The catalogue does not read a schema, so one letter stands for each. Topics count from 1. */
struct model {
    bool exists[TOPICS + 1];
    uint64_t parent[TOPICS + 1];
    char history[TOPICS + 1][STEPS + 1];
};

static enum meta_result apply(struct catalogue *catalogue, struct meta_command command)
{
    const struct topic_config *topic;
    struct buffer ports = {0};
    link_command_put_port(&ports, (struct link_port){command.topic.id, command.topic.id, 0});
    if (command.link.source_id && command.kind != META_DETACH)
        command.link.ports = buffer_slice(&ports);
    enum meta_result result = catalogue_apply(catalogue, &command, &topic);
    buffer_free(&ports);
    return result;
}

static struct meta_command create(uint64_t id, uint64_t parent)
{
    return (struct meta_command){
        META_CREATE_TOPIC,
        {id, 0, {1}, .name = {(char)('a' + id / 26), (char)('a' + id % 26)}},
        .mask = META_ALL_SETTINGS,
        .link.source_id = parent};
}

static struct meta_command update(uint64_t id, struct slice text, char letter)
{
    return (struct meta_command){META_UPDATE_TOPIC, .topic.id = id,
                                 .schema = {text, {{(unsigned char)letter}}, SCHEMA_BASE_ANY}};
}

static void add_version(struct catalogue *catalogue, struct model *model, uint64_t id, char letter)
{
    assert_int_equal(apply(catalogue, update(id, SLICE(TEXT), letter)),
                     model->parent[id] ? META_CONFLICT : META_OK);
    for (uint64_t topic = 1; topic <= TOPICS && !model->parent[id]; topic++) {
        if (topic == id || model->parent[topic] == id)
            model->history[topic][strlen(model->history[topic])] = letter;
    }
}

static void attach(struct catalogue *catalogue, struct model *model, uint64_t id, uint64_t parent)
{
    bool is_free =
        id != parent && model->exists[parent] && !model->parent[parent] && !model->parent[id];
    for (uint64_t topic = 1; topic <= TOPICS; topic++)
        is_free &= model->parent[topic] != id;
    if (!is_free)
        return;
    bool fits = !*model->history[id] || strcmp(model->history[id], model->history[parent]) == 0;
    struct meta_command command = {META_ATTACH, .topic.id = id, .link.source_id = parent};
    assert_int_equal(apply(catalogue, model->exists[id] ? command : create(id, parent)),
                     fits ? META_OK : META_CONFLICT);
    if (!fits)
        return;
    model->exists[id] = true;
    model->parent[id] = parent;
    memcpy(model->history[id], model->history[parent], sizeof model->history[id]);
}

static void delete_topic(struct catalogue *catalogue, struct model *model, uint64_t id)
{
    assert_int_equal(apply(catalogue, (struct meta_command){META_DELETE_TOPIC, .topic.id = id}),
                     META_OK);
    for (uint64_t topic = 1; topic <= TOPICS; topic++) {
        if (topic == id || model->parent[topic] == id)
            model->parent[topic] = 0;
    }
    model->exists[id] = false;
    memset(model->history[id], 0, sizeof model->history[id]);
}

static void change(struct catalogue *catalogue, struct model *model, struct prng *prng)
{
    uint64_t id = 1 + prng_below(prng, TOPICS);
    uint64_t choice = prng_below(prng, 8);
    if (choice < 3) {
        attach(catalogue, model, id, 1 + prng_below(prng, TOPICS));
    } else if (!model->exists[id]) {
        assert_int_equal(apply(catalogue, create(id, 0)), META_OK);
        model->exists[id] = true;
    } else if (choice < 6) {
        add_version(catalogue, model, id, prng_one_in(prng, 4) ? 'x' : 'y');
    } else if (choice == 6 && model->parent[id]) {
        apply(catalogue, (struct meta_command){META_DETACH, .topic.id = id,
                                               .link.source_id = model->parent[id]});
        model->parent[id] = 0;
    } else {
        delete_topic(catalogue, model, id);
    }
}

static void expect_histories(const struct catalogue *catalogue, const struct model *model)
{
    size_t version_count = 0;
    for (uint64_t id = 1; id <= TOPICS; id++) {
        const struct topic_entry *entry = catalogue_entry(catalogue, id);
        char history[STEPS + 1] = "";
        for (size_t i = 0; entry && i < entry->schemas.versions.count; i++, version_count++)
            history[i] = (char)entry->schemas.versions.items[i].fingerprint.bytes[0];
        assert_string_equal(history, model->history[id]);
    }
    assert_int_equal(catalogue->schema_bytes, version_count * strlen(TEXT));
}

PROPERTY(children_follow_their_parents_histories_and_snapshots_keep_all)
{
    struct catalogue catalogue;
    struct model model = {0};
    catalogue_init(&catalogue);
    for (int step = 0; step < STEPS; step++) {
        change(&catalogue, &model, prng);
        expect_histories(&catalogue, &model);
    }
    assert_snapshot_rebuilds(&catalogue);
    catalogue_free(&catalogue);
}

TEST(a_history_has_at_most_a_thousand_versions)
{
    struct catalogue catalogue;
    catalogue_init(&catalogue);
    apply(&catalogue, create(1, 0));
    for (size_t count = 0; count <= SCHEMA_VERSIONS_MAX; count++)
        assert_int_equal(apply(&catalogue, update(1, SLICE(TEXT), 'x')),
                         count < 1000 ? META_OK : META_LIMIT);
    catalogue_free(&catalogue);
}

TEST(each_copy_of_a_history_counts_towards_the_total)
{
    struct catalogue catalogue;
    struct slice text = {memory_zeroed(1, SCHEMA_DOCUMENT_BYTES_MAX), SCHEMA_DOCUMENT_BYTES_MAX};
    catalogue_init(&catalogue);
    apply(&catalogue, create(1, 0));
    for (int version = 0; version < 16; version++)
        assert_int_equal(apply(&catalogue, update(1, text, 'x')), META_OK);
    for (uint64_t id = 2; id <= 64; id++)
        assert_int_equal(apply(&catalogue, create(id, 1)), META_OK);

    assert_int_equal(apply(&catalogue, create(65, 1)), META_LIMIT);
    assert_int_equal(apply(&catalogue, create(65, 0)), META_OK);
    assert_int_equal(
        apply(&catalogue, (struct meta_command){META_ATTACH, .topic.id = 65, .link.source_id = 1}),
        META_LIMIT);
    assert_int_equal(apply(&catalogue, update(65, SLICE(TEXT), 'x')), META_LIMIT);
    assert_snapshot_rebuilds(&catalogue);
    catalogue_free(&catalogue);
    slice_free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(children_follow_their_parents_histories_and_snapshots_keep_all, 300),
        cmocka_unit_test(a_history_has_at_most_a_thousand_versions),
        cmocka_unit_test(each_copy_of_a_history_counts_towards_the_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

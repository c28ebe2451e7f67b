/* The rules for links hold after any commands, and refuse nothing that keeps to them. */
#include "meta/check.h"
#include "meta/snapshot.h"
#include "model/link_rules.h"
#include "support/property.h"

#define TOPICS 6
#define ROUTES 4
#define LONG_DELAY_MS 5000

/* Topics count from 1. */
struct model {
    bool exists[TOPICS + 1];
    bool keeps_an_hour[TOPICS + 1];
    unsigned parent[TOPICS + 1];
    bool is_delayed[TOPICS + 1];
    struct model_route {
        unsigned from; /* 0 for none. */
        unsigned to[2];
        bool delays;
    } routes[ROUTES];
};

static bool has_cycle(const struct model *model)
{
    bool reaches[TOPICS + 1][TOPICS + 1] = {0};
    for (unsigned topic = 1; topic <= TOPICS; topic++)
        reaches[model->parent[topic]][topic] = true;
    for (const struct model_route *route = model->routes; route < model->routes + ROUTES; route++)
        reaches[route->from][route->to[0]] = reaches[route->from][route->to[1]] = true;
    for (unsigned via = 1; via <= TOPICS; via++) {
        for (unsigned from = 1; from <= TOPICS; from++) {
            for (unsigned to = 1; to <= TOPICS; to++)
                reaches[from][to] |= reaches[from][via] && reaches[via][to];
        }
        if (reaches[via][via])
            return true;
    }
    return false;
}

static bool is_lawful(const struct model *model)
{
    bool ok = !has_cycle(model);
    for (unsigned topic = 1; topic <= TOPICS; topic++) {
        unsigned parent = model->parent[topic];
        ok &= !parent || (model->exists[topic] && model->exists[parent] && !model->parent[parent] &&
                          !(model->is_delayed[topic] && model->keeps_an_hour[parent]));
    }
    for (const struct model_route *route = model->routes; route < model->routes + ROUTES; route++) {
        for (int i = 0; i < 2 && route->from; i++)
            ok &= model->exists[route->from] && model->exists[route->to[i]] &&
                  !model->is_delayed[route->to[i]] &&
                  !(route->delays && model->keeps_an_hour[route->from]);
    }
    return ok;
}

struct order {
    struct meta_command command;
    struct buffer ports;
    struct buffer spent;
    struct buffer rules;
};

static void detach(struct model *model, unsigned topic)
{
    model->parent[topic] = 0;
    model->is_delayed[topic] = false;
}

/* These change the model as if the command were taken. False if it makes no sense at all. */
static bool draw_topic_change(struct prng *prng, struct model *model, struct order *order)
{
    unsigned topic = 1 + (unsigned)prng_below(prng, TOPICS);
    struct meta_command *command = &order->command;
    command->topic = (struct topic_config){topic, .settings = {2}, .name = {(char)('0' + topic)}};
    if (model->exists[topic] && prng_one_in(prng, 2)) {
        command->kind = META_DELETE_TOPIC;
        model->exists[topic] = false;
        for (unsigned other = 1; other <= TOPICS; other++) {
            if (other == topic || model->parent[other] == topic)
                detach(model, other);
        }
        return true;
    }
    command->kind = model->exists[topic] ? META_UPDATE_TOPIC : META_CREATE_TOPIC;
    command->mask = model->exists[topic] ? 1U << TOPIC_RETENTION_MS : META_ALL_SETTINGS;
    model->exists[topic] = true;
    model->keeps_an_hour[topic] = prng_one_in(prng, 4);
    command->topic.settings[TOPIC_RETENTION_MS] = model->keeps_an_hour[topic] ? DELAY_MARGIN_MS : 0;
    return true;
}

static bool draw_child_change(struct prng *prng, struct model *model, struct order *order)
{
    unsigned child = 1 + (unsigned)prng_below(prng, TOPICS);
    unsigned parent = 1 + (unsigned)prng_below(prng, TOPICS);
    unsigned before = model->parent[child];
    order->command.topic.id = child;
    order->command.link.source_id = parent;
    if (prng_one_in(prng, 2)) {
        order->command.kind = META_DETACH;
        detach(model, child);
        return before == parent;
    }
    order->command.kind = META_ATTACH;
    model->parent[child] = parent;
    model->is_delayed[child] = prng_one_in(prng, 3);
    link_command_put_port(
        &order->ports,
        (struct link_port){prng_next(prng), child, model->is_delayed[child] ? LONG_DELAY_MS : 0});
    return before == 0;
}

static bool draw_route_change(struct prng *prng, const struct catalogue *catalogue,
                              struct model *model, struct order *order)
{
    size_t index = prng_below(prng, ROUTES);
    struct model_route *route = &model->routes[index];
    struct link_command *link = &order->command.link;
    link->name = (struct slice){&"wxyz"[index], 1};
    if (prng_one_in(prng, 4)) {
        bool existed = route->from;
        order->command.kind = META_DELETE_ROUTE;
        *route = (struct model_route){0};
        return existed;
    }
    order->command.kind = META_PUT_ROUTE;
    if (!route->from || prng_one_in(prng, 3))
        route->from = 1 + (unsigned)prng_below(prng, TOPICS);
    route->delays = prng_one_in(prng, 3);
    link->source_id = route->from;
    link->version_id = prng_next(prng);
    for (int i = 0; i < 2; i++) {
        route->to[i] = 1 + (unsigned)prng_below(prng, TOPICS);
        link_command_put_port(&order->ports, (struct link_port){prng_next(prng), route->to[i],
                                                                route->delays ? LONG_DELAY_MS : 0});
    }
    buffer_printf(&order->rules,
                  "{\"from\":\"%u\",\"mode\":\"clone\",\"ports\":{\"a\":{\"to\":\"%u\"},"
                  "\"%c\":{\"to\":\"%u\"}}}",
                  route->from, route->to[0], prng_one_in(prng, 2) ? 'b' : 'c', route->to[1]);
    const struct link *replaced = catalogue_route(catalogue, link->name);
    if (replaced && replaced->versions.count > 2)
        link_command_put_number(&order->spent, replaced->versions.items[0]->id);
    return true;
}

static void expect_counts(const struct catalogue *catalogue, const struct model *model)
{
    size_t ports = 0;
    for (unsigned topic = 1; topic <= TOPICS; topic++) {
        const struct topic_entry *entry = catalogue_entry(catalogue, topic);
        assert_int_equal(entry != NULL, model->exists[topic]);
        assert_int_equal(entry && entry->parent ? entry->parent->source_id : 0,
                         model->parent[topic]);
        ports += model->parent[topic] != 0;
    }
    size_t rule_bytes = 0;
    ARRAY_EACH (member, &catalogue->routes.members) {
        const struct link *link = *member;
        ports += 2;
        assert_int_equal(link->source_id, model->routes[link->name[0] - 'w'].from);
        ARRAY_EACH (version, &link->versions) {
            rule_bytes += (*version)->rules.size;
            assert_int_equal((*version)->ports[0].id, link_current(link)->ports[0].id);
        }
    }
    assert_int_equal(catalogue->cursor_count, 2 * ports);
    assert_int_equal(catalogue->rule_bytes, rule_bytes);
}

static void put_command(void *out, const struct meta_command *command)
{
    meta_command_put(out, command);
}

static void apply_command(void *catalogue, const struct meta_command *command)
{
    const struct topic_config *topic;
    enum meta_result result = catalogue_apply(catalogue, command, &topic);
    assert_int_equal(result, command->kind == META_DELETE_TOPIC ? META_NOT_FOUND : META_OK);
}

static void expect_snapshot_to_rebuild(const struct catalogue *catalogue, const struct model *model)
{
    struct catalogue rebuilt;
    struct buffer first = {0};
    struct buffer second = {0};
    catalogue_init(&rebuilt);
    snapshot_catalogue(catalogue, apply_command, &rebuilt);
    expect_counts(&rebuilt, model);
    snapshot_catalogue(catalogue, put_command, &first);
    snapshot_catalogue(&rebuilt, put_command, &second);
    assert_true(slice_equal(buffer_slice(&first), buffer_slice(&second)));
    buffer_free(&first);
    buffer_free(&second);
    catalogue_free(&rebuilt);
}

PROPERTY(it_takes_exactly_the_commands_that_leave_it_lawful)
{
    struct catalogue catalogue;
    struct model model = {0};
    catalogue_init(&catalogue);
    for (int step = 0; step < 400; step++) {
        struct model wanted = model;
        struct order order = {0};
        uint64_t choice = prng_below(prng, 4);
        bool makes_sense = choice == 0   ? draw_topic_change(prng, &wanted, &order)
                           : choice == 1 ? draw_child_change(prng, &wanted, &order)
                                         : draw_route_change(prng, &catalogue, &wanted, &order);
        order.command.link.ports = buffer_slice(&order.ports);
        order.command.link.spent_versions = buffer_slice(&order.spent);
        order.command.rules = buffer_slice(&order.rules);

        const struct topic_config *topic;
        bool is_taken = catalogue_apply(&catalogue, &order.command, &topic) == META_OK;
        assert_int_equal(is_taken, makes_sense && is_lawful(&wanted));
        if (is_taken)
            model = wanted;
        expect_counts(&catalogue, &model);
        if (step % 20 == 0)
            expect_snapshot_to_rebuild(&catalogue, &model);
        buffer_free(&order.ports);
        buffer_free(&order.spent);
        buffer_free(&order.rules);
    }
    catalogue_free(&catalogue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(it_takes_exactly_the_commands_that_leave_it_lawful, 100)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

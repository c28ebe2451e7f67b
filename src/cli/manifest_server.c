#include "cli/manifest_server.h"

#include "cli/answer.h"
#include "cli/catalogue.h"
#include "routing/route_rules.h"
#include "routing/subject.h"

#define PAGE_SIZE_ROUTES 100

static struct slice text_of(const json_t *value)
{
    return json_is_string(value)
               ? (struct slice){json_string_value(value), json_string_length(value)}
               : SLICE("");
}

static bool refuse(const char *what, struct error *error)
{
    return error_set(error, "the server has a %s that this version of leat cannot read", what);
}

static bool add_topic(struct setup *setup, const json_t *object, struct error *error)
{
    struct slice name = text_of(json_object_get(object, "name"));
    struct slice parent = text_of(json_object_get(object, "parent"));
    if (!topic_name_check(name, error) || (parent.size && !topic_name_check(parent, error)))
        return refuse("topic", error);
    struct setup_topic topic = {.name = setup_keep(setup, name)};
    for (int setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        const json_t *value = json_object_get(object, topic_setting_name(setting));
        topic.settings[setting] = (uint64_t)json_integer_value(value);
        topic.knows[setting] = true;
    }
    if (parent.size) {
        topic.parent = setup_keep(setup, parent);
        topic.delay_ms = (uint64_t)json_integer_value(json_object_get(object, "fanout_delay_ms"));
    }
    const json_t *subjects = json_object_get(object, "subjects");
    topic.subject_count = json_array_size(subjects);
    topic.subjects = setup_alloc(setup, topic.subject_count, sizeof *topic.subjects);
    for (size_t i = 0; i < topic.subject_count; i++) {
        struct slice pattern = text_of(json_array_get(subjects, i));
        if (!subject_pattern_check(pattern, error))
            return refuse("subject", error);
        topic.subjects[i].pattern = setup_keep(setup, pattern);
    }
    *ARRAY_PUSH(&setup->topics) = topic;
    return true;
}

static bool read_topics(struct client *client, struct setup *live, struct error *error)
{
    json_t *topics = catalogue_list(client, error);
    bool ok = topics;
    for (size_t i = 0; ok && i < json_array_size(topics); i++)
        ok = add_topic(live, json_array_get(topics, i), error);
    json_decref(topics);
    return ok;
}

/* That of the port which is furthest behind. */
static uint64_t lag_of(struct slice route)
{
    struct slice accounts = answer_member(route, SLICE("accounts"));
    struct json_scanner ports =
        answer_enter(answer_member(accounts, SLICE("ports")), JSON_KIND_OBJECT);
    int64_t most = 0;
    for (struct slice name, port; answer_next_member(&ports, &name, &port);)
        most = MAX(most, answer_number(port, "lag_messages"));
    return (uint64_t)most;
}

static void add_step(struct setup *setup, struct slice name, const struct route *route,
                     uint64_t lag)
{
    struct buffer body = {0};
    route_put(&body, route);
    struct setup_step step = {.name = setup_keep(setup, name),
                              .from = setup_keep(setup, slice_of(route->from)),
                              .body = setup_keep(setup, buffer_slice(&body)),
                              .mode = route_mode_names[route->mode],
                              .ports = setup_alloc(setup, route->port_count, sizeof *step.ports),
                              .port_count = route->port_count,
                              .lag = lag};
    for (size_t i = 0; i < route->port_count; i++)
        step.ports[i] =
            (struct setup_port){.name = setup_keep(setup, slice_of(route->ports[i].name)),
                                .to = setup_keep(setup, slice_of(route->ports[i].to)),
                                .delay_ms = route->ports[i].delay_ms,
                                .is_filtered = route->rules->filtered & route_port_bit(i),
                                .carries_signal = route->ports[i].carries_signal};
    *ARRAY_PUSH(&setup->steps) = step;
    buffer_free(&body);
}

static bool add_routes(struct setup *live, struct slice page, struct error *error)
{
    struct json_scanner routes =
        answer_enter(answer_member(page, SLICE("routes")), JSON_KIND_ARRAY);
    if (routes.fault)
        return error_set(error, "the answer holds no list of routes");
    for (struct slice object; answer_next_element(&routes, &object);) {
        struct slice name = answer_text(object, "name");
        struct route *route = topic_name_check(name, error) ? route_parse(object, NULL) : NULL;
        if (!route)
            return refuse("route", error);
        add_step(live, name, route, lag_of(object));
        route_free(route);
    }
    return true;
}

static bool read_routes(struct client *client, struct setup *live, struct error *error)
{
    struct call call = {0};
    struct slice token = {0};
    bool ok;
    do {
        call_prepare_path(&call, "GET", "/v1/routes");
        call_add_number(&call, "limit", PAGE_SIZE_ROUTES);
        if (token.size)
            call_add_query(&call, "page_token", token);
        ok = answer_fetch(client, &call, error) &&
             add_routes(live, buffer_slice(&call.answer), error);
        struct slice next =
            ok ? answer_text(buffer_slice(&call.answer), "next_page_token") : SLICE("");
        if (next.size && slice_equal(next, token))
            ok = error_set(error, "the server gave the same page of routes twice");
        token = slice_of(setup_keep(live, next));
    } while (ok && token.size);
    call_free(&call);
    return ok;
}

static bool read_mappings(struct client *client, struct setup *live, struct error *error)
{
    struct call call = {0};
    call_prepare_path(&call, "GET", "/v1/mappings");
    json_t *answer = client_send(client, &call, error) ? call_answer_object(&call, error) : NULL;
    json_t *rules = json_object_get(answer, "mappings");
    bool ok = answer && (json_is_object(rules) || error_set(error, "the answer holds no mappings"));
    for (void *at = json_object_iter(rules); at; at = json_object_iter_next(rules, at)) {
        struct setup_mapping mapping = {
            .pattern = setup_keep(live, slice_of(json_object_iter_key(at))),
            .destination = setup_keep(live, text_of(json_object_iter_value(at)))};
        *ARRAY_PUSH(&live->mappings) = mapping;
    }
    json_decref(answer);
    call_free(&call);
    return ok;
}

bool manifest_server_read(struct client *client, struct setup *live, struct error *error)
{
    bool ok = read_topics(client, live, error) && read_routes(client, live, error) &&
              read_mappings(client, live, error);
    setup_sort(live);
    return ok;
}

bool manifest_server_change(struct client *client, const struct change *change, struct error *error)
{
    struct call call = {0};
    char *path = slice_duplicate(buffer_slice(&change->path));
    call_prepare_path(&call, change->method, path);
    call.body = buffer_slice(&change->body);
    call.body_is_json = change->body.size > 0;
    bool ok = client_send(client, &call, error);
    call_free(&call);
    free(path);
    return ok;
}

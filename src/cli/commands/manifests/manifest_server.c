#include "cli/commands/manifests/manifest_server.h"

#include <math.h>

#include "cli/client/answer.h"
#include "cli/client/lookup.h"
#include "cli/client/topic_answer.h"
#include "model/name.h"
#include "routing/subject.h"

static bool refuse(const char *what, struct error *error)
{
    return error_set(error, "the server has a %s that this version of leat cannot read", what);
}

static bool take_subjects(struct setup *setup, struct setup_topic *topic, struct slice object,
                          struct error *error)
{
    topic->subjects = setup_alloc(setup, answer_count(object, "subjects"), sizeof *topic->subjects);
    struct buffer scratch = {0};
    bool ok = true;
    struct json_scanner subjects = answer_enter_list(object, "subjects");
    for (struct slice subject; ok && answer_next_element(&subjects, &subject);) {
        struct slice pattern = answer_unquote(subject, &scratch);
        ok = subject_pattern_check(pattern, error);
        topic->subjects[topic->subject_count++].pattern = setup_keep(setup, pattern);
    }
    buffer_free(&scratch);
    return ok;
}

static bool add_topic(struct setup *setup, struct slice object, struct error *error)
{
    struct slice name = answer_text(object, "name");
    struct slice parent = answer_text(object, "parent");
    if (!topic_name_check(name, error) || (parent.size && !topic_name_check(parent, error)))
        return refuse("topic", error);
    if (topic_answer_is_stub(object)) {
        struct setup_stub stub = {setup_keep(setup, name), setup_keep(setup, parent)};
        *ARRAY_PUSH(&setup->stubs) = stub;
        return true;
    }
    struct setup_topic topic = {.name = setup_keep(setup, name)};
    for (int setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        topic.settings[setting] = topic_answer_setting(object, setting);
        topic.knows[setting] = true;
    }
    if (parent.size) {
        topic.parent = setup_keep(setup, parent);
        topic.delay_ms = (uint64_t)answer_number(object, "fanout_delay_ms");
    }
    if (!take_subjects(setup, &topic, object, error))
        return refuse("subject", error);
    *ARRAY_PUSH(&setup->topics) = topic;
    return true;
}

static bool take_policy(struct setup *live, struct setup_policy *policy, struct slice object,
                        struct error *error)
{
    struct slice retry = answer_member(object, SLICE("retry"));
    struct slice dead = answer_member(object, SLICE("dead_letter"));
    struct slice target = answer_text(dead, "topic");
    *policy = (struct setup_policy){
        .retry = {.initial_ms = (uint64_t)answer_number(retry, "initial_ms"),
                  .max_ms = (uint64_t)answer_number(retry, "max_ms"),
                  .multiplier = (uint32_t)lround(answer_fraction(retry, "multiplier") * PER_MILLE),
                  .jitter = (uint32_t)lround(answer_fraction(retry, "jitter") * PER_MILLE)},
        .dead_letter = target.size ? setup_keep(live, target) : NULL,
        .max_deliveries = (uint64_t)answer_number(dead, "max_deliveries")};
    return !target.size || topic_name_check(target, error) || refuse("dead-letter topic", error);
}

static bool add_group(struct setup *live, struct setup_topic *topic, struct slice object,
                      struct error *error)
{
    struct slice name = answer_text(object, "name");
    struct slice when = answer_member(object, SLICE("when"));
    struct setup_group group = {.name = setup_keep(live, name),
                                .visibility_ms =
                                    (uint64_t)answer_number(object, "visibility_timeout_ms"),
                                .when = when.size ? setup_keep_filter(live, when, NULL) : NULL};
    if (!name_check(name, "name", GROUP_NAME_MAX, error) || (when.size && !group.when) ||
        !take_policy(live, &group.policy, object, error))
        return refuse("group", error);
    setup_add_group(topic, &group);
    return true;
}

static bool take_groups(struct setup *live, struct setup_topic *topic, struct slice listing,
                        struct error *error)
{
    size_t count = 0;
    struct json_scanner groups = answer_enter_list(listing, "groups");
    for (struct slice object; answer_next_element(&groups, &object);)
        count++;
    topic->groups = setup_alloc(live, count, sizeof *topic->groups);
    topic->lacks_default_group = true;
    groups = answer_enter_list(listing, "groups");
    for (struct slice object; answer_next_element(&groups, &object);)
        if (!add_group(live, topic, object, error))
            return false;
    return !groups.fault || error_set(error, "the answer holds no list of groups");
}

static bool take_details(struct setup *live, struct setup_topic *topic, struct slice answer,
                         struct error *error)
{
    struct slice effective = answer_member(answer, SLICE("effective"));
    for (int setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        struct slice name = slice_of(topic_setting_name(setting));
        struct slice source = answer_text(answer_member(effective, name), "source");
        topic->own_mask |= (uint32_t)slice_is(source, "topic") << setting;
        topic->lent_mask |= (uint32_t)slice_is(source, "namespace") << setting;
    }
    /* A majority is shown as its number, which a manifest would pin. */
    if (!((topic->own_mask | topic->lent_mask) & 1U << TOPIC_MIN_IN_SYNC))
        topic->settings[TOPIC_MIN_IN_SYNC] = 0;
    struct slice schema = answer_member(answer, SLICE("schema"));
    topic->schema = schema.size ? setup_keep(live, schema) : NULL;
    topic->schema_version = (uint64_t)answer_number(answer, "schema_version");
    topic->is_ordered = answer_is_true(answer, "ordered");
    topic->is_encrypted = answer_is_true(answer, "encrypted");
    return take_policy(live, &topic->policy, answer, error);
}

/* The list has neither a topic's schema and groups, nor where its settings come from. */
static bool read_details(struct client *client, struct setup *live, struct error *error)
{
    struct client_call call = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < live->topics.count; i++) {
        struct setup_topic *topic = &live->topics.items[i];
        call_prepare(&call, "GET", topic->name, "?view=effective&partition=0");
        ok = answer_fetch(client, &call, error) &&
             take_details(live, topic, buffer_slice(&call.answer), error);
        call_prepare(&call, "GET", topic->name, "/groups");
        ok = ok && answer_fetch(client, &call, error) &&
             take_groups(live, topic, buffer_slice(&call.answer), error);
        ok |= call.status == CALL_NOT_FOUND; /* Deleted since it was listed. */
    }
    call_free(&call);
    return ok;
}

static bool read_topics(struct client *client, struct setup *live, struct error *error)
{
    struct buffer listing = {0};
    bool ok = lookup_topics(client, &listing, error);
    struct json_scanner topics = answer_enter_list(buffer_slice(&listing), "topics");
    for (struct slice topic; ok && answer_next_element(&topics, &topic);)
        ok = add_topic(live, topic, error);
    buffer_free(&listing);
    return ok && read_details(client, live, error);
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

static bool add_routes(struct setup *live, struct slice listing, struct error *error)
{
    struct json_scanner routes = answer_enter_list(listing, "routes");
    for (struct slice object; answer_next_element(&routes, &object);) {
        struct slice name = answer_text(object, "name");
        struct route *route = topic_name_check(name, error) ? route_parse_stored(object) : NULL;
        if (!route)
            return refuse("route", error);
        setup_add_step(live, name, route, true)->lag = lag_of(object);
        route_free(route);
    }
    return true;
}

static bool read_routes(struct client *client, struct setup *live, struct error *error)
{
    struct buffer listing = {0};
    bool ok =
        lookup_routes(client, &listing, error) && add_routes(live, buffer_slice(&listing), error);
    buffer_free(&listing);
    return ok;
}

static bool read_mappings(struct client *client, struct setup *live, struct error *error)
{
    struct client_call call = {0};
    call_prepare_path(&call, "GET", "/v1/mappings");
    bool ok = answer_fetch(client, &call, error);
    struct slice answer = ok ? buffer_slice(&call.answer) : SLICE("");
    struct json_scanner rules =
        answer_enter(answer_member(answer, SLICE("mappings")), JSON_KIND_OBJECT);
    ok = ok && (!rules.fault || error_set(error, "the answer holds no mappings"));
    struct buffer scratch = {0};
    for (struct slice pattern, destination;
         ok && answer_next_member(&rules, &pattern, &destination);) {
        struct setup_mapping mapping = {
            .pattern = setup_keep(live, answer_unquote_name(pattern, &scratch))};
        mapping.destination = setup_keep(live, answer_unquote(destination, &scratch));
        *ARRAY_PUSH(&live->mappings) = mapping;
    }
    buffer_free(&scratch);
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

bool manifest_server_change(struct client *client, const struct plan_change *change,
                            struct error *error)
{
    struct client_call call = {0};
    char *path = slice_duplicate(buffer_slice(&change->path));
    call_prepare_path(&call, change->method, path);
    call.body = buffer_slice(&change->body);
    call.body_is_json = change->body.size > 0;
    bool ok = client_send(client, &call, error);
    call_free(&call);
    free(path);
    return ok;
}

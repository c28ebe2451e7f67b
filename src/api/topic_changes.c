/* topic_changes.c: creates, updates and deletes topics, through consensus. */
#include <inttypes.h>

#include "api/body.h"
#include "api/handlers.h"
#include "api/render.h"
#include "base/memory.h"

/* The settings come first, so that a field's index is its setting. */
enum { FIELD_NAME = TOPIC_SETTING_COUNT, FIELD_OWNER, FIELD_COUNT };

struct topic_fields {
    struct slice name; /* Source text. */
    int64_t asked[TOPIC_SETTING_COUNT];
    uint32_t mask;
};

static bool read_fields(struct call *call, bool creating, struct topic_fields *fields)
{
    const char *names[FIELD_COUNT + 1] = {[FIELD_NAME] = creating ? "name" : NULL, "owner"};
    for (int setting = 0; setting < TOPIC_SETTING_COUNT; setting++)
        names[setting] = topic_setting_name(setting);

    *fields = (struct topic_fields){.name = SLICE("\"\"")};
    struct body body;
    body_start(&body, call, call->exchange->request.body);
    for (int field; (field = body_next_field(&body, names)) >= 0;) {
        struct slice ignored;
        if (field >= FIELD_NAME)
            body_value(&body, JSON_KIND_STRING, field == FIELD_NAME ? &fields->name : &ignored);
        else if (body_integer(&body, &fields->asked[field]))
            fields->mask |= 1U << field;
    }
    return body_finish(&body);
}

static bool refuse_argument(struct call *call, const struct error *error)
{
    return call_refuse_invalid(call, "invalid argument: %s", error->text);
}

static bool resolve_settings(struct call *call, const struct topic_fields *fields,
                             uint64_t *settings)
{
    struct error error;
    for (int setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        if (fields->mask & 1U << setting &&
            !topic_setting_resolve(&call->api->options.topics, setting, fields->asked[setting],
                                   &settings[setting], &error))
            return refuse_argument(call, &error);
    }
    return true;
}

static void refuse_fewer_partitions(struct call *call, const struct topic_config *topic)
{
    call_refuse_invalid(call,
                        "invalid argument: partitions must be above the current count, %" PRIu64,
                        topic->settings[TOPIC_PARTITIONS]);
}

static void reply_changed(struct call *call, enum meta_command_kind kind,
                          const struct topic_config *topic)
{
    if (kind == META_DELETE_TOPIC) {
        call_reply_empty(call, 204);
        return;
    }
    render_topic_fields(&call->exchange->answer, topic, kind != META_CREATE_TOPIC);
    buffer_put_char(&call->exchange->answer, '}');
    call_reply_json(call, kind == META_CREATE_TOPIC ? 201 : 200);
}

static void reply(struct call *call, const struct meta_command *command, enum meta_result result,
                  const struct topic_config *topic)
{
    struct error error;
    switch (result) {
    case META_OK:
        reply_changed(call, command->kind, topic);
        break;
    case META_NOT_FOUND:
        if (topic)
            call_refuse(call, 409, "topic changed since it was read",
                        "\"%s\" was deleted and created again meanwhile, twice", topic->name);
        else
            call_refuse_no_topic(call);
        break;
    case META_EXISTS:
        call_refuse(call, 409, "topic already exists",
                    "\"%s\" is taken; PATCH changes its settings", topic->name);
        break;
    case META_CASE_CLASH:
        error_set(&error, "topic \"%s\" differs only in letter case from the topic \"%s\"",
                  command->topic.name, topic->name);
        call_refuse(call, 409, error.text, "use that topic, or choose another name");
        break;
    case META_NOT_MORE_PARTITIONS:
        refuse_fewer_partitions(call, topic);
        break;
    case META_LIMIT:
        call_refuse(call, 409, "too many topics or partitions",
                    "there may be %zu topics, with %" PRIu64 " partitions in all",
                    CATALOGUE_TOPICS_MAX, CATALOGUE_PARTITIONS_MAX);
        break;
    case META_NO_LEADER:
        call_refuse(
            call, 503,
            "control plane temporarily unavailable: the change may still be applied, read it "
            "back before retrying: there is no leader",
            "see the server's log");
        break;
    case META_NO_SPACE:
        call_refuse_no_space(call);
        break;
    }
}

static void on_applied(struct proposal *proposal, enum meta_result result,
                       const struct topic_config *topic)
{
    struct call *call = CONTAINER_OF(proposal, struct call, change.proposal);
    struct meta_command *command = call->change.command;
    if (result == META_NOT_FOUND) {
        /* If the name has a new life by now, the change is tried on that, once. */
        topic = catalogue_find(call->api->catalogue, slice_of(command->topic.name));
        if (topic && !call->change.retried) {
            call->change.retried = true;
            command->topic.id = topic->id;
            consensus_propose(call->api->consensus, command, proposal);
            return;
        }
    }
    reply(call, command, result, topic);
    free(command);
}

static void propose(struct call *call, const struct meta_command *command)
{
    call->change.command = NEW(struct meta_command);
    *call->change.command = *command;
    call->change.proposal = (struct proposal){.done = on_applied};
    call->change.retried = false;
    consensus_propose(call->api->consensus, command, &call->change.proposal);
}

void handle_create_topic(struct call *call, UNUSED const struct request *request)
{
    struct api *api = call->api;
    struct topic_fields fields;
    if (!read_fields(call, true, &fields))
        return;
    struct slice name = json_scan_unquote(fields.name, &api->text);
    struct error error;
    if (!topic_name_check(name, &error)) {
        refuse_argument(call, &error);
        return;
    }
    struct meta_command command = {.kind = META_CREATE_TOPIC, .mask = META_ALL_SETTINGS};
    memcpy(command.topic.name, name.data, name.size);
    memcpy(command.topic.settings, api->options.topics.defaults, sizeof command.topic.settings);
    command.topic.created_at_ms = api->host->wall_ms(api->host);
    while (command.topic.id == 0)
        command.topic.id = api->host->random(api->host);
    if (resolve_settings(call, &fields, command.topic.settings))
        propose(call, &command);
}

void handle_update_topic(struct call *call, const struct request *request)
{
    struct topic_fields fields;
    if (!read_fields(call, false, &fields))
        return;
    struct meta_command command = {META_UPDATE_TOPIC, *request->topic->config, fields.mask};
    if (fields.mask == 0)
        call_refuse(call, 400, "invalid argument: at least one field is required",
                    "set partitions, retention_ms, visibility_timeout_ms or one of the two caps");
    else if (fields.mask & 1U << TOPIC_PARTITIONS && fields.asked[TOPIC_PARTITIONS] == 0)
        refuse_fewer_partitions(call, request->topic->config);
    else if (resolve_settings(call, &fields, command.topic.settings))
        propose(call, &command);
}

void handle_delete_topic(struct call *call, const struct request *request)
{
    bool force;
    if (query_flag(call, &request->query, "force", &force))
        propose(call, &(struct meta_command){META_DELETE_TOPIC, *request->topic->config, 0});
}

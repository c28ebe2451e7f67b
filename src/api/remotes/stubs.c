#include "api/remotes/stubs.h"

#include <inttypes.h>

#include "api/call/body.h"
#include "api/call/change.h"
#include "api/call/inquest.h"
#include "api/call/round.h"
#include "api/handlers.h"
#include "api/remotes/checks.h"
#include "api/remotes/remote_json.h"
#include "api/routing/link_draft.h"
#include "api/topics/render_topic.h"
#include "api/topics/topic_body.h"
#include "base/utf8.h"
#include "meta/remotes.h"

#define RETENTION_WARNING_MS (3 * REMOTE_RETENTION_MS_MIN)
#define PAUSE_REASON_BYTES_MAX 256
#define SKIPS_KEPT 256

static json_t *warnings_of(const struct checked *checked, const struct topic_config *parent)
{
    json_t *warnings = checks_warnings(checked);
    uint64_t retention_ms = parent->settings[TOPIC_RETENTION_MS];
    if (retention_ms && retention_ms < RETENTION_WARNING_MS)
        json_array_append_new(warnings, json_string("the parent's retention is under 72h, so an "
                                                    "outage of a weekend would lose messages"));
    if (topic_ceiling_bytes(parent))
        json_array_append_new(
            warnings,
            json_string("the parent has retention_bytes, which does not wait for a remote child"));
    if (parent->is_encrypted)
        json_array_append_new(warnings,
                              json_string("an erase in the parent does not reach the remote"));
    return warnings;
}

static void reply_attached(struct call *call, const struct meta_command *command,
                           const struct topic_config *stub)
{
    struct buffer *out = &call->exchange->answer;
    const struct checked checked = {.answers = round_of(call, NULL, true)};
    json_t *warnings = warnings_of(
        &checked, &catalogue_entry(call->api->catalogue, command->link.source_id)->config);
    render_topic_fields(call, stub, true);
    if (json_array_size(warnings))
        remote_put_members(out, json_pack("{s:O}", "warnings", warnings));
    json_decref(warnings);
    buffer_put_char(out, '}');
    call_reply_json(call, 201);
}

static json_t *put_starts(struct buffer *list, const struct census *census, enum stub_start from)
{
    json_t *offsets = json_array();
    ARRAY_EACH (partition, &census->partitions) {
        uint64_t offset = from == FROM_EARLIEST     ? partition->start_offset
                          : from == FROM_UNCONSUMED ? partition->ack_frontier
                                                    : partition->high_watermark;
        link_command_put_number(list, offset);
        json_array_append_new(offsets, report_number(offset));
    }
    return offsets;
}

static void check_and_attach(struct call *call, const struct topic *parent,
                             struct meta_command *command, bool is_dry_run)
{
    struct checked checked;
    if (!change_check(call, command) ||
        !checks_run(call, remotes_find(call->api->catalogue, command->stub.remote),
                    command->stub.topic, parent->config, true, &checked) ||
        !checks_require(call, &checked))
        return;
    command->stub.target_id = checked.target_id;
    const struct census *census =
        change_check(call, command) ? inquest_census(call, parent, true) : NULL;
    if (!census || !inquest_require_all(call, census, parent))
        return;
    struct buffer starts = {0};
    json_t *offsets = put_starts(&starts, census, command->stub.from);
    command->link.start_offsets = buffer_slice(&starts);
    if (is_dry_run)
        remote_reply(call, 200,
                     json_pack("{s:b,s:O,s:{s:i,s:b},s:o,s:o}", "dry_run", true, "attach_offsets",
                               offsets, "capabilities", "max_messages", 1000, "zstd",
                               checked.takes_zstd, "checks", checks_reports(&checked), "warnings",
                               warnings_of(&checked, parent->config)));
    else
        change_propose(call, command, reply_attached);
    json_decref(offsets);
    buffer_free(&starts);
}

void stubs_attach(struct call *call, const struct topic *parent, const char *child,
                  uint64_t delay_ms, const struct remote_attach *fields)
{
    struct api *api = call->api;
    char remote[TOPIC_NAME_MAX + 1];
    char target[TOPIC_NAME_MAX + 1];
    memcpy(target, parent->config->name, sizeof target);
    if (!remote_admit(call, true, RATION_CHILD_WRITE) ||
        !topic_body_name(call, "remote", fields->remote, remote) ||
        !remote_check_name(call, slice_of(remote)) ||
        (fields->topic.size && !topic_body_name(call, "remote_topic", fields->topic, target)))
        return;
    struct meta_command command = {
        META_CREATE_TOPIC,
        {change_new_id(call), host_wall_ms(api->host), .own_mask = META_ALL_SETTINGS},
        META_ALL_SETTINGS,
        .stub = {slice_of(remote), slice_of(target), .revision = 1, .from = fields->from,
                 .created_by = remote_caller_name(call)}};
    memcpy(command.topic.settings, api->options.topics.defaults, sizeof command.topic.settings);
    command.topic.settings[TOPIC_PARTITIONS] = 0;
    command.topic.settings[TOPIC_RETENTION_MS] = parent->config->settings[TOPIC_RETENTION_MS];
    (void)snprintf(command.topic.name, sizeof command.topic.name, "%s", child);
    struct link_draft draft = {0};
    for (uint64_t lane = 0; lane < MAX(fields->lanes, 1); lane++)
        link_draft_add_port(&draft, call, command.topic.id, delay_ms);
    command.link =
        (struct link_command){parent->id, change_new_id(call), .ports = buffer_slice(&draft.ports)};
    check_and_attach(call, parent, &command, fields->is_dry_run);
    link_draft_free(&draft);
}

/* Starts the command that changes the remote child in the path. NULL after a reply. */
static const struct topic_entry *begin_change(struct call *call, const struct request *request,
                                              struct meta_command *command)
{
    struct slice name;
    if (!remote_admit(call, true, RATION_CHILD_WRITE) || !endpoint_operand(call, &name))
        return NULL;
    audit_set_detail(call, name);
    const struct topic_config *config = catalogue_find(call->api->catalogue, name);
    const struct topic_entry *entry = config ? topic_entry_of(config) : NULL;
    if (!entry || !entry->stub || !entry->parent ||
        entry->parent->source_id != request->topic->id) {
        call_refuse(call, 404, "remote child not found", "\"%.*s\" is no remote child of \"%s\"",
                    EXCERPT(name), request->topic->config->name);
        return NULL;
    }
    *command = (struct meta_command){META_PUT_STUB, .topic.id = config->id, .stub = *entry->stub};
    command->stub.revision++;
    return entry;
}

static void start_body(struct body *body, struct call *call)
{
    struct slice text = call->exchange->request.body;
    body_start(body, call, text.size ? text : SLICE("{}"));
}

static void reply_changed(struct call *call, UNUSED const struct meta_command *command,
                          const struct topic_config *stub)
{
    render_topic_reply(call, 200, stub, true);
}

static bool is_printable(struct slice text)
{
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        bool is_c1 = i && text.data[i - 1] == '\xc2' && byte < 0xa0;
        if (byte < ' ' || byte == 0x7f || is_c1)
            return false;
    }
    return utf8_is_valid(text);
}

void handle_pause_remote_child(struct call *call, const struct request *request)
{
    static const char *const names[] = {"reason", NULL};
    struct meta_command command;
    struct buffer reason = {0};
    struct body body;
    if (!begin_change(call, request, &command))
        return;
    start_body(&body, call);
    while (body_next_field(&body, names) >= 0)
        body_copy_text(&body, &reason);
    if (reason.size > PAUSE_REASON_BYTES_MAX || !is_printable(buffer_slice(&reason)))
        body_reject(&body, "reason must have at most %d printable bytes", PAUSE_REASON_BYTES_MAX);
    command.stub.is_paused = true;
    command.stub.pause_reason = buffer_slice(&reason);
    command.stub.paused_by = remote_caller_name(call);
    command.stub.paused_at_ms = host_wall_ms(call->api->host);
    if (body_finish(&body))
        change_propose(call, &command, reply_changed);
    buffer_free(&reason);
}

void handle_resume_remote_child(struct call *call, const struct request *request)
{
    static const char *const names[] = {"accept_target", NULL};
    struct meta_command command;
    struct stub_config *stub = &command.stub;
    struct checked checked = {.result = CONDITION_REMOTE_MISSING};
    bool accepts_target = false;
    struct body body;
    if (!begin_change(call, request, &command))
        return;
    start_body(&body, call);
    while (body_next_field(&body, names) >= 0)
        body_flag(&body, &accepts_target);
    const struct remote_config *remote = remotes_find(call->api->catalogue, stub->remote);
    if (!body_finish(&body) ||
        (remote && !checks_run(call, remote, stub->topic, request->topic->config, true, &checked)))
        return;
    if (checked.result == CONDITION_RUNNING && !accepts_target && stub->target_id.size &&
        !slice_equal(stub->target_id, checked.target_id))
        checked.result = CONDITION_TARGET_REPLACED;
    if (!checks_require(call, &checked))
        return;
    stub->target_id = checked.target_id;
    stub->is_paused = false;
    stub->pause_reason = stub->paused_by = SLICE("");
    stub->paused_at_ms = 0;
    change_propose(call, &command, reply_changed);
}

static bool read_skip(struct call *call, uint64_t place[static 2])
{
    static const char *const names[] = {"partition", "offset", NULL};
    struct body body;
    start_body(&body, call);
    for (int field; (field = body_next_field(&body, names)) >= 0;)
        body_range(&body, 0, INT64_MAX, &place[field]);
    return body_finish(&body) &&
           ((place[0] != NEVER && place[1] != NEVER) ||
            call_refuse_invalid(call, "invalid argument: partition and offset are required"));
}

static bool is_stuck_on(const json_t *report, uint64_t offset)
{
    const json_t *blocked = json_object_get(report, "blocked");
    for (size_t i = 0; i < json_array_size(blocked); i++) {
        if (report_count(json_array_get(blocked, i), "offset") == offset)
            return true;
    }
    return false;
}

static struct slice latest_skips(struct slice skips)
{
    size_t count = 0;
    uint64_t number;
    for (struct slice rest = skips; link_command_take_number(&rest, &number);)
        count++;
    for (; count > 2 * ((size_t)SKIPS_KEPT - 1); count--)
        link_command_take_number(&skips, &number);
    return skips;
}

void handle_skip_remote_child(struct call *call, const struct request *request)
{
    struct meta_command command;
    uint64_t place[2] = {NEVER, NEVER};
    const struct topic_entry *stub = begin_change(call, request, &command);
    if (!stub || !read_skip(call, place))
        return;
    if (place[0] >= request->topic->partitions.count) {
        call_refuse_invalid(call, "invalid argument: partition out of range");
        return;
    }
    const json_t *answers = stubs_survey(call, request->topic->config);
    if (!answers)
        return;
    const json_t *report = stubs_report(answers, stub, place[0], NULL);
    struct buffer skips = {0};
    buffer_put(&skips, latest_skips(command.stub.skips));
    link_command_put_number(&skips, place[0]);
    link_command_put_number(&skips, place[1]);
    command.stub.skips = buffer_slice(&skips);
    if (!report)
        call_refuse(call, 503, "partition owner is down; retry later",
                    "no node serves partition %" PRIu64 " now", place[0]);
    else if (!is_stuck_on(report, place[1]))
        call_refuse(call, 409, "the remote child is not stuck on that record",
                    "GET the parent's children to see its blocked_at");
    else
        change_propose(call, &command, reply_changed);
    buffer_free(&skips);
}

#include "api/access/namespace_reads.h"

#include "api/access/grant_json.h"
#include "api/call/page.h"
#include "api/call/render.h"
#include "api/guard/quota.h"
#include "api/handlers.h"
#include "api/topics/render_topic.h"
#include "base/json_put.h"

const struct namespace_entry *namespace_of_path(struct call *call)
{
    struct slice name = endpoint_resource(call);
    const struct namespace_entry *space = namespaces_find(call->api->catalogue, name);
    if (!space)
        call_refuse(call, 404, "namespace not found",
                    "\"%.*s\" has no rules; PUT gives it some, and PUT {} just counts its usage",
                    EXCERPT(name));
    return space;
}

static void render_text(struct buffer *out, const char *prefix, struct slice text)
{
    if (!text.size)
        return;
    buffer_put_text(out, prefix);
    json_put_string(out, text);
}

static void render_rules(struct buffer *out, const struct namespace_config *space)
{
    static const char *const limit_names[] = {NAMESPACE_LIMIT_NAMES};
    render_text(out, "{\"name\":", space->name);
    render_text(out, ",\"team\":", space->team);
    render_text(out, ",\"name_pattern\":", space->name_pattern);
    for (int limit = 0; limit < NAMESPACE_LIMIT_COUNT; limit++) {
        if (!space->limits[limit])
            continue;
        buffer_put_char(out, ',');
        render_field(out, limit_names[limit], space->limits[limit]);
    }
    const char *before = ",\"defaults\":{";
    for (int setting = 0; setting < TOPIC_SETTING_COUNT; setting++) {
        if (!(space->default_mask & 1U << setting))
            continue;
        buffer_put_text(out, before);
        render_topic_setting(out, setting, space->defaults[setting]);
        before = ",";
    }
    buffer_put_text(out, space->default_mask ? "}" : "");
    if (quota_is_set(&space->quota)) {
        buffer_put_text(out, ",\"quota\":");
        quota_render(out, &space->quota);
    }
}

static void render_namespace(struct buffer *out, struct api *api,
                             const struct namespace_entry *space)
{
    const struct meter *meter = meters_ensure(&api->meters, space->config.id);
    render_rules(out, &space->config);
    render_number(out, ",\"usage\":{\"topics\":", space->topic_count);
    render_number(out, ",\"partitions\":", space->partition_count);
    render_number(out, ",\"stored_bytes\":", quota_measure_namespace(api, space));
    render_number(out, ",\"bytes_in\":", meter->traffic[TRAFFIC_PRODUCE].bytes);
    render_number(out, ",\"bytes_out\":", meter->traffic[TRAFFIC_CONSUME].bytes);
    buffer_put_text(out, "}}");
}

void namespace_reply(struct call *call, unsigned status, const struct namespace_entry *space)
{
    render_namespace(&call->exchange->answer, call->api, space);
    call_reply_json(call, status);
}

void handle_get_namespace(struct call *call, const struct request *request)
{
    if (!freshness_ensure_if_asked(call, &request->query))
        return;
    const struct namespace_entry *space = namespace_of_path(call);
    if (space)
        namespace_reply(call, 200, space);
}

static bool is_visible(const struct call *call, const void *member)
{
    const struct namespace_entry *space = member;
    return caller_reaches_namespace(&call->caller, space->config.name);
}

void handle_list_namespaces(struct call *call, const struct request *request)
{
    const struct sorted_set *set = &call->api->catalogue->namespaces;
    struct page page;
    if (!page_cut_visible(call, &request->query, set, is_visible, &page))
        return;

    struct buffer *out = &call->exchange->answer;
    const struct namespace_entry *last = page.has_more ? set->members.items[page.end - 1] : NULL;
    buffer_printf(out, "{\"next_page_token\":\"%.*s\",\"namespaces\":[",
                  SLICE_PRINT(last ? last->config.name : SLICE("")));
    const char *separator = "";
    for (size_t i = page.first; i < page.end; i++) {
        const struct namespace_entry *space = set->members.items[i];
        if (!is_visible(call, space))
            continue;
        buffer_put_text(out, separator);
        render_namespace(out, call->api, space);
        separator = ",";
    }
    buffer_put_text(out, "]}");
    call_reply_json(call, 200);
}

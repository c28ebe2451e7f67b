/* reads.c: lists remotes, and shows one. */
#include "api/handlers.h"
#include "api/remotes/answers.h"
#include "api/remotes/remote_json.h"

static bool is_about(const json_t *site, const struct remote_config *remote)
{
    const char *id = json_string_value(json_object_get(site, "id"));
    return id && strcmp(id, topic_id_format(remote->id).digits) == 0;
}

static json_t *node_view(const char *node, const json_t *answer, const struct remote_config *remote)
{
    const json_t *sites = json_object_get(answer, "remotes");
    json_t *view =
        json_pack("{s:s,s:s}", "node", node, "state", json_is_null(answer) ? "unknown" : "missing");
    for (size_t i = 0; i < json_array_size(sites); i++) {
        json_t *site = json_array_get(sites, i);
        if (!is_about(site, remote))
            continue;
        json_object_update(view, site);
        if (report_count(site, "revision") < remote->revision)
            json_object_set_new(view, "state", json_string("stale"));
        json_object_del(view, "name");
        json_object_del(view, "id");
        json_object_del(view, "revision");
    }
    return view;
}

/* `answers` is NULL where no node was asked. */
static json_t *describe(const struct catalogue *catalogue, const struct remote_config *remote,
                        const json_t *answers)
{
    json_t *object = remote_json(remote);
    json_object_set_new(object, "links", remote_links(catalogue, remote->name));
    if (!answers)
        return object;
    json_t *nodes = json_array();
    const char *node;
    const json_t *answer;
    ANSWERS_EACH (node, answer, answers)
        json_array_append_new(nodes, node_view(node, answer, remote));
    json_object_set_new(object, "nodes", nodes);
    return object;
}

static bool gather(struct call *call, const struct request *request, const json_t **answers)
{
    bool with_nodes = true;
    if (query_get(&request->query, "nodes") &&
        !query_flag(call, &request->query, "nodes", &with_nodes))
        return false;
    *answers = with_nodes ? round_of(call, json_object(), true) : NULL;
    return *answers || !with_nodes;
}

void handle_get_remote(struct call *call, const struct request *request)
{
    const struct remote_config *remote =
        remote_admit(call, true, RATION_NONE) ? remote_in_path(call) : NULL;
    const json_t *answers;
    if (remote && gather(call, request, &answers))
        remote_reply(call, 200, describe(call->api->catalogue, remote, answers));
}

static json_t *describe_key(const struct api *api)
{
    uint64_t version = api->remotes->vault.current.version;
    uint64_t wall_ms = host_wall_ms(api->host);
    uint64_t first_ms = 0;
    ARRAY_EACH (remote, &api->catalogue->remotes) {
        if ((*remote)->key_version == version && (!first_ms || (*remote)->sealed_at_ms < first_ms))
            first_ms = (*remote)->sealed_at_ms;
    }
    return json_pack(
        "{s:o,s:o,s:o}", "key_version", version ? report_key_version(version) : json_null(),
        "first_sealed_at", report_time(first_ms), "age_seconds",
        report_number(first_ms && wall_ms > first_ms ? (wall_ms - first_ms) / 1000 : 0));
}

static json_t *list_lingering(const struct catalogue *catalogue, const json_t *answers)
{
    json_t *lingering = json_array();
    const char *node;
    const json_t *answer;
    ANSWERS_EACH (node, answer, answers) {
        const json_t *sites = json_object_get(answer, "remotes");
        for (size_t i = 0; i < json_array_size(sites); i++) {
            bool is_known = false;
            ARRAY_EACH (remote, &catalogue->remotes)
                is_known |= is_about(json_array_get(sites, i), *remote);
            if (!is_known)
                json_array_append_new(lingering,
                                      json_pack("{s:O,s:s}", "name",
                                                json_object_get(json_array_get(sites, i), "name"),
                                                "node", node));
        }
    }
    return lingering;
}

void handle_list_remotes(struct call *call, const struct request *request)
{
    const struct api *api = call->api;
    const json_t *answers;
    if (!remote_admit(call, true, RATION_NONE) || !gather(call, request, &answers))
        return;
    json_t *remotes = json_array();
    ARRAY_EACH (remote, &api->catalogue->remotes)
        json_array_append_new(remotes, describe(api->catalogue, *remote, answers));
    remote_reply(call, 200,
                 json_pack("{s:s,s:o,s:o,s:o,s:o}", "allowlist",
                           api->remotes->options.rules.hosts.count ? "set" : "none", "key",
                           describe_key(api), "remotes", remotes, "lingering",
                           list_lingering(api->catalogue, answers), "not_answering",
                           answers_silent(answers)));
}

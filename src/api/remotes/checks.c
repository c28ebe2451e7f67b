#include "api/remotes/checks.h"

#include "api/call/body.h"
#include "api/handlers.h"
#include "api/remotes/answers.h"
#include "api/routing/link_draft.h"
#include "api/topics/topic_body.h"

#define CHECK_EVERY_MS 5000

static enum condition result_of(const json_t *answer)
{
    if (json_is_null(answer))
        return CONDITION_UNREACHABLE;
    return json_object_get(answer, "class") ? report_condition(answer, "class") : CONDITION_RUNNING;
}

/* A member that is not there comes before what any other has found. */
static bool is_worse(enum condition one, enum condition other)
{
    return one != CONDITION_RUNNING && other != CONDITION_UNREACHABLE &&
           (other == CONDITION_RUNNING || one == CONDITION_UNREACHABLE || one < other);
}

bool checks_run(struct call *call, const struct remote_config *remote, struct slice topic,
                const struct topic_config *parent, bool asks_all, struct checked *checked)
{
    if (!remote_pace(call, remote->id, CHECK_EVERY_MS, "one check of a remote in 5 s"))
        return false;
    const json_t *answers =
        round_of(call,
                 json_pack("{s:o,s:o,s:o,s:s}", "check", report_text(remote->name), "revision",
                           report_number(remote->revision), "topic", report_text(topic), "parent",
                           topic_id_format(parent ? parent->id : 0).digits),
                 asks_all);
    *checked = (struct checked){CONDITION_RUNNING, answers, .takes_zstd = true};
    bool disagree = false;
    const char *node;
    const json_t *answer;
    ANSWERS_EACH (node, answer, answers) {
        const char *id = json_string_value(json_object_get(answer, "target_id"));
        if (is_worse(result_of(answer), checked->result))
            checked->result = result_of(answer);
        checked->takes_zstd &= json_is_true(json_object_get(answer, "zstd"));
        disagree |= id && checked->target_id.data && !slice_is(checked->target_id, id);
        if (id)
            checked->target_id = slice_of(id);
    }
    if (disagree && checked->result == CONDITION_RUNNING)
        checked->result = CONDITION_TARGET_DISAGREEMENT;
    return answers != NULL;
}

json_t *checks_reports(const struct checked *checked)
{
    json_t *reports = json_array();
    const char *node;
    json_t *answer;
    ANSWERS_EACH (node, answer, checked->answers) {
        json_t *report = json_pack("{s:s,s:s}", "node", node, "result", "fail");
        if (json_is_null(answer))
            json_object_set_new(report, "class",
                                json_string(condition_name(CONDITION_UNREACHABLE)));
        json_object_update(report, answer);
        json_object_del(report, "zstd");
        json_array_append_new(reports, report);
    }
    return reports;
}

json_t *checks_warnings(const struct checked *checked)
{
    json_t *all = json_array();
    const char *node;
    const json_t *answer;
    ANSWERS_EACH (node, answer, checked->answers) {
        const json_t *warnings = json_object_get(answer, "warnings");
        for (size_t i = 0; i < json_array_size(warnings); i++) {
            bool is_known = false;
            for (size_t j = 0; j < json_array_size(all); j++)
                is_known |= json_equal(json_array_get(all, j), json_array_get(warnings, i));
            if (!is_known)
                json_array_append(all, json_array_get(warnings, i));
        }
    }
    return all;
}

static unsigned status_of(enum condition result)
{
    if (result <= CONDITION_NODE_INSECURE ||
        (result >= CONDITION_UNREACHABLE && result <= CONDITION_TARGET_DISAGREEMENT))
        return 412;
    if (result == CONDITION_EDGE || result == CONDITION_REDIRECT_REFUSED)
        return 502;
    return result == CONDITION_THROTTLED ? 429 : result == CONDITION_UNAVAILABLE ? 503 : 409;
}

bool checks_require(struct call *call, const struct checked *checked)
{
    const char *name = condition_name(checked->result);
    if (checked->result == CONDITION_RUNNING)
        return true;
    bool blames_members =
        checked->result == CONDITION_UNREACHABLE || checked->result == CONDITION_NODE_INSECURE;
    return remote_reply(call, status_of(checked->result),
                        json_pack("{s:o,s:s,s:s,s:o,s:o*}", "error",
                                  json_sprintf("remote check failed: %s", name), "detail",
                                  condition_advice(checked->result), "class", name, "checks",
                                  checks_reports(checked), "members",
                                  blames_members ? answers_unfit(checked->answers) : NULL));
}

static bool read_test(struct call *call, char topic[static TOPIC_NAME_MAX + 1],
                      const struct topic_config **parent)
{
    static const char *const names[] = {"topic", "source", NULL};
    struct slice sources[2] = {0};
    char name[TOPIC_NAME_MAX + 1];
    struct body body;
    body_start(&body, call, call->exchange->request.body);
    for (int field; (field = body_next_field(&body, names)) >= 0;) {
        if (!body_value(&body, JSON_KIND_STRING, &sources[field]) ||
            slice_is(sources[field], "\"\""))
            sources[field].size = 0;
    }
    if (!body_finish(&body) || !topic_body_name(call, "topic", sources[0], topic))
        return false;
    if (sources[1].size == 0)
        return true;
    const struct topic *source = topic_body_name(call, "source", sources[1], name)
                                     ? link_draft_find(call, slice_of(name))
                                     : NULL;
    *parent = source ? source->config : NULL;
    return source != NULL;
}

void handle_test_remote(struct call *call, UNUSED const struct request *request)
{
    /* Without a list of hosts, these would make the node a scanner of its network. */
    static const char *const details[] = {"target_id", "target_serves_ids", "rtt_ms",
                                          "lane_capacity_per_s", "server_cert_not_after"};
    const struct remote_config *remote =
        remote_admit(call, true, RATION_NONE) ? remote_in_path(call) : NULL;
    const struct topic_config *parent = NULL;
    char topic[TOPIC_NAME_MAX + 1];
    struct checked checked;
    if (!remote || !read_test(call, topic, &parent))
        return;
    bool is_listed = call->api->remotes->options.rules.hosts.count;
    if (!checks_run(call, remote, slice_of(topic), parent, is_listed, &checked))
        return;
    bool passes = checked.result == CONDITION_RUNNING;
    json_t *reports = checks_reports(&checked);
    for (size_t i = 0; !is_listed && i < COUNT_OF(details); i++)
        json_object_del(json_array_get(reports, 0), details[i]);
    remote_reply(call, 200,
                 json_pack("{s:o,s:s,s:s*,s:o}", "remote", report_text(remote->name), "result",
                           passes ? "pass" : "fail", "class",
                           passes ? NULL : condition_name(checked.result), "checks", reports));
}

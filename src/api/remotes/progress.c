/* progress.c: how far a parent's remote children have come, from all its owners. */
#include "api/remotes/answers.h"
#include "api/remotes/remote_json.h"
#include "api/remotes/stubs.h"
#include "meta/remotes.h"

#define UNVERIFIED_AFTER_MS ((uint64_t)10 * 60 * 1000)
#define DELETION_CHECK_EVERY_MS 10000

const json_t *stubs_survey(struct call *call, const struct topic_config *parent)
{
    return round_of(call, json_pack("{s:s}", "parent", topic_id_format(parent->id).digits), true);
}

const json_t *stubs_report(const json_t *answers, const struct topic_entry *stub,
                           uint64_t partition, const char **owner)
{
    char key[TOPIC_NAME_MAX + 24];
    const char *node;
    const json_t *answer;
    (void)snprintf(key, sizeof key, REPORT_KEY, stub->config.name, (unsigned)partition);
    ANSWERS_EACH (node, answer, answers) {
        const json_t *report = json_object_get(json_object_get(answer, "partitions"), key);
        if (report && owner)
            *owner = node;
        if (report)
            return report;
    }
    return NULL;
}

struct stub_summary {
    enum condition condition;
    uint64_t lag_messages;
    uint64_t lag_ms;
    uint64_t success_ms;
    uint64_t verified_ms; /* Of the owner that did longest ago. */
    bool is_complete;
    bool is_drained;
    bool takes_streams;
    json_t *blocked_at; /* Borrowed, or NULL. */
};

static const struct topic_config *parent_of(const struct call *call, const struct topic_entry *stub)
{
    return &catalogue_entry(call->api->catalogue, stub->parent->source_id)->config;
}

static struct stub_summary sum_up(const struct call *call, const json_t *answers,
                                  const struct topic_entry *stub)
{
    struct stub_summary sum = {CONDITION_RUNNING, .verified_ms = NEVER, .is_complete = true,
                               .is_drained = true, .takes_streams = true};
    for (uint64_t i = 0; i < parent_of(call, stub)->settings[TOPIC_PARTITIONS]; i++) {
        const json_t *report = stubs_report(answers, stub, i, NULL);
        sum.condition = MIN(sum.condition, report_condition(report, "state"));
        sum.is_complete &= report != NULL;
        sum.is_drained &=
            report && report_count(report, "ack_frontier") >= link_start_offset(stub->parent, i);
        if (!report)
            continue;
        sum.lag_messages +=
            report_count(report, "high_watermark") - report_count(report, "next_offset");
        sum.lag_ms = MAX(sum.lag_ms, report_count(report, "lag_ms"));
        sum.success_ms = MAX(sum.success_ms, report_count(report, "success_ms"));
        sum.verified_ms = MIN(sum.verified_ms, report_count(report, "verified_ms"));
        sum.takes_streams &= json_is_true(json_object_get(report, "takes_streams"));
        if (!sum.blocked_at)
            sum.blocked_at = json_array_get(json_object_get(report, "blocked"), 0);
    }
    sum.verified_ms = sum.verified_ms == NEVER ? 0 : sum.verified_ms;
    return sum;
}

static json_t *list_partitions(const struct call *call, const json_t *answers,
                               const struct topic_entry *stub)
{
    json_t *list = json_array();
    for (uint64_t i = 0; i < parent_of(call, stub)->settings[TOPIC_PARTITIONS]; i++) {
        const char *node = NULL;
        const json_t *report = stubs_report(answers, stub, i, &node);
        json_array_append_new(
            list, json_pack("{s:o,s:s?,s:o,s:O?,s:O?,s:O?,s:s,s:o,s:O?}", "partition",
                            report_number(i), "node", node, "start_offset",
                            report_number(link_start_offset(stub->parent, i)), "next_offset",
                            json_object_get(report, "next_offset"), "high_watermark",
                            json_object_get(report, "high_watermark"), "ack_frontier",
                            json_object_get(report, "ack_frontier"), "state",
                            condition_name(report_condition(report, "state")), "last_success_at",
                            report_time(report_count(report, "success_ms")), "blocked_at",
                            json_array_get(json_object_get(report, "blocked"), 0)));
    }
    return list;
}

void stubs_render(struct call *call, const json_t *answers, const struct topic_entry *stub,
                  bool with_partitions)
{
    struct stub_summary sum = sum_up(call, answers, stub);
    uint64_t retention_ms = parent_of(call, stub)->settings[TOPIC_RETENTION_MS];
    uint64_t wall_ms = host_wall_ms(call->api->host);
    remote_put_members(
        &call->exchange->answer,
        json_pack("{s:o,s:b,s:o,s:b,s:s,s:o,s:o?,s:b,s:O?,s:o,s:b,s:o,s:s?,s:o*}", "lag_messages",
                  report_number(sum.lag_messages), "lag_complete", sum.is_complete, "remote",
                  stub_json(stub, caller_is_admin(&call->caller)), "paused", stub->stub->is_paused,
                  "state", condition_name(sum.condition), "lag_seconds",
                  report_number(sum.lag_ms / 1000), "retention_headroom_seconds",
                  retention_ms
                      ? report_number((retention_ms - MIN(retention_ms, sum.lag_ms)) / 1000)
                      : NULL,
                  "source_drained", sum.is_drained, "blocked_at", sum.blocked_at,
                  "target_verified_at", report_time(sum.verified_ms), "unverified",
                  wall_ms > MAX(sum.verified_ms, stub->config.created_at_ms) + UNVERIFIED_AFTER_MS,
                  "last_success_at", report_time(sum.success_ms), "target_protocol",
                  !sum.verified_ms    ? NULL
                  : sum.takes_streams ? "leat"
                                      : "contract",
                  "partitions", with_partitions ? list_partitions(call, answers, stub) : NULL));
}

/* The nodes that hold accepted messages which are not in the parent yet. */
static json_t *list_backlogs(const json_t *answers, bool *is_complete)
{
    json_t *backlogs = json_object();
    const char *node;
    const json_t *answer;
    ANSWERS_EACH (node, answer, answers) {
        *is_complete &= !json_is_null(answer);
        if (report_count(answer, "dispatch_backlog"))
            json_object_set(backlogs, node, json_object_get(answer, "dispatch_backlog"));
    }
    return backlogs;
}

bool stubs_allow_deletion(struct call *call, const struct topic_entry *entry, bool force)
{
    const struct catalogue *catalogue = call->api->catalogue;
    if (!entry->stub_count && !(entry->stub && entry->parent))
        return true;
    const struct topic_config *parent = entry->stub ? parent_of(call, entry) : &entry->config;
    if (!remote_admit(call, false, RATION_CHILD_WRITE))
        return false;
    if (force)
        return true;
    const json_t *answers = remote_pace(call, parent->id, DELETION_CHECK_EVERY_MS,
                                        "one check for unsent records of a parent in 10 s")
                                ? stubs_survey(call, parent)
                                : NULL;
    if (!answers)
        return false;
    uint64_t lag = 0;
    bool is_complete = true;
    ARRAY_EACH (link, &topic_entry_of(parent)->outgoing) {
        const struct topic_entry *stub = remotes_stub_of(catalogue, *link);
        if (!stub || (entry->stub && stub != entry))
            continue;
        struct stub_summary sum = sum_up(call, answers, stub);
        lag += sum.lag_messages;
        is_complete &= sum.is_complete;
    }
    json_t *backlogs = list_backlogs(answers, &is_complete);
    if (lag || !is_complete || json_object_size(backlogs))
        return remote_reply(
            call, 409,
            json_pack("{s:s,s:s,s:o,s:b,s:o}", "error", "remote child has unshipped records",
                      "detail", "wait for its lag to reach 0, or add force=true to abandon them",
                      "lag_messages", report_number(lag), "lag_complete", is_complete,
                      "dispatch_backlog", backlogs));
    json_decref(backlogs);
    return true;
}

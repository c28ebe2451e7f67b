#include "remotes/reports.h"

#include <inttypes.h>

#include "base/memory.h"
#include "broker/census.h"
#include "broker/copies/lead.h"
#include "broker/produce/ingress.h"
#include "meta/remotes.h"
#include "net/instant.h"
#include "remotes/export.h"

#define CERTIFICATE_WARNING_MS ((uint64_t)30 * 24 * 3600 * 1000)
#define RECORDS_PER_REQUEST 1000

json_t *report_time(uint64_t time_ms)
{
    struct instant_text time = instant_format(time_ms);
    return time_ms ? json_string(time.text) : json_null();
}

json_t *report_key_version(uint64_t version)
{
    return json_sprintf("%08" PRIx64, version);
}

json_t *report_text(struct slice text)
{
    json_t *string = json_stringn(text.size ? text.data : "", text.size);
    return string ? string : json_null();
}

static json_t *begin(const struct remotes *remotes)
{
    const struct remotes_options *options = &remotes->options;
    return json_pack("{s:{s:b,s:b,s:b,s:b}}", "posture", "security_enabled", options->is_secured,
                     "legacy_cluster_auth", options->has_legacy_auth, "raft_tls", true,
                     "api_hop_encrypted", options->is_hop_encrypted);
}

static json_t *describe_site(const struct site *site)
{
    const struct remote_config *config = site->is_deleted ? NULL : site_config(site);
    json_t *entry =
        json_pack("{s:s,s:s}", "name", site->name, "id", topic_id_format(site->id).digits);
    if (!config)
        return entry;
    bool is_ready =
        site->fault != CONDITION_CREDENTIAL_UNREADABLE && site->fault != CONDITION_NODE_INSECURE;
    enum condition error = site->fault == CONDITION_RUNNING ? site->last_error : site->fault;
    json_object_update_new(
        entry,
        json_pack("{s:o,s:s,s:o,s:o,s:o,s:o,s:s}", "revision", report_number(site->revision),
                  "state", is_ready ? "ready" : condition_name(site->fault), "credential_version",
                  report_number(config->credential_version), "key_version",
                  report_key_version(config->key_version), "fingerprint",
                  report_text(config->fingerprint), "last_ok_at", report_time(site->last_ok_ms),
                  "last_error", error == CONDITION_RUNNING ? "none" : condition_name(error)));
    return entry;
}

static json_t *describe_partition(const struct remotes *remotes, const struct topic_entry *stub,
                                  const struct partition *partition)
{
    const struct export *export = export_find(remotes, stub->config.id);
    struct export_standing standing = export_standing(remotes, stub, partition);
    json_t *blocked = json_array();
    for (size_t i = 0; i < standing.blocked_count; i++)
        json_array_append_new(blocked,
                              json_pack("{s:i,s:o,s:s}", "partition", (int)partition->log.id.index,
                                        "offset", report_number(standing.blocked[i].offset),
                                        "state", condition_name(standing.blocked[i].condition)));
    uint64_t verified_ms = export ? export->verified_ms : 0;
    return json_pack(
        "{s:o,s:o,s:o,s:s,s:o,s:o,s:o,s:b,s:o}", "next_offset", report_number(standing.next_offset),
        "high_watermark", report_number(partition->log.high_watermark), "ack_frontier",
        report_number(census_ack_frontier(partition)), "state", condition_name(standing.condition),
        "lag_ms", report_number(standing.lag_ms), "success_ms", report_number(standing.success_ms),
        "verified_ms", report_number(verified_ms), "takes_streams",
        verified_ms && export->target.takes_streams, "blocked", blocked);
}

static void describe_parent(const struct remotes *remotes, const struct topic *parent,
                            json_t *answer)
{
    json_t *partitions = json_object();
    uint64_t backlog = 0;
    ARRAY_EACH (partition, &parent->partitions) {
        for (int kind = 0; kind < INGRESS_KINDS; kind++) {
            const struct partition *log = ingress_log(remotes->broker, (*partition)->log.id, kind);
            backlog += log ? log->log.next_offset - log->log.start_offset : 0;
        }
        ARRAY_EACH (link, &topic_entry_of(parent->config)->outgoing) {
            const struct topic_entry *stub = remotes_stub_of(remotes->cluster->catalogue, *link);
            char key[TOPIC_NAME_MAX + 24];
            if (!stub || !partition_is_owned(*partition) || lead_doubts_end(*partition))
                continue;
            (void)snprintf(key, sizeof key, REPORT_KEY, stub->config.name,
                           (unsigned)(*partition)->log.id.index);
            json_object_set_new(partitions, key, describe_partition(remotes, stub, *partition));
        }
    }
    json_object_set_new(answer, "dispatch_backlog", report_number(backlog));
    json_object_set_new(answer, "partitions", partitions);
}

struct examination {
    struct probe probe;
    struct remotes *remotes;
    json_t *answer;
    report_done *done;
    void *context;
};

static void put_result(json_t *answer, enum condition result)
{
    json_object_set_new(answer, "result",
                        json_string(result == CONDITION_RUNNING ? "pass" : "fail"));
    if (result != CONDITION_RUNNING)
        json_object_set_new(answer, "class", json_string(condition_name(result)));
}

static void on_probed(struct probe *probe)
{
    struct examination *exam = CONTAINER_OF(probe, struct examination, probe);
    struct host *host = exam->remotes->cluster->host;
    const struct target *target = &probe->target;
    json_t *warnings = json_array();
    if (probe->certificate_end_ms &&
        probe->certificate_end_ms < host_wall_ms(host) + CERTIFICATE_WARNING_MS)
        json_array_append_new(warnings,
                              json_string("the target's certificate expires within 30 days"));
    if (probe->result == CONDITION_RUNNING && !*target->id)
        json_array_append_new(
            warnings,
            json_string("the target serves no topic ids, so a recreated topic goes unnoticed"));
    if (probe->result == CONDITION_RUNNING && !target->takes_streams)
        json_array_append_new(
            warnings,
            json_sprintf(
                "%s: a resend is stored twice, tombstones are left out, and it cannot mirror back",
                target->cluster_id ? "the user lacks the right replicate on the target"
                                   : "the target speaks only the contract"));
    put_result(exam->answer, probe->result);
    json_object_update_new(
        exam->answer,
        json_pack("{s:s,s:b,s:o,s:o,s:o,s:o,s:b}", "target_id", target->id, "target_serves_ids",
                  *target->id != '\0', "rtt_ms", report_number((probe->round_trip_us + 999) / 1000),
                  "lane_capacity_per_s",
                  report_number(probe->round_trip_us
                                    ? (uint64_t)RECORDS_PER_REQUEST * 1000000 / probe->round_trip_us
                                    : 0),
                  "server_cert_not_after", report_time(probe->certificate_end_ms), "warnings",
                  warnings, "zstd", target->takes_zstd));
    exam->done(exam->context, exam->answer);
    free(exam);
}

static struct slice text_in(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return slice_of(text ? text : "");
}

static void check(struct remotes *remotes, const json_t *question, uint64_t parent_id,
                  report_done *done, void *context)
{
    struct site *site = site_find(remotes, text_in(question, "check"));
    const struct remote_config *config = site ? site_config(site) : NULL;
    struct slice topic = text_in(question, "topic");
    struct error error;
    json_t *answer = begin(remotes);
    enum condition fault = !config ? CONDITION_REMOTE_MISSING
                           : site->revision != report_count(question, "revision") ? CONDITION_STALE
                           : !topic_name_check(topic, &error) ? CONDITION_TARGET_MISSING
                                                              : site->fault;
    json_object_set_new(answer, "credential_version",
                        report_number(config ? config->credential_version : 0));
    if (fault != CONDITION_RUNNING) {
        put_result(answer, fault);
        json_object_set_new(answer, "warnings", json_array());
        done(context, answer);
        return;
    }
    struct examination *exam = NEW(struct examination);
    *exam = (struct examination){
        {on_probed, parent_id, .is_thorough = true}, remotes, answer, done, context};
    probe_start(&exam->probe, site, topic);
}

void reports_ask(struct remotes *remotes, const json_t *question, report_done *done, void *context)
{
    uint64_t parent_id;
    if (!topic_id_parse(text_in(question, "parent"), &parent_id))
        parent_id = 0;
    remotes_follow(remotes);
    if (json_object_get(question, "check")) {
        check(remotes, question, parent_id, done, context);
        return;
    }
    json_t *answer = begin(remotes);
    json_t *sites = json_array();
    const struct topic *parent = broker_topic(remotes->broker, parent_id);
    ARRAY_EACH (site, &remotes->sites)
        json_array_append_new(sites, describe_site(*site));
    json_object_set_new(answer, "remotes", sites);
    if (parent)
        describe_parent(remotes, parent, answer);
    done(context, answer);
}

struct report_request {
    struct peers *peers;
    struct rpc_origin origin;
};

static void on_answered(void *context, json_t *answer)
{
    struct report_request *serving = context;
    char *text = json_dumps(answer, JSON_COMPACT);
    rpc_answer(serving->peers, serving->origin, slice_of(text ? text : ""));
    free(text);
    json_decref(answer);
    free(serving);
}

bool reports_serve(void *context, const struct rpc_request *request)
{
    struct remotes *remotes = context;
    json_t *question =
        request->body.size ? json_loadb(request->body.data, request->body.size, 0, NULL) : NULL;
    if (!question)
        return false;
    struct report_request *serving = NEW(struct report_request);
    *serving = (struct report_request){&remotes->cluster->peers, request->origin};
    if (remotes->is_stopping)
        on_answered(serving, json_null());
    else
        reports_ask(remotes, question, on_answered, serving);
    json_decref(question);
    return true;
}

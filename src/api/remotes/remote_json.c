#include "api/remotes/remote_json.h"

#include <inttypes.h>
#include <sodium.h>

const struct remote_limit_rule remote_limit_rules[REMOTE_LIMIT_COUNT] = {
    [REMOTE_MAX_IN_FLIGHT] = {"max_in_flight", 16, 1, 256},
    [REMOTE_REQUEST_TIMEOUT_MS] = {"request_timeout_ms", 30000, 5000, 120000},
    [REMOTE_IDLE_CONN_TIMEOUT_MS] = {"idle_conn_timeout_ms", 30000, 1000, 300000},
    [REMOTE_CONN_MAX_AGE_MS] = {"conn_max_age_ms", 300000, 10000, 3600000},
    [REMOTE_CHECK_INTERVAL_MS] = {"check_interval_ms", 60000, 10000, 3600000},
    [REMOTE_COMPRESSION] = {"compression", 0, 0, 1},
};

const char *const remote_compressions[] = {"none", "zstd", NULL};
const char *const stub_starts[] = {"attach", "unconsumed", "earliest", NULL};

static json_t *digest_of(struct slice text)
{
    unsigned char digest[crypto_hash_sha512_BYTES];
    char digits[2 * sizeof digest + 1];
    crypto_hash_sha512(digest, (const unsigned char *)text.data, text.size);
    return json_string(sodium_bin2hex(digits, sizeof digits, digest, sizeof digest));
}

json_t *remote_json(const struct remote_config *remote)
{
    json_t *limits = json_object();
    for (int i = 0; i < REMOTE_LIMIT_COUNT; i++)
        json_object_set_new(limits, remote_limit_rules[i].name,
                            i == REMOTE_COMPRESSION
                                ? json_string(remote_compressions[remote->limits[i] != 0])
                                : report_number(remote->limits[i]));
    json_t *password =
        json_pack("{s:o,s:o,s:o,s:o}", "fingerprint", report_text(remote->fingerprint), "set_at",
                  report_time(remote->set_at_ms), "set_by", report_text(remote->set_by),
                  "key_version", report_key_version(remote->key_version));
    return json_pack(
        "{s:o,s:s,s:o,s:o,s:o,s:o,s:o*,s:o,s:o,s:o,s:o}", "name", report_text(remote->name), "id",
        topic_id_format(remote->id).digits, "url", report_text(remote->url), "username",
        report_text(remote->username), "password", password, "credential_version",
        report_number(remote->credential_version), "ca_pem_sha512",
        remote->ca_pem.size ? digest_of(remote->ca_pem) : NULL, "limits", limits, "revision",
        report_number(remote->revision), "created_at", report_time(remote->created_at_ms),
        "created_by", report_text(remote->created_by));
}

json_t *remote_links(const struct catalogue *catalogue, struct slice name)
{
    json_t *links = json_array();
    ARRAY_EACH (member, &catalogue->stubs) {
        const struct topic_entry *entry = *member;
        if (entry->parent && slice_equal(entry->stub->remote, name))
            json_array_append_new(
                links,
                json_sprintf("%s/%s",
                             catalogue_entry(catalogue, entry->parent->source_id)->config.name,
                             entry->config.name));
    }
    return links;
}

static json_t *skips_json(struct slice skips)
{
    json_t *by_partition = json_object();
    for (uint64_t partition, offset; link_command_take_number(&skips, &partition) &&
                                     link_command_take_number(&skips, &offset);) {
        char name[24];
        (void)snprintf(name, sizeof name, "%" PRIu64, partition);
        if (!json_object_get(by_partition, name))
            json_object_set_new(by_partition, name, json_array());
        json_array_append_new(json_object_get(by_partition, name), report_number(offset));
    }
    return by_partition;
}

static void set_if_any(json_t *object, const char *name, struct slice text)
{
    if (text.size)
        json_object_set_new(object, name, report_text(text));
}

json_t *stub_json(const struct topic_entry *entry, bool for_admin)
{
    const struct stub_config *stub = entry->stub;
    json_t *object =
        json_pack("{s:o,s:o,s:o,s:s,s:o}", "name", report_text(stub->remote), "topic",
                  report_text(stub->topic), "target_id", report_text(stub->target_id), "from",
                  stub_starts[stub->from], "lanes",
                  report_number(entry->parent ? link_current(entry->parent)->port_count : 0));
    if (for_admin) {
        set_if_any(object, "created_by", stub->created_by);
        set_if_any(object, "paused_by", stub->paused_by);
    }
    if (stub->is_paused) {
        json_object_set_new(object, "paused", json_true());
        json_object_set_new(object, "paused_at_ms", report_number(stub->paused_at_ms));
    }
    set_if_any(object, "pause_reason", stub->pause_reason);
    if (stub->skips.size)
        json_object_set_new(object, "skip", skips_json(stub->skips));
    return object;
}

/* settings_finish.c: the rules that span several settings, and the values that derive from them. */
#include <inttypes.h>

#include "base/duration.h"
#include "model/master_key.h"
#include "model/user_config.h"
#include "server/settings_cluster.h"
#include "server/settings_syntax.h"
#include "server/settings_value.h"

#define CONSUME_WAIT_FOR_ZERO_MS (30 * MS_PER_SECOND)
#define ANSWER_MARGIN_MS (5 * MS_PER_SECOND)

static bool check_http(const struct settings *settings, struct error *error)
{
    const char *addr = settings->http.addr;
    int64_t wait_ms = settings->http.max_consume_wait_ms;
    if (settings_addresses_collide(addr, settings->cluster.addr))
        return error_set(error, "http.addr (%s) must differ from cluster.addr (%s)", addr,
                         settings->cluster.addr);
    if (settings_addresses_collide(addr, settings->http.metrics_addr))
        return error_set(error, "http.metrics_addr (%s) must differ from http.addr (%s)",
                         settings->http.metrics_addr, addr);
    if (settings->http.write_timeout_ms <= wait_ms)
        return error_set(error,
                         "http.write_timeout (%" PRId64 "ms) must exceed "
                         "http.max_consume_wait (%" PRId64 "ms)",
                         settings->http.write_timeout_ms, wait_ms);
    if (settings->http.shutdown_grace_ms < wait_ms)
        return error_set(error,
                         "http.shutdown_grace (%" PRId64 "ms) must be at least "
                         "http.max_consume_wait (%" PRId64 "ms)",
                         settings->http.shutdown_grace_ms, wait_ms);
    return true;
}

static bool check_topic(const struct settings *settings, struct error *error)
{
    int64_t retention_ms = settings->topic.default_retention_age_ms;
    if (settings->topic.default_partitions > settings->topic.max_partitions)
        return error_set(error,
                         "topic.default_partitions (%" PRId64 ") must not exceed "
                         "topic.max_partitions (%" PRId64 ")",
                         settings->topic.default_partitions, settings->topic.max_partitions);
    if (retention_ms && settings->topic.default_visibility_timeout_ms > retention_ms)
        return error_set(error,
                         "topic.default_visibility_timeout_ms (%" PRId64 ") must not exceed "
                         "topic.default_retention_age_ms (%" PRId64 ")",
                         settings->topic.default_visibility_timeout_ms, retention_ms);
    return true;
}

static bool check_remotes(const struct settings *settings, struct error *error)
{
    if (settings->security.enabled)
        return true;
    struct settings defaults;
    settings_init(&defaults);
    const char *changed = NULL;
    SETTINGS_EACH (setting)
        if (slice_starts_with(slice_of(setting->key), SLICE("remotes.")) &&
            !settings_value_equal(settings, &defaults, setting))
            changed = setting->key;
    settings_free(&defaults);
    return !changed || error_set(error, "%s is set, but remotes need security.enabled", changed);
}

static bool check_security(const struct settings *settings, struct error *error)
{
    if (settings->remotes.allowed_ports.count == 0)
        return error_set(error, "remotes.allowed_ports needs at least one port");
    if (strlen(settings->security.admin_password) > PASSWORD_BYTES_MAX)
        return error_set(error, "LEAT_ADMIN_PASSWORD is longer than %d bytes", PASSWORD_BYTES_MAX);
    if (*settings->security.master_key &&
        !master_key_parse(slice_of(settings->security.master_key), &(struct master_key){0}))
        return error_set(error,
                         "LEAT_MASTER_KEY must be %d or more random bytes, in base64 or hex; make "
                         "one with: openssl rand -base64 32",
                         SECRET_BYTES_MIN);
    if (!*settings->tls.cert != !*settings->tls.key)
        return error_set(error, "set both or neither of tls.cert and tls.key");
    if (*settings->tls.client_ca && !*settings->tls.cert)
        return error_set(error, "tls.client_ca needs tls.cert and tls.key");
    if (!*settings->jwt.jwks != !*settings->jwt.issuer ||
        !*settings->jwt.jwks != !*settings->jwt.audience)
        return error_set(error, "set all or none of jwt.jwks, jwt.issuer and jwt.audience");
    if (strstr(settings->jwt.jwks, "://") &&
        !slice_starts_with(slice_of(settings->jwt.jwks), SLICE("https://")))
        return error_set(error, "jwt.jwks must be a file or an https:// URL");
    return settings->security.enabled || (!*settings->jwt.jwks && !*settings->tls.client_ca) ||
           error_set(error, "%s is set, but with security.enabled off nobody logs in",
                     *settings->jwt.jwks ? "jwt.jwks" : "tls.client_ca");
}

bool settings_finish(struct settings *settings, struct error *error)
{
    if (!check_http(settings, error) || !check_topic(settings, error) ||
        !settings_cluster_finish(settings, error) || !check_remotes(settings, error) ||
        !check_security(settings, error))
        return false;

    /* The checks judge the 0 as written, so the wait that it stands for may outlast the write
     * timeout. That would cut off every full-length poll. */
    if (settings->http.max_consume_wait_ms == 0) {
        settings->http.max_consume_wait_ms = CONSUME_WAIT_FOR_ZERO_MS;
        settings->http.write_timeout_ms =
            MAX(settings->http.write_timeout_ms, CONSUME_WAIT_FOR_ZERO_MS + ANSWER_MARGIN_MS);
    }
    return true;
}

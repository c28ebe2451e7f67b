#include "remotes/site.h"

#include <sodium.h>

#include "auth/secrets.h"
#include "base/base64.h"
#include "base/memory.h"
#include "meta/remotes.h"

struct site *site_find(const struct remotes *remotes, struct slice name)
{
    ARRAY_EACH (site, &remotes->sites) {
        if (!(*site)->is_deleted && slice_is(name, (*site)->name))
            return *site;
    }
    return NULL;
}

const struct remote_config *site_config(const struct site *site)
{
    const struct remote_config *config =
        remotes_find(site->remotes->cluster->catalogue, slice_of(site->name));
    return config && config->id == site->id ? config : NULL;
}

static enum condition take_in(struct site *site, const struct remote_config *config)
{
    const struct remotes *remotes = site->remotes;
    struct destination destination;
    struct error error;
    struct buffer login = {0};
    secret_buffer_free(&site->authorization);
    if (!remotes->options.is_secured || remotes->options.has_legacy_auth)
        return CONDITION_NODE_INSECURE;
    buffer_reserve(&login, 2 * KIB);
    buffer_printf(&login, "%.*s:", SLICE_PRINT(config->username));
    bool is_open = vault_open(&remotes->vault, config, &login);
    if (is_open)
        base64_encode(&site->authorization, buffer_slice(&login));
    secret_buffer_free(&login);
    if (!is_open)
        return CONDITION_CREDENTIAL_UNREADABLE;
    return destination_parse(config->url, &destination, NULL, &error) &&
                   destination_check(&remotes->options.rules, &destination, &error)
               ? CONDITION_RUNNING
               : CONDITION_DESTINATION_REFUSED;
}

static void drop_deleted(struct remotes *remotes)
{
    size_t kept = 0;
    ARRAY_EACH (member, &remotes->sites) {
        struct site *site = *member;
        if (site->is_deleted) {
            secret_buffer_free(&site->authorization);
            site->fault = CONDITION_REMOTE_MISSING;
            while (list_take_first(&site->waiting_lanes))
                continue;
        }
        if (site->is_deleted && site->in_flight == 0)
            free(site);
        else
            remotes->sites.items[kept++] = site;
    }
    remotes->sites.count = kept;
}

void sites_follow(struct remotes *remotes)
{
    ARRAY_EACH (site, &remotes->sites)
        (*site)->is_deleted |= !site_config(*site);
    drop_deleted(remotes);
    ARRAY_EACH (member, &remotes->cluster->catalogue->remotes) {
        const struct remote_config *config = *member;
        struct site *site = site_find(remotes, config->name);
        if (!site) {
            site = *ARRAY_PUSH(&remotes->sites) = NEW(struct site);
            *site = (struct site){remotes, .id = config->id, .last_error = CONDITION_RUNNING};
            memcpy(site->name, config->name.data, config->name.size);
            list_init(&site->waiting_lanes);
        }
        if (site->revision != config->revision)
            site->fault = take_in(site, config);
        site->revision = config->revision;
    }
}

void sites_free(struct remotes *remotes)
{
    ARRAY_EACH (site, &remotes->sites)
        (*site)->is_deleted = true;
    drop_deleted(remotes);
    ARRAY_FREE(&remotes->sites);
}

struct https_call *site_request(const struct site *site, bool logs_in, const char *path,
                                struct slice topic, const char *suffix)
{
    const struct remote_config *config = site_config(site);
    struct https_call *call = NEW(struct https_call);
    buffer_printf(&call->url, "%.*s%s%.*s%s", SLICE_PRINT(config->url), path, SLICE_PRINT(topic),
                  suffix);
    buffer_reserve(&call->headers, KIB);
    buffer_put(&call->headers,
               SLICE("Content-Type: application/json\0User-Agent: leat/" LEAT_VERSION "\0"));
    if (logs_in)
        buffer_printf(&call->headers, "Authorization: Basic %.*s%c",
                      SLICE_PRINT(buffer_slice(&site->authorization)), '\0');
    buffer_put(&call->ca_pem, config->ca_pem);
    call->timeout_ms = config->limits[REMOTE_REQUEST_TIMEOUT_MS];
    call->idle_ms = config->limits[REMOTE_IDLE_CONN_TIMEOUT_MS];
    call->age_ms = config->limits[REMOTE_CONN_MAX_AGE_MS];
    return call;
}

void site_send(struct site *site, struct https_call *call)
{
    struct https *https = site->remotes->https;
    site->in_flight++;
    https->send(https, call);
}

void site_take_back(struct site *site, enum condition result)
{
    struct host *host = site->remotes->cluster->host;
    site->in_flight--;
    site->last_error = result;
    if (result == CONDITION_RUNNING)
        site->last_ok_ms = host_wall_ms(host);
    if (site->is_deleted)
        drop_deleted(site->remotes);
}

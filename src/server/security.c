#include "server/security.h"

#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "auth/secrets.h"
#include "net/node_trust.h"
#include "net/s3.h"
#include "server/options.h"

static void list_own_hosts(struct buffer *hosts, const struct settings *settings)
{
    char name[UV_MAXHOSTNAMESIZE];
    size_t size = sizeof name;
    if (uv_os_gethostname(name, &size) == 0)
        buffer_printf(hosts, "%s ", name);
    ARRAY_EACH (host, &settings->http.allowed_hosts)
        buffer_printf(hosts, "%s ", *host);

    uv_interface_address_t *interfaces;
    int count;
    if (uv_interface_addresses(&interfaces, &count) != 0)
        return;
    for (int i = 0; i < count; i++) {
        const struct sockaddr *address = (const struct sockaddr *)&interfaces[i].address;
        if (uv_ip_name(address, name, sizeof name) == 0)
            buffer_printf(hosts, address->sa_family == AF_INET6 ? "[%s] " : "%s ", name);
    }
    uv_free_interface_addresses(interfaces, count);
}

static void reload(struct job *job)
{
    struct security *security = CONTAINER_OF(job, struct security, reload);
    struct error error;
    if (tls_identity_reload(security->tls, &error))
        LOG(security->host->logger, INFO, "tls reloaded");
    else
        LOG(security->host->logger, ERROR, "cannot reload tls; keeping the old certificate",
            LOG_TEXT("error", error.text));
}

static void start_reload(struct security *security)
{
    security->must_reload_again = security->is_reloading;
    if (security->is_reloading)
        return;
    security->is_reloading = true;
    security->executor->submit(security->executor, &security->reload);
}

static void on_reloaded(struct job *job)
{
    struct security *security = CONTAINER_OF(job, struct security, reload);
    security->is_reloading = false;
    if (security->must_reload_again)
        start_reload(security);
}

static bool open_tls(const struct settings *settings, struct tls_identity **tls,
                     struct error *error)
{
    if (!*settings->tls.cert)
        return true;
    *tls = tls_identity_open(
        (struct tls_files){settings->tls.cert, settings->tls.key, settings->tls.client_ca}, error);
    return *tls != NULL;
}

static bool check_cluster_files(const struct settings *settings, struct error *error)
{
    if (!settings_has_cluster_port(settings))
        return true;
    struct tls_files files = {settings->security.cluster_tls_cert_file,
                              settings->security.cluster_tls_key_file,
                              settings->security.cluster_tls_ca_file};
    struct node_trust *trust = node_trust_open(settings->security.cluster_secret, &files, error);
    if (!trust)
        return false;
    node_trust_free(trust);
    return true;
}

bool security_check(const struct settings *settings, struct error *error)
{
    struct tls_identity *tls = NULL;
    struct objects *objects = NULL;
    secrets_init();
    bool ok = (!*settings->jwt.jwks || jwks_source_check(settings->jwt.jwks, error)) &&
              open_tls(settings, &tls, error) && check_cluster_files(settings, error) &&
              options_open_objects(settings, &objects, error);
    tls_identity_free(tls);
    s3_close(objects);
    return ok;
}

bool security_open(struct security *security, const struct settings *settings, struct host *host,
                   struct executor *executor, const struct users *users, struct error *error)
{
    *security = (struct security){host, executor, .reload = {.run = reload, .done = on_reloaded}};
    list_own_hosts(&security->own_hosts, settings);
    struct logins_options options = options_for_logins(settings);
    return logins_open(&security->logins, &options, host, executor, users, error) &&
           open_tls(settings, &security->tls, error);
}

void security_reload(struct security *security)
{
    if (security->tls)
        start_reload(security);
    if (security->logins.issuer.source)
        jwks_source_refresh(security->logins.issuer.source);
}

bool security_stop(struct security *security)
{
    struct jwks_source *source = security->logins.issuer.source;
    return (!source || jwks_source_stop(source)) && !security->is_reloading;
}

void security_close(struct security *security)
{
    logins_close(&security->logins);
    tls_identity_free(security->tls);
    buffer_free(&security->own_hosts);
}

/* One that is made to be shared, like /tmp, is left alone: what Leat puts in it is private anyway.
 */
static void make_private(const char *directory, struct logger *logger)
{
    struct stat status;
    if (stat(directory, &status) != 0 || !(status.st_mode & (S_IRWXG | S_IRWXO)))
        return;
    if (status.st_uid == geteuid() && !(status.st_mode & S_ISVTX) && chmod(directory, S_IRWXU) == 0)
        LOG(logger, INFO, "made the data directory private", LOG_TEXT("data_dir", directory));
    else
        LOG(logger, WARN, "other users can enter the data directory",
            LOG_TEXT("data_dir", directory));
}

void security_review(const struct settings *settings, const char *address, struct logger *logger)
{
    make_private(settings->storage.data_dir, logger);
    bool is_loopback = slice_starts_with(slice_of(address), SLICE("127.")) ||
                       slice_starts_with(slice_of(address), SLICE("[::1]"));
    if (!settings->security.enabled)
        LOG(logger, WARN, "security is off: anyone who can reach this address may do anything");
    else if (!*settings->tls.cert && !is_loopback)
        LOG(logger, WARN,
            "passwords cross the network in clear: set tls.cert and tls.key, or end TLS in front "
            "of this node");
}

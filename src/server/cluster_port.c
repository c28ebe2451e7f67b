#include "server/cluster_port.h"

#include "server/settings_syntax.h"

bool cluster_port_open(struct cluster_port *cluster, uv_loop_t *loop,
                       const struct settings *settings, struct logger *logger, struct error *error)
{
    if (!settings_has_cluster_port(settings))
        return true;
    struct node_port_options options = {settings->cluster.addr,
                                        settings->security.cluster_secret,
                                        {settings->security.cluster_tls_cert_file,
                                         settings->security.cluster_tls_key_file,
                                         settings->security.cluster_tls_ca_file},
                                        logger};
    cluster->port = node_port_open(loop, &options, error);
    if (cluster->port)
        LOG(logger, INFO, "cluster listening", LOG_TEXT("addr", node_port_address(cluster->port)));
    return cluster->port != NULL;
}

static struct settings_address parse(const char *address)
{
    struct settings_address parsed = {0};
    (void)settings_address_parse(slice_of(address), &parsed);
    return parsed;
}

static void name_api(struct cluster_port *cluster, const struct settings *settings,
                     const char *api_address)
{
    struct slice host = parse(api_address).host;
    char own_name[UV_MAXHOSTNAMESIZE] = "localhost";
    if (settings_is_every_host(host)) {
        (void)uv_os_gethostname(own_name, &(size_t){sizeof own_name});
        host = cluster->port ? parse(settings->cluster.advertise_addr).host : slice_of(own_name);
    }
    buffer_printf(&cluster->url, "%s://%.*s:%u", *settings->tls.cert ? "https" : "http",
                  SLICE_PRINT(host), parse(api_address).port);
}

void cluster_port_connect(struct cluster_port *cluster, struct node *node,
                          const struct settings *settings, const char *api_address)
{
    struct settings_address advertised = parse(settings->cluster.advertise_addr);
    if (cluster->port)
        buffer_printf(&cluster->address, "%.*s:%u", SLICE_PRINT(advertised.host),
                      advertised.port ? advertised.port
                                      : parse(node_port_address(cluster->port)).port);
    name_api(cluster, settings, api_address);
    struct cluster_options options = {
        .name = settings->cluster.node_id,
        .address = buffer_text(&cluster->address),
        .url = buffer_text(&cluster->url),
        .rack = settings->cluster.rack,
        .peers = (const char *const *)settings->cluster.peers.items,
        .peer_count = settings->cluster.peers.count,
        .founders = (const char *const *)settings->cluster.initial_members.items,
        .founder_count = settings->cluster.initial_members.count,
        .join = settings->cluster.join,
        .dead_after_ms = settings->cluster.dead_after_ms,
        .move_bytes_per_second = settings->cluster.move_bytes_per_second,
    };
    node_meet_cluster(node, &options, cluster->port ? node_port_network(cluster->port) : NULL);
}

void cluster_port_close(struct cluster_port *cluster, struct node *node)
{
    if (!cluster->port)
        return;
    node_disconnect(node);
    node_port_flush(cluster->port);
    node_port_close(cluster->port);
    cluster->port = NULL;
}

void cluster_port_free(struct cluster_port *cluster)
{
    buffer_free(&cluster->address);
    buffer_free(&cluster->url);
}

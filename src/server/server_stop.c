/* server_stop.c: the order in which a server's parts end. */
#include "net/s3.h"
#include "server/server_parts.h"

#define HAND_OVER_MS 3000
#define DETACHED_POLL_MS 5

static void forget_port(void *port)
{
    *(struct http_server **)port = NULL;
}

static void on_api_port_closed(void *context)
{
    struct server *server = context;
    server->api_port = NULL;
    /* The loop may have nothing else to wake it for the rest of the stop. */
    uv_stop(&server->loop);
}

void server_begin_stop(struct server *server, uint64_t grace_ms)
{
    if (server->api.phase == API_STOPPING)
        return;
    api_stop(&server->api);
    server->stop_ms = host_steady_ms(&server->system.host);
    remotes_stop(&server->remotes);
    https_client_abort(server->https);
    if (server->recovered) {
        node_leave(&server->node);
        store_expect_stop(&server->node.store, grace_ms);
    }
    if (server->api_port)
        http_server_close(server->api_port, grace_ms, on_api_port_closed, server);
}

static bool has_handed_over(const struct server *server)
{
    return !server->recovered || node_has_handed_over(&server->node) ||
           host_steady_ms(server->node.cluster.host) >= server->stop_ms + HAND_OVER_MS;
}

/* No connection holds the stop up for a produce at the level `none`, so this does. */
static bool awaits_detached(struct server *server)
{
    uint64_t now_ms = host_steady_ms(&server->system.host);
    if (server->api.detached_bytes == 0 ||
        now_ms >= server->stop_ms + (uint64_t)server->settings->http.shutdown_grace_ms)
        return false;
    server_wake_at(server, now_ms + DETACHED_POLL_MS);
    return true;
}

void server_finish(struct server *server)
{
    server->finished = true;
    if (server->metrics_port)
        http_server_close(server->metrics_port, 0, forget_port, &server->metrics_port);
    workers_close(&server->workers);
    remotes_close(&server->remotes);
    https_client_close(server->https);
    uv_close((uv_handle_t *)&server->before_waiting, NULL);
    uv_close((uv_handle_t *)&server->alarm, NULL);
    for (size_t i = 0; i < COUNT_OF(server->signals); i++)
        uv_close((uv_handle_t *)&server->signals[i], NULL);
}

/* The order matters: a part is told to stop only once those before it are done. */
static bool has_drained(struct server *server)
{
    return server->api.phase == API_STOPPING && !server->api_port && !api_is_busy(&server->api) &&
           !awaits_detached(server) && !server->root_admin.is_busy && !server->live.is_reading &&
           security_stop(&server->security) && has_handed_over(server) &&
           https_client_is_idle(server->https);
}

bool server_poll_stop(struct server *server)
{
    if (!has_drained(server))
        return false;
    if (server->objects)
        s3_abort(server->objects);
    cluster_port_close(&server->cluster, &server->node);
    if (server->recovered)
        store_stop(&server->node.store);
    return true;
}

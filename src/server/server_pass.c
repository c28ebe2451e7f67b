/* server_pass.c: what each pass of the event loop does, and when the next is due. */
#include <inttypes.h>
#include <malloc.h>

#include "server/options.h"
#include "server/server_parts.h"

#define BURST_BYTES (16 * MIB)
#define TRIM_PERIOD_MS 30000

static void on_alarm(uv_timer_t *alarm)
{
    ((struct server *)alarm->data)->alarm_ms = NEVER;
}

void server_wake_at(struct server *server, uint64_t deadline_ms)
{
    if (deadline_ms >= server->alarm_ms)
        return;
    uint64_t now_ms = host_steady_ms(&server->system.host);
    server->alarm_ms = deadline_ms;
    uv_timer_start(&server->alarm, on_alarm, deadline_ms > now_ms ? deadline_ms - now_ms : 0, 0);
}

/* The allocator keeps what lies between live blocks, so it is told when a burst is over, and now
 * and then under a load that does not end. */
static void give_memory_back(struct server *server)
{
    const struct broker *broker = &server->node.broker;
    uint64_t now_ms = uv_now(&server->loop);
    if (journal_buffer_is_shrunk(&broker->journal)) {
        if (broker->reserved_bytes - server->bytes_at_burst_end < BURST_BYTES)
            return;
        server->bytes_at_burst_end = broker->reserved_bytes;
    } else if (now_ms - server->trim_ms < TRIM_PERIOD_MS) {
        return;
    }
    server->trim_ms = now_ms;
    (void)malloc_trim(0);
}

static void apply_live_settings(struct server *server)
{
    const struct settings *settings = &server->live.running;
    struct cluster *cluster = &server->node.cluster;
    uint64_t rate = (uint64_t)settings->cluster.move_bytes_per_second;
    if (!server->live.has_news)
        return;
    server->live.has_news = false;
    /* A debt does not outlive the rate that it was run up under. */
    if (rate != cluster->options.move_bytes_per_second)
        cluster->copying = (struct bucket){0};
    cluster->options.move_bytes_per_second = rate;
    struct api_options options = options_for_api(settings);
    options.own_hosts = server->api.options.own_hosts;
    server->api.options = options;
    server->node.broker.limits.linger_ms = (uint64_t)settings->fanout.linger_ms;
}

/* It goes on, or the first key that another node makes could stop most of a cluster. */
static void watch_master_key(struct server *server)
{
    const struct keyring *keyring = &server->node.catalogue.keyring;
    uint64_t own_id = server->node.broker.sealing.master.id;
    if (server->has_named_master || keyring->keys.count == 0 || keyring->master_id == own_id)
        return;
    server->has_named_master = true;
    LOG(&server->log.logger, ERROR,
        "this node cannot serve encrypted topics, and will not start again as it is",
        LOG_TEXT("error", master_key_fault(own_id)));
}

/* Runs once for each pass of the loop, after all its inputs: so what arrived together shares one
 * journal write. */
static void before_waiting(uv_prepare_t *handle)
{
    struct server *server = handle->data;
    struct store *store = &server->node.store;
    server_wake_at(server, api_poll(&server->api));
    if (server->recovering)
        return;
    server_poll_start(server);
    if (server->recovered && server->api.phase != API_STOPPING) {
        apply_live_settings(server);
        live_settings_poll(&server->live);
        watch_master_key(server);
    }
    if (server->recovered && store->failed && server->ok) {
        server->ok = error_set(&server->error, "the disk failed: %s", store->failure.text);
        server_begin_stop(server, FAILURE_GRACE_MS);
    }
    if (server->recovered && consensus_is_outgrown(server->node.consensus) && server->ok) {
        server->ok =
            error_set(&server->error, "the cluster is at version %" PRIu32 ": run a newer leat",
                      server->node.catalogue.version);
        server_begin_stop(server, FAILURE_GRACE_MS);
    }
    bool drained = server_poll_stop(server);
    if (server->recovered) {
        server_wake_at(server, node_poll(&server->node));
        server_wake_at(server, remotes_poll(&server->remotes));
        /* An answer in there may have been held back, or have let root's first try end. */
        server_wake_at(server, api_next_ms(&server->api));
        if (server_can_serve(server))
            server_wake_at(server, 0);
        give_memory_back(server);
    }
    if (server->cluster.port)
        node_port_flush(server->cluster.port);
    if (drained && (!server->recovered || store_has_ended(store)))
        server_finish(server);
    else if (workers_keep_vigil(&server->workers))
        server_wake_at(server, 0);
}

void server_begin_passes(struct server *server)
{
    server->before_waiting.data = server->alarm.data = server;
    server->alarm_ms = NEVER;
    uv_prepare_init(&server->loop, &server->before_waiting);
    uv_prepare_start(&server->before_waiting, before_waiting);
    uv_timer_init(&server->loop, &server->alarm);
}

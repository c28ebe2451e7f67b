#include "server/server.h"

#include <malloc.h>
#include <signal.h>

#include "base/invariant.h"
#include "base/memory.h"
#include "net/s3.h"
#include "server/options.h"
#include "server/server_parts.h"

static const int handled_signals[SERVER_SIGNALS] = {SIGTERM, SIGINT, SIGHUP};

static void on_signal(uv_signal_t *handle, int number)
{
    struct server *server = handle->data;
    if (number == SIGHUP) {
        security_reload(&server->security);
        server->live.is_wanted = true;
        return;
    }
    LOG(&server->log.logger, INFO, "shutting down",
        LOG_TEXT("signal", number == SIGINT ? "SIGINT" : "SIGTERM"));
    server_begin_stop(server, (uint64_t)server->settings->http.shutdown_grace_ms);
}

static bool open_ports(struct server *server)
{
    struct logger *logger = &server->log.logger;
    struct http_server_options options = options_for_api_port(server->settings, logger);
    options.tls = server->security.tls;
    struct http_handler handler = api_handler(&server->api);
    server->connections_max = options.connections_max;
    server->api_port = http_server_open(&server->loop, &options, &handler, &server->error);
    if (!server->api_port || !server->api.options.has_metrics_port)
        return server->api_port != NULL;

    options = options_for_metrics_port(server->settings, logger);
    handler = api_metrics_handler(&server->api);
    server->metrics_port = http_server_open(&server->loop, &options, &handler, &server->error);
    return server->metrics_port != NULL;
}

static bool choose_journal_io(struct server *server)
{
    enum settings_journal_io wanted = server->settings->storage.journal_io;
    struct error error;
    return wanted == SETTINGS_JOURNAL_THREAD || workers_use_ring(&server->workers, &error) ||
           wanted == SETTINGS_JOURNAL_AUTO ||
           error_set(&server->error, "storage.journal_io: %s", error.text);
}

static bool open_node(struct server *server)
{
    server->fs = fs_posix_open(server->settings->storage.data_dir, &server->error);
    if (!server->fs)
        return false;
    /* If this fails, so does recovery, which says why. */
    struct fs_space space = {0};
    (void)server->fs->space(server->fs, &space);
    struct node_parts parts = {&server->system.host,
                               server->fs,
                               &server->workers.executor,
                               options_for_store(server->settings, space.total_bytes),
                               options_for_consensus(server->settings),
                               .objects = server->objects};
    (void)master_key_parse(slice_of(server->settings->security.master_key), &parts.master);
    node_init(&server->node, &parts);
    server->api.consensus = server->node.consensus;
    server_recover(server);
    return true;
}

static void watch_signals(struct server *server)
{
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        server->signals[i].data = server;
        uv_signal_init(&server->loop, &server->signals[i]);
        uv_signal_start(&server->signals[i], on_signal, handled_signals[i]);
    }
}

static void prepare_process(void)
{
    /* A closed socket, or a file over its size limit, is then an error like any other. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    /* So that resident memory follows what is in use: no arena for each worker to hoard in, and
     * large buffers go back to the system when they are freed. */
    (void)mallopt(M_ARENA_MAX, 2);
    (void)mallopt(M_MMAP_THRESHOLD, MIB);
    (void)mallopt(M_TRIM_THRESHOLD, 4 * MIB);
}

static void run(struct server *server)
{
    const struct settings *settings = server->settings;
    struct host *host = &server->system.host;
    struct executor *executor = &server->workers.executor;
    struct api_options options = options_for_api(settings);
    unsigned jobs = STORE_LANES + INQUIRY_JOBS + SECURITY_JOBS + LIVE_SETTINGS_JOBS + API_DECODERS +
                    API_RESOLVERS + API_SCRAPES + options.checks_at_once +
                    options_for_logins(settings).hashes_at_once;
    /* libuv lets the lookups of peers' names fill half of its pool. */
    workers_init(&server->workers, &server->loop,
                 settings_has_cluster_port(settings) ? 2 * jobs : jobs);
    server->ok = security_open(&server->security, settings, host, executor,
                               &server->node.catalogue.users, &server->error);
    options.own_hosts = buffer_slice(&server->security.own_hosts);
    server->root_admin = (struct root_admin){settings, host, executor, .node = &server->node};
    server->https =
        https_client_open(&server->loop, destination_admits, &server->remotes.options.rules);
    server->remotes =
        (struct remotes){https_client_carrier(server->https), &server->node.broker,
                         &server->node.cluster, .options = options_for_remotes(settings)};
    vault_init(&server->remotes.vault, settings->security.cluster_secret,
               settings->security.cluster_secret_previous);
    server->api = (struct api){
        .host = host,
        .executor = executor,
        .catalogue = &server->node.catalogue,
        .cluster = &server->node.cluster,
        .broker = &server->node.broker,
        .gateway = &server->node.gateway,
        .moves = &server->node.moves,
        .remotes = &server->remotes,
        .node_port = &server->cluster.port,
        .store = &server->node.store,
        .logins = &server->security.logins,
        .settings = &server->live.view,
        .options = options,
    };
    api_init(&server->api);
    server_begin_passes(server);
    watch_signals(server);

    server->ok = server->ok && options_open_objects(settings, &server->objects, &server->error) &&
                 choose_journal_io(server) && open_ports(server) &&
                 cluster_port_open(&server->cluster, &server->loop, settings, host->logger,
                                   &server->error) &&
                 open_node(server);
    if (!server->ok)
        server_begin_stop(server, 0);
    while (uv_run(&server->loop, UV_RUN_DEFAULT) != 0 || !server->finished)
        continue;

    api_free(&server->api);
    security_close(&server->security);
    if (server->fs) {
        node_free(&server->node);
        fs_posix_close(server->fs);
    }
    cluster_port_free(&server->cluster);
    s3_close(server->objects);
    live_settings_free(&server->live);
}

bool server_run(const struct settings *settings, const struct settings_source *source,
                struct error *error)
{
    prepare_process();
    struct server *server = NEW(struct server);
    server->settings = settings;
    live_settings_init(&server->live, settings, source, &server->workers.executor, &server->log);
    log_sink_init(&server->log, settings->log.level, settings->log.format);
    system_host_init(&server->system, &server->log.logger);
    settings_log_unused(settings, &server->log.logger);

    int status = uv_loop_init(&server->loop);
    if (status == 0) {
        run(server);
        INVARIANT(uv_loop_close(&server->loop) == 0);
    } else {
        error_set_system(&server->error, -status, "starting the event loop failed");
    }
    bool ok = server->ok;
    *error = server->error;
    if (ok)
        LOG(&server->log.logger, INFO, "stopped");
    free(server);
    return ok;
}

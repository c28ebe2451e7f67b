/* server_parts.h: what the files of a running server share. */
#ifndef LEAT_SERVER_SERVER_PARTS_H
#define LEAT_SERVER_SERVER_PARTS_H
#include "api/api.h"
#include "net/http_server.h"
#include "net/https_client.h"
#include "remotes/remotes.h"
#include "server/cluster_port.h"
#include "server/live_settings.h"
#include "server/log_sink.h"
#include "server/node.h"
#include "server/root_admin.h"
#include "server/security.h"
#include "server/system_host.h"
#include "work/workers.h"

/* After a failure, just long enough for the last answers to leave. */
#define FAILURE_GRACE_MS 500
#define SERVER_SIGNALS 3

struct server {
    const struct settings *settings;
    struct live_settings live;
    struct log_sink log;
    struct system_host system;
    uv_loop_t loop;
    struct workers workers;
    struct fs *fs;
    struct objects *objects; /* Or NULL. */
    struct node node;
    struct cluster_port cluster;
    struct security security;
    struct root_admin root_admin;
    struct https_client *https;
    struct remotes remotes;
    struct api api;
    struct http_server *api_port; /* Each is NULL once it has closed. */
    struct http_server *metrics_port;
    size_t connections_max;
    uint64_t bytes_at_burst_end;
    uint64_t trim_ms; /* When memory was last given back. */

    uv_prepare_t before_waiting;
    uv_timer_t alarm;
    uint64_t alarm_ms;
    uv_signal_t signals[SERVER_SIGNALS];

    struct job recovery;
    bool has_data; /* The job's. */
    bool recovering;
    bool recovered;
    bool has_announced;
    bool has_named_master;
    uint64_t stop_ms;
    bool finished;
    bool ok;
    struct error error;
};

/* server_start.c */

/* As a job, so that the probes answer meanwhile. */
void server_recover(struct server *server);
bool server_can_serve(const struct server *server);
void server_poll_start(struct server *server);

/* server_pass.c */

void server_begin_passes(struct server *server);
/* There will be another pass by then. */
void server_wake_at(struct server *server, uint64_t deadline_ms);

/* server_stop.c */

void server_begin_stop(struct server *server, uint64_t grace_ms);
/* True once only the store has still to end. */
bool server_poll_stop(struct server *server);
/* Closes what is left, after which the loop ends by itself. */
void server_finish(struct server *server);
#endif

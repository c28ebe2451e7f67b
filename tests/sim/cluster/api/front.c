#include "sim/cluster/api/front.h"

#include <sodium.h>

#include "api/api.h"
#include "base/memory.h"
#include "net/http_server.h"
#include "remotes/remotes.h"
#include "server/options.h"
#include "server/root_admin.h"
#include "sim/cluster/api/papers.h"
#include "sim/cluster/api/web_clients.h"
#include "sim/cluster/sockets/loop.h"
#include "sim/cluster/sockets/tcp.h"

#define ROUNDS_MAX 10000
#define GRACE_MS 2000
#define JOB_MS_MAX 8
#define DYING_PATIENCE_MS 60000
#define SECRET "5f1c8a7e40d3b29c6e1f0a8d7b4c3e2915a6f8d0c7b3e4a19f2d6c8b0e7a5d31"

struct front_job {
    struct job *job;
    uint64_t due_ms;
};

struct front {
    struct machine *machine;
    struct way_out *way_out;
    struct executor executor; /* Its jobs need no disk, so a hung one does not hold them up. */
    ARRAY(struct front_job) jobs;
    struct logins logins;
    struct root_admin root_admin;
    struct remotes remotes;
    struct node_port *no_port;
    struct api api;

    struct loop loop;
    struct http_server *server; /* NULL once it has closed. */
    struct web_clients clients;
    uint64_t shortage_end_ms; /* Of descriptors. */
};

/* At its real cost, one hash would take as long as a whole seed.
 * NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): it replaces libsodium's */
int crypto_pwhash_str_alg(char out[crypto_pwhash_STRBYTES], const char *const password,
                          unsigned long long size, UNUSED unsigned long long passes,
                          UNUSED size_t memory, UNUSED int algorithm)
{
    return crypto_pwhash_argon2id_str(out, password, size, crypto_pwhash_argon2id_OPSLIMIT_MIN,
                                      crypto_pwhash_argon2id_MEMLIMIT_MIN);
}

static const struct settings *shared_settings(void)
{
    static char *const environment[] = {
        "LEAT_ADMIN_PASSWORD=root-password", "LEAT_REMOTES_API_HOP_ENCRYPTED=true",
        "LEAT_HTTP_READ_TIMEOUT=2s",         "LEAT_HTTP_WRITE_TIMEOUT=12s",
        "LEAT_HTTP_IDLE_TIMEOUT=20s",        NULL};
    static struct settings settings;
    struct error error;
    if (settings.security.enabled)
        return &settings;
    secrets_init();
    settings_init(&settings);
    EXPECT(settings_read_environment(&settings, environment, &error), "%s", error.text);
    return &settings;
}

static void submit(struct executor *executor, struct job *job)
{
    struct front *front = CONTAINER_OF(executor, struct front, executor);
    *ARRAY_PUSH(&front->jobs) = (struct front_job){
        job, machine_now_ms(front->machine) + prng_below(&front->machine->prng, JOB_MS_MAX)};
}

static void open_api(struct front *front, const struct settings *settings)
{
    struct node *node = front->machine->node;
    front->api = (struct api){
        .host = &front->machine->host,
        .executor = &front->executor,
        .catalogue = &node->catalogue,
        .consensus = node->consensus,
        .cluster = &node->cluster,
        .broker = &node->broker,
        .gateway = &node->gateway,
        .moves = &node->moves,
        .remotes = &front->remotes,
        .node_port = &front->no_port,
        .store = &node->store,
        .logins = &front->logins,
        .options = options_for_api(settings),
    };
    front->api.options.node_id = front->machine->parts.consensus.node_id;
    front->api.options.checks_at_once = 1;
    api_init(&front->api);
    api_await_cluster(&front->api);
}

static void open_port(struct front *front, const struct settings *settings, bool uses_tls)
{
    struct http_server_options options = options_for_api_port(settings, &front->machine->logger);
    struct http_handler handler = api_handler(&front->api);
    struct error error;
    options.address = "127.0.0.1:0";
    options.socket_threads = 0;
    options.tls = uses_tls ? papers_server_identity() : NULL;
    bool has_small_budgets = prng_one_in(&front->machine->prng, 4);
    if (has_small_budgets)
        options.answer_budget = options.small_body_budget = 1;
    front->loop.machine = front->machine;
    front->server = http_server_open(&front->loop.uv, &options, &handler, &error);
    EXPECT(front->server, "%s", error.text);
    /* Until a record of TLS is whole, or while it is held up, a connection counts as idle. */
    uint64_t start_ms = uses_tls || has_small_budgets ? options.idle_timeout_ms : 0;
    front->clients = (struct web_clients){front->machine,
                                          http_server_address(front->server),
                                          uses_tls,
                                          has_small_budgets,
                                          options.read_timeout_ms,
                                          .request_ms_max = start_ms + options.read_timeout_ms +
                                                            options.write_timeout_ms};
    web_clients_init(&front->clients);
}

struct front *front_open(const struct world *world, struct machine *machine,
                         struct way_out *way_out)
{
    const struct settings *settings = shared_settings();
    struct node *node = machine->node;
    struct front *front = NEW(struct front);
    struct logins_options options = options_for_logins(settings);
    struct error error;
    front->machine = machine;
    front->way_out = way_out;
    front->executor.submit = submit;
    options.hashes_at_once = 1;
    options.issuer.jwks = world->key_set_path;
    options.issuer.rules = PAPERS_JWT_RULES;
    EXPECT(logins_open(&front->logins, &options, &machine->host, &front->executor,
                       &node->catalogue.users, &error),
           "%s", error.text);
    front->root_admin =
        (struct root_admin){settings, &machine->host, &front->executor, .node = node};
    front->remotes = (struct remotes){way_out ? &way_out->https : NULL, &node->broker,
                                      &node->cluster, .options = options_for_remotes(settings)};
    vault_init(&front->remotes.vault, SECRET, "");
    open_api(front, settings);
    open_port(front, settings, world_uses(world, FEATURE_TLS));
    machine->wake_ms = 0;
    return front;
}

bool front_is_serving(const struct front *front)
{
    return front->api.phase == API_SERVING;
}

bool front_has_requests(const struct front *front)
{
    return front->api.stats.in_flight > 0;
}

void front_lack_descriptors(struct front *front, uint64_t ms)
{
    front->shortage_end_ms = machine_now_ms(front->machine) + ms;
}

void front_send(struct front *front, struct web_request *request)
{
    web_clients_send(&front->clients, request);
}

static void run_sockets(struct front *front)
{
    if (front->shortage_end_ms && front->clients.address) {
        if (machine_now_ms(front->machine) >= front->shortage_end_ms)
            front->shortage_end_ms = 0;
        tcp_withhold_descriptors(front->clients.address, front->shortage_end_ms > 0);
    }
    for (int rounds = 0; web_clients_run(&front->clients) || loop_run(&front->loop); rounds++)
        EXPECT(rounds < ROUNDS_MAX, "%s spins on its sockets", front->api.options.node_id);
    web_clients_check(&front->clients);
}

static void run_due_jobs(struct front *front)
{
    for (size_t i = 0; i < front->jobs.count;) {
        struct front_job open = front->jobs.items[i];
        if (open.due_ms > machine_now_ms(front->machine)) {
            i++;
            continue;
        }
        ARRAY_REMOVE(&front->jobs, i, 1);
        open.job->run(open.job);
        open.job->done(open.job);
    }
}

static void wake_by(struct machine *machine, uint64_t ms)
{
    machine->wake_ms = MIN(machine->wake_ms, ms);
}

static bool can_serve(const struct front *front)
{
    const struct cluster *cluster = front->api.cluster;
    return front->api.phase == API_STARTING && front->root_admin.has_tried &&
           !cluster_is_forming(cluster) && cluster->has_checked_in;
}

/* In the order of the server's pass. */
static void pass(struct front *front)
{
    struct machine *machine = front->machine;
    run_sockets(front);
    run_due_jobs(front);
    machine->wake_ms = api_poll(&front->api);
    if (node_is_serving(machine->node) && front->api.phase != API_STOPPING)
        wake_by(machine, root_admin_poll(&front->root_admin));
    if (can_serve(front))
        api_start(&front->api);
    wake_by(machine, node_poll(machine->node));
    wake_by(machine, remotes_poll(&front->remotes));
    wake_by(machine, can_serve(front) ? 0 : api_next_ms(&front->api));
    ARRAY_EACH (open, &front->jobs)
        wake_by(machine, open->due_ms);
    web_clients_run(&front->clients);
    web_clients_hand_out_answers(&front->clients);
    wake_by(machine, MIN(loop_due_ms(&front->loop), web_clients_due_ms(&front->clients)));
}

void front_poll(struct front *front)
{
    if (machine_is_well(front->machine))
        pass(front);
}

static void on_server_closed(void *front)
{
    ((struct front *)front)->server = NULL;
}

void front_stop(struct front *front)
{
    api_stop(&front->api);
    remotes_stop(&front->remotes);
    if (front->way_out)
        front->way_out->abort(front->way_out);
    if (front->clients.address)
        http_server_close(front->server, GRACE_MS, on_server_closed, front);
    front->clients.address = NULL;
}

void front_reload(struct front *front)
{
    jwks_source_refresh(front->logins.issuer.source);
}

static bool has_drained(const struct front *front)
{
    return !front->server && list_is_empty(&front->clients.ended) && front->jobs.count == 0 &&
           !api_is_busy(&front->api) && !front->api.detached_bytes && !front->root_admin.is_busy;
}

/* Unseen, as after a failure of its disk, so that the memory comes back. */
static void drain(struct front *front)
{
    struct machine *machine = front->machine;
    uint64_t now_us = machine->steady_us;
    machine_doom(machine);
    node_disconnect(machine->node);
    web_clients_drop_all(&front->clients);
    for (front_stop(front); !has_drained(front); front_stop(front)) {
        EXPECT(machine->steady_us < now_us + DYING_PATIENCE_MS * 1000ULL,
               "a request outlasts the failure of the disk");
        pass(front);
        machine_doom(machine);
        machine_pass_time(machine, JOB_MS_MAX);
    }
    machine->steady_us = now_us;
}

void front_kill(struct front *front)
{
    drain(front);
    remotes_close(&front->remotes);
    api_free(&front->api);
    logins_close(&front->logins);
    machine_kill(front->machine);
    loop_free(&front->loop);
    ARRAY_FREE(&front->jobs);
    free(front);
}

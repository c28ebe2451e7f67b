#include "sim/cluster/api/front.h"

#include <sodium.h>

#include "api/api.h"
#include "base/memory.h"
#include "net/http_call.h"
#include "remotes/remotes.h"
#include "server/options.h"
#include "server/root_admin.h"
#include "sim/seeds.h"

#define CONNECTIONS 6
#define JOB_MS_MAX 8
#define DYING_PATIENCE_MS 60000
#define SECRET "5f1c8a7e40d3b29c6e1f0a8d7b4c3e2915a6f8d0c7b3e4a19f2d6c8b0e7a5d31"

struct connection {
    void *session;
    bool is_busy;
};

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

    struct http_handler handler;
    struct http_call_pool calls;
    struct http_budget budget;
    struct connection connections[CONNECTIONS];
    struct list open;
    struct list answered;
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
    static char *const environment[] = {"LEAT_ADMIN_PASSWORD=root-password",
                                        "LEAT_REMOTES_API_HOP_ENCRYPTED=true", NULL};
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
    front->handler = api_handler(&front->api);
    front->calls.state_size = front->handler.state_size;
}

struct front *front_open(struct machine *machine, struct way_out *way_out)
{
    const struct settings *settings = shared_settings();
    struct node *node = machine->node;
    struct front *front = NEW(struct front);
    struct logins_options options = options_for_logins(settings);
    struct error error;
    front->machine = machine;
    front->way_out = way_out;
    front->executor.submit = submit;
    front->budget.unsent_bytes_max = HTTP_ANSWER_BUDGET_DEFAULT;
    list_init(&front->open);
    list_init(&front->answered);
    options.hashes_at_once = 1;
    EXPECT(logins_open(&front->logins, &options, &machine->host, &front->executor,
                       &node->catalogue.users, &error),
           "%s", error.text);
    front->root_admin =
        (struct root_admin){settings, &machine->host, &front->executor, .node = node};
    front->remotes = (struct remotes){way_out ? &way_out->https : NULL, &node->broker,
                                      &node->cluster, .options = options_for_remotes(settings)};
    vault_init(&front->remotes.vault, SECRET, "");
    open_api(front, settings);
    machine->wake_ms = 0;
    return front;
}

bool front_is_serving(const struct front *front)
{
    return front->api.phase == API_SERVING;
}

static void on_answer(void *context, struct http_call *call)
{
    struct web_request *request = context;
    if (!request->front->machine->dying && !call->exchange.client_is_gone) {
        request->status = call->status;
        buffer_put(&request->answer, buffer_slice(&call->exchange.answer));
        (void)buffer_text(&request->answer); /* So that a later call moves no slice of it. */
        buffer_put(&request->header_lines, buffer_slice(&call->header_lines));
    }
    list_remove(&request->link);
    list_append(&request->front->answered, &request->link);
}

void front_send(struct front *front, struct web_request *request)
{
    struct connection *connection =
        &front->connections[prng_below(&front->machine->prng, CONNECTIONS)];
    struct http_call *call = request->call = http_call_take(&front->calls);
    struct slice input = buffer_slice(&request->bytes);
    http_parser_feed(&call->parser, &input,
                     &(struct http_limits){16 * KIB, front->handler.body_limit});
    EXPECT(call->parser.state == HTTP_PARSER_DONE && !call->parser.fault, "a request is malformed");
    request->front = front;
    request->connection = connection->is_busy ? NULL : connection;
    call->exchange =
        (struct http_exchange){call->parser.head.request, .peer = "192.0.2.1",
                               .session = connection->is_busy ? NULL : connection->session,
                               .answer = call->exchange.answer, .state = call->exchange.state};
    connection->is_busy = true;
    call->budget = &front->budget;
    call->return_path = (struct http_return_path){request, on_answer};
    call->is_open = true;
    list_append(&front->open, &request->link);
    front->handler.on_request(front->handler.context, &call->exchange);
}

void front_hang_up(struct web_request *request)
{
    struct http_exchange *exchange = &request->call->exchange;
    if (!request->call->is_open || exchange->client_is_gone)
        return;
    exchange->client_left = exchange->client_is_gone = true;
    request->front->handler.on_hangup(request->front->handler.context, exchange);
}

static void end_session(struct front *front, void *session)
{
    if (session)
        front->handler.on_session_end(front->handler.context, session);
}

static void hand_out_answers(struct front *front)
{
    for (struct list *link; (link = list_take_first(&front->answered));) {
        struct web_request *request = CONTAINER_OF(link, struct web_request, link);
        if (request->connection)
            *request->connection = (struct connection){.session = request->call->exchange.session};
        else
            end_session(front, request->call->exchange.session);
        http_budget_release(&front->budget, &request->call->charge);
        http_call_give_back(&front->calls, request->call);
        request->has_ended = true;
        if (request->done)
            request->done(request);
    }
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
    hand_out_answers(front);
}

void front_poll(struct front *front)
{
    if (machine_is_well(front->machine))
        pass(front);
}

void front_stop(struct front *front)
{
    api_stop(&front->api);
    remotes_stop(&front->remotes);
    if (front->way_out)
        front->way_out->abort(front->way_out);
}

static bool has_drained(const struct front *front)
{
    return list_is_empty(&front->open) && list_is_empty(&front->answered) &&
           front->jobs.count == 0 && !api_is_busy(&front->api) && !front->api.detached_bytes &&
           !front->root_admin.is_busy;
}

/* Unseen, as after a failure of its disk, so that the memory comes back. */
static void drain(struct front *front)
{
    struct machine *machine = front->machine;
    uint64_t now_us = machine->steady_us;
    machine_doom(machine);
    node_disconnect(machine->node);
    LIST_EACH (link, &front->answered)
        CONTAINER_OF(link, struct web_request, link)->status = 0;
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
    for (size_t i = 0; i < CONNECTIONS; i++)
        end_session(front, front->connections[i].session);
    remotes_close(&front->remotes);
    api_free(&front->api);
    logins_close(&front->logins);
    machine_kill(front->machine);
    http_call_pool_free(&front->calls);
    ARRAY_FREE(&front->jobs);
    free(front);
}

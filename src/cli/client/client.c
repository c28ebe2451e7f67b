#include "cli/client/client.h"

#include "base/duration.h"
#include "base/invariant.h"
#include "base/list.h"
#include "base/memory.h"
#include "cli/client/advice.h"
#include "cli/client/failover.h"
#include "cli/client/node_cache.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/monotonic.h"
#include "cli/terminal/terminal.h"
#include "work/libcurl.h"

#define NODES_PATH "/v1/cluster/nodes"
#define CONNECT_TIMEOUT_MS 3000L /* While there is another node to try. */
#define RELEARN_MS 60000
#define INTERRUPT_GRACE_MS 2000
#define RETRY_PAUSE_FIRST_MS 100
#define RETRY_PAUSE_MAX_MS 2000
#define RETRY_AFTER_MAX_S 3600
/* A message of 16 MiB can take six times that in JSON. */
#define ANSWER_SIZE_MAX (128 * MIB)

/* A libcurl handle. It outlives its call, because making one costs more than a request. */
struct transfer {
    struct list link;
    CURL *handle;
    struct curl_slist *headers;
    struct client_call *call;
    struct attempt attempt;
    char failure[CURL_ERROR_SIZE];
};

struct client {
    CURLM *multi;
    const struct profile *profile;
    struct list busy;
    struct list idle;
    struct buffer scratch;
    long patience_ms;
    int64_t give_up_ns; /* 0 until an interrupt is seen. */
    struct failover failover;
    int64_t learnt_ns;          /* When it last asked for the nodes, or 0. */
    struct client_call listing; /* For client_await, which asks in the background. */
    bool runs_long;
    bool keeps_to_one_node;
    bool last_call_succeeded;
};

struct client *client_open(const struct profile *profile)
{
    libcurl_start();
    struct client *client = NEW(struct client);
    client->profile = profile;
    client->patience_ms = CLIENT_PATIENCE_MS;
    failover_init(&client->failover, profile);
    list_init(&client->busy);
    list_init(&client->idle);
    client->multi = curl_multi_init();
    INVARIANT(client->multi);
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, (long)CLIENT_CALLS_MAX);
    return client;
}

/* The command's own calls say what is wrong with the server, so this one need not. */
static void learn_nodes(struct client *client)
{
    struct client_call call = {0};
    struct error ignored;
    client_fetch_nodes(client, &call, &ignored);
    call_free(&call);
}

void client_close(struct client *client)
{
    client_cancel(client, &client->listing);
    call_free(&client->listing);
    INVARIANT(list_is_empty(&client->busy));
    if (client->last_call_succeeded && !client->learnt_ns && !client->failover.cache_is_fresh &&
        !interrupt_is_pending() && node_cache_is_writable())
        learn_nodes(client);
    failover_free(&client->failover);
    LIST_EACH (link, &client->idle) {
        struct transfer *transfer = CONTAINER_OF(link, struct transfer, link);
        curl_easy_cleanup(transfer->handle);
        free(transfer);
    }
    curl_multi_cleanup(client->multi);
    buffer_free(&client->scratch);
    free(client);
}

void client_set_patience(struct client *client, long patience_ms)
{
    client->patience_ms = patience_ms;
}

void client_move_on(struct client *client)
{
    nodes_leave(&client->failover.nodes, client->failover.nodes.current);
}

const struct profile *client_profile(const struct client *client)
{
    return client->profile;
}

static size_t on_answer(const char *bytes, UNUSED size_t always_one, size_t size, void *argument)
{
    struct buffer *answer = &((struct transfer *)argument)->call->answer;
    if (answer->size + size > ANSWER_SIZE_MAX)
        return 0;
    buffer_put(answer, (struct slice){bytes, size});
    return size;
}

/* When a kept connection dies, libcurl sends its request again on a new one, whatever it is. */
/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's type */
static int on_connected(void *argument, UNUSED char *remote_address, UNUSED char *local_address,
                        UNUSED int remote_port, UNUSED int local_port)
{
    struct transfer *transfer = argument;
    if (transfer->attempt.was_sent && !transfer->call->is_repeatable)
        return CURL_PREREQFUNC_ABORT;
    transfer->attempt.was_sent = true;
    return CURL_PREREQFUNC_OK;
}

/* libcurl takes NULL for "none". */
static void set_credentials(CURL *handle, const struct profile *profile)
{
    char *const *values = profile->values;
    curl_easy_setopt(handle, CURLOPT_USERNAME, values[PROFILE_USER]);
    curl_easy_setopt(handle, CURLOPT_PASSWORD, values[PROFILE_PASSWORD]);
    curl_easy_setopt(handle, CURLOPT_SSLCERT, values[PROFILE_CERT]);
    curl_easy_setopt(handle, CURLOPT_SSLKEY, values[PROFILE_CERT_KEY]);
    if (values[PROFILE_TOKEN]) {
        curl_easy_setopt(handle, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(handle, CURLOPT_XOAUTH2_BEARER, values[PROFILE_TOKEN]);
    }
    libcurl_trust(handle, values[PROFILE_CA_FILE]);
}

static struct transfer *new_transfer(const struct client *client)
{
    struct transfer *transfer = NEW(struct transfer);
    CURL *handle = transfer->handle = libcurl_new();
    curl_easy_setopt(handle, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_answer);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, on_connected);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->failure);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "leat/" LEAT_VERSION);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L); /* A topic ".." must not climb the path. */
    set_credentials(handle, client->profile);
    return transfer;
}

static void add_header(struct transfer *transfer, const char *line)
{
    transfer->headers = curl_slist_append(transfer->headers, line);
    INVARIANT(transfer->headers);
}

static void set_headers(struct transfer *transfer, const struct client_call *call,
                        struct buffer *line)
{
    add_header(transfer, "X-Leat-Client: leat/" LEAT_VERSION);
    add_header(transfer, "Expect:"); /* Saves a large body its round trip. */
    add_header(transfer, call->body_is_json ? "Content-Type: application/json"
                                            : "Content-Type: application/octet-stream");
    if (call->message_id) {
        line->size = 0;
        buffer_printf(line, "Idempotency-Key: %s", call->message_id);
        add_header(transfer, buffer_text(line));
    }
    ARRAY_EACH (header, &call->headers) {
        line->size = 0;
        /* libcurl drops "name:", and wants "name;" for an empty value. */
        buffer_printf(line, "X-Leat-Header-%.*s%s%.*s", SLICE_PRINT(header->name),
                      header->value.size ? ": " : ";", SLICE_PRINT(header->value));
        add_header(transfer, buffer_text(line));
    }
    curl_easy_setopt(transfer->handle, CURLOPT_HTTPHEADER, transfer->headers);
}

static void set_address(CURL *handle, const struct nodes *nodes, const struct client_call *call,
                        struct buffer *url)
{
    const struct known_node *node = &nodes->all.items[nodes->current];
    url->size = 0;
    buffer_put_text(url, node->url);
    buffer_put(url, buffer_slice(&call->target));
    curl_easy_setopt(handle, CURLOPT_URL, buffer_text(url));
    curl_easy_setopt(handle, CURLOPT_NOPROXY, node->is_loopback ? "*" : NULL);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS,
                     nodes_listed_count(nodes) > 1 ? CONNECT_TIMEOUT_MS : CLIENT_PATIENCE_MS);
}

static void start_attempt(struct client *client, struct client_call *call, size_t earlier_count)
{
    struct transfer *transfer = LIST_FIRST_OF(&client->idle, struct transfer, link);
    if (!transfer)
        transfer = new_transfer(client);
    list_remove(&transfer->link);
    list_append(&client->busy, &transfer->link);
    curl_easy_setopt(transfer->handle, CURLOPT_TIMEOUT_MS, client->patience_ms);
    transfer->call = call;
    transfer->attempt =
        (struct attempt){.node = client->failover.nodes.current, .earlier_count = earlier_count};
    call->status = CALL_NO_ANSWER;
    call->failure_is_final = call->is_stranded = false;
    call->answer.size = 0;
    call->retry_after_s = 0;

    CURL *handle = transfer->handle;
    set_address(handle, &client->failover.nodes, call, &client->scratch);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->body.size);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, call->body.size ? call->body.data : "");
    if (strcmp(call->method, "GET") == 0 || strcmp(call->method, "DELETE") == 0)
        curl_easy_setopt(handle, CURLOPT_HTTPGET, 1L);
    set_headers(transfer, call, &client->scratch);
    CURLMcode code = curl_multi_add_handle(client->multi, handle);
    INVARIANT(code == CURLM_OK);
}

void client_start(struct client *client, struct client_call *call)
{
    start_attempt(client, call, 0);
}

static struct client_call *end_transfer(struct client *client, struct transfer *transfer)
{
    curl_multi_remove_handle(client->multi, transfer->handle);
    curl_slist_free_all(transfer->headers);
    transfer->headers = NULL;
    list_remove(&transfer->link);
    list_append(&client->idle, &transfer->link);
    return transfer->call;
}

static void take_status(const struct client *client, struct transfer *transfer)
{
    struct client_call *call = transfer->call;
    curl_off_t retry_after_s = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &call->status);
    curl_easy_getinfo(transfer->handle, CURLINFO_RETRY_AFTER, &retry_after_s);
    call->retry_after_s = CLAMP(retry_after_s, 0, RETRY_AFTER_MAX_S);
    call->login_advice = advice_on_login(client->profile);
}

/* NULL if the call goes on through another node. */
static struct client_call *end_attempt(struct client *client, const CURLMsg *done)
{
    void *private = NULL;
    curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, (char **)&private);
    struct transfer *transfer = private;
    struct client_call *call = transfer->call;
    struct attempt attempt = transfer->attempt;
    CURLcode code = done->data.result;
    if (code == CURLE_OK)
        take_status(client, transfer);
    else
        advice_on_failure(call, client->failover.nodes.all.items[attempt.node].url, code,
                          *transfer->failure ? transfer->failure : curl_easy_strerror(code));
    call->was_sent = attempt.was_sent;
    end_transfer(client, transfer);
    if (client->keeps_to_one_node)
        return call;
    client->last_call_succeeded = call->status / 100 == 2;
    if (!failover_redirects(&client->failover, call, &attempt))
        return call;
    start_attempt(client, call, attempt.earlier_count + 1);
    return NULL;
}

static struct client_call *take_finished(struct client *client)
{
    struct client_call *call = NULL;
    int queued;
    for (const CURLMsg *done; !call && (done = curl_multi_info_read(client->multi, &queued));)
        call = end_attempt(client, done);
    return call;
}

/* Calls get a moment, so that a consume, an ack or a produce has a known outcome. */
static struct client_call *take_interrupted(struct client *client)
{
    if (!interrupt_is_pending())
        return NULL;
    if (client->give_up_ns == 0)
        client->give_up_ns = monotonic_ns() + INTERRUPT_GRACE_MS * NS_PER_MS;
    struct transfer *transfer = LIST_FIRST_OF(&client->busy, struct transfer, link);
    if (!transfer || monotonic_ns() < client->give_up_ns)
        return NULL;
    interrupt_fail(&transfer->call->failure);
    transfer->call->was_sent = transfer->attempt.was_sent;
    return end_transfer(client, transfer);
}

static void perform(struct client *client)
{
    int running;
    CURLMcode code = curl_multi_perform(client->multi, &running);
    INVARIANT(code == CURLM_OK);
}

struct client_call *client_finish_one(struct client *client)
{
    struct client_call *call = take_finished(client);
    while (!call && !list_is_empty(&client->busy)) {
        perform(client);
        call = take_finished(client);
        if (!call)
            call = take_interrupted(client);
        if (!call)
            curl_multi_poll(client->multi, NULL, 0, INTERRUPT_CHECK_MS, NULL);
    }
    return call;
}

static bool should_relearn(const struct client *client)
{
    return client->runs_long && monotonic_ns() - client->learnt_ns > RELEARN_MS * NS_PER_MS;
}

struct client_call *client_await(struct client *client, const int *files, size_t count, int most_ms)
{
    if (should_relearn(client)) {
        client->learnt_ns = monotonic_ns();
        client_cancel(client, &client->listing);
        call_prepare_path(&client->listing, "GET", NODES_PATH);
        client_start(client, &client->listing);
    }
    struct client_call *call = take_finished(client);
    if (!call) {
        struct curl_waitfd *waits = memory_zeroed(count, sizeof *waits);
        for (size_t i = 0; i < count; i++)
            waits[i] = (struct curl_waitfd){.fd = files[i], .events = CURL_WAIT_POLLIN};
        curl_multi_poll(client->multi, waits, (unsigned)count, most_ms, NULL);
        free(waits);
        perform(client);
        call = take_finished(client);
    }
    if (call != &client->listing)
        return call;
    failover_learn(&client->failover, call);
    return NULL;
}

void client_cancel(struct client *client, const struct client_call *call)
{
    LIST_EACH (link, &client->busy) {
        struct transfer *transfer = CONTAINER_OF(link, struct transfer, link);
        if (transfer->call == call) {
            end_transfer(client, transfer);
            return;
        }
    }
}

static void exchange(struct client *client, struct client_call *call)
{
    client_start(client, call);
    const struct client_call *finished = client_finish_one(client);
    INVARIANT(finished == call);
}

bool client_try_once(struct client *client, struct client_call *call, long patience_ms)
{
    client->patience_ms = patience_ms;
    client->keeps_to_one_node = true;
    exchange(client, call);
    return call->status / 100 == 2;
}

bool client_fetch_nodes(struct client *client, struct client_call *call, struct error *error)
{
    call_prepare_path(call, "GET", NODES_PATH);
    exchange(client, call);
    client->learnt_ns = monotonic_ns();
    failover_learn(&client->failover, call);
    return call_succeeded(call, error);
}

bool client_begin_long_run(struct client *client, struct error *error)
{
    struct client_call call = {0};
    struct error refusal;
    client->runs_long = true;
    /* Going on after a 401 would count a wrong password twice against its user. */
    bool ok = client_fetch_nodes(client, &call, &refusal) || call.status != CALL_UNAUTHORIZED;
    if (!ok)
        *error = refusal;
    call_free(&call);
    return ok;
}

static bool may_send(const struct client *client, const struct client_call *call)
{
    return !call->holds_secret || nodes_current_is_private(&client->failover.nodes);
}

bool client_send(struct client *client, struct client_call *call, struct error *error)
{
    if (should_relearn(client))
        learn_nodes(client);
    if (!may_send(client, call))
        return error_set(error, "the node that is left would get the password over plain http");
    exchange(client, call);
    if (call_met_closed_node(call)) { /* No other node was known, or none took it. */
        learn_nodes(client);
        if (nodes_listed_count(&client->failover.nodes) > 1 && may_send(client, call))
            exchange(client, call);
    }
    return call_succeeded(call, error);
}

int64_t client_back_off(struct client *client, const struct client_call *call,
                        const struct error *failure, int64_t *pause_ms)
{
    /* The node may have been removed from its cluster, or be cut off from it. */
    if (call->status == CALL_UNAVAILABLE)
        client_move_on(client);
    if (*pause_ms == 0 && !interrupt_is_pending())
        terminal_note("retrying: %s", failure->text);
    *pause_ms = CLAMP(2 * *pause_ms, RETRY_PAUSE_FIRST_MS, RETRY_PAUSE_MAX_MS);
    return MAX(*pause_ms, call->retry_after_s * MS_PER_SECOND);
}

bool client_send_until_answered(struct client *client, struct client_call *call,
                                struct error *error)
{
    for (int64_t pause_ms = 0; !client_send(client, call, error);) {
        bool has_lasted = 2 * pause_ms >= RETRY_PAUSE_MAX_MS;
        if (!call_may_retry(call) ||
            (call->may_be_given_up && call->status == CALL_UNAVAILABLE && has_lasted))
            return false;
        if (!interrupt_sleep(client_back_off(client, call, error, &pause_ms)))
            return interrupt_fail(error);
    }
    return true;
}

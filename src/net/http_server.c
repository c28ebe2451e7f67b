#include "net/http_server.h"

#include <stdio.h>

#include "base/invariant.h"
#include "base/memory.h"
#include "net/http_connection.h"
#include "net/http_relay.h"
#include "net/listener.h"

struct http_server {
    struct http_handler handler;
    struct listener *listener; /* NULL once closing. */
    char address[ADDRESS_TEXT_MAX];
    atomic_size_t large_body_bytes;

    struct http_shard *shard; /* On the handler's own loop; NULL if there are relays. */
    ARRAY(struct http_relay *) relays;
    size_t next_relay;

    size_t closing_shards;
    void (*on_closed)(void *argument);
    void *closed_argument;
};

static void on_relayed_request(void *context, struct http_call *call)
{
    struct http_server *server = context;
    call->is_open = true;
    server->handler.on_request(server->handler.context, &call->exchange);
}

static void answer_directly(UNUSED void *context, struct http_call *call)
{
    http_connection_answer(call);
}

static void on_own_request(void *context, struct http_call *call)
{
    call->return_path = (struct http_return_path){.on_answer = answer_directly};
    on_relayed_request(context, call);
}

static void on_half_close(void *context, struct http_call *call)
{
    struct http_server *server = context;
    call->exchange.client_left = true;
    server->handler.on_hangup(server->handler.context, &call->exchange);
}

static void on_gone(void *context, struct http_call *call)
{
    call->exchange.client_is_gone = true;
    on_half_close(context, call);
}

static void on_accept(void *context, int fd)
{
    struct http_server *server = context;
    if (server->shard)
        http_connection_open(server->shard, fd);
    else
        http_relay_adopt(server->relays.items[server->next_relay++ % server->relays.count], fd);
}

static void on_socket_closed(void *context)
{
    struct http_server *server = context;
    if (server->listener)
        listener_release(server->listener);
}

static void on_session_end(void *context, void *session)
{
    struct http_server *server = context;
    server->handler.on_session_end(server->handler.context, session);
}

static void destroy(struct http_server *server)
{
    void (*on_closed)(void *) = server->on_closed;
    void *argument = server->closed_argument;
    ARRAY_FREE(&server->relays);
    free(server);
    if (on_closed)
        on_closed(argument);
}

static void on_shard_closed(void *context)
{
    struct http_server *server = context;
    if (--server->closing_shards == 0)
        destroy(server);
}

static struct http_shard_options shard_options_of(struct http_server *server,
                                                  const struct http_server_options *options)
{
    size_t shards = MAX(options->socket_threads, 1);
    size_t bodies =
        options->small_body_budget ? options->small_body_budget : HTTP_SMALL_BODY_BUDGET_DEFAULT;
    size_t answers = options->answer_budget ? options->answer_budget : HTTP_ANSWER_BUDGET_DEFAULT;
    return (struct http_shard_options){
        .read_timeout_ms = options->read_timeout_ms,
        .write_timeout_ms = options->write_timeout_ms,
        .idle_timeout_ms = options->idle_timeout_ms,
        .limits = {options->head_bytes_max, server->handler.body_limit},
        .budget = {.small_bytes_max = bodies / shards,
                   .unsent_bytes_max = answers / shards,
                   .large_bytes = &server->large_body_bytes,
                   .large_bytes_max = options->large_body_budget},
        .state_size = server->handler.state_size,
        .tls = options->tls,
        .logger = options->logger,
    };
}

static bool open_shards(struct http_server *server, uv_loop_t *loop,
                        const struct http_server_options *options, struct error *error)
{
    struct http_shard_options shard_options = shard_options_of(server, options);
    struct http_shard_owner owner = {
        .context = server,
        .on_request = options->socket_threads ? on_relayed_request : on_own_request,
        .on_half_close = on_half_close,
        .on_gone = on_gone,
        .on_socket_closed = on_socket_closed,
        .on_session_end = on_session_end,
        .on_closed = on_shard_closed,
    };
    if (options->socket_threads == 0)
        server->shard = http_shard_open(loop, &shard_options, &owner);
    while (server->relays.count < options->socket_threads) {
        struct http_relay *relay = http_relay_open(loop, &shard_options, &owner, error);
        if (!relay)
            return false;
        *ARRAY_PUSH(&server->relays) = relay;
    }
    return true;
}

struct http_server *http_server_open(uv_loop_t *loop, const struct http_server_options *options,
                                     const struct http_handler *handler, struct error *error)
{
    struct http_server *server = NEW(struct http_server);
    server->handler = *handler;
    struct listener_options listener_options = {
        .address = options->address,
        .connections_max = options->connections_max,
        .logger = options->logger,
        .context = server,
        .on_accept = on_accept,
    };
    server->listener = listener_open(loop, &listener_options, error);
    if (!server->listener) {
        destroy(server);
        return NULL;
    }
    (void)snprintf(server->address, sizeof server->address, "%s",
                   listener_address(server->listener));
    if (!open_shards(server, loop, options, error)) {
        http_server_close(server, 0, NULL, NULL);
        return NULL;
    }
    return server;
}

const char *http_server_address(const struct http_server *server)
{
    return server->address;
}

void http_server_close(struct http_server *server, uint64_t grace_ms, void (*on_closed)(void *),
                       void *argument)
{
    INVARIANT(server->listener != NULL);
    listener_close(server->listener);
    server->listener = NULL;
    server->on_closed = on_closed;
    server->closed_argument = argument;

    server->closing_shards = server->shard ? 1 : server->relays.count;
    if (server->shard)
        http_shard_close(server->shard, grace_ms);
    ARRAY_EACH (relay, &server->relays)
        http_relay_close(*relay, grace_ms);
    if (server->closing_shards == 0)
        destroy(server);
}

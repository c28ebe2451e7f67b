#include "sim/cluster/api/web_clients.h"

#include "base/memory.h"
#include "net/http_shard.h"
#include "net/tls_bio.h"
#include "sim/cluster/api/papers.h"
#include "sim/cluster/sockets/tcp.h"
#include "sim/cluster/watch.h"

#define IDLE_MAX 6
/* A node that was not polled for longer was paused, and its timeouts with it. */
#define AWAKE_MS_MAX 1000
/* Of requests that wait behind one whose answer is not read. */
#define BACKLOG_BYTES_MAX (2 * HTTP_READ_BYTES_MAX)

struct web_client {
    struct list link;
    struct web_clients *clients;
    struct tcp_connection *tcp;
    SSL *ssl; /* Or NULL. */
    struct tls_bio bio;
    size_t certified_clerk;

    struct web_request *request; /* NULL while it is idle. */
    uint64_t sent_ms;
    uint64_t began_ms; /* Since then, the node has had it. */
    bool has_written;
    bool has_hung_up;
    struct buffer unsent;
    struct buffer received;
    size_t step_bytes; /* These three are for a slow one. */
    uint64_t step_ms;
    uint64_t due_ms;
};

static uint64_t draw(const struct web_clients *clients, uint64_t bound)
{
    return prng_below(&clients->machine->prng, bound);
}

void web_clients_init(struct web_clients *clients)
{
    list_init(&clients->all);
    list_init(&clients->ended);
}

/* Opening and closing */

static ssize_t take_sealed(struct tls_bio *bio, struct slice bytes)
{
    buffer_put(&CONTAINER_OF(bio, struct web_client, bio)->unsent, bytes);
    return (ssize_t)bytes.size;
}

static struct web_client *open_client(struct web_clients *clients, size_t certified_clerk)
{
    struct web_client *client = NEW(struct web_client);
    *client = (struct web_client){.clients = clients,
                                  .tcp = tcp_connect(clients->address),
                                  .bio.write = take_sealed,
                                  .certified_clerk = certified_clerk};
    list_append(&clients->all, &client->link);
    if (clients->uses_tls) {
        client->ssl = papers_new_client(certified_clerk);
        tls_bio_attach(&client->bio, client->ssl);
    }
    return client;
}

static void end_request(struct web_clients *clients, struct web_request *request)
{
    struct list *next = &clients->ended;
    while (next->previous != &clients->ended &&
           CONTAINER_OF(next->previous, struct web_request, link)->answer_tick >
               request->answer_tick)
        next = next->previous;
    list_append(next, &request->link);
    request->client = NULL;
}

static void close_client(struct web_client *client)
{
    if (client->request)
        end_request(client->clients, client->request);
    list_remove(&client->link);
    tcp_close(client->tcp);
    SSL_free(client->ssl);
    buffer_free(&client->unsent);
    buffer_free(&client->received);
    free(client);
}

/* Any that can show that certificate. Closes the oldest if too many are idle. */
static struct web_client *pick_idle(struct web_clients *clients, size_t certified_clerk)
{
    struct web_client *picked = NULL;
    struct web_client *oldest = NULL;
    uint64_t idle = 0;
    uint64_t fitting = 0;
    LIST_EACH (link, &clients->all) {
        struct web_client *client = CONTAINER_OF(link, struct web_client, link);
        if (client->request || client->tcp->server_has_ended)
            continue;
        oldest = idle++ ? oldest : client;
        if (client->certified_clerk == certified_clerk && draw(clients, ++fitting) == 0)
            picked = client;
    }
    if (idle > IDLE_MAX && oldest != picked)
        close_client(oldest);
    return picked;
}

void web_clients_send(struct web_clients *clients, struct web_request *request)
{
    if (!clients->address) {
        end_request(clients, request);
        return;
    }
    struct web_client *client = pick_idle(clients, request->certified_clerk);
    if (!client)
        client = open_client(clients, request->certified_clerk);
    request->client = client;
    client->request = request;
    client->sent_ms = client->began_ms = client->due_ms = machine_now_ms(clients->machine);
    client->has_written = false;
    client->step_bytes = request->manner == MANNER_SLOW ? (size_t)1 << draw(clients, 9) : SIZE_MAX;
    client->step_ms = request->manner == MANNER_SLOW ? 20 + draw(clients, 200) : 0;
}

void web_clients_drop_all(struct web_clients *clients)
{
    LIST_EACH (link, &clients->all)
        close_client(CONTAINER_OF(link, struct web_client, link));
}

/* Sending and reading */

static void write_bytes(struct web_client *client, struct slice bytes)
{
    if (client->ssl)
        EXPECT(SSL_write(client->ssl, bytes.data, (int)bytes.size) > 0, "TLS takes no request");
    else
        buffer_put(&client->unsent, bytes);
}

static void write_flood(struct web_client *client)
{
    struct buffer flood = {0};
    while (flood.size <= 2 * BACKLOG_BYTES_MAX)
        buffer_printf(&flood, "GET /healthz HTTP/1.1\r\nHost: leat\r\nPadding: %4000d\r\n\r\n", 0);
    write_bytes(client, buffer_slice(&flood));
    buffer_free(&flood);
}

static void write_request(struct web_client *client)
{
    enum manner manner = client->request->manner;
    client->has_written = true;
    write_bytes(client, buffer_slice(&client->request->bytes));
    /* The deaf one's is too small for any answer. */
    client->tcp->window = manner == MANNER_DEAF ? draw(client->clients, 40) : client->step_bytes;
    if (manner == MANNER_DEAF && draw(client->clients, 4) == 0)
        write_flood(client);
}

static void read_bytes(struct web_client *client)
{
    struct buffer *arrived = &client->tcp->to_client;
    if (!client->ssl) {
        buffer_put(&client->received, buffer_slice(arrived));
    } else if (arrived->size || SSL_in_before(client->ssl)) {
        int count;
        client->bio.input = buffer_slice(arrived);
        while ((count =
                    SSL_read(client->ssl, buffer_reserve(&client->received, 4 * KIB), 4 * KIB)) > 0)
            client->received.size += (size_t)count;
        int fault = SSL_get_error(client->ssl, count);
        EXPECT(fault == SSL_ERROR_WANT_READ || fault == SSL_ERROR_ZERO_RETURN, "TLS fails");
    }
    arrived->size = 0;
}

static void send_bytes(struct web_client *client)
{
    struct buffer *unsent = &client->unsent;
    size_t count = MIN(unsent->size, client->step_bytes);
    if (count == 0)
        return;
    tcp_send(client->tcp, slice_prefix(buffer_slice(unsent), count));
    unsent->size -= count;
    memmove(unsent->data, unsent->data + count, unsent->size);
}

void web_clients_hang_up(struct web_request *request)
{
    struct web_client *client = request->client;
    if (!client || client->has_hung_up)
        return;
    uint64_t way = draw(client->clients, 3);
    client->has_hung_up = true;
    client->tcp->is_reset |= way == 0;
    watch_count(SIGHT_HANG_UP);
    if (way < 2 || !client->has_written || client->unsent.size) {
        close_client(client);
    } else if (client->ssl) {
        SSL_shutdown(client->ssl);
        tcp_send(client->tcp, buffer_slice(&client->unsent));
        client->unsent.size = 0;
    } else {
        client->tcp->client_has_ended = true;
    }
}

/* Only a stop or a timeout may end a request. Until a record of TLS is whole, that may be the one
 * for idle connections, and so it is for any client that is held up. */
static void expect_patience(const struct web_client *client)
{
    const struct web_clients *clients = client->clients;
    EXPECT(machine_now_ms(clients->machine) >= client->sent_ms + clients->read_timeout_ms ||
               !clients->address || clients->has_small_budgets || client->has_hung_up ||
               (client->ssl && client->request->manner == MANNER_SLOW),
           "%s gives up on a client too soon", clients->machine->parts.consensus.node_id);
}

static void end_with_answer(struct web_client *client)
{
    struct web_request *request = client->request;
    if (request->status == 408)
        expect_patience(client);
    EXPECT(request->status >= 400 || !client->unsent.size,
           "a request is served before it is whole");
    watch_add(request->status == 408 ? SIGHT_LATE_REQUEST : SIGHT_SLOW_REQUEST,
              request->manner == MANNER_SLOW);
    watch_add(SIGHT_TLS_ANSWER, client->ssl != NULL);
    request->answer_tick = client->tcp->write_tick;
    end_request(client->clients, request);
    client->request = NULL;
    client->received.size = 0;
    client->tcp->window = SIZE_MAX;
    if (client->has_hung_up || client->unsent.size)
        close_client(client);
}

static bool is_deaf(const struct web_client *client)
{
    return client->request && client->request->manner == MANNER_DEAF && client->has_written;
}

static uint64_t due_ms(const struct web_client *client)
{
    const struct tcp_connection *tcp = client->tcp;
    if (!client->request || is_deaf(client))
        return tcp->server_has_ended ? 0 : NEVER;
    bool can_write = !client->has_written && (!client->ssl || SSL_in_before(client->ssl) ||
                                              SSL_is_init_finished(client->ssl));
    return can_write || client->unsent.size || tcp->to_client.size || tcp->server_has_ended
               ? client->due_ms
               : NEVER;
}

static void run_client(struct web_client *client, uint64_t now_ms)
{
    /* A reset destroys what has not been read. */
    if (!client->request || is_deaf(client) || client->tcp->is_reset) {
        if (client->request)
            expect_patience(client);
        watch_add(SIGHT_DEAF_CLIENT, is_deaf(client));
        close_client(client);
        return;
    }
    client->due_ms = now_ms + client->step_ms;
    read_bytes(client);
    if (web_request_take_answer(client->request, buffer_slice(&client->received))) {
        end_with_answer(client);
    } else if (client->tcp->server_has_ended) {
        expect_patience(client);
        close_client(client);
    } else {
        if (!client->has_written && (!client->ssl || SSL_is_init_finished(client->ssl)))
            write_request(client);
        send_bytes(client);
    }
}

bool web_clients_run(struct web_clients *clients)
{
    uint64_t now_ms = machine_now_ms(clients->machine);
    bool has_run = false;
    LIST_EACH (link, &clients->all) {
        struct web_client *client = CONTAINER_OF(link, struct web_client, link);
        if (due_ms(client) <= now_ms) {
            run_client(client, now_ms);
            has_run = true;
        }
    }
    return has_run;
}

uint64_t web_clients_due_ms(const struct web_clients *clients)
{
    uint64_t ms = list_is_empty(&clients->ended) ? NEVER : 0;
    LIST_EACH (link, &clients->all)
        ms = MIN(ms, due_ms(CONTAINER_OF(link, struct web_client, link)));
    return ms;
}

void web_clients_hand_out_answers(struct web_clients *clients)
{
    for (struct list *link; (link = list_take_first(&clients->ended));) {
        struct web_request *request = CONTAINER_OF(link, struct web_request, link);
        request->has_ended = true;
        if (request->done)
            request->done(request);
    }
}

void web_clients_check(struct web_clients *clients)
{
    uint64_t now_ms = machine_now_ms(clients->machine);
    const char *node = clients->machine->parts.consensus.node_id;
    LIST_EACH (link, &clients->all) {
        struct web_client *client = CONTAINER_OF(link, struct web_client, link);
        const struct tcp_connection *tcp = client->tcp;
        if (!tcp->is_accepted || now_ms > clients->checked_ms + AWAKE_MS_MAX)
            client->began_ms = now_ms;
        if (!client->request || !tcp->is_accepted || tcp->server_has_ended)
            continue;
        EXPECT(now_ms <= client->began_ms + clients->request_ms_max + AWAKE_MS_MAX,
               "%s lets a request outlast its timeouts", node);
        bool is_held =
            client->request->manner == MANNER_POLITE && tcp->to_server.size && !tcp->server_read;
        EXPECT(!is_held || clients->has_small_budgets, "%s holds a client up", node);
        watch_add(SIGHT_HELD_CLIENT, is_held);
        EXPECT(tcp->server_read <= client->request->bytes.size + BACKLOG_BYTES_MAX,
               "%s reads on from a client that takes no answer", node);
    }
    clients->checked_ms = now_ms;
}

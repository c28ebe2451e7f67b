#include "support/node_port_rig.h"

#include <errno.h>
#include <stdio.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "net/address.h"
#include "net/node_channel.h"

#define PATIENCE_MS 120000

void port_rig_put_frame(struct buffer *record, struct slice frame)
{
    put_u64(buffer_extend(record, sizeof(uint64_t)), frame.size);
    buffer_put(record, frame);
}

static struct port_end *renew_end(struct port_node *node)
{
    node->end.received.size = node->end.frames = 0;
    node->end.reason[0] = '\0';
    return &node->end;
}

static void *on_accept(struct network_listener *listener, struct channel *channel)
{
    struct port_node *node = CONTAINER_OF(listener, struct port_node, listener);
    node->accepts++;
    renew_end(node)->channel = channel;
    if (node->closes_on_accept) {
        port_rig_send(node, SLICE("go "), SLICE("away"));
        port_rig_close(node);
    }
    return &node->end;
}

static void on_frame(void *context, char *frame, size_t size)
{
    struct port_end *end = context;
    assert_non_null(end->channel);
    port_rig_put_frame(&end->received, (struct slice){frame, size});
    memset(frame, 0xff, size); /* As the contract allows. */
    if (++end->frames == end->closes_at_frame)
        port_rig_close(end->node);
}

static void on_close(void *context, const char *reason)
{
    struct port_end *end = context;
    end->channel = NULL;
    end->node->closes++;
    (void)snprintf(end->reason, sizeof end->reason, "%s", reason);
    uv_stop(&end->node->rig->loop); /* After a timer's call, the pass would go on to wait. */
}

static void record(struct logger *logger, UNUSED enum log_level level, const char *message,
                   const struct log_field *fields)
{
    struct port_node *node = CONTAINER_OF(logger, struct port_node, logger);
    buffer_put_text(&node->log, message);
    for (; fields->name; fields++)
        buffer_printf(&node->log, " %s=%s", fields->name, fields->text ? fields->text : "");
    buffer_put_char(&node->log, '\n');
}

void port_rig_reopen(struct port_node *node, const char *secret, struct tls_files files)
{
    if (node->port)
        node_port_close(node->port);
    struct error error;
    struct node_port_options options = {"127.0.0.1:0", secret, files, &node->logger};
    node->port = node_port_open(&node->rig->loop, &options, &error);
    if (!node->port)
        fail_msg("%s", error.text);
    node_port_network(node->port)->listener = &node->listener;
}

static void flush(uv_prepare_t *flusher)
{
    struct port_rig *rig = CONTAINER_OF(flusher, struct port_rig, flusher);
    node_port_flush(rig->dialler.port);
    node_port_flush(rig->acceptor.port);
}

static void give_up(uv_timer_t *patience)
{
    CONTAINER_OF(patience, struct port_rig, patience)->is_late = true;
    uv_stop(patience->loop);
}

static void start_node(struct port_rig *rig, struct port_node *node)
{
    node->rig = rig;
    node->listener = (struct network_listener){on_accept, on_frame, on_close};
    node->logger.emit = record;
    node->end.node = node;
    port_rig_reopen(node, PORT_RIG_SECRET, (struct tls_files){"", "", ""});
}

struct port_rig *port_rig_new(void)
{
    struct port_rig *rig = NEW(struct port_rig);
    assert_int_equal(uv_loop_init(&rig->loop), 0);
    uv_prepare_init(&rig->loop, &rig->flusher);
    uv_prepare_start(&rig->flusher, flush);
    uv_timer_init(&rig->loop, &rig->patience);
    uv_timer_start(&rig->patience, give_up, PATIENCE_MS, 0);
    start_node(rig, &rig->dialler);
    start_node(rig, &rig->acceptor);
    return rig;
}

void port_rig_free(struct port_rig *rig)
{
    size_t closes = rig->dialler.closes + rig->acceptor.closes;
    node_port_close(rig->dialler.port);
    node_port_close(rig->acceptor.port);
    uv_close((uv_handle_t *)&rig->flusher, NULL);
    uv_close((uv_handle_t *)&rig->patience, NULL);
    uv_run(&rig->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&rig->loop), 0);
    assert_int_equal(rig->dialler.closes + rig->acceptor.closes, closes);
    buffer_free(&rig->dialler.log);
    buffer_free(&rig->dialler.end.received);
    buffer_free(&rig->acceptor.log);
    buffer_free(&rig->acceptor.end.received);
    free(rig);
}

void port_rig_step(struct port_rig *rig, uv_run_mode mode, const char *awaited)
{
    uv_run(&rig->loop, mode);
    if (rig->is_late)
        fail_msg("never saw %s", awaited);
}

void port_rig_dial(struct port_rig *rig, const char *address)
{
    struct network *network = node_port_network(rig->dialler.port);
    struct port_end *end = renew_end(&rig->dialler);
    end->channel =
        network->dial(network, address ? address : node_port_address(rig->acceptor.port), end);
}

void port_rig_send(struct port_node *node, struct slice head, struct slice body)
{
    struct network *network = node_port_network(node->port);
    network->send(network, node->end.channel, head, body);
}

void port_rig_close(struct port_node *node)
{
    struct network *network = node_port_network(node->port);
    network->close(network, node->end.channel);
    node->end.channel = NULL;
}

int port_rig_connect(struct port_rig *rig)
{
    struct error error;
    struct addrinfo *address = address_resolve(node_port_address(rig->acceptor.port), &error);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(connect(fd, address->ai_addr, address->ai_addrlen), 0);
    freeaddrinfo(address);
    return fd;
}

bool port_rig_drain(int fd, struct buffer *received)
{
    char bytes[16 * KIB];
    ssize_t size = recv(fd, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size > 0 && received)
        buffer_put(received, (struct slice){bytes, (size_t)size});
    return size > 0 || (size < 0 && errno == EAGAIN);
}

struct port_rig *port_rig_new_connected(void)
{
    struct port_rig *rig = port_rig_new();
    port_rig_dial(rig, NULL);
    PORT_RIG_RUN_UNTIL(rig,
                       rig->acceptor.accepts && rig->dialler.end.channel->state == CHANNEL_OPEN);
    return rig;
}

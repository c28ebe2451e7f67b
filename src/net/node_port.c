#include "net/node_port.h"

#include "base/memory.h"
#include "net/node_channel.h"

static struct node_port *port_of(struct network *network)
{
    return CONTAINER_OF(network, struct node_port, network);
}

/* Gives up the oldest channel that the core does not hold: a stranger's, or one that is ending. */
static bool make_room(struct node_side *side, size_t count_max)
{
    LIST_EACH (link, &side->channels) {
        struct channel *channel = CONTAINER_OF(link, struct channel, side_link);
        if (side->count < count_max)
            break;
        if (!channel->is_owned)
            node_channel_destroy(channel);
    }
    return side->count < count_max;
}

static struct channel *dial(struct network *network, const char *address, void *context)
{
    struct node_port *port = port_of(network);
    return node_channel_dial(port, address, context,
                             make_room(&port->dialled, NODE_PORT_DIALLED_MAX));
}

static void send_frame(UNUSED struct network *network, struct channel *channel, struct slice head,
                       struct slice body)
{
    node_channel_send(channel, head, body);
}

static void close_channel(UNUSED struct network *network, struct channel *channel)
{
    node_channel_disown(channel);
}

static void on_accept(void *context, int fd)
{
    struct node_port *port = context;
    /* One place stays free, or strangers could stop the listener and keep the nodes out. */
    make_room(&port->accepted, NODE_PORT_ACCEPTED_MAX - 1);
    node_channel_accept(port, fd);
}

static bool listen_for_nodes(struct node_port *port, const struct node_port_options *options,
                             struct error *error)
{
    struct listener_options listening = {
        .address = options->address,
        .connections_max = NODE_PORT_ACCEPTED_MAX,
        .logger = options->logger,
        .context = port,
        .on_accept = on_accept,
    };
    port->listener = listener_open(port->loop, &listening, error);
    return port->listener != NULL;
}

static void free_port(struct node_port *port)
{
    if (port->trust)
        node_trust_free(port->trust);
    free(port->read_space);
    free(port);
}

struct node_port *node_port_open(uv_loop_t *loop, const struct node_port_options *options,
                                 struct error *error)
{
    struct node_port *port = NEW(struct node_port);
    port->loop = loop;
    port->trust = node_trust_open(options->secret, &options->files, error);
    if (!port->trust || !listen_for_nodes(port, options, error)) {
        free_port(port);
        return NULL;
    }
    port->network = (struct network){.dial = dial, .send = send_frame, .close = close_channel};
    port->refusals.logger = options->logger;
    port->read_space = memory_alloc(NODE_PASS_BYTES_MAX);
    list_init(&port->dialled.channels);
    list_init(&port->accepted.channels);
    list_init(&port->unflushed);
    uv_idle_init(loop, &port->closer);
    port->closer.data = port;
    return port;
}

struct network *node_port_network(struct node_port *port)
{
    return &port->network;
}

const char *node_port_address(const struct node_port *port)
{
    return listener_address(port->listener);
}

void node_port_flush(struct node_port *port)
{
    LIST_EACH (link, &port->unflushed)
        node_channel_flush(CONTAINER_OF(link, struct channel, unflushed_link));
}

struct node_port_expiry node_port_expired(const struct node_port *port, uint64_t wall_ms)
{
    return node_trust_expired(port->trust, wall_ms);
}

static void destroy_all(struct node_side *side)
{
    LIST_EACH (link, &side->channels)
        node_channel_destroy(CONTAINER_OF(link, struct channel, side_link));
}

static void on_closed(uv_handle_t *closer)
{
    free_port(closer->data);
}

void node_port_close(struct node_port *port)
{
    node_port_flush(port); /* The core's last words, as far as the sockets take them now. */
    destroy_all(&port->dialled);
    destroy_all(&port->accepted);
    listener_close(port->listener);
    uv_close((uv_handle_t *)&port->closer, on_closed);
}

#include "net/node_channel.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/memory.h"

#define GREETING_MS_MAX 5000
#define ENDING_MS_MAX 5000
/* Larger buffers are given back after a delay, so that a run of large frames reuses them. */
#define KEPT_BUFFER_BYTES_MAX (64 * KIB)
#define TRIM_DELAY_MS 1000
/* The kernel notices a peer that vanished from a quiet channel after three of these. */
#define KEEPALIVE_SECONDS 10

static struct node_side *side_of(const struct channel *channel)
{
    return channel->role == NODE_DIALLER ? &channel->port->dialled : &channel->port->accepted;
}

static void on_handle_closed(uv_handle_t *handle)
{
    struct channel *channel = handle->data;
    if (--channel->open_handles)
        return;
    node_session_free(channel->session);
    node_outbox_free(&channel->outbox);
    buffer_free(&channel->inbox);
    free(channel->address);
    free(channel->fault);
    free(channel);
}

static void disconnect(struct channel *channel)
{
    list_remove(&channel->unflushed_link);
    if (channel->dial)
        node_dial_cancel(channel->dial);
    channel->dial = NULL;
    if (channel->fd >= 0) {
        uv_close((uv_handle_t *)&channel->poll, on_handle_closed);
        close(channel->fd);
    }
    channel->fd = -1;
}

void node_channel_destroy(struct channel *channel)
{
    if (channel->state == CHANNEL_GONE)
        return;
    channel->state = CHANNEL_GONE;
    channel->is_owned = false;
    disconnect(channel);
    list_remove(&channel->side_link);
    side_of(channel)->count--;
    if (channel->role == NODE_ACCEPTOR)
        listener_release(channel->port->listener);
    uv_close((uv_handle_t *)&channel->timer, on_handle_closed);
}

/* Only from the loop, as it calls the listener. */
static void end_now(struct channel *channel, const char *reason)
{
    const struct network_listener *listener = channel->port->network.listener;
    bool was_owned = channel->is_owned;
    node_channel_destroy(channel);
    if (was_owned && listener)
        listener->on_close(channel->context, reason);
}

static void on_deadline(uv_timer_t *timer)
{
    struct channel *channel = timer->data;
    end_now(channel, channel->fault ? channel->fault : "it did not finish the handshake in time");
}

static void end_soon(struct channel *channel, const char *reason)
{
    disconnect(channel);
    channel->state = CHANNEL_BROKEN;
    channel->fault = slice_duplicate(slice_of(reason));
    uv_timer_start(&channel->timer, on_deadline, NODE_DEFERRAL_MS, 0);
}

/* A buffer that is a quarter full is in use. Returns whether it is still large. */
static bool trim(struct buffer *buffer)
{
    if (buffer->capacity > KEPT_BUFFER_BYTES_MAX && buffer->size < buffer->capacity / 4) {
        buffer->capacity = MAX(buffer->size, KEPT_BUFFER_BYTES_MAX);
        buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
    }
    return buffer->capacity > KEPT_BUFFER_BYTES_MAX;
}

static void on_trim_due(uv_timer_t *timer)
{
    struct channel *channel = timer->data;
    struct node_outbox *outbox = &channel->outbox;
    struct buffer *buffers[] = {&channel->inbox, &outbox->newer, &outbox->older, &outbox->sealed};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        if (trim(buffers[i]))
            uv_timer_start(timer, on_trim_due, TRIM_DELAY_MS, 0);
}

/* For an open channel, after it has used `bytes` of a buffer. */
static void plan_trim(struct channel *channel, size_t bytes)
{
    if (bytes > KEPT_BUFFER_BYTES_MAX / 2 && !uv_is_active((uv_handle_t *)&channel->timer))
        uv_timer_start(&channel->timer, on_trim_due, TRIM_DELAY_MS, 0);
}

static void plan_flush(struct channel *channel)
{
    list_append_once(&channel->port->unflushed, &channel->unflushed_link);
}

static bool is_heard(const struct channel *channel)
{
    return channel->state == CHANNEL_OPEN && channel->is_owned && channel->port->network.listener;
}

static void deliver_frames(struct channel *channel)
{
    struct buffer *inbox = &channel->inbox;
    size_t taken = 0;
    while (is_heard(channel) && inbox->size - taken >= NODE_FRAME_PREFIX_BYTES) {
        size_t size = get_u32(inbox->data + taken);
        size_t start = taken + NODE_FRAME_PREFIX_BYTES;
        if (size > NETWORK_FRAME_BYTES_MAX) {
            end_now(channel, "it sent a frame that is too large");
            return;
        }
        if (inbox->size - start < size)
            break;
        channel->port->network.listener->on_frame(channel->context, inbox->data + start, size);
        taken = start + size;
    }
    if (!is_heard(channel)) {
        inbox->size = 0;
        return;
    }
    plan_trim(channel, inbox->size + TLS_RECORD_BYTES_MAX);
    /* This runs after each record, so what moves is less than one. */
    inbox->size -= taken;
    if (taken)
        memmove(inbox->data, inbox->data + taken, inbox->size);
}

static void become_open(struct channel *channel)
{
    struct network_listener *listener = channel->port->network.listener;
    if (channel->role == NODE_ACCEPTOR && !listener) {
        node_channel_destroy(channel);
        return;
    }
    channel->state = CHANNEL_OPEN;
    if (channel->role == NODE_ACCEPTOR)
        channel->is_owned = true;
    if (channel->is_owned)
        uv_timer_stop(&channel->timer);
    if (channel->role == NODE_ACCEPTOR)
        channel->context = listener->on_accept(listener, channel);
}

static void refuse(struct channel *channel, const char *reason)
{
    struct node_port *port = channel->port;
    bool was_owned = channel->is_owned;
    node_refusals_log(&port->refusals, channel->role, channel->address, reason, uv_now(port->loop));
    channel->state = CHANNEL_ENDING;
    channel->is_owned = false;
    node_outbox_drop_frames(&channel->outbox);
    if (was_owned && port->network.listener)
        port->network.listener->on_close(channel->context, reason);
}

static void take_input(struct channel *channel, struct slice input)
{
    struct error fault;
    if (channel->state == CHANNEL_GREETING)
        plan_flush(channel);
    while (channel->state == CHANNEL_GREETING || channel->state == CHANNEL_OPEN) {
        switch (node_session_step(channel->session, &input, &channel->inbox, &fault)) {
        case NODE_SESSION_STARVED:
            return;
        case NODE_SESSION_PROVEN:
            become_open(channel);
            break;
        case NODE_SESSION_OPENED:
            deliver_frames(channel);
            break;
        case NODE_SESSION_REFUSED:
            refuse(channel, fault.text);
            break;
        case NODE_SESSION_FAILED:
            end_now(channel, fault.text);
            break;
        }
    }
}

static void read_once(struct channel *channel)
{
    char *space = channel->port->read_space;
    ssize_t size = recv(channel->fd, space, NODE_PASS_BYTES_MAX, 0);
    if (size > 0)
        take_input(channel, (struct slice){space, (size_t)size});
    else if (size == 0)
        end_now(channel, "it closed the connection");
    else if (errno != EAGAIN && errno != EINTR)
        end_now(channel, uv_strerror(-errno));
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    struct channel *channel = poll->data;
    /* libuv has stopped watching. Reading gets the bytes that came before the fault, and then the
     * fault; the flush watches again until then. */
    if (status < 0)
        channel->polled_events = 0;
    if (status < 0 || events & UV_WRITABLE)
        plan_flush(channel);
    if (status < 0 || events & UV_READABLE)
        read_once(channel);
}

static void watch(struct channel *channel, int events)
{
    if (events != channel->polled_events)
        uv_poll_start(&channel->poll, events, on_ready);
    channel->polled_events = events;
}

void node_channel_flush(struct channel *channel)
{
    struct node_outbox *outbox = &channel->outbox;
    bool is_open = channel->state == CHANNEL_OPEN;
    list_remove(&channel->unflushed_link);
    if (is_open)
        plan_trim(channel, node_outbox_size(outbox));
    int code = is_open && !node_outbox_seal(outbox, channel->session)
                   ? EPROTO
                   : node_outbox_write(outbox, channel->fd);
    if (code) {
        end_soon(channel, uv_strerror(-code));
        return;
    }
    bool has_more = is_open ? node_outbox_size(outbox) : outbox->sealed.size;
    watch(channel, has_more ? UV_READABLE | UV_WRITABLE : UV_READABLE);
    if (is_open && !channel->is_owned && !has_more)
        channel->state = CHANNEL_ENDING;
    if (channel->state == CHANNEL_ENDING && !has_more)
        shutdown(channel->fd, SHUT_WR);
}

void node_channel_send(struct channel *channel, struct slice head, struct slice body)
{
    if (!channel->is_owned || channel->state == CHANNEL_BROKEN)
        return;
    if (head.size + body.size > NETWORK_FRAME_BYTES_MAX) {
        end_soon(channel, "a frame is too large to send");
    } else if (node_outbox_size(&channel->outbox) >= NETWORK_UNSENT_BYTES_MAX) {
        end_soon(channel, "it does not keep up with what is sent");
    } else {
        node_outbox_put(&channel->outbox, head, body);
        if (channel->state == CHANNEL_OPEN && !(channel->polled_events & UV_WRITABLE))
            plan_flush(channel);
    }
}

void node_channel_disown(struct channel *channel)
{
    if (!channel->is_owned)
        return;
    channel->is_owned = false;
    if (channel->state == CHANNEL_OPEN) {
        uv_timer_start(&channel->timer, on_deadline, ENDING_MS_MAX, 0);
        plan_flush(channel);
    } else if (channel->state == CHANNEL_BROKEN || node_outbox_size(&channel->outbox) == 0) {
        node_channel_destroy(channel);
    }
}

static void tune_socket(int fd)
{
    static const struct {
        int level;
        int name;
        int value;
    } options[] = {
        {IPPROTO_TCP, TCP_NODELAY, 1},
        {SOL_SOCKET, SO_KEEPALIVE, 1},
        {IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_SECONDS},
        {IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_SECONDS},
        {IPPROTO_TCP, TCP_KEEPCNT, 2},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        setsockopt(fd, options[i].level, options[i].name, &options[i].value, sizeof(int));
}

static void greet(struct channel *channel, int fd)
{
    int status = uv_poll_init_socket(channel->port->loop, &channel->poll, fd);
    if (status < 0) {
        close(fd);
        end_now(channel, uv_strerror(status));
        return;
    }
    tune_socket(fd);
    channel->fd = fd;
    channel->open_handles++;
    channel->poll.data = channel;
    channel->state = CHANNEL_GREETING;
    channel->session =
        node_session_new(channel->port->trust, channel->role, &channel->outbox.sealed);
    uv_timer_start(&channel->timer, on_deadline, GREETING_MS_MAX, 0);
    plan_flush(channel);
}

static void on_dialled(void *context, int fd, const char *reason)
{
    struct channel *channel = context;
    channel->dial = NULL;
    if (fd < 0)
        end_now(channel, reason);
    else
        greet(channel, fd);
}

static struct channel *new_channel(struct node_port *port, enum node_role role, const char *address)
{
    struct channel *channel = NEW(struct channel);
    channel->port = port;
    channel->role = role;
    channel->address = slice_duplicate(slice_of(address));
    channel->fd = -1;
    uv_timer_init(port->loop, &channel->timer);
    channel->timer.data = channel;
    channel->open_handles = 1;
    list_append(&side_of(channel)->channels, &channel->side_link);
    side_of(channel)->count++;
    return channel;
}

struct channel *node_channel_dial(struct node_port *port, const char *address, void *context,
                                  bool has_room)
{
    struct channel *channel = new_channel(port, NODE_DIALLER, address);
    channel->is_owned = true;
    channel->context = context;
    if (has_room)
        channel->dial = node_dial_start(port->loop, address, on_dialled, channel);
    else
        end_soon(channel, "this node has too many channels open");
    return channel;
}

void node_channel_accept(struct node_port *port, int fd)
{
    char address[ADDRESS_IP_TEXT_MAX];
    greet(new_channel(port, NODE_ACCEPTOR, address_of_peer(fd, address) ? address : "unknown"), fd);
}

/* node_channel.h: one connection between nodes, from its handshake to its close, and what the
 * channels of a port share. Private to the node port's files. */
#ifndef LEAT_NET_NODE_CHANNEL_H
#define LEAT_NET_NODE_CHANNEL_H
#include "base/list.h"
#include "net/listener.h"
#include "net/node_dial.h"
#include "net/node_outbox.h"
#include "net/node_refusals.h"

/* The channels in which this node has one role. */
struct node_side {
    struct list channels; /* Oldest first. */
    size_t count;
};

struct node_port {
    struct network network;
    uv_loop_t *loop;
    uv_idle_t closer; /* Never started. Closing it frees the port once no callback is running. */
    struct listener *listener;
    struct node_trust *trust;
    struct node_refusals refusals;
    struct node_side dialled;
    struct node_side accepted;
    struct list unflushed;
    char *read_space; /* NODE_PASS_BYTES_MAX, for each channel in turn. */
};

enum channel_state {
    CHANNEL_DIALLING,
    CHANNEL_GREETING, /* The handshake and the proofs. */
    CHANNEL_OPEN,
    /* It writes its last records, then reads until the peer closes: closing a socket with unread
     * bytes would reset the connection, and lose them. */
    CHANNEL_ENDING,
    CHANNEL_BROKEN, /* It has no socket, and its timer is about to say so. */
    CHANNEL_GONE,
};

struct channel {
    struct node_port *port;
    struct list side_link;
    struct list unflushed_link;
    enum node_role role;
    enum channel_state state;
    bool is_owned; /* The core knows of it, and has yet to close it or hear of its end. */
    void *context;
    char *address; /* The peer's. */
    char *fault;   /* Why it is broken. */

    struct node_dial *dial;
    int fd; /* Or -1. */
    uv_poll_t poll;
    int polled_events;
    uv_timer_t timer; /* A deadline, but while it is open and owned, the time to trim buffers. */
    unsigned open_handles;

    struct node_session *session;
    struct node_outbox outbox;
    struct buffer inbox; /* The start of a frame. */
};

/* Without `has_room`, the channel only reports that. */
struct channel *node_channel_dial(struct node_port *port, const char *address, void *context,
                                  bool has_room);
void node_channel_accept(struct node_port *port, int fd);
void node_channel_send(struct channel *channel, struct slice head, struct slice body);
/* Takes it off the port's `unflushed` list, and writes. */
void node_channel_flush(struct channel *channel);
/* Calls nothing more for it, and goes on for a while to deliver what was sent. */
void node_channel_disown(struct channel *channel);
/* Closes the socket at once and silently. The memory lasts until the end of the loop's pass. */
void node_channel_destroy(struct channel *channel);
#endif

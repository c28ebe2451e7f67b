/* node_port_rig.h: two real node ports on one loop and loopback, with a record of what they say. */
#ifndef LEAT_TESTS_NODE_PORT_RIG_H
#define LEAT_TESTS_NODE_PORT_RIG_H
#include "base/buffer.h"
#include "net/node_port.h"
#include "support/unit.h"

#define PORT_RIG_SECRET "correct horse"

/* One end of a channel, and its context. */
struct port_end {
    struct port_node *node;
    struct channel *channel; /* NULL once it is closed. */
    struct buffer received;  /* As port_rig_put_frame writes it. */
    size_t frames;
    size_t closes_at_frame; /* It closes from inside that call. 0 is never. */
    char reason[ERROR_TEXT_MAX];
};

struct port_node {
    struct port_rig *rig;
    struct node_port *port;
    struct network_listener listener;
    struct logger logger;
    struct buffer log;
    struct port_end end; /* The latest that it dialled or accepted. */
    size_t accepts;
    size_t closes;
    bool closes_on_accept;
};

struct port_rig {
    uv_loop_t loop;
    uv_prepare_t flusher;
    uv_timer_t patience;
    bool is_late;
    struct port_node dialler;
    struct port_node acceptor;
};

/* Nothing else wakes the loop, so a lost wake-up fails the test. */
#define PORT_RIG_RUN_UNTIL(rig, condition)                                                         \
    while (!(condition))                                                                           \
    port_rig_step(rig, UV_RUN_ONCE, #condition)
/* For conditions on a test's own sockets, which the loop does not watch. */
#define PORT_RIG_SPIN_UNTIL(rig, condition)                                                        \
    while (!(condition))                                                                           \
    port_rig_step(rig, UV_RUN_NOWAIT, #condition)

/* Both nodes have PORT_RIG_SECRET and no certificates. */
struct port_rig *port_rig_new(void);
/* The same, with an open channel between them. */
struct port_rig *port_rig_new_connected(void);
/* Replaces the node's port. */
void port_rig_reopen(struct port_node *node, const char *secret, struct tls_files files);
/* Asserts that the loop runs out. */
void port_rig_free(struct port_rig *rig);
void port_rig_step(struct port_rig *rig, uv_run_mode mode, const char *awaited);

/* Dials `address`, or with NULL the acceptor. */
void port_rig_dial(struct port_rig *rig, const char *address);
void port_rig_send(struct port_node *node, struct slice head, struct slice body);
void port_rig_close(struct port_node *node);
void port_rig_put_frame(struct buffer *record, struct slice frame);
/* A plain TCP connection to the acceptor. */
int port_rig_connect(struct port_rig *rig);
/* Reads what has come, into `received` unless that is NULL. False once the peer has closed. */
bool port_rig_drain(int fd, struct buffer *received);
#endif

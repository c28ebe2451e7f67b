/* cluster_port.h: what a server needs to be one node of several: its port, and its addresses. */
#ifndef LEAT_SERVER_CLUSTER_PORT_H
#define LEAT_SERVER_CLUSTER_PORT_H
#include "net/node_port.h"
#include "server/node.h"
#include "server/settings.h"

/* Start with a zeroed one. */
struct cluster_port {
    struct node_port *port; /* NULL if it has none, or that has closed. */
    struct buffer address;
    struct buffer url;
};

bool cluster_port_open(struct cluster_port *cluster, uv_loop_t *loop,
                       const struct settings *settings, struct logger *logger, struct error *error);
/* For a node that has recovered. `api_address` is where its API listens. */
void cluster_port_connect(struct cluster_port *cluster, struct node *node,
                          const struct settings *settings, const char *api_address);
void cluster_port_close(struct cluster_port *cluster, struct node *node);
void cluster_port_free(struct cluster_port *cluster);
#endif

/* node_dial.h: makes a TCP connection to host:port without blocking, trying each of the host's
 * addresses in turn. */
#ifndef LEAT_NET_NODE_DIAL_H
#define LEAT_NET_NODE_DIAL_H
#include <uv.h>

/* The wait before a result that is known at once is reported. With 0, a callback that dials again
 * could keep libuv in its timers forever. */
#define NODE_DEFERRAL_MS 1

/* The callee owns `fd`. If that is -1, `reason` says why. */
typedef void node_dial_done(void *context, int fd, const char *reason);

struct node_dial;

/* Calls `done` once, on a later pass of the loop, and then frees itself. */
struct node_dial *node_dial_start(uv_loop_t *loop, const char *address, node_dial_done *done,
                                  void *context);
/* Only before `done`, which is then not called. */
void node_dial_cancel(struct node_dial *dial);
#endif

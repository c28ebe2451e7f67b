/* listener.h: accepts TCP connections, up to a number that may be open at once. */
#ifndef LEAT_NET_LISTENER_H
#define LEAT_NET_LISTENER_H
#include <uv.h>

#include "base/logger.h"
#include "net/address.h"

struct listener_options {
    const char *address;
    size_t connections_max; /* 0 is no limit. */
    struct logger *logger;
    void *context;
    /* The callee owns `fd`, and calls listener_release once it has closed it. */
    void (*on_accept)(void *context, int fd);
};

struct listener;

/* Binds and listens. Copies `options`. NULL on failure. */
struct listener *listener_open(uv_loop_t *loop, const struct listener_options *options,
                               struct error *error);
/* The bound host:port. */
const char *listener_address(const struct listener *listener);
/* Makes room for another connection. */
void listener_release(struct listener *listener);
/* Closes the socket at once, and frees the listener on the loop's next pass. */
void listener_close(struct listener *listener);
#endif

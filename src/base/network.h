/* network.h: channels between nodes, as an input. A channel carries whole frames both ways, in
 * order, until it closes; what was on its way then is lost. A test supplies its own. */
#ifndef LEAT_BASE_NETWORK_H
#define LEAT_BASE_NETWORK_H
#include "base/macros.h"
#include "base/slice.h"

#define NETWORK_FRAME_BYTES_MAX (1024 * MIB)
/* A channel closes when a frame is sent behind this much that its peer has not taken. */
#define NETWORK_UNSENT_BYTES_MAX (256 * MIB)

struct channel;

/* Called on the core thread, and never from inside a call on the network. They may call it. */
struct network_listener {
    /* Another node has dialled this one, and proved the secret. Returns the channel's context. */
    void *(*on_accept)(struct network_listener *listener, struct channel *channel);
    /* The frame is borrowed for the call, which may change its bytes. */
    void (*on_frame)(void *context, char *frame, size_t size);
    /* The channel is gone, or never came about. */
    void (*on_close)(void *context, const char *reason);
};

struct network {
    struct network_listener *listener; /* While it is NULL, nobody is accepted. */
    /* `address` is host:port. Frames may be sent at once. */
    struct channel *(*dial)(struct network *network, const char *address, void *context);
    /* Copies both parts, as one frame. */
    void (*send)(struct network *network, struct channel *channel, struct slice head,
                 struct slice body);
    /* Tries to deliver what was sent. Nothing is called for the channel afterwards. */
    void (*close)(struct network *network, struct channel *channel);
};
#endif

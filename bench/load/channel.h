/* channel.h: the bytes of one connection to 127.0.0.1, plain or inside TLS.
 *
 * The socket blocks. A request fits its buffer, and reads follow epoll, so it never waits; in
 * return no request outlives its turn, and all connections can share one template. */
#ifndef LEAT_LOAD_CHANNEL_H
#define LEAT_LOAD_CHANNEL_H
#include <openssl/types.h>

#include "base/buffer.h"
#include "base/error.h"

#define CHANNEL_STALL_SECONDS_MAX 30

struct channel {
    int fd;
    SSL *tls; /* NULL for a plain one. */
};

enum channel_result { CHANNEL_READ, CHANNEL_ENDED, CHANNEL_FAILED };

/* Settings for TLS, which trust only the certificates in that file. NULL on failure. */
SSL_CTX *channel_trust(const char *path, struct error *error);
void channel_trust_free(SSL_CTX *trust);

/* `trust` is NULL for a plain one. Call channel_close afterwards, also if it fails. */
bool channel_open(struct channel *channel, uint16_t port, SSL_CTX *trust, struct error *error);
bool channel_send(struct channel *channel, struct slice bytes, struct error *error);
/* For a socket that is readable. Appends what has come, which may be nothing. */
enum channel_result channel_receive(struct channel *channel, struct buffer *input,
                                    struct error *error);
void channel_close(struct channel *channel);
#endif

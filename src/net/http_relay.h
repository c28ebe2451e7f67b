/* http_relay.h: a shard on a thread of its own. Its owner is called on the home loop, just as by a
 * shard that runs there. All these functions are for the home loop's thread. */
#ifndef LEAT_NET_HTTP_RELAY_H
#define LEAT_NET_HTTP_RELAY_H
#include "base/error.h"
#include "net/http_shard.h"

struct http_relay;

/* NULL on failure. */
struct http_relay *http_relay_open(uv_loop_t *home, const struct http_shard_options *options,
                                   const struct http_shard_owner *owner, struct error *error);
/* Takes over an accepted socket. */
void http_relay_adopt(struct http_relay *relay, int fd);
/* Closes the shard, ends the thread, frees the relay, and then calls the owner's `on_closed`. */
void http_relay_close(struct http_relay *relay, uint64_t grace_ms);
#endif

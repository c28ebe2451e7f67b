/* https_client.h: HTTPS requests to other servers, many at once, on a thread of its own. It follows
 * no redirect and uses no proxy. */
#ifndef LEAT_NET_HTTPS_CLIENT_H
#define LEAT_NET_HTTPS_CLIENT_H
#include <sys/socket.h>
#include <uv.h>

#include "net/https.h"

/* Called on the client's thread, for each address that is about to be dialled. */
typedef bool address_judge(const void *context, const struct sockaddr *address);

struct https_client;

/* Its thread starts with the first call. */
struct https_client *https_client_open(uv_loop_t *loop, address_judge *judge, const void *context);
struct https *https_client_carrier(struct https_client *client);
/* Fails all calls, now and later. Each still gets its `done`. */
void https_client_abort(struct https_client *client);
bool https_client_is_idle(const struct https_client *client);
/* It must be idle. The loop must run once more, to finish closing. */
void https_client_close(struct https_client *client);

#endif

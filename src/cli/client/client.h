/* client.h: sends calls to one server over kept-alive connections. */
#ifndef LEAT_CLI_CLIENT_CLIENT_H
#define LEAT_CLI_CLIENT_CLIENT_H
#include "cli/client/call.h"
#include "cli/login/profile.h"

#define CLIENT_PATIENCE_MS 60000L
#define CLIENT_CALLS_MAX 512 /* Under way at once. */

struct client;

/* Borrows the profile, which is settled and names a server. */
struct client *client_open(const struct profile *profile);
/* May first ask for the cluster's nodes, on behalf of later commands. */
void client_close(struct client *client);
const struct profile *client_profile(const struct client *client);
/* From now on, a node that takes longer over a call counts as lost. */
void client_set_patience(struct client *client, long patience_ms);
/* Later calls go to another node, if one is known. */
void client_move_on(struct client *client);
/* Takes a passing failure, and returns how many milliseconds to wait before the next try. It says
 * so the first time, which is when `*pause_ms` is 0. */
int64_t client_back_off(struct client *client, const struct client_call *call,
                        const struct error *failure, int64_t *pause_ms);

/* Starts a call, which must stay in place until client_finish_one returns it. If its node is lost
 * or leaving, it goes to another, unless that could apply it twice and do harm. */
void client_start(struct client *client, struct client_call *call);
/* Waits for any started call to end. NULL if none is under way. A call that an interrupt cuts
 * short ends with the failure code EINTR. */
struct client_call *client_finish_one(struct client *client);
/* For a caller with an event loop of its own, which heeds interrupts itself. Returns a call that
 * has ended; or NULL, at the latest once one of `files` is readable or the time is up. */
struct client_call *client_await(struct client *client, const int *files, size_t count,
                                 int most_ms);
/* Hangs up on a call that is under way. */
void client_cancel(struct client *client, const struct client_call *call);

/* The rest are for when no other call is under way. */

/* Sends one, and gives call_succeeded. */
bool client_send(struct client *client, struct client_call *call, struct error *error);
/* Sends one to the current node alone, and says nothing. Whether it got a 2xx in that time. */
bool client_try_once(struct client *client, struct client_call *call, long patience_ms);
/* Like client_send, but after a passing failure it says so and tries again, until an interrupt. */
bool client_send_until_answered(struct client *client, struct client_call *call,
                                struct error *error);
/* Makes `call` the request for the cluster's nodes, sends it, and remembers the answer. */
bool client_fetch_nodes(struct client *client, struct client_call *call, struct error *error);
/* Learns the nodes now, and again from time to time. Only a refused login makes it fail. */
bool client_begin_long_run(struct client *client, struct error *error);
#endif

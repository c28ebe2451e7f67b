/* web_clients.h: the connections to one node, as their clients see them. */
#ifndef LEAT_TESTS_CLUSTER_API_WEB_CLIENTS_H
#define LEAT_TESTS_CLUSTER_API_WEB_CLIENTS_H
#include "sim/cluster/api/web_request.h"
#include "sim/machine.h"

struct web_clients {
    struct machine *machine;
    const char *address; /* NULL once nobody listens. */
    bool uses_tls;
    bool has_small_budgets; /* Then one client may hold others up for a while. */
    uint64_t read_timeout_ms;
    uint64_t request_ms_max; /* The longest that the node's timeouts let a request last. */

    struct list all;
    struct list ended; /* Requests, in the order of their answers. */
    uint64_t checked_ms;
};

/* Set the fields above the lists before. */
void web_clients_init(struct web_clients *clients);
/* On a connection that was kept alive, or else a new one. */
void web_clients_send(struct web_clients *clients, struct web_request *request);
/* By a reset, a close, or an end of its sending, after which the answer may still come. */
void web_clients_hang_up(struct web_request *request);
void web_clients_drop_all(struct web_clients *clients);

/* Sends and reads what is due. False if nothing was. */
bool web_clients_run(struct web_clients *clients);
/* Once the node has nothing left to do with its sockets. Fails the seed if a client is held up, or
 * costs too much. */
void web_clients_check(struct web_clients *clients);
uint64_t web_clients_due_ms(const struct web_clients *clients);
void web_clients_hand_out_answers(struct web_clients *clients);
#endif

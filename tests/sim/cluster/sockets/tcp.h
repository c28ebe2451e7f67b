/* tcp.h: sockets in memory. A server reaches them by the usual calls, and a client by these. */
#ifndef LEAT_TESTS_CLUSTER_SOCKETS_TCP_H
#define LEAT_TESTS_CLUSTER_SOCKETS_TCP_H
#include "base/buffer.h"

struct tcp_connection {
    struct buffer to_server;
    size_t server_read; /* Of those. */
    struct buffer to_client;
    size_t window;       /* The most that `to_client` holds. */
    uint64_t write_tick; /* Orders the servers' writes. */
    bool is_accepted;
    bool client_has_ended; /* Its sending, as in the next. */
    bool server_has_ended;
    bool client_has_closed;
    bool server_has_closed;
    bool is_reset;
};

/* The address must be one that is listened on. */
struct tcp_connection *tcp_connect(const char *address);
void tcp_send(struct tcp_connection *connection, struct slice bytes);
/* It is freed once the server has closed it too. */
void tcp_close(struct tcp_connection *connection);
/* While it is so, accepting there gives EMFILE. */
void tcp_withhold_descriptors(const char *address, bool are_withheld);

/* Whether every server has closed all its sockets. */
bool tcp_is_unused(void);
/* Which of enum uv_poll_event hold for a server's descriptor, or -1 after a reset. */
int tcp_events(int fd);
#endif

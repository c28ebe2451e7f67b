#include "sim/cluster/sockets/tcp.h"

#include <errno.h>
#include <unistd.h>
#include <uv.h>

#include "base/array.h"
#include "base/memory.h"
#include "sim/cluster/sockets/stand_in.h"
#include "sim/seeds.h"

#define FIRST_FD (1 << 30) /* Above any real one. */
#define DESCRIPTORS_MAX 4096
#define CLIENT_IP 0xc0000201 /* 192.0.2.1 */

STAND_IN_FOR(socket);
STAND_IN_FOR(setsockopt);
STAND_IN_FOR(bind);
STAND_IN_FOR(listen);
STAND_IN_FOR(getsockname);
STAND_IN_FOR(getpeername);
STAND_IN_FOR(accept4);
STAND_IN_FOR(recv);
STAND_IN_FOR(send);
STAND_IN_FOR(sendmsg);
STAND_IN_FOR(shutdown);
STAND_IN_FOR(close);
int real_close(int fd) __asm__("__real_close");

/* A listening one's index is its port. */
static struct descriptor {
    bool is_open;
    struct tcp_connection *connection; /* NULL if it listens. */
    ARRAY(struct tcp_connection *) backlog;
    bool cannot_accept;
} descriptors[DESCRIPTORS_MAX];

static uint64_t write_ticks;

static int open_descriptor(struct tcp_connection *connection)
{
    int index = 0;
    while (descriptors[index].is_open)
        EXPECT(++index < DESCRIPTORS_MAX, "sockets are left open");
    descriptors[index] = (struct descriptor){true, .connection = connection};
    return FIRST_FD + index;
}

static struct descriptor *descriptor_of(int fd)
{
    EXPECT(fd >= FIRST_FD && descriptors[fd - FIRST_FD].is_open, "a closed socket is used");
    return &descriptors[fd - FIRST_FD];
}

static struct descriptor *listener_at(const char *address)
{
    return descriptor_of(FIRST_FD + (int)strtol(strrchr(address, ':') + 1, NULL, 10));
}

static int fail_with(int code)
{
    errno = code;
    return -1;
}

static void free_if_closed(struct tcp_connection *connection)
{
    if (!connection->client_has_closed || !connection->server_has_closed)
        return;
    buffer_free(&connection->to_server);
    buffer_free(&connection->to_client);
    free(connection);
}

/* A client's side */

struct tcp_connection *tcp_connect(const char *address)
{
    struct descriptor *listener = listener_at(address);
    struct tcp_connection *connection = *ARRAY_PUSH(&listener->backlog) =
        NEW(struct tcp_connection);
    connection->window = SIZE_MAX;
    return connection;
}

void tcp_send(struct tcp_connection *connection, struct slice bytes)
{
    if (connection->server_read == connection->to_server.size)
        connection->server_read = connection->to_server.size = 0;
    buffer_put(&connection->to_server, bytes);
}

void tcp_close(struct tcp_connection *connection)
{
    connection->client_has_ended = connection->client_has_closed = true;
    connection->is_reset |= connection->to_client.size > 0;
    free_if_closed(connection);
}

void tcp_withhold_descriptors(const char *address, bool are_withheld)
{
    listener_at(address)->cannot_accept = are_withheld;
}

/* A server's side */

bool tcp_is_unused(void)
{
    for (size_t i = 0; i < DESCRIPTORS_MAX; i++) {
        if (descriptors[i].is_open)
            return false;
    }
    return true;
}

int tcp_events(int fd)
{
    const struct descriptor *descriptor = descriptor_of(fd);
    const struct tcp_connection *connection = descriptor->connection;
    if (!connection)
        return descriptor->backlog.count ? UV_READABLE : 0;
    if (connection->is_reset)
        return -1;
    return (connection->server_read < connection->to_server.size ? UV_READABLE : 0) |
           (connection->client_has_ended ? UV_READABLE | UV_DISCONNECT : 0) |
           (connection->to_client.size < connection->window ? UV_WRITABLE : 0);
}

int sim_socket(UNUSED int domain, int type, UNUSED int protocol)
{
    EXPECT(type & SOCK_NONBLOCK, "a socket would block");
    return open_descriptor(NULL);
}

int sim_setsockopt(UNUSED int fd, UNUSED int level, UNUSED int name, UNUSED const void *value,
                   UNUSED socklen_t size)
{
    return 0;
}

int sim_bind(UNUSED int fd, UNUSED const struct sockaddr *address, UNUSED socklen_t size)
{
    return 0;
}

int sim_listen(UNUSED int fd, UNUSED int backlog)
{
    return 0;
}

static int put_address(struct sockaddr *out, socklen_t *size, uint32_t ip, int fd)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)(fd - FIRST_FD)), {htonl(ip)}, {0}};
    *size = sizeof address;
    memcpy(out, &address, sizeof address);
    return 0;
}

int sim_getsockname(int fd, struct sockaddr *address, socklen_t *size)
{
    return put_address(address, size, INADDR_LOOPBACK, fd);
}

int sim_getpeername(int fd, struct sockaddr *address, socklen_t *size)
{
    return descriptor_of(fd)->connection->is_reset ? fail_with(ENOTCONN)
                                                   : put_address(address, size, CLIENT_IP, fd);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the C library's signature */
int sim_accept4(int fd, UNUSED struct sockaddr *address, UNUSED socklen_t *size, int flags)
{
    EXPECT(flags & SOCK_NONBLOCK, "a socket would block");
    struct descriptor *listener = descriptor_of(fd);
    if (listener->cannot_accept || listener->backlog.count == 0)
        return fail_with(listener->cannot_accept ? EMFILE : EAGAIN);
    struct tcp_connection *connection = listener->backlog.items[0];
    ARRAY_REMOVE(&listener->backlog, 0, 1);
    connection->is_accepted = true;
    return open_descriptor(connection);
}

ssize_t sim_recv(int fd, void *out, size_t capacity, UNUSED int flags)
{
    struct tcp_connection *connection = descriptor_of(fd)->connection;
    size_t count = MIN(capacity, connection->to_server.size - connection->server_read);
    if (connection->is_reset)
        return fail_with(ECONNRESET);
    if (count == 0)
        return connection->client_has_ended ? 0 : fail_with(EAGAIN);
    memcpy(out, connection->to_server.data + connection->server_read, count);
    connection->server_read += count;
    return (ssize_t)count;
}

ssize_t sim_sendmsg(int fd, const struct msghdr *message, int flags)
{
    EXPECT(flags & MSG_NOSIGNAL, "a write could raise SIGPIPE");
    struct tcp_connection *connection = descriptor_of(fd)->connection;
    struct buffer *out = &connection->to_client;
    size_t before = out->size;
    if (connection->is_reset || connection->server_has_ended)
        return fail_with(EPIPE);
    if (before >= connection->window)
        return fail_with(EAGAIN);
    for (const struct iovec *part = message->msg_iov; part < message->msg_iov + message->msg_iovlen;
         part++)
        buffer_put(out, (struct slice){part->iov_base,
                                       MIN(part->iov_len, connection->window - out->size)});
    connection->write_tick = ++write_ticks;
    connection->is_reset = connection->client_has_closed;
    return (ssize_t)(out->size - before);
}

ssize_t sim_send(int fd, const void *bytes, size_t size, int flags)
{
    struct iovec part = {(void *)bytes, size};
    return sim_sendmsg(fd, &(struct msghdr){.msg_iov = &part, .msg_iovlen = 1}, flags);
}

int sim_shutdown(int fd, int how)
{
    struct tcp_connection *connection = descriptor_of(fd)->connection;
    connection->client_has_ended |= how != SHUT_WR;
    connection->server_has_ended |= how != SHUT_RD;
    return 0;
}

static void close_servers_end(struct tcp_connection *connection)
{
    connection->server_has_ended = connection->server_has_closed = true;
    connection->is_reset |= connection->server_read < connection->to_server.size;
    free_if_closed(connection);
}

int sim_close(int fd)
{
    if (fd < FIRST_FD)
        return real_close(fd);
    struct descriptor *descriptor = descriptor_of(fd);
    descriptor->is_open = false;
    if (descriptor->connection)
        close_servers_end(descriptor->connection);
    ARRAY_EACH (waiting, &descriptor->backlog)
        close_servers_end(*waiting);
    ARRAY_FREE(&descriptor->backlog);
    return 0;
}

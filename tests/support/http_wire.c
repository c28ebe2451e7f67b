#include "support/http_wire.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/unit.h"

#define PATIENCE_SECONDS 20
#define BLOCKED_MS 200
#define PIECE_BYTES (64 * KIB)

int wire_socket(int family)
{
    int fd = socket(family, SOCK_STREAM, 0);
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return fd;
}

bool wire_try_connect(int fd, int family, uint16_t port)
{
    struct sockaddr_in v4 = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in6 v6 = {
        .sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback};
    if (family == AF_INET)
        return connect(fd, (struct sockaddr *)&v4, sizeof v4) == 0;
    return connect(fd, (struct sockaddr *)&v6, sizeof v6) == 0;
}

int wire_connect(uint16_t port)
{
    int fd = wire_socket(AF_INET);
    assert_true(wire_try_connect(fd, AF_INET, port));
    return fd;
}

void wire_send(int fd, const char *text)
{
    assert_int_equal(send(fd, text, strlen(text), MSG_NOSIGNAL), strlen(text));
}

void wire_send_filler(int fd, size_t count)
{
    char piece[PIECE_BYTES];
    memset(piece, 'x', sizeof piece);
    for (size_t size; (size = MIN(count, sizeof piece)) > 0; count -= size)
        assert_int_equal(send(fd, piece, size, MSG_NOSIGNAL), size);
}

void wire_declare(int fd, const char *target, size_t length)
{
    char head[128];
    (void)snprintf(head, sizeof head, WIRE_POST("%s") "Content-Length: %zu\r\n\r\n", target,
                   length);
    wire_send(fd, head);
}

size_t wire_flood(int fd, const char *text, size_t bytes_max)
{
    struct buffer piece = {0};
    while (piece.size < PIECE_BYTES)
        buffer_put_text(&piece, text);
    size_t sent = 0;
    while (sent < bytes_max && poll(&(struct pollfd){fd, POLLOUT, 0}, 1, BLOCKED_MS) == 1) {
        struct slice rest = slice_after(buffer_slice(&piece), sent % piece.size);
        rest = slice_prefix(rest, bytes_max - sent);
        ssize_t count = send(fd, rest.data, rest.size, MSG_NOSIGNAL | MSG_DONTWAIT);
        assert_true(count > 0);
        sent += (size_t)count;
    }
    buffer_free(&piece);
    return sent;
}

struct wire_answer wire_read_head(int fd)
{
    struct wire_answer answer = {0};
    for (size_t size = 0; size < 4 || strcmp(answer.head + size - 4, "\r\n\r\n") != 0; size++) {
        assert_true(size + 1 < sizeof answer.head);
        assert_int_equal(recv(fd, answer.head + size, 1, 0), 1);
    }
    assert_memory_equal(answer.head, "HTTP/1.1 ", strlen("HTTP/1.1 "));
    answer.status = (unsigned)strtoul(answer.head + strlen("HTTP/1.1 "), NULL, 10);
    const char *length = strstr(answer.head, "\nContent-Length: ");
    answer.body_bytes = length ? strtoul(strchr(length, ' '), NULL, 10) : 0;
    return answer;
}

struct wire_answer wire_read(int fd)
{
    struct wire_answer answer = wire_read_head(fd);
    char piece[PIECE_BYTES];
    for (size_t done = 0, size; (size = MIN(answer.body_bytes - done, sizeof piece));
         done += size) {
        assert_int_equal(recv(fd, piece, size, MSG_WAITALL), size);
        if (done == 0)
            memcpy(answer.body, piece, MIN(size, sizeof answer.body - 1));
    }
    return answer;
}

struct wire_answer wire_expect(int fd, unsigned status, const char *body)
{
    struct wire_answer answer = wire_read(fd);
    assert_int_equal(answer.status, status);
    assert_string_equal(answer.body, body);
    return answer;
}

void wire_expect_usable(int fd)
{
    wire_send(fd, WIRE_GET("/fill?3"));
    wire_expect(fd, 200, "fff");
    close(fd);
}

void wire_expect_end(int fd)
{
    char byte = 0;
    assert_int_equal(recv(fd, &byte, 1, 0), 0);
    close(fd);
}

size_t wire_drain(int fd)
{
    char piece[PIECE_BYTES];
    size_t total = 0;
    ssize_t count = 0;
    while ((count = recv(fd, piece, sizeof piece, 0)) > 0)
        total += (size_t)count;
    assert_true(count == 0 || errno == ECONNRESET);
    close(fd);
    return total;
}

bool wire_is_silent_for(int fd, int duration_ms)
{
    return poll(&(struct pollfd){fd, POLLIN, 0}, 1, duration_ms) == 0;
}

void wire_reset(int fd)
{
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(fd);
}

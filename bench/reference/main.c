/* main.c: leat-reference answers 202 to every request and stores nothing. Its rate is what the
 * kernel's sockets and the load generator allow, and so the most that a broker could reach. */
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"
#include "load/http_frame.h"

#define EVENTS_MAX 256
#define DESCRIPTORS_MAX 1024
#define READ_SIZE_MIN (16 * KIB)
#define REQUEST_SIZE_MAX MIB
#define ANSWER SLICE("HTTP/1.1 202 Accepted\r\nContent-Length: 0\r\n\r\n")

struct reference {
    int listen_fd;
    int epoll_fd;
    struct buffer inputs[DESCRIPTORS_MAX]; /* By descriptor. */
};

static bool watch(const struct reference *reference, int fd)
{
    struct epoll_event event = {.events = EPOLLIN, .data.fd = fd};
    return epoll_ctl(reference->epoll_fd, EPOLL_CTL_ADD, fd, &event) == 0;
}

static bool start_listening(struct reference *reference, uint16_t port, struct error *error)
{
    const int on = 1;
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons(port),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    reference->epoll_fd = epoll_create1(0);
    int fd = reference->listen_fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    /* Accepted sockets inherit TCP_NODELAY. */
    if (reference->epoll_fd < 0 || fd < 0 ||
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) < 0 ||
        bind(fd, (const struct sockaddr *)&address, sizeof(address)) < 0 ||
        listen(fd, SOMAXCONN) < 0 || !watch(reference, fd))
        return error_set_system(error, errno, "cannot listen on 127.0.0.1:%u", port);
    return true;
}

static void accept_one(const struct reference *reference)
{
    int fd = accept4(reference->listen_fd, NULL, NULL, SOCK_NONBLOCK);
    if (fd >= 0 && (fd >= DESCRIPTORS_MAX || !watch(reference, fd)))
        close(fd);
}

/* False when the connection is over. A client must wait for one answer before it asks again. */
static bool answer(int fd, struct buffer *input)
{
    char *room = buffer_reserve(input, READ_SIZE_MIN);
    ssize_t received = recv(fd, room, input->capacity - input->size, 0);
    if (received <= 0)
        return received < 0 && errno == EAGAIN;
    input->size += (size_t)received;

    struct http_frame frame;
    enum http_frame_result found = http_frame_find(buffer_slice(input), &frame);
    if (found == HTTP_FRAME_PARTIAL)
        return input->size <= REQUEST_SIZE_MAX;
    input->size = 0;
    return found == HTTP_FRAME_WHOLE && frame.rest.size == 0 &&
           send(fd, ANSWER.data, ANSWER.size, MSG_NOSIGNAL) == (ssize_t)ANSWER.size;
}

/* Returns only on failure. */
static void serve(struct reference *reference, struct error *error)
{
    struct epoll_event events[EVENTS_MAX];
    int count;
    while ((count = epoll_wait(reference->epoll_fd, events, EVENTS_MAX, -1)) >= 0 ||
           errno == EINTR) {
        for (int i = 0; i < count; i++) {
            int fd = events[i].data.fd;
            if (fd == reference->listen_fd) {
                accept_one(reference);
            } else if (!answer(fd, &reference->inputs[fd])) {
                buffer_free(&reference->inputs[fd]);
                close(fd);
            }
        }
    }
    error_set_system(error, errno, "cannot wait for requests");
}

int main(int argc, char **argv)
{
    int64_t port;
    if (argc != 2 || !slice_to_int64(slice_of(argv[1]), &port) || port < 1 || port > UINT16_MAX) {
        (void)fputs("usage: leat-reference PORT\n", stderr);
        return EXIT_FAILURE;
    }
    struct reference reference = {0};
    struct error error;
    if (start_listening(&reference, (uint16_t)port, &error))
        serve(&reference, &error);
    (void)fprintf(stderr, "leat-reference: %s\n", error.text);
    return EXIT_FAILURE;
}

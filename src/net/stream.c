#include "net/stream.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/macros.h"

bool stream_open(struct stream *stream, uv_loop_t *loop, int fd)
{
    stream->fd = fd;
    stream->watched = 0;
    return uv_poll_init_socket(loop, &stream->poll, fd) == 0;
}

void stream_watch(struct stream *stream, int events, uv_poll_cb on_event)
{
    if (events == stream->watched)
        return;
    stream->watched = events;
    uv_poll_start(&stream->poll, events, on_event);
}

static enum stream_result result_of_errno(void)
{
    return errno == EAGAIN || errno == EINTR ? STREAM_WOULD_BLOCK : STREAM_FAILED;
}

enum stream_result stream_read(struct stream *stream, char *space, size_t capacity,
                               struct slice *received)
{
    ssize_t count = recv(stream->fd, space, capacity, 0);
    if (count < 0)
        return result_of_errno();
    *received = (struct slice){space, (size_t)count};
    return count ? STREAM_OK : STREAM_ENDED;
}

static ssize_t send_both(int fd, struct slice first, struct slice second)
{
    if (second.size == 0)
        return send(fd, first.data, first.size, MSG_NOSIGNAL);
    struct iovec parts[] = {{(void *)first.data, first.size}, {(void *)second.data, second.size}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = COUNT_OF(parts)};
    return sendmsg(fd, &message, MSG_NOSIGNAL);
}

enum stream_result stream_write(struct stream *stream, struct slice *first, struct slice *second)
{
    ssize_t count = send_both(stream->fd, *first, *second);
    if (count < 0)
        return result_of_errno();
    size_t of_first = MIN((size_t)count, first->size);
    *first = slice_after(*first, of_first);
    *second = slice_after(*second, (size_t)count - of_first);
    return first->size || second->size ? STREAM_WOULD_BLOCK : STREAM_OK;
}

void stream_end(struct stream *stream)
{
    shutdown(stream->fd, SHUT_WR);
}

void stream_close(struct stream *stream, uv_close_cb on_closed)
{
    uv_close((uv_handle_t *)&stream->poll, on_closed);
    close(stream->fd);
    stream->fd = -1;
}

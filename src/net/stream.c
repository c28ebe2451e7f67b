#include "net/stream.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/macros.h"

#define TLS_HANDSHAKE_RECORD 0x16

bool stream_open(struct stream *stream, uv_loop_t *loop, int fd, struct tls_identity *identity)
{
    stream->identity = identity;
    stream->tls = NULL;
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

static enum stream_result read_plain(const struct stream *stream, char *space, size_t capacity,
                                     struct slice *received)
{
    ssize_t count = recv(stream->fd, space, capacity, 0);
    if (count < 0)
        return result_of_errno();
    *received = (struct slice){space, (size_t)count};
    return count ? STREAM_OK : STREAM_ENDED;
}

static void refuse_plain_client(const struct stream *stream)
{
    static const char answer[] = "HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain\r\n"
                                 "Content-Length: 38\r\nConnection: close\r\n\r\n"
                                 "this port speaks HTTPS: use https://.\n";
    (void)send(stream->fd, answer, sizeof answer - 1, MSG_NOSIGNAL);
}

enum stream_result stream_read(struct stream *stream, char *space, size_t capacity,
                               struct slice *received)
{
    if (!stream->identity)
        return read_plain(stream, space, capacity, received);
    /* The rest is for a record that an earlier read began. */
    char bytes[STREAM_READ_BYTES_MIN - TLS_RECORD_BYTES_MAX];
    struct slice sealed;
    enum stream_result result = read_plain(stream, bytes, sizeof bytes, &sealed);
    if (result != STREAM_OK)
        return result;
    if (!stream->tls && bytes[0] != TLS_HANDSHAKE_RECORD) {
        refuse_plain_client(stream);
        return STREAM_REFUSED;
    }
    if (!stream->tls)
        stream->tls = tls_session_new(stream->identity, stream->fd);
    return tls_open(stream->tls, sealed, space, capacity, received);
}

const char *stream_refusal(const struct stream *stream)
{
    return stream->tls ? tls_refusal(stream->tls) : "the client does not speak TLS";
}

enum stream_result stream_drop(struct stream *stream, char *space, size_t capacity)
{
    struct slice dropped;
    return read_plain(stream, space, capacity, &dropped);
}

static void drop_sent(struct slice *first, struct slice *second, size_t count)
{
    size_t of_first = MIN(count, first->size);
    *first = slice_after(*first, of_first);
    *second = slice_after(*second, count - of_first);
}

static enum stream_result write_sealed(struct tls_session *tls, struct slice *first,
                                       struct slice *second)
{
    char joined[TLS_RECORD_BYTES_MAX];
    while (first->size || second->size) {
        struct slice record = first->size ? *first : *second;
        /* A head and a small body make one record, and one system call. */
        if (first->size && first->size < sizeof joined && second->size) {
            struct slice more = slice_prefix(*second, sizeof joined - first->size);
            memcpy(joined, first->data, first->size);
            memcpy(joined + first->size, more.data, more.size);
            record = (struct slice){joined, first->size + more.size};
        }
        size_t size = record.size;
        enum stream_result result = tls_send(tls, &record);
        if (result != STREAM_OK)
            return result;
        drop_sent(first, second, size - record.size);
    }
    return STREAM_OK;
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
    if (stream->tls)
        return write_sealed(stream->tls, first, second);
    ssize_t count = send_both(stream->fd, *first, *second);
    if (count < 0)
        return result_of_errno();
    drop_sent(first, second, (size_t)count);
    return first->size || second->size ? STREAM_WOULD_BLOCK : STREAM_OK;
}

void stream_end(struct stream *stream)
{
    if (stream->tls)
        tls_end(stream->tls);
    shutdown(stream->fd, SHUT_WR);
}

void stream_close(struct stream *stream, uv_close_cb on_closed)
{
    if (stream->tls)
        tls_end(stream->tls);
    uv_close((uv_handle_t *)&stream->poll, on_closed);
    close(stream->fd);
    stream->fd = -1;
}

void stream_free(struct stream *stream)
{
    if (stream->tls)
        tls_session_free(stream->tls);
}

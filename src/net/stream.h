/* stream.h: the bytes of one accepted socket, plain or inside TLS.
 *
 * It stands on uv_poll rather than uv_tcp, which can neither notice a hang-up without reading nor
 * write without SIGPIPE. */
#ifndef LEAT_NET_STREAM_H
#define LEAT_NET_STREAM_H
#include <uv.h>

#include "net/tls.h"

/* What stream_read needs at least, with TLS. */
#define STREAM_READ_BYTES_MIN (4 * TLS_RECORD_BYTES_MAX)

struct stream {
    uv_poll_t poll;
    int fd;
    int watched;                   /* Of enum uv_poll_event. */
    struct tls_identity *identity; /* NULL for a plain one. */
    struct tls_session *tls;       /* From its first bytes on. */
};

/* Owns `fd` from here on, unless it returns false. */
bool stream_open(struct stream *stream, uv_loop_t *loop, int fd, struct tls_identity *identity);
/* Costs nothing if the events are those watched already. */
void stream_watch(struct stream *stream, int events, uv_poll_cb on_event);
/* On STREAM_OK, `received` is at least one byte at `space`. */
enum stream_result stream_read(struct stream *stream, char *space, size_t capacity,
                               struct slice *received);
/* Static words, after STREAM_REFUSED. */
const char *stream_refusal(const struct stream *stream);
/* Reads without decrypting, after which stream_read must not be called. */
enum stream_result stream_drop(struct stream *stream, char *space, size_t capacity);
/* Sends `first` and then `second`, and leaves in them what is unsent. STREAM_OK if nothing is. */
enum stream_result stream_write(struct stream *stream, struct slice *first, struct slice *second);
/* Tells the peer that nothing more will be written. */
void stream_end(struct stream *stream);
/* Closes the socket at once. The struct must last until `on_closed`. */
void stream_close(struct stream *stream, uv_close_cb on_closed);
/* After that. */
void stream_free(struct stream *stream);

/* Whether its next read may be a costly step of a handshake. */
static inline bool stream_is_shaking_hands(const struct stream *stream)
{
    return stream->identity && !(stream->tls && tls_is_established(stream->tls));
}
#endif

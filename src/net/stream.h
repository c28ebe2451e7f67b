/* stream.h: the bytes of one accepted socket. Every system call on a connection is made here.
 *
 * It stands on uv_poll rather than uv_tcp, which can neither notice a hang-up without reading nor
 * write without SIGPIPE. */
#ifndef LEAT_NET_STREAM_H
#define LEAT_NET_STREAM_H
#include <uv.h>

#include "base/slice.h"

enum stream_result { STREAM_OK, STREAM_WOULD_BLOCK, STREAM_ENDED, STREAM_FAILED };

struct stream {
    uv_poll_t poll;
    int fd;
    int watched; /* Of enum uv_poll_event. */
};

/* Owns `fd` from here on, unless it returns false. */
bool stream_open(struct stream *stream, uv_loop_t *loop, int fd);
/* Costs nothing if the events are those watched already. */
void stream_watch(struct stream *stream, int events, uv_poll_cb on_event);
/* On STREAM_OK, `received` is at least one byte at `space`. */
enum stream_result stream_read(struct stream *stream, char *space, size_t capacity,
                               struct slice *received);
/* Sends `first` and then `second`, and leaves in them what is unsent. STREAM_OK if nothing is. */
enum stream_result stream_write(struct stream *stream, struct slice *first, struct slice *second);
/* Tells the peer that nothing more will be written. */
void stream_end(struct stream *stream);
/* Closes the socket at once. The struct must last until `on_closed`. */
void stream_close(struct stream *stream, uv_close_cb on_closed);
#endif

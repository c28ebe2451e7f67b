#include "net/node_outbox.h"

#include <errno.h>
#include <sys/socket.h>

#include "base/bytes.h"

void node_outbox_put(struct node_outbox *outbox, struct slice head, struct slice body)
{
    size_t size = head.size + body.size;
    buffer_reserve(&outbox->newer, NODE_FRAME_PREFIX_BYTES + size);
    put_u32(buffer_extend(&outbox->newer, NODE_FRAME_PREFIX_BYTES), (uint32_t)size);
    buffer_put(&outbox->newer, head);
    buffer_put(&outbox->newer, body);
}

size_t node_outbox_size(const struct node_outbox *outbox)
{
    return outbox->newer.size + (outbox->older.size - outbox->older_taken) +
           (outbox->sealed.size - outbox->sealed_taken);
}

/* Empties the buffer once all of it is taken. */
static void take(struct buffer *buffer, size_t *taken, size_t count)
{
    *taken += count;
    if (*taken == buffer->size)
        buffer->size = *taken = 0;
}

bool node_outbox_seal(struct node_outbox *outbox, struct node_session *session)
{
    size_t share = outbox->sealed.size ? 0 : NODE_PASS_BYTES_MAX;
    while (share && (outbox->older.size || outbox->newer.size)) {
        if (outbox->older.size == 0) {
            struct buffer empty = outbox->older;
            outbox->older = outbox->newer;
            outbox->newer = empty;
        }
        struct slice part =
            slice_prefix(slice_after(buffer_slice(&outbox->older), outbox->older_taken), share);
        if (!node_session_seal(session, part))
            return false;
        take(&outbox->older, &outbox->older_taken, part.size);
        share -= part.size;
    }
    return true;
}

int node_outbox_write(struct node_outbox *outbox, int fd)
{
    struct slice rest = slice_after(buffer_slice(&outbox->sealed), outbox->sealed_taken);
    if (rest.size == 0)
        return 0;
    ssize_t sent = send(fd, rest.data, rest.size, MSG_NOSIGNAL);
    if (sent < 0)
        return errno == EAGAIN || errno == EINTR ? 0 : errno;
    take(&outbox->sealed, &outbox->sealed_taken, (size_t)sent);
    return 0;
}

void node_outbox_drop_frames(struct node_outbox *outbox)
{
    buffer_free(&outbox->newer);
    buffer_free(&outbox->older);
    outbox->older_taken = 0;
}

void node_outbox_free(struct node_outbox *outbox)
{
    node_outbox_drop_frames(outbox);
    buffer_free(&outbox->sealed);
    outbox->sealed_taken = 0;
}

/* node_outbox.h: a channel's frames on their way out: queued, then sealed, then written.
 *
 *     | size: u32, little-endian | that many bytes | size | ...
 */
#ifndef LEAT_NET_NODE_OUTBOX_H
#define LEAT_NET_NODE_OUTBOX_H
#include "net/node_session.h"

#define NODE_FRAME_PREFIX_BYTES sizeof(uint32_t)
/* What one channel reads, and what it seals, in one pass of the loop. */
#define NODE_PASS_BYTES_MAX MIB

/* A zeroed one is empty. Two buffers of frames take turns, so that a backlog is never moved. */
struct node_outbox {
    struct buffer newer;
    struct buffer older;
    size_t older_taken;
    struct buffer sealed; /* The session's output. */
    size_t sealed_taken;
};

void node_outbox_put(struct node_outbox *outbox, struct slice head, struct slice body);
/* The bytes that the socket has not taken. */
size_t node_outbox_size(const struct node_outbox *outbox);
/* Seals one pass's share of the frames, unless earlier records still wait. */
bool node_outbox_seal(struct node_outbox *outbox, struct node_session *session);
/* At most one system call. Returns 0, or an errno value. */
int node_outbox_write(struct node_outbox *outbox, int fd);
void node_outbox_drop_frames(struct node_outbox *outbox);
void node_outbox_free(struct node_outbox *outbox);
#endif

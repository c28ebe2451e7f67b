/* node_session.h: one connection's TLS and the proofs that follow its handshake, from bytes to
 * bytes. The dialler proves the secret first, so the acceptor's proof goes only to a node. */
#ifndef LEAT_NET_NODE_SESSION_H
#define LEAT_NET_NODE_SESSION_H
#include "base/buffer.h"
#include "net/node_trust.h"

enum node_session_step {
    NODE_SESSION_STARVED, /* It has used all of the input. */
    NODE_SESSION_PROVEN,  /* The peer is a node. This comes once, before anything is opened. */
    NODE_SESSION_OPENED,  /* It has added up to a record's bytes to `opened`. */
    NODE_SESSION_REFUSED, /* By either side. The output may tell the peer why. */
    NODE_SESSION_FAILED,  /* After the proof. */
};

struct node_session;

/* All that is to go to the peer is added to `output`, starting with a dialler's greeting. */
struct node_session *node_session_new(const struct node_trust *trust, enum node_role role,
                                      struct buffer *output);
void node_session_free(struct node_session *session);

/* Takes bytes off the front of `input`. Call it until it starves or faults: `fault` then has the
 * reason, in which "it" is the peer. */
enum node_session_step node_session_step(struct node_session *session, struct slice *input,
                                         struct buffer *opened, struct error *fault);
/* Only after the proof. */
bool node_session_seal(struct node_session *session, struct slice bytes);
#endif

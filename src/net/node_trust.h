/* node_trust.h: what makes a peer one of the cluster's nodes: the secret, and any certificates.
 *
 * Without certificates, a key derived from the secret is TLS's pre-shared key. OpenSSL cannot use
 * that and certificates at once, so after every handshake each side also sends a proof: a MAC
 * under the same secret of its role and of a value that only this connection's two ends know. */
#ifndef LEAT_NET_NODE_TRUST_H
#define LEAT_NET_NODE_TRUST_H
#include <openssl/ssl.h>

#include "net/node_port.h"

#define NODE_PROOF_BYTES 32

enum node_role { NODE_DIALLER, NODE_ACCEPTOR };

struct node_trust;

/* Reads the files. NULL on failure. */
struct node_trust *node_trust_open(const char *secret, const struct tls_files *files,
                                   struct error *error);
void node_trust_free(struct node_trust *trust);
bool node_trust_has_certificates(const struct node_trust *trust);
struct node_port_expiry node_trust_expired(const struct node_trust *trust, uint64_t wall_ms);

SSL *node_trust_new_connection(const struct node_trust *trust, enum node_role role);
/* What the side with `role` must send, once the handshake is over. */
void node_trust_prove(const struct node_trust *trust, SSL *ssl, enum node_role role,
                      unsigned char proof[static NODE_PROOF_BYTES]);
#endif

/* tls.h: the server's side of TLS, by OpenSSL. It does no reading of its own: it is handed the
 * socket's bytes and uses them all, so no request can lie hidden in it while the socket is quiet.
 */
#ifndef LEAT_NET_TLS_H
#define LEAT_NET_TLS_H
#include "base/error.h"
#include "model/client_certificate.h"

#define TLS_RECORD_BYTES_MAX (16 * KIB)

enum stream_result {
    STREAM_OK,
    STREAM_WOULD_BLOCK,
    STREAM_ENDED,
    STREAM_REFUSED, /* The handshake failed, and the peer was sent the reason. */
    STREAM_FAILED,
};

struct tls_files {
    const char *cert;
    const char *key;
    const char *client_ca; /* Empty if clients are not asked for certificates. */
};

/* What the files said when they were last read. Any thread may use it. */
struct tls_identity;
struct tls_session;

/* Borrows the paths. These two block. */
struct tls_identity *tls_identity_open(struct tls_files files, struct error *error);
/* Sessions keep what they began with. After a fault, so do new ones. */
bool tls_identity_reload(struct tls_identity *identity, struct error *error);
void tls_identity_free(struct tls_identity *identity);

struct tls_session *tls_session_new(struct tls_identity *identity, int fd);
void tls_session_free(struct tls_session *session);
bool tls_is_established(const struct tls_session *session);
/* NULL if the client showed none. It lasts as long as the session. */
const struct client_certificate *tls_client_certificate(const struct tls_session *session);
/* Static words, after STREAM_REFUSED. */
const char *tls_refusal(const struct tls_session *session);

/* `space` must hold a record more than `sealed`. On STREAM_OK, `opened` is at least one byte. */
enum stream_result tls_open(struct tls_session *session, struct slice sealed, char *space,
                            size_t capacity, struct slice *opened);
/* Sends one record. After STREAM_WOULD_BLOCK, the next call must start with the same bytes. */
enum stream_result tls_send(struct tls_session *session, struct slice *bytes);
/* Says that nothing more will be sent, if the socket takes that now. */
void tls_end(struct tls_session *session);
#endif

#include "net/tls.h"

#include <openssl/err.h>
#include <sys/socket.h>

#include "base/duration.h"
#include "base/memory.h"
#include "net/tls_bio.h"
#include "net/tls_files.h"
#include "net/tls_identity.h"

struct tls_session {
    SSL *ssl;
    int fd;
    struct tls_bio bio; /* It has input only during tls_open. */
    bool is_established;
    bool has_ended; /* Our side: by choice, or by a fault. */
    const char *refusal;
    struct client_certificate certificate;
};

static ssize_t send_sealed(struct tls_bio *bio, struct slice bytes)
{
    const struct tls_session *session = CONTAINER_OF(bio, struct tls_session, bio);
    return send(session->fd, bytes.data, bytes.size, MSG_NOSIGNAL);
}

struct tls_session *tls_session_new(struct tls_identity *identity, int fd)
{
    struct tls_session *session = NEW(struct tls_session);
    session->ssl = tls_identity_new_connection(identity);
    session->fd = fd;
    session->bio.write = send_sealed;
    tls_bio_attach(&session->bio, session->ssl);
    SSL_set_accept_state(session->ssl);
    return session;
}

void tls_session_free(struct tls_session *session)
{
    SSL_free(session->ssl);
    slice_free(session->certificate.common_name);
    free(session);
}

bool tls_is_established(const struct tls_session *session)
{
    return session->is_established;
}

const struct client_certificate *tls_client_certificate(const struct tls_session *session)
{
    return session->certificate.expires_at_ms ? &session->certificate : NULL;
}

const char *tls_refusal(const struct tls_session *session)
{
    return session->refusal ? session->refusal : "the client does not take the server's reply";
}

static struct slice copy_common_name(const X509 *certificate)
{
    const X509_NAME *subject = X509_get_subject_name(certificate);
    int index = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
    if (index < 0 || X509_NAME_get_index_by_NID(subject, NID_commonName, index) >= 0)
        return (struct slice){0};
    unsigned char *text = NULL;
    int size =
        ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, index)));
    struct slice name =
        size > 0 ? slice_copy((struct slice){(char *)text, (size_t)size}) : (struct slice){0};
    OPENSSL_free(text);
    return name;
}

static void establish(struct tls_session *session)
{
    session->is_established = true;
    const X509 *certificate = SSL_get0_peer_certificate(session->ssl);
    if (certificate && SSL_get_verify_result(session->ssl) == X509_V_OK)
        session->certificate = (struct client_certificate){copy_common_name(certificate),
                                                           tls_expires_at_ms(certificate)};
}

/* Like every user of OpenSSL here, it leaves the thread no error, which SSL_get_error relies on. */
static enum stream_result fail(struct tls_session *session)
{
    long verdict = SSL_get_verify_result(session->ssl);
    session->refusal = verdict == X509_V_OK ? ERR_reason_error_string(ERR_peek_error())
                                            : X509_verify_cert_error_string(verdict);
    ERR_clear_error();
    session->has_ended = true;
    return session->is_established ? STREAM_FAILED : STREAM_REFUSED;
}

enum stream_result tls_open(struct tls_session *session, struct slice sealed, char *space,
                            size_t capacity, struct slice *opened)
{
    size_t size = 0;
    bool ok = true;
    session->bio.input = sealed;
    while (ok && session->bio.input.size) {
        size_t count = 0;
        ok = SSL_read_ex(session->ssl, space + size, capacity - size, &count) == 1;
        size += count;
    }
    session->bio.input = (struct slice){0};
    if (!session->is_established && SSL_is_init_finished(session->ssl))
        establish(session);
    *opened = (struct slice){space, size};

    int fault = ok ? SSL_ERROR_NONE : SSL_get_error(session->ssl, 0);
    /* The socket then reports it as it would a plain client's end, now and at each later poll. */
    if (fault == SSL_ERROR_ZERO_RETURN)
        shutdown(session->fd, SHUT_RD);
    /* A wish to write fails too: a new socket has room for a handshake, unless it is abused. */
    else if (fault != SSL_ERROR_NONE && fault != SSL_ERROR_WANT_READ)
        return fail(session);
    return size ? STREAM_OK : STREAM_WOULD_BLOCK;
}

enum stream_result tls_send(struct tls_session *session, struct slice *bytes)
{
    size_t count = 0;
    if (!SSL_write_ex(session->ssl, bytes->data, MIN(bytes->size, TLS_RECORD_BYTES_MAX), &count))
        return SSL_get_error(session->ssl, 0) == SSL_ERROR_WANT_WRITE ? STREAM_WOULD_BLOCK
                                                                      : fail(session);
    *bytes = slice_after(*bytes, count);
    return STREAM_OK;
}

void tls_end(struct tls_session *session)
{
    if (session->is_established && !session->has_ended && SSL_shutdown(session->ssl) < 0)
        ERR_clear_error();
    session->has_ended = true;
}

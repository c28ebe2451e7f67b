#include "net/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <pthread.h>
#include <sys/socket.h>

#include "base/invariant.h"
#include "base/memory.h"
#include "net/tls_identity.h"

struct tls_session {
    SSL *ssl;
    int fd;
    struct slice sealed; /* What OpenSSL has yet to take, during tls_open. */
    bool is_established;
    bool has_ended; /* Our side: by choice, or by a fault. */
    char *certified_name;
};

static int give_sealed(BIO *bio, char *out, size_t capacity, size_t *count)
{
    struct tls_session *session = BIO_get_data(bio);
    BIO_clear_retry_flags(bio);
    *count = MIN(capacity, session->sealed.size);
    if (*count == 0) {
        BIO_set_retry_read(bio);
        return 0;
    }
    memcpy(out, session->sealed.data, *count);
    session->sealed = slice_after(session->sealed, *count);
    return 1;
}

static int send_sealed(BIO *bio, const char *bytes, size_t size, size_t *count)
{
    const struct tls_session *session = BIO_get_data(bio);
    BIO_clear_retry_flags(bio);
    ssize_t sent = send(session->fd, bytes, size, MSG_NOSIGNAL);
    *count = sent > 0 ? (size_t)sent : 0;
    if (sent < 0 && (errno == EAGAIN || errno == EINTR))
        BIO_set_retry_write(bio);
    return sent > 0;
}

static long control(UNUSED BIO *bio, int command, UNUSED long number, UNUSED void *pointer)
{
    return command == BIO_CTRL_FLUSH;
}

static BIO_METHOD *socket_method;

static void make_socket_method(void)
{
    socket_method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "leat");
    INVARIANT(socket_method && BIO_meth_set_read_ex(socket_method, give_sealed) &&
              BIO_meth_set_write_ex(socket_method, send_sealed) &&
              BIO_meth_set_ctrl(socket_method, control));
}

struct tls_session *tls_session_new(struct tls_identity *identity, int fd)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_socket_method);
    struct tls_session *session = NEW(struct tls_session);
    session->ssl = tls_identity_new_connection(identity);
    session->fd = fd;
    BIO *bio = BIO_new(socket_method);
    INVARIANT(bio != NULL);
    BIO_set_data(bio, session);
    BIO_set_init(bio, 1);
    SSL_set_bio(session->ssl, bio, bio);
    SSL_set_accept_state(session->ssl);
    return session;
}

void tls_session_free(struct tls_session *session)
{
    SSL_free(session->ssl);
    OPENSSL_free(session->certified_name);
    free(session);
}

bool tls_is_established(const struct tls_session *session)
{
    return session->is_established;
}

const char *tls_certified_name(const struct tls_session *session)
{
    return session->certified_name;
}

/* NULL where it could be read in two ways: with several names, or with a NUL in one. */
static char *common_name_of(const SSL *ssl)
{
    const X509 *certificate = SSL_get0_peer_certificate(ssl);
    if (!certificate || SSL_get_verify_result(ssl) != X509_V_OK)
        return NULL;
    const X509_NAME *subject = X509_get_subject_name(certificate);
    int index = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
    if (index < 0 || X509_NAME_get_index_by_NID(subject, NID_commonName, index) >= 0)
        return NULL;
    unsigned char *name = NULL;
    int size =
        ASN1_STRING_to_UTF8(&name, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, index)));
    if (size > 0 && strlen((char *)name) == (size_t)size)
        return (char *)name;
    OPENSSL_free(name);
    return NULL;
}

static enum stream_result fail(struct tls_session *session)
{
    ERR_clear_error();
    session->has_ended = true;
    return STREAM_FAILED;
}

enum stream_result tls_open(struct tls_session *session, struct slice sealed, char *space,
                            size_t capacity, struct slice *opened)
{
    size_t size = 0;
    bool ok = true;
    session->sealed = sealed;
    while (ok && session->sealed.size) {
        size_t count = 0;
        ok = SSL_read_ex(session->ssl, space + size, capacity - size, &count) == 1;
        size += count;
    }
    session->sealed = (struct slice){0};
    if (!session->is_established && SSL_is_init_finished(session->ssl)) {
        session->is_established = true;
        session->certified_name = common_name_of(session->ssl);
    }
    *opened = (struct slice){space, size};
    bool has_peer_ended = SSL_get_shutdown(session->ssl) & SSL_RECEIVED_SHUTDOWN;
    /* A wish to write fails too: a new socket has room for a handshake, unless it is abused. */
    if (!ok && !has_peer_ended && !SSL_want_read(session->ssl))
        return fail(session);
    if (!ok && has_peer_ended)
        ERR_clear_error();
    return size ? STREAM_OK : has_peer_ended ? STREAM_ENDED : STREAM_WOULD_BLOCK;
}

enum stream_result tls_send(struct tls_session *session, struct slice *bytes)
{
    size_t count = 0;
    if (SSL_write_ex(session->ssl, bytes->data, MIN(bytes->size, TLS_RECORD_BYTES_MAX), &count) !=
        1)
        return SSL_want_write(session->ssl) && BIO_should_retry(SSL_get_wbio(session->ssl))
                   ? STREAM_WOULD_BLOCK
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

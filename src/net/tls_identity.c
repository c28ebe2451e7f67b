#include "net/tls_identity.h"

#include <openssl/err.h>
#include <pthread.h>

#include "base/invariant.h"
#include "base/memory.h"
#include "net/tls_files.h"

/* The TLS 1.2 suites with forward secrecy and authenticated encryption. */
#define TLS_1_2_CIPHERS "ECDHE+AESGCM:ECDHE+CHACHA20"

struct tls_identity {
    struct tls_files files;
    pthread_mutex_t mutex;
    SSL_CTX *context;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): OpenSSL's signature */
static int refuse_to_prompt(UNUSED char *out, UNUSED int size, UNUSED int writing,
                            UNUSED void *context)
{
    return -1;
}

static int choose_protocol(UNUSED SSL *ssl, const unsigned char **chosen,
                           unsigned char *chosen_size, const unsigned char *offered,
                           unsigned offered_size, UNUSED void *context)
{
    static const unsigned char ours[] = "\x08http/1.1";
    return offered_size && SSL_select_next_proto((unsigned char **)chosen, chosen_size, ours,
                                                 sizeof ours - 1, offered,
                                                 offered_size) == OPENSSL_NPN_NEGOTIATED
               ? SSL_TLSEXT_ERR_OK
               : SSL_TLSEXT_ERR_NOACK;
}

static SSL_CTX *new_context(void)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    INVARIANT(context && SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) &&
              SSL_CTX_set_cipher_list(context, TLS_1_2_CIPHERS));
    /* No session is resumed, so each connection's certificate meets the CA of its own time. */
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_mode(context, SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_ENABLE_PARTIAL_WRITE |
                                  SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_default_passwd_cb(context, refuse_to_prompt);
    SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
    return context;
}

static bool load(SSL_CTX *context, const struct tls_files *files, struct error *error)
{
    static const struct tls_files settings = {"tls.cert", "tls.key", "tls.client_ca"};
    if (!tls_files_load(context, files, &settings, error))
        return false;
    if (!*files->client_ca)
        return true;
    SSL_CTX_set_client_CA_list(context, SSL_load_client_CA_file(files->client_ca));
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    ERR_clear_error();
    return true;
}

bool tls_identity_reload(struct tls_identity *identity, struct error *error)
{
    SSL_CTX *context = new_context();
    bool ok = load(context, &identity->files, error);
    if (ok) {
        pthread_mutex_lock(&identity->mutex);
        SSL_CTX *old = identity->context;
        identity->context = context;
        pthread_mutex_unlock(&identity->mutex);
        context = old;
    }
    SSL_CTX_free(context);
    return ok;
}

struct tls_identity *tls_identity_open(struct tls_files files, struct error *error)
{
    struct tls_identity *identity = NEW(struct tls_identity);
    identity->files = files;
    pthread_mutex_init(&identity->mutex, NULL);
    if (tls_identity_reload(identity, error))
        return identity;
    tls_identity_free(identity);
    return NULL;
}

void tls_identity_free(struct tls_identity *identity)
{
    if (!identity)
        return;
    SSL_CTX_free(identity->context);
    pthread_mutex_destroy(&identity->mutex);
    free(identity);
}

SSL *tls_identity_new_connection(struct tls_identity *identity)
{
    pthread_mutex_lock(&identity->mutex);
    SSL *ssl = SSL_new(identity->context);
    pthread_mutex_unlock(&identity->mutex);
    INVARIANT(ssl != NULL);
    return ssl;
}

#include "net/node_trust.h"

#include <openssl/err.h>
#include <openssl/hmac.h>

#include "base/duration.h"
#include "base/invariant.h"
#include "base/memory.h"
#include "net/tls_files.h"

#define KEY_BYTES 32
#define CIPHER_NAME "TLS_AES_128_GCM_SHA256"
#define CIPHER_ID "\x13\x01"
#define SHARED_KEY_NAME "leat node"

struct node_trust {
    SSL_CTX *context;
    unsigned char shared_key[KEY_BYTES];
    unsigned char proof_key[KEY_BYTES];
    bool has_certificates;
    uint64_t certificate_expires_at_ms;
    uint64_t authority_expires_at_ms;
};

static void sign(const void *key, size_t key_size, const void *text, size_t text_size,
                 unsigned char out[static KEY_BYTES])
{
    INVARIANT(HMAC(EVP_sha256(), key, (int)key_size, text, text_size, out, NULL));
}

/* HKDF's extraction, salted with a label so that no two uses of the secret share a key. */
static void derive_key(const char *label, const char *secret, unsigned char key[static KEY_BYTES])
{
    sign(label, strlen(label), secret, strlen(secret), key);
}

static SSL_SESSION *new_keyed_session(SSL *ssl)
{
    const struct node_trust *trust = SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl));
    const SSL_CIPHER *cipher = SSL_CIPHER_find(ssl, (const unsigned char *)CIPHER_ID);
    SSL_SESSION *session = SSL_SESSION_new();
    INVARIANT(cipher && session &&
              SSL_SESSION_set1_master_key(session, trust->shared_key, KEY_BYTES) &&
              SSL_SESSION_set_cipher(session, cipher) &&
              SSL_SESSION_set_protocol_version(session, TLS1_3_VERSION));
    return session;
}

static int offer_shared_key(SSL *ssl, UNUSED const EVP_MD *digest, const unsigned char **name,
                            size_t *name_size, SSL_SESSION **session)
{
    *name = (const unsigned char *)SHARED_KEY_NAME;
    *name_size = strlen(SHARED_KEY_NAME);
    *session = new_keyed_session(ssl);
    return 1;
}

static int find_shared_key(SSL *ssl, const unsigned char *name, size_t name_size,
                           SSL_SESSION **session)
{
    bool is_ours = slice_is((struct slice){(const char *)name, name_size}, SHARED_KEY_NAME);
    *session = is_ours ? new_keyed_session(ssl) : NULL;
    return 1;
}

static SSL_CTX *new_context(void)
{
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    INVARIANT(context && SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
              SSL_CTX_set_ciphersuites(context, CIPHER_NAME));
    /* Every connection makes a new key exchange, whatever the system's OpenSSL settings allow. */
    SSL_CTX_clear_options(context, SSL_OP_ALLOW_NO_DHE_KEX);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
    /* An empty passphrase keeps OpenSSL from prompting for one. */
    SSL_CTX_set_default_passwd_cb_userdata(context, "");
    return context;
}

/* The file holds an old and a new CA while one replaces the other, so the last to expire counts. */
static uint64_t last_authority_expires_at_ms(SSL_CTX *context)
{
    STACK_OF(X509_OBJECT) *objects = X509_STORE_get0_objects(SSL_CTX_get_cert_store(context));
    uint64_t last_ms = 0;
    for (int i = 0; i < sk_X509_OBJECT_num(objects); i++) {
        uint64_t each_ms =
            tls_expires_at_ms(X509_OBJECT_get0_X509(sk_X509_OBJECT_value(objects, i)));
        last_ms = MAX(last_ms, each_ms);
    }
    return last_ms;
}

static bool load_files(struct node_trust *trust, const struct tls_files *files, struct error *error)
{
    SSL_CTX *context = trust->context;
    static const struct tls_files settings = {"security.cluster_tls_cert_file",
                                              "security.cluster_tls_key_file",
                                              "security.cluster_tls_ca_file"};
    if (!tls_files_load(context, files, &settings, error))
        return false;
    trust->certificate_expires_at_ms = tls_expires_at_ms(SSL_CTX_get0_certificate(context));
    trust->authority_expires_at_ms = last_authority_expires_at_ms(context);
    return true;
}

struct node_trust *node_trust_open(const char *secret, const struct tls_files *files,
                                   struct error *error)
{
    struct node_trust *trust = NEW(struct node_trust);
    trust->context = new_context();
    trust->has_certificates = files->cert && *files->cert;
    derive_key("leat node port: pre-shared key", secret, trust->shared_key);
    derive_key("leat node port: proof key", secret, trust->proof_key);
    if (!trust->has_certificates) {
        SSL_CTX_set_app_data(trust->context, trust);
        SSL_CTX_set_psk_use_session_callback(trust->context, offer_shared_key);
        SSL_CTX_set_psk_find_session_callback(trust->context, find_shared_key);
    } else if (!load_files(trust, files, error)) {
        node_trust_free(trust);
        return NULL;
    }
    return trust;
}

void node_trust_free(struct node_trust *trust)
{
    SSL_CTX_free(trust->context);
    OPENSSL_cleanse(trust, sizeof *trust);
    free(trust);
}

bool node_trust_has_certificates(const struct node_trust *trust)
{
    return trust->has_certificates;
}

struct node_port_expiry node_trust_expired(const struct node_trust *trust, uint64_t wall_ms)
{
    return (struct node_port_expiry){
        .certificate = trust->has_certificates && wall_ms >= trust->certificate_expires_at_ms,
        .authority = trust->has_certificates && wall_ms >= trust->authority_expires_at_ms,
    };
}

SSL *node_trust_new_connection(const struct node_trust *trust, enum node_role role)
{
    SSL *ssl = SSL_new(trust->context);
    INVARIANT(ssl != NULL);
    /* Without files, a dialler has no CA and so refuses any certificate, and an acceptor has no
     * certificate and so can only use the key. */
    if (role == NODE_DIALLER || trust->has_certificates)
        SSL_set_verify(ssl, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    if (role == NODE_DIALLER)
        SSL_set_connect_state(ssl);
    else
        SSL_set_accept_state(ssl);
    return ssl;
}

void node_trust_prove(const struct node_trust *trust, SSL *ssl, enum node_role role,
                      unsigned char proof[static NODE_PROOF_BYTES])
{
    const char *label = role == NODE_DIALLER ? "EXPORTER-leat-dialler" : "EXPORTER-leat-acceptor";
    unsigned char exported[KEY_BYTES];
    INVARIANT(SSL_export_keying_material(ssl, exported, sizeof exported, label, strlen(label), NULL,
                                         0, 0) == 1);
    sign(trust->proof_key, KEY_BYTES, exported, sizeof exported, proof);
}

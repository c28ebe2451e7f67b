#include "sim/cluster/api/papers.h"

#include <openssl/pem.h>
#include <stdio.h>
#include <sys/mman.h>

#include "auth/secrets.h"
#include "base/duration.h"
#include "sim/machine.h"
#include "support/jwt_signer.h"

#define DIGEST_CLASSES 32
#define BRIEF_STEP_MS 2000
#define LASTING_MS (MS_PER_HOUR * 24 * 3650)

_Static_assert(CLERKS_MAX < DIGEST_CLASSES, "each clerk has a class of its own");

struct memory_file {
    char path[32];
};

/* It is never closed. */
static FILE *open_memory_file(struct memory_file *file)
{
    int fd = memfd_create("papers", MFD_CLOEXEC);
    INVARIANT(fd >= 0);
    (void)snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", fd);
    return fdopen(fd, "w");
}

/* Certificates */

/* One for all. Unlike ECDSA's, its signatures have one size. */
static EVP_PKEY *tls_key(void)
{
    static EVP_PKEY *key;
    if (!key)
        key = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    return key;
}

static bool set_name(X509_NAME *name, const char *text)
{
    return X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, (const unsigned char *)text, -1, -1,
                                      0);
}

/* The server's is also the clients' CA. */
static X509 *new_certificate(const char *name)
{
    X509 *certificate = X509_new();
    INVARIANT(set_name(X509_get_subject_name(certificate), name) &&
              set_name(X509_get_issuer_name(certificate), "leat") &&
              ASN1_TIME_set_string(X509_getm_notBefore(certificate), "700101000000Z") &&
              ASN1_TIME_set_string(X509_getm_notAfter(certificate), "99991231235959Z") &&
              X509_set_pubkey(certificate, tls_key()) && X509_sign(certificate, tls_key(), NULL));
    return certificate;
}

struct tls_identity *papers_server_identity(void)
{
    static struct memory_file file;
    static struct tls_identity *identity;
    if (identity)
        return identity;
    X509 *certificate = new_certificate("leat");
    FILE *out = open_memory_file(&file);
    struct error error;
    INVARIANT(PEM_write_X509(out, certificate) &&
              PEM_write_PrivateKey(out, tls_key(), NULL, NULL, 0, NULL, NULL) && fflush(out) == 0);
    X509_free(certificate);
    identity = tls_identity_open((struct tls_files){file.path, file.path, file.path}, &error);
    INVARIANT(identity != NULL);
    return identity;
}

SSL *papers_new_client(size_t clerk)
{
    static SSL_CTX *context;
    static X509 *certificates[1 + CLERKS_MAX];
    if (!context)
        context = SSL_CTX_new(TLS_client_method());
    if (clerk && !certificates[clerk]) {
        char name[32];
        (void)snprintf(name, sizeof name, "clerk%zu", clerk);
        certificates[clerk] = new_certificate(name);
    }
    SSL *ssl = SSL_new(context);
    INVARIANT(!clerk || (SSL_use_certificate(ssl, certificates[clerk]) &&
                         SSL_use_PrivateKey(ssl, tls_key())));
    SSL_set_connect_state(ssl);
    return ssl;
}

/* JWTs */

static EVP_PKEY *jwt_key(bool is_spare)
{
    static EVP_PKEY *keys[2];
    if (!keys[is_spare])
        keys[is_spare] = EVP_EC_gen("P-256");
    return keys[is_spare];
}

const char *papers_key_set(bool has_spare_key)
{
    static struct memory_file files[2];
    struct memory_file *file = &files[has_spare_key];
    if (*file->path)
        return file->path;
    struct buffer keys = {0};
    put_jwk(&keys, jwt_key(false), ",\"kid\":\"main\"");
    if (has_spare_key) {
        buffer_put_char(&keys, ',');
        put_jwk(&keys, jwt_key(true), ",\"kid\":\"spare\"");
    }
    FILE *out = open_memory_file(file);
    INVARIANT(fprintf(out, "{\"keys\":[%s]}", buffer_text(&keys)) > 0 && fflush(out) == 0);
    buffer_free(&keys);
    return file->path;
}

uint64_t papers_brief_jwt_end_ms(size_t clerk)
{
    return MACHINE_WALL_START_MS + JWT_LEEWAY_MS + clerk * BRIEF_STEP_MS;
}

const char *papers_jwt(size_t clerk, enum jwt_kind kind)
{
    static struct buffer logins[1 + CLERKS_MAX][JWT_KINDS];
    struct buffer *login = &logins[clerk][kind];
    if (login->size)
        return buffer_text(login);
    bool is_spare = kind == JWT_OF_SPARE_KEY;
    uint64_t end_ms = papers_brief_jwt_end_ms(clerk) + (kind == JWT_BRIEF ? 0 : LASTING_MS);
    struct buffer header = {0};
    struct buffer claims = {0};
    struct buffer token = {0};
    buffer_printf(&header, "{\"alg\":\"ES256\",\"kid\":\"%s\"}", is_spare ? "spare" : "main");
    buffer_printf(&claims,
                  "{\"iss\":\"%s\",\"aud\":\"%s\",\"sub\":\"clerk%zu\",\"exp\":%" PRIu64 "}",
                  PAPERS_JWT_RULES.issuer, PAPERS_JWT_RULES.audience, clerk,
                  (end_ms - JWT_LEEWAY_MS) / MS_PER_SECOND);
    /* A node files its verdicts by digest, so no two may share a slot by chance. */
    do
        jwt_of(&token, jwt_key(is_spare), buffer_slice(&header), buffer_slice(&claims));
    while (digest_of(buffer_slice(&token)).bytes[0] % DIGEST_CLASSES != clerk);
    buffer_printf(login, "Bearer %s", buffer_text(&token));
    buffer_free(&header);
    buffer_free(&claims);
    buffer_free(&token);
    return buffer_text(login);
}

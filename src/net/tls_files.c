#include "net/tls_files.h"

#include <openssl/err.h>

#include "base/duration.h"

static bool fail(struct error *error, const char *setting, const char *path, const char *wanted)
{
    unsigned long code = ERR_peek_error();
    const char *reason = ERR_reason_error_string(code);
    ERR_clear_error();
    if (ERR_SYSTEM_ERROR(code))
        return error_set_system(error, ERR_GET_REASON(code), "%s: cannot read %s", setting, path);
    return error_set(error, "%s: %s is not %s (%s)", setting, path, wanted,
                     reason ? reason : "no reason given");
}

bool tls_files_load(SSL_CTX *context, const struct tls_files *paths,
                    const struct tls_files *settings, struct error *error)
{
    ERR_clear_error();
    if (SSL_CTX_use_certificate_chain_file(context, paths->cert) != 1)
        return fail(error, settings->cert, paths->cert, "a certificate in PEM");
    if (SSL_CTX_use_PrivateKey_file(context, paths->key, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return fail(error, settings->key, paths->key,
                    "the certificate's key, in PEM and without a passphrase");
    if (*paths->client_ca && SSL_CTX_load_verify_file(context, paths->client_ca) != 1)
        return fail(error, settings->client_ca, paths->client_ca, "certificates in PEM");
    /* So that the CA need not be a root. */
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
    ERR_clear_error();
    return true;
}

uint64_t tls_expires_at_ms(const X509 *certificate)
{
    struct tm expiry;
    if (!certificate || !ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &expiry))
        return 0;
    time_t seconds = timegm(&expiry);
    return seconds > 0 ? (uint64_t)seconds * MS_PER_SECOND : 0;
}

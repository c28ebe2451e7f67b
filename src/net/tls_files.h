/* tls_files.h: loads the certificates of either port into OpenSSL. */
#ifndef LEAT_NET_TLS_FILES_H
#define LEAT_NET_TLS_FILES_H
#include <openssl/ssl.h>

#include "net/tls.h"

/* `settings` has the name by which an error calls each file. The CA's path may be empty. */
bool tls_files_load(SSL_CTX *context, const struct tls_files *paths,
                    const struct tls_files *settings, struct error *error);
/* 0 for NULL, or a time that cannot be read. */
uint64_t tls_expires_at_ms(const X509 *certificate);
#endif

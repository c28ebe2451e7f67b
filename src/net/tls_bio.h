/* tls_bio.h: lets OpenSSL read and write through two functions of ours. */
#ifndef LEAT_NET_TLS_BIO_H
#define LEAT_NET_TLS_BIO_H
#include <openssl/bio.h>

/* Make each kind once: OpenSSL has few type numbers to give. */
BIO_METHOD *tls_bio_method_new(const char *name, int (*give)(BIO *, char *, size_t, size_t *),
                               int (*take)(BIO *, const char *, size_t, size_t *));
#endif

/* tls_identity.h: what tls.c needs of the certificate and its key. */
#ifndef LEAT_NET_TLS_IDENTITY_H
#define LEAT_NET_TLS_IDENTITY_H
#include <openssl/ssl.h>

#include "net/tls.h"

SSL *tls_identity_new_connection(struct tls_identity *identity);
#endif

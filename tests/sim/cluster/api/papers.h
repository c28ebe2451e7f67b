/* papers.h: certificates and JWTs. Each process makes its own at the first need, and keeps them.
 * Their sizes are fixed, so their random bytes do not change a seed's course. */
#ifndef LEAT_TESTS_CLUSTER_API_PAPERS_H
#define LEAT_TESTS_CLUSTER_API_PAPERS_H
#include <openssl/ssl.h>

#include "auth/jwt.h"
#include "net/tls.h"

#define CLERKS_MAX 24
#define PAPERS_JWT_RULES ((struct jwt_rules){"https://issuer.example", "leat"})

enum jwt_kind {
    JWT_LASTING,
    JWT_BRIEF,
    JWT_OF_SPARE_KEY,
    JWT_KINDS,
};

struct tls_identity *papers_server_identity(void);
/* With the certificate of that clerk, counted from 1, or with none for 0. */
SSL *papers_new_client(size_t clerk);

/* The path of a file. */
const char *papers_key_set(bool has_spare_key);
/* An Authorization header's value. */
const char *papers_jwt(size_t clerk, enum jwt_kind kind);
/* By a wall clock, and with the leeway. */
uint64_t papers_brief_jwt_end_ms(size_t clerk);
#endif

/* jwt.h: verifies JSON Web Tokens (RFC 7519) that are signed with RS256 or ES256. */
#ifndef LEAT_AUTH_JWT_H
#define LEAT_AUTH_JWT_H
#include "model/user_config.h"

#define JWT_BYTES_MAX (16 * KIB)
#define JWT_KEYS_MAX 64
#define JWT_LEEWAY_MS 5000 /* For the difference between two clocks. */

/* An issuer's public keys. They never change. Only the core thread retains and releases them. */
struct jwt_keys;

struct jwt_rules {
    const char *issuer;
    const char *audience;
};

struct jwt_claims {
    char subject[USER_NAME_MAX + 1];
    uint64_t expires_at_ms; /* With the leeway. */
    uint64_t
        key_fingerprint; /* Of the key that signed it: the same in any set that has that key. */
};

enum jwt_result { JWT_OK, JWT_UNKNOWN_KEY, JWT_REFUSED };

/* Reads a JWK Set (RFC 7517), and skips keys that serve neither algorithm. */
struct jwt_keys *jwt_keys_parse(struct slice jwks, struct error *error);
struct jwt_keys *jwt_keys_retain(struct jwt_keys *keys);
/* Takes NULL too. */
void jwt_keys_release(struct jwt_keys *keys);
bool jwt_keys_have(const struct jwt_keys *keys, uint64_t fingerprint);

/* `cause` gets static words, unless it is JWT_OK. */
enum jwt_result jwt_verify(const struct jwt_keys *keys, const struct jwt_rules *rules,
                           struct slice token, uint64_t now_ms, struct jwt_claims *claims,
                           const char **cause);
#endif

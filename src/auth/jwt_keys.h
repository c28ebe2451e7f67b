/* jwt_keys.h: what jwt.c needs of a key set. */
#ifndef LEAT_AUTH_JWT_KEYS_H
#define LEAT_AUTH_JWT_KEYS_H
#include <jansson.h>

#include "auth/jwt.h"

/* `key_id` is NULL to try every key of the algorithm. Each key serves only one. */
enum jwt_result jwt_keys_verify(const struct jwt_keys *keys, const char *algorithm,
                                const char *key_id, struct slice text, struct slice signature,
                                uint64_t *fingerprint);

/* Overwrites `out` with the bytes of unpadded base64url. */
bool jwt_decode(struct slice text, struct buffer *out);
bool jwt_text_is(const json_t *value, const char *text);
bool jwt_list_has(const json_t *list, const char *text);
#endif

/* secrets.h: makes and hashes passwords and tokens. Every use of libsodium for logins is here. */
#ifndef LEAT_AUTH_SECRETS_H
#define LEAT_AUTH_SECRETS_H
#include "base/buffer.h"

#define TOKEN_PREFIX "leat_"

/* A quick hash. It suits a secret that cannot be guessed, or one that stays in memory. */
struct digest {
    unsigned char bytes[32];
};

struct password_hash {
    char text[128];
};

struct secret_text {
    char text[72];
};

/* Call it before any of the others. */
void secrets_init(void);
/* In a time that does not depend on where they differ. */
bool secrets_equal(struct slice a, struct slice b);
/* Overwrites and frees what slice_copy gave. */
void secret_free(struct slice owner);
void secret_buffer_free(struct buffer *secret);

struct digest digest_of(struct slice secret);

static inline struct slice digest_bytes(const struct digest *digest)
{
    return (struct slice){(const char *)digest->bytes, sizeof digest->bytes};
}

/* These two take tens of milliseconds: not for the core thread. */
struct password_hash password_hash_of(struct slice password);
bool password_hash_matches(const struct password_hash *hash, struct slice password);
/* From its stored text. */
struct password_hash password_hash_from(struct slice text);

struct secret_text password_generate(void);
/* The prefix, the id, and 192 random bits. */
struct secret_text token_generate(uint64_t id);
/* False if it does not have a token's form. */
bool token_id_of(struct slice token, uint64_t *id);
#endif

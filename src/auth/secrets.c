#include "auth/secrets.h"

#include <openssl/crypto.h>
#include <sodium.h>
#include <stdio.h>

#include "base/invariant.h"
#include "model/topic_config.h"

/* Argon2id, at the least cost that OWASP advises. A hash names its own cost, so it can be raised.
 */
#define HASH_PASSES 2
#define HASH_MEMORY_BYTES (19 * MIB)
#define PASSWORD_RANDOM_BYTES 16
#define TOKEN_RANDOM_BYTES 24

_Static_assert(sizeof(struct password_hash) == crypto_pwhash_STRBYTES, "a hash must fit");

void secrets_init(void)
{
    INVARIANT(sodium_init() >= 0);
}

/* Every request's login passes through here, and OpenSSL compares faster than libsodium. */
bool secrets_equal(struct slice a, struct slice b)
{
    return a.size == b.size && (a.size == 0 || CRYPTO_memcmp(a.data, b.data, a.size) == 0);
}

void secret_free(struct slice owner)
{
    if (owner.size)
        sodium_memzero((char *)owner.data, owner.size);
    slice_free(owner);
}

void secret_buffer_free(struct buffer *secret)
{
    if (secret->data)
        sodium_memzero(secret->data, secret->capacity);
    buffer_free(secret);
}

struct digest digest_of(struct slice secret)
{
    struct digest digest;
    INVARIANT(crypto_generichash(digest.bytes, sizeof digest.bytes,
                                 (const unsigned char *)secret.data, secret.size, NULL, 0) == 0);
    return digest;
}

struct password_hash password_hash_of(struct slice password)
{
    struct password_hash hash;
    INVARIANT(crypto_pwhash_str_alg(hash.text, password.data, password.size, HASH_PASSES,
                                    HASH_MEMORY_BYTES, crypto_pwhash_ALG_ARGON2ID13) == 0);
    return hash;
}

bool password_hash_matches(const struct password_hash *hash, struct slice password)
{
    return password.size && crypto_pwhash_str_verify(hash->text, password.data, password.size) == 0;
}

struct password_hash password_hash_from(struct slice text)
{
    struct password_hash hash = {{0}};
    (void)snprintf(hash.text, sizeof hash.text, "%.*s", SLICE_PRINT(text));
    return hash;
}

static void append_random(struct secret_text *secret, size_t byte_count)
{
    unsigned char bytes[TOKEN_RANDOM_BYTES];
    size_t used = strlen(secret->text);
    randombytes_buf(bytes, byte_count);
    sodium_bin2hex(secret->text + used, sizeof secret->text - used, bytes, byte_count);
}

struct secret_text password_generate(void)
{
    struct secret_text password = {{0}};
    append_random(&password, PASSWORD_RANDOM_BYTES);
    return password;
}

struct secret_text token_generate(uint64_t id)
{
    struct secret_text token;
    (void)snprintf(token.text, sizeof token.text, TOKEN_PREFIX "%s", topic_id_format(id).digits);
    append_random(&token, TOKEN_RANDOM_BYTES);
    return token;
}

bool token_id_of(struct slice token, uint64_t *id)
{
    const size_t id_size = sizeof(struct topic_id_text) - 1;
    return slice_starts_with(token, SLICE(TOKEN_PREFIX)) &&
           topic_id_parse(slice_prefix(slice_after(token, strlen(TOKEN_PREFIX)), id_size), id);
}

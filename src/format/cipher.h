/* cipher.h: AES-256-GCM, which seals messages.
 *
 * libsodium's is the quickest for a new key with each short message, but needs the processor's
 * AES instructions. Where it lacks them, OpenSSL's makes the same bytes. */
#ifndef LEAT_FORMAT_CIPHER_H
#define LEAT_FORMAT_CIPHER_H
#include <stdbool.h>

#include "base/slice.h"

#define CIPHER_KEY_BYTES 32
#define CIPHER_NONCE_BYTES 12
#define CIPHER_TAG_BYTES 16

struct cipher {
    const unsigned char *key;
    const char *nonce;
    struct slice bound; /* Is authenticated, and not stored. */
    bool is_portable;   /* Uses OpenSSL on any processor. */
};

/* In place. The tag follows the text, so there must be room for it. */
void cipher_seal(const struct cipher *cipher, char *text, size_t size);
/* `sealed` ends with its tag. False if anything was changed. */
bool cipher_open(const struct cipher *cipher, struct slice sealed, char *text);

#endif

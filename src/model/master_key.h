/* master_key.h: the secret under which data keys are stored, and what is derived from it. */
#ifndef LEAT_MODEL_MASTER_KEY_H
#define LEAT_MODEL_MASTER_KEY_H
#include "base/buffer.h"
#include "base/slice.h"

#define SECRET_BYTES_MIN 32
#define KEY_BYTES 32
#define WRAPPED_KEY_BYTES (KEY_BYTES + 16)

struct master_key {
    uint64_t id; /* Tells it from another, and gives nothing away. 0 if there is none. */
    unsigned char wrapping[KEY_BYTES];
    unsigned char naming[16];
};

/* Appends the bytes of a secret in hex or base64. False if it is neither, or too short. */
bool secret_decode(struct slice text, struct buffer *bytes);
/* A key for one purpose, which tells nothing of the secret or of those for other purposes. */
void secret_derive(struct slice bytes, const char *purpose, void *key, size_t size);
bool master_key_parse(struct slice text, struct master_key *master);
/* Why a node whose master key has that id cannot use the data keys. */
const char *master_key_fault(uint64_t id);

#endif

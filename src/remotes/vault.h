/* vault.h: seals remotes' passwords with AES-256-GCM, under a key from the cluster secret. A sealed
 * one opens only for the name, id, URL, username and CA that it was sealed with. */
#ifndef LEAT_REMOTES_VAULT_H
#define LEAT_REMOTES_VAULT_H
#include "model/master_key.h"
#include "model/remote_config.h"

#define FINGERPRINT_DIGITS 12

struct vault_key {
    uint64_t version; /* Of 32 bits; 0 if there is no such key. */
    unsigned char sealing[KEY_BYTES];
    unsigned char printing[KEY_BYTES];
};

struct vault {
    struct vault_key current;
    struct vault_key previous;
};

/* A secret that is too weak gives no key. */
void vault_init(struct vault *vault, const char *secret, const char *previous_secret);
/* Sets the remote's sealed password, fingerprint and key version, which then point into `bytes`. */
void vault_seal(const struct vault *vault, struct remote_config *remote, struct slice password,
                struct buffer *bytes);
bool vault_open(const struct vault *vault, const struct remote_config *remote,
                struct buffer *password);

#endif

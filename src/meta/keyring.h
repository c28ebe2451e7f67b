/* keyring.h: the data keys of encrypted topics, wrapped by the master key.
 *
 * Every node has all of them, so a sealed record can be copied anywhere as it is, and one erase
 * reaches all its copies. Consensus rewrites its log after each, which leaves no trace of the key.
 */
#ifndef LEAT_META_KEYRING_H
#define LEAT_META_KEYRING_H
#include "base/array.h"
#include "base/number_map.h"
#include "meta/command.h"
#include "meta/refusal.h"
#include "model/master_key.h"

#define KEYRING_KEYS_MAX ((size_t)1000000)

struct data_key {
    uint64_t id;   /* Random. Records name it by this. */
    uint64_t ring; /* A keyed hash of its topic's name, */
    uint64_t name; /* and of the message key under that. */
    unsigned char wrapped[WRAPPED_KEY_BYTES];

    /* Only in memory, once it has been used. */
    unsigned char secret[KEY_BYTES];
    bool is_unwrapped;
};

/* A zeroed one is empty. */
struct keyring {
    ARRAY(struct data_key) keys;
    struct number_map by_id; /* These two give indexes. */
    struct number_map by_name;
    uint64_t master_id; /* Of its keys. */
    /* Rises with each addition. A key that a node lacks was erased only if it has come as far. */
    uint64_t serial;
    uint64_t erasures;
    size_t last_erased; /* How many keys the last command of that kind destroyed. */
};

/* These two give NULL if there is none. */
struct data_key *keyring_get(const struct keyring *keyring, uint64_t id);
struct data_key *keyring_find(const struct keyring *keyring, uint64_t name);
/* After damage that no other node can mend, so that no reader waits for a key that was lost. */
void keyring_give_up_lost(struct keyring *keyring, uint64_t wall_ms);
void keyring_free(struct keyring *keyring);

/* For the list of a META_ADD_KEYS. */
void keyring_put_key(struct buffer *list, const struct data_key *key);
bool keyring_check(const struct keyring *keyring, const struct meta_command *command,
                   struct meta_refusal *refusal);
void keyring_apply(struct keyring *keyring, const struct meta_command *command);
void keyring_snapshot(const struct keyring *keyring,
                      void (*emit)(void *context, const struct meta_command *command),
                      void *context);

#endif

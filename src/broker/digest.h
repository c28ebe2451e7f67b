/* digest.h: hashes of users' keys and ids, under a secret of this process. */
#ifndef LEAT_BROKER_DIGEST_H
#define LEAT_BROKER_DIGEST_H
#include "format/record.h"

struct broker;

struct hash128 {
    uint64_t low; /* Never 0. */
    uint64_t high;
};

const struct hash128 *digest_secret(struct broker *broker);
struct hash128 digest_under(const struct hash128 *secret, struct slice bytes);
uint64_t digest_of_key(struct broker *broker, struct slice key);
/* Of its id and its key. It has 128 bits, since a collision would cost a message. */
struct hash128 digest_of_id(struct broker *broker, const struct record *record);

#endif

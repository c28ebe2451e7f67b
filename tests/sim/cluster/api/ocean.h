/* ocean.h: a remote cluster, and the way there. Requests overtake each other, outlive their
 * senders, and are lost before or after they were applied. The remote loses power. */
#ifndef LEAT_TESTS_CLUSTER_API_OCEAN_H
#define LEAT_TESTS_CLUSTER_API_OCEAN_H
#include "sim/cluster/api/outpost.h"

#define OCEAN_URL "https://192.0.2.7"
#define OCEAN_USER "copier"
#define OCEAN_PASSWORD "a-password-of-enough-bytes"

struct harbour {
    struct way_out way_out;
    struct site *site;
};

struct ocean {
    struct outpost *remote; /* It has the read-only topic "orders", and the user above. */
    struct harbour harbours[SITES_MAX];
    ARRAY(struct crossing *) crossings;
    uint64_t fault_odds; /* One request in so many, or 0. */
};

void ocean_add(struct world *world);
void ocean_free(struct ocean *ocean);
/* Does what is due. Returns when more is. */
uint64_t ocean_step(struct world *world);
#endif

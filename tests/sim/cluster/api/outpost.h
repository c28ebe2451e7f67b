/* outpost.h: another cluster, of one real node. It runs only while it is asked something. */
#ifndef LEAT_TESTS_CLUSTER_API_OUTPOST_H
#define LEAT_TESTS_CLUSTER_API_OUTPOST_H
#include "sim/cluster/api/front.h"
#include "sim/cluster/world.h"

struct outpost {
    const struct world *world;
    struct machine machine;
    struct cluster_options options;
    struct front *front;
};

/* Its wall clock is ahead of all that the world's have shown. */
struct outpost *outpost_new(struct world *world, const char *name);
void outpost_free(struct outpost *outpost);
/* The power fails during one of its next writes. It is back at once. */
void outpost_threaten(struct outpost *outpost);
void outpost_restart(struct outpost *outpost);
void outpost_step(struct outpost *outpost);
/* Returns when the request has ended. */
void outpost_ask(struct outpost *outpost, struct web_request *request);
/* As root. Fails the seed unless the answer is a 2xx. `answer` is overwritten, or NULL. */
void outpost_order(struct outpost *outpost, const char *method, const char *target,
                   const char *body, struct buffer *answer);
#endif

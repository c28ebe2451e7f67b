/* nemesis.h: does the faults of a mix that is drawn for each seed, none waiting for the last. */
#ifndef LEAT_TESTS_CLUSTER_NEMESIS_H
#define LEAT_TESTS_CLUSTER_NEMESIS_H
#include "sim/cluster/image.h"

/* What a disk may lose of what it had synced. Each includes those before it. */
enum decay {
    DECAY_NONE,
    DECAY_WHOLE, /* All of it, or the metadata. The node then knows. */
    DECAY_ANY,   /* Any part, noticed or not. */
};

#define NEMESIS_FAULTS_MAX 32

struct nemesis {
    struct world *world;
    uint64_t weights[NEMESIS_FAULTS_MAX];
    uint64_t total_weight;
    struct site *unlucky; /* Only its disk decays, since two that lie at once may lose messages. */
    struct image image;   /* Of that disk, if it has paths. */
    struct buffer old_metadata; /* Of that disk too, or empty. */
    unsigned old_dismissals;    /* The site's, when that was copied. */
};

/* Leaves out about half of the faults, so that the others meet more often. Those that need
 * just this decay take turns at being the most frequent. */
struct nemesis nemesis_draw(struct world *world, enum decay decay, uint64_t turn);
void nemesis_free(struct nemesis *nemesis);
void nemesis_strike(struct nemesis *nemesis);
/* Ends some of the faults. */
void nemesis_relent(struct nemesis *nemesis);
#endif

/* harms.h: the faults that a nemesis draws from. */
#ifndef LEAT_TESTS_CLUSTER_HARMS_H
#define LEAT_TESTS_CLUSTER_HARMS_H
#include "sim/cluster/nemesis.h"
#include "sim/cluster/watch.h"

struct harm {
    /* Returns whether it has struck. */
    bool (*strike)(struct nemesis *nemesis, struct site *site);
    enum sight sight;
    enum decay decay;
    enum feature feature; /* That it needs, or 0. */
};

extern const struct harm harms[];
extern const size_t harm_count;
#endif

/* sim_objects.h: an object store in memory behind struct objects. It is for one thread. */
#ifndef LEAT_TESTS_SIM_OBJECTS_H
#define LEAT_TESTS_SIM_OBJECTS_H
#include "base/array.h"
#include "store/objects.h"
#include "support/prng.h"

struct sim_object {
    struct path name;
    struct slice bytes;
};

struct sim_objects {
    struct objects objects;
    struct prng prng;
    ARRAY(struct sim_object) stored; /* By name. */
    /* One call in so many fails, before or after its effect; or none, for 0. The put of a new name
     * may also claim success, and store nothing or other bytes. */
    uint64_t fault_odds;
    uint64_t false_successes;
};

void sim_objects_init(struct sim_objects *store, uint64_t seed);
void sim_objects_free(struct sim_objects *store);
#endif

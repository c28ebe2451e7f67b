/* backups.h: `leat backup` on the world, through its faults, and `leat restore` into an outpost. */
#ifndef LEAT_TESTS_CLUSTER_API_BACKUPS_H
#define LEAT_TESTS_CLUSTER_API_BACKUPS_H
#include "sim/cluster/api/outpost.h"

struct backups {
    struct sim_disk *disk; /* Has the folder. */
    uint64_t began_tick;   /* Of the last run that succeeded, or 0. */
    uint64_t ended_tick;   /* Of the last run, which may have got further than it said. */
    /* The two ways in which that run warned that it leaves messages out. */
    bool was_silent[SITES_MAX];
    bool met_damage;
};

/* Happens between the requests of a run. */
struct turmoil {
    /* Gets the next request's target. False once it has ended all faults. */
    bool (*stir)(struct turmoil *turmoil, struct slice target);
    bool spares_the_run; /* Else that may be killed, and lose power. */
};

void backups_add(struct world *world);
void backups_free(struct backups *backups);
/* Without `turmoil` it must succeed. */
void backups_run(struct world *world, struct turmoil *turmoil);
/* Goes on after the outpost's power cuts and its own. */
struct outpost *backups_restore(struct world *world);
/* In backups_audit.c. Restores the folder, and holds that against what the clients were told. */
void backups_audit(struct world *world);
#endif

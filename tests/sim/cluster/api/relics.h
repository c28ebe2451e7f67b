/* relics.h: a topic that begins with one copy, and whose records are damaged wherever they lie.
 * That may cost those records, and nothing else. The shop's errands carry its requests. */
#ifndef LEAT_TESTS_CLUSTER_API_RELICS_H
#define LEAT_TESTS_CLUSTER_API_RELICS_H
#include "sim/cluster/world.h"

#define RELIC_PARTITIONS 2

struct relic {
    bool is_accepted;
    bool is_placed;
    uint64_t partition;
    uint64_t offset;
    bool is_damaged; /* In some copy. */
    bool was_delivered;
    bool was_replayed; /* Or found to be gone. */
};

struct relics {
    uint64_t topic_id;       /* 0 until it is made. */
    ARRAY(struct relic) all; /* By serial, from 1. */
    bool has_damage;
    bool was_reported; /* A node has logged damage. */
    bool is_draining;
};

void relics_add(struct world *world);
void relics_free(struct relics *relics);
void relics_act(struct site *site);
/* Flips a byte of one in that node's segments. False if they have none. */
bool relics_damage(struct site *site);
/* Before its process ends. */
void relics_note_log(struct site *site);
bool relics_has_accepted(const struct relics *relics, uint32_t partition);
/* Before the cluster can come to rest, since a damaged record holds up its partition's move. */
void relics_audit_and_delete(struct world *world);
#endif

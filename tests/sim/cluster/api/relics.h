/* relics.h: a topic that begins with one copy, and whose records are damaged wherever they lie.
 * That may cost those records, and nothing else. The shop's errands carry its requests. */
#ifndef LEAT_TESTS_CLUSTER_API_RELICS_H
#define LEAT_TESTS_CLUSTER_API_RELICS_H
#include "sim/cluster/world.h"

#define RELICS_NAME "relics"
#define RELICS_TOPIC "/v1/topics/" RELICS_NAME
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

/* What a node has logged. */
struct relic_skip {
    uint64_t partition;
    uint64_t offset;
    uint64_t count;
};

struct relics {
    uint64_t topic_id;       /* 0 until it is made. */
    ARRAY(struct relic) all; /* By serial, from 1. */
    uint64_t damaged_count;
    ARRAY(struct relic_skip) skips;
    bool is_draining;
};

void relics_add(struct world *world);
void relics_free(struct relics *relics);
struct relic *relics_get(const struct relics *relics, uint64_t serial);
bool relics_has_accepted(const struct relics *relics, uint32_t partition);
/* These two fail the seed unless it is whole. The second takes a message in JSON. */
struct relic *relics_recognize(const struct relics *relics, struct slice payload);
struct relic *relics_identify(const struct relics *relics, struct slice message);
/* NULL unless that node knows it. */
const struct topic_config *relics_find_topic(const struct site *site);
void relics_act(struct site *site);
void relics_consume(struct site *site, int count);

/* In relics_damage.c. False if that node's segments have none. */
bool relics_damage(struct site *site);

/* In relics_audit.c. */
/* Before its process ends. */
void relics_note_log(struct site *site);
/* Before the cluster can come to rest, since a damaged record holds up its partition's move. */
void relics_audit_and_delete(struct world *world);
#endif

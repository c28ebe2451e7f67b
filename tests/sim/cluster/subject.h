/* subject.h: the replicated partition that a scenario is about. */
#ifndef LEAT_TESTS_CLUSTER_SUBJECT_H
#define LEAT_TESTS_CLUSTER_SUBJECT_H
#include "sim/cluster/world.h"

struct subject {
    struct world *world;
    struct family *family;
    struct ledger_partition *known;
    struct partition_id id;
    /* As they were when it was picked. */
    struct site *leader;
    struct site *followers[COPIES_MAX];
    size_t follower_count;
    uint32_t floor; /* For the level `all`. */
    uint32_t epoch;
};

/* A world whose operator leaves partitions, copies and members alone. */
struct world *subject_world(uint64_t seed, struct recipe recipe);
/* One of a source's, once all copies of all partitions are in sync. */
struct subject subject_pick(struct world *world);
/* As world_catalogue has it; or NULL. */
const struct placement *subject_placement(const struct subject *subject);
/* STANDING_NEW if it has no copy, and STANDING_COUNT if no node can tell. */
enum standing subject_standing(const struct subject *subject, const struct site *site);
/* For world_run_until: whether a node has taken writes in a later epoch. */
bool subject_has_successor(void *subject);
/* Through that node, if it serves. */
void subject_produce(const struct subject *subject, struct site *site, enum acks level);
/* Produces, and stops at the very step that answers: the followers do not know of the commit. */
void subject_await_202(const struct subject *subject);
/* Keeps it in use until that follower has left the in-sync set. */
void subject_await_lag(const struct subject *subject, const struct site *follower);
/* Consumes through that node, if it serves, and acks some leases. */
void subject_consume(const struct subject *subject, struct site *site);
void subject_consume_at_leader(const struct subject *subject, int rounds, uint64_t rest_ms);
/* Produces and consumes through any node, every few milliseconds. */
void subject_use(const struct subject *subject, uint64_t ms);
#endif

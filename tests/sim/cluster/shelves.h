/* shelves.h: topics whose closed segments are rewritten, and all that was sent to them.
 * Each has one partition. Whether packs are compressed is drawn for each node. */
#ifndef LEAT_TESTS_CLUSTER_SHELVES_H
#define LEAT_TESTS_CLUSTER_SHELVES_H
#include "sim/cluster/world.h"

#define SHELF_KEYS 64
#define SHELF_CEILING_BYTES (24 * KIB)

enum shelf_kind {
    SHELF_PLAIN,
    SHELF_COMPACTED,
    SHELF_OFFLOADED,
    SHELF_BOUNDED, /* Offloaded, and trimmed at a ceiling or by age. */
    SHELF_KINDS,
};

/* A message. Its bytes follow from this and its index. */
struct ware {
    enum shelf_kind shelf;
    unsigned key;
    uint32_t size;
    bool is_tombstone;
    bool is_accepted;
    bool is_refused;
    uint64_t delivered_tick; /* The last time; or 0. */
    uint64_t key_id;         /* Of its data key, or 0. */
    uint64_t sent_ms;        /* As clocks_start_ms counts. */
    bool is_placed;
    uint64_t offset; /* Until it is placed, the least that it can have. */
};

struct shelf {
    struct topic_config config;
    bool is_deleted;
    uint64_t known_end;
    uint64_t seek_tick; /* All must be delivered anew after that. */
    ARRAY(struct receipt_handle) handles;
};

struct shelves {
    struct shelf items[SHELF_KINDS];
    ARRAY(struct ware) wares;
};

/* With `founder_count` 1 and no copies, it has a single node. */
struct world *shelves_world(uint64_t seed, struct recipe recipe);
/* Runs until its topics are made. */
void shelves_add(struct world *world);
void shelves_free(struct shelves *shelves);
struct partition_id shelves_id(const struct world *world, enum shelf_kind kind);
/* NULL while no node can tell. */
struct site *shelves_owner(struct world *world, enum shelf_kind kind);
struct shelf_key {
    char text[12];
};
struct shelf_key shelves_key(unsigned key);
/* The record points into `bytes`. */
struct record shelves_record(const struct shelves *shelves, size_t index, struct buffer *bytes);
/* The record must be one that was sent, and must never have stood elsewhere. It may be sealed. */
struct ware *shelves_recognize(struct shelves *shelves, enum shelf_kind kind, uint64_t offset,
                               const struct record *record);

/* In shelves_clients.c. */
void shelves_act(struct site *site);
/* Acks what was delivered before. */
void shelves_consume(struct site *site, enum shelf_kind kind);
/* Consumes from a full shelf, for which this or another node holds messages. */
void shelves_make_room(struct site *site);

/* In shelves_audit.c. Needs a cluster at rest. Drains the shelves, and checks every copy. */
void shelves_audit(struct world *world);
#endif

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
    SHELF_BOUNDED, /* Offloaded, and trimmed at a ceiling. */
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
    bool was_delivered;
    bool is_placed;
    uint64_t offset; /* Until it is placed, the least that it can have. */
};

struct shelf {
    struct topic_config config;
    bool is_deleted;
    uint64_t known_end;
    ARRAY(struct receipt_handle) handles;
};

struct shelves {
    struct shelf items[SHELF_KINDS];
    ARRAY(struct ware) wares;
};

/* With `founder_count` 1 and no copies, it has a single node. */
struct world *shelves_world(uint64_t seed, struct recipe recipe);
void shelves_free(struct shelves *shelves);
struct partition_id shelves_id(const struct world *world, enum shelf_kind kind);
/* NULL while no node can tell. */
struct site *shelves_owner(struct world *world, enum shelf_kind kind);
/* The record points into `bytes`. */
struct record shelves_record(const struct shelves *shelves, size_t index, struct buffer *bytes);
/* The record must be one that was sent, and must never have stood elsewhere. */
struct ware *shelves_recognize(struct shelves *shelves, enum shelf_kind kind, uint64_t offset,
                               const struct record *record);

/* In shelves_clients.c. */
void shelves_act(struct site *site);
/* Acks what was delivered before. */
void shelves_consume(struct site *site, enum shelf_kind kind);

/* In shelves_audit.c. */
/* Whether that node's files and objects give every offset of its copy. */
bool shelves_copy_is_whole(struct site *site, enum shelf_kind kind);
/* Heals, checks every copy, cuts all power, checks again, and frees the world. */
void shelves_audit_and_end(struct world *world);
#endif

/* load.h: the batches of several produces for one partition, and how those produces end. */
#ifndef LEAT_GATEWAY_LOAD_H
#define LEAT_GATEWAY_LOAD_H
#include "gateway/parcel.h"

/* One batch. */
struct load_part {
    struct produce_command *command; /* NULL once that has been told that it is in doubt. */
    uint32_t index;                  /* Among the command's. */
    uint32_t records;
    size_t bytes;
    uint64_t since_ms;
    uint64_t deadline_ms;
    enum acks level;
    bool has_ids;
};

/* A zeroed one is empty. */
struct load {
    struct buffer batches;
    ARRAY(struct load_part) parts;
    uint64_t deadline_ms; /* No part's is earlier. */
};

void load_add(struct gateway *gateway, struct load *load, struct load_part part, const char *bytes);
/* Moves the oldest parts to an empty load: `bytes` worth of one level, and at least one. */
void load_take(struct load *from, struct load *to, size_t bytes);
uint64_t load_records(const struct load *load);
/* Empties it. A command is done with its last part. `parcel` is NULL unless that has stored it. */
void load_end(struct gateway *gateway, struct load *load, enum broker_result result,
              const struct parcel *parcel);
/* Takes out the parts whose time is up, as never sent. True if there were any. */
bool load_drop_late(struct gateway *gateway, struct load *load, uint64_t now_ms);
/* Refuses the parts that have ids, for which the owner has no room. */
void load_drop_ids(struct gateway *gateway, struct load *load);
/* Ends their produces as in doubt, and keeps their batches. True if nobody waits for it now. */
bool load_abandon_late(struct gateway *gateway, struct load *load, uint64_t now_ms);
uint64_t load_deadline_ms(const struct load *load);
void load_free(struct load *load);
#endif

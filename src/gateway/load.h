/* load.h: the batches of several produces for one partition, and how those produces end. */
#ifndef LEAT_GATEWAY_LOAD_H
#define LEAT_GATEWAY_LOAD_H
#include "gateway/gateway.h"

/* One batch. */
struct load_part {
    struct produce_command *command;
    uint32_t index; /* Among the command's. */
    uint32_t records;
    size_t bytes;
    uint64_t since_ms;
};

/* A zeroed one is empty. */
struct load {
    struct buffer batches;
    ARRAY(struct load_part) parts;
};

void load_add(struct gateway *gateway, struct load *load, struct load_part part, const char *bytes);
/* Moves the oldest parts to an empty load: `bytes` worth, and at least one. */
void load_take(struct load *from, struct load *to, size_t bytes);
uint64_t load_records(const struct load *load);
/* Empties it. A command is done with its last part. `first_offset` may be NEVER. */
void load_end(struct gateway *gateway, struct load *load, enum broker_result result,
              uint64_t first_offset);
void load_free(struct load *load);
#endif

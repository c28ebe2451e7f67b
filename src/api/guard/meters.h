/* meters.h: what each user and each namespace is using of this node. None of it is stored. */
#ifndef LEAT_API_GUARD_METERS_H
#define LEAT_API_GUARD_METERS_H
#include "api/guard/identities.h"
#include "base/bucket.h"
#include "base/list.h"

/* The kinds of slow work in which users take turns. */
enum line { LINE_DECODING, LINE_CHECKING, LINE_HASHING, LINE_COUNT };

struct meter {
    uint64_t id; /* The user's or the namespace's. */
    size_t holders;
    uint64_t connections;
    uint64_t refusals;
    struct {
        uint64_t rate; /* That `allowance` is measured by. */
        struct bucket allowance;
        uint64_t bytes;
    } traffic[TRAFFIC_KINDS];
    uint64_t owed_bytes; /* Scratch, while one request is judged. */

    /* Of a user. */
    struct list consumes; /* Calls that may be waiting. */
    uint64_t turns[LINE_COUNT];

    /* Of a namespace. */
    uint64_t stored_bytes;
    uint64_t measured_ms;
};

struct meters {
    struct sorted_set by_id;
};

void meters_init(struct meters *meters);
void meters_free(struct meters *meters);
/* NULL if there is none yet. */
struct meter *meters_find(const struct meters *meters, uint64_t id);
struct meter *meters_ensure(struct meters *meters, uint64_t id);
/* It lasts until its connections have left it. */
void meters_remove(struct meters *meters, uint64_t id);

/* Counts a connection for `meter` in place of `*counted`. Either may be NULL. */
void meter_move_connection(struct meter **counted, struct meter *meter);
#endif

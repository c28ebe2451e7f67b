/* meters.h: what each user and each namespace is using. None of it is stored. */
#ifndef LEAT_API_GUARD_METERS_H
#define LEAT_API_GUARD_METERS_H
#include "api/guard/identities.h"
#include "base/bucket.h"
#include "base/list.h"

/* The kinds of slow work in which users take turns. */
enum line { LINE_DECODING, LINE_CHECKING, LINE_HASHING, LINE_RESOLVING, LINE_COUNT };

struct meter_use {
    const struct peer *peer;
    uint64_t connections;
    uint64_t stored_bytes;
    uint64_t heard_ms;
};

struct meter {
    uint64_t id; /* The user's or the namespace's. */
    size_t holders;
    uint64_t connections;
    uint64_t refusals;
    struct {
        uint64_t rate; /* That `allowance` is measured by. */
        struct bucket allowance;
        uint64_t untold_ns; /* Charged here, and not on the other nodes yet. */
        uint64_t bytes;
    } traffic[TRAFFIC_KINDS];
    uint64_t owed_bytes;   /* Scratch, while one request is judged. */
    uint64_t copied_bytes; /* Likewise: what all copies of that would take. */
    struct meter_use told; /* To the other nodes. */
    ARRAY(struct meter_use) remote;

    /* Of a user. */
    struct list consumes; /* Calls that may be waiting. */
    uint64_t turns[LINE_COUNT];

    /* Of a namespace. */
    uint64_t stored_bytes; /* On all nodes. */
    uint64_t measured_ms;
    bool is_measured;
    uint64_t own_bytes;
};

struct meters {
    struct sorted_set by_id;
    bool has_news; /* For the other nodes, which are told at one of these times. */
    uint64_t news_ms;
    uint64_t all_ms;
};

void meters_init(struct meters *meters);
void meters_free(struct meters *meters);
/* NULL if there is none yet. */
struct meter *meters_find(const struct meters *meters, uint64_t id);
struct meter *meters_ensure(struct meters *meters, uint64_t id);
/* It lasts until its connections have left it. */
void meters_remove(struct meters *meters, uint64_t id);

/* A debt does not outlive the rate that it was run up under. */
struct bucket *meter_allowance(struct meter *meter, enum traffic_kind kind, uint64_t rate);
/* Counts a connection for `meter` in place of `*counted`. Either may be NULL. */
void meter_move_connection(struct meter **counted, struct meter *meter);
#endif

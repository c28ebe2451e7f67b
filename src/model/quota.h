/* quota.h: how much of the broker one user, or all callers of one namespace, may take. */
#ifndef LEAT_MODEL_QUOTA_H
#define LEAT_MODEL_QUOTA_H
#include <stdbool.h>
#include <stdint.h>

/* Stored by number: add new ones at the end. */
enum quota_kind { QUOTA_PRODUCE_RATE, QUOTA_CONSUME_RATE, QUOTA_CONNECTIONS, QUOTA_KINDS };

/* Their fields in the API. */
#define QUOTA_NAMES "produce_bytes_per_second", "consume_bytes_per_second", "max_connections"

struct quota {
    uint64_t limits[QUOTA_KINDS]; /* 0 is none. */
};

static inline const char *quota_name(enum quota_kind kind)
{
    static const char *const names[QUOTA_KINDS] = {QUOTA_NAMES};
    return names[kind];
}

static inline bool quota_is_set(const struct quota *quota)
{
    return quota->limits[QUOTA_PRODUCE_RATE] || quota->limits[QUOTA_CONSUME_RATE] ||
           quota->limits[QUOTA_CONNECTIONS];
}
#endif

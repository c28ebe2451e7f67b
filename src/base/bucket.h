/* bucket.h: a token bucket, kept as the time at which it is full again. Amounts are measured in the
 * time that it takes to regain them. A zeroed one is full. */
#ifndef LEAT_BASE_BUCKET_H
#define LEAT_BASE_BUCKET_H
#include <stdint.h>

#include "base/duration.h"
#include "base/macros.h"

struct bucket {
    uint64_t full_at_ns;
};

/* How much is missing from it. That exceeds its capacity if it was overdrawn. */
static inline uint64_t bucket_debt_ns(const struct bucket *bucket, uint64_t now_ns)
{
    return bucket->full_at_ns > now_ns ? bucket->full_at_ns - now_ns : 0;
}

/* How long until it holds `cost_ns`, or is full if it can never hold that much. */
static inline uint64_t bucket_wait_ns(const struct bucket *bucket, uint64_t now_ns,
                                      uint64_t cost_ns, uint64_t capacity_ns)
{
    uint64_t needed_ns = bucket_debt_ns(bucket, now_ns) + MIN(cost_ns, capacity_ns);
    return needed_ns > capacity_ns ? needed_ns - capacity_ns : 0;
}

static inline void bucket_take(struct bucket *bucket, uint64_t now_ns, uint64_t cost_ns)
{
    bucket->full_at_ns = MAX(bucket->full_at_ns, now_ns) + cost_ns;
}

static inline void bucket_give_back(struct bucket *bucket, uint64_t cost_ns)
{
    bucket->full_at_ns -= MIN(bucket->full_at_ns, cost_ns);
}
#endif

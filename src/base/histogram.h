/* histogram.h: durations in fixed buckets, for metrics. A zeroed one is empty. */
#ifndef LEAT_BASE_HISTOGRAM_H
#define LEAT_BASE_HISTOGRAM_H
#include <stdint.h>

#define HISTOGRAM_BOUNDS 12

struct histogram {
    uint64_t buckets[HISTOGRAM_BOUNDS]; /* Not cumulative. Longer durations are only in `count`. */
    uint64_t count;
    uint64_t sum_us;
};

/* The inclusive upper bound of each bucket. */
extern const uint64_t histogram_bounds_us[HISTOGRAM_BOUNDS];

void histogram_observe(struct histogram *histogram, uint64_t duration_us);
#endif

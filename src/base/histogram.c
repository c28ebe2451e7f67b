#include "base/histogram.h"

const uint64_t histogram_bounds_us[HISTOGRAM_BOUNDS] = {
    250, 500, 1000, 2500, 5000, 10000, 25000, 100000, 250000, 1000000, 5000000, 15000000,
};

void histogram_observe(struct histogram *histogram, uint64_t duration_us)
{
    histogram->count++;
    histogram->sum_us += duration_us;
    for (int i = 0; i < HISTOGRAM_BOUNDS; i++) {
        if (duration_us <= histogram_bounds_us[i]) {
            histogram->buckets[i]++;
            return;
        }
    }
}

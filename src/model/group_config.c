#include "model/group_config.h"

#include "base/macros.h"

uint64_t retry_delay_ms(const struct retry_policy *retry, uint32_t deliveries, uint64_t random)
{
    double most_ms = (double)retry->max_ms;
    double delay_ms = (double)retry->initial_ms;
    double factor = (double)retry->multiplier / PER_MILLE;
    /* By squaring, as a count may be in the billions. */
    for (uint32_t power = deliveries - (deliveries > 0); power && delay_ms < most_ms; power /= 2) {
        if (power % 2)
            delay_ms *= factor;
        factor = MIN(factor * factor, most_ms);
    }
    double swing = (double)(random % (2 * PER_MILLE + 1)) / PER_MILLE - 1;
    delay_ms = MIN(delay_ms, most_ms) * (1 + swing * retry->jitter / PER_MILLE);
    return (uint64_t)MIN(delay_ms, most_ms);
}

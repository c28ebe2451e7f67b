/* timers.h: deadlines in a heap. Setting, moving and cancelling one cost O(log n). */
#ifndef LEAT_BASE_TIMERS_H
#define LEAT_BASE_TIMERS_H
#include <stdint.h>

#include "base/array.h"

/* Lives inside what it times. Start with {.fire = ...}. */
struct timer {
    void (*fire)(struct timer *timer);
    uint64_t deadline_ms;
    size_t place; /* Its heap index plus 1, or 0 when it is not set. */
};

struct timers {
    ARRAY(struct timer *) heap;
};

/* Sets or moves it. A deadline of NEVER cancels it. */
void timers_set(struct timers *timers, struct timer *timer, uint64_t deadline_ms);
void timers_cancel(struct timers *timers, struct timer *timer);
/* The earliest deadline, or NEVER. */
uint64_t timers_next_ms(const struct timers *timers);
/* Fires each timer that is due, earliest first. A timer is no longer set when it fires. */
void timers_fire(struct timers *timers, uint64_t now_ms);
void timers_free(struct timers *timers);
#endif

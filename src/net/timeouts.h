/* timeouts.h: any number of timeouts on one timer. All in a lane last equally long, so a lane is
 * sorted by being a queue, and starting or stopping one takes constant time. */
#ifndef LEAT_NET_TIMEOUTS_H
#define LEAT_NET_TIMEOUTS_H
#include <uv.h>

#include "base/list.h"

#define TIMEOUT_LANES_MAX 8

/* A zeroed one is stopped. */
struct timeout {
    struct list link;
    uint64_t deadline_ms;
};

struct timeout_lane {
    struct list queue;
    uint64_t duration_ms;
    void (*on_expiry)(struct timeout *timeout);
};

struct timeouts {
    uv_timer_t timer; /* The owner closes it. */
    uint64_t wake_ms; /* No deadline is earlier. */
    struct timeout_lane lanes[TIMEOUT_LANES_MAX];
};

void timeouts_init(struct timeouts *timeouts, uv_loop_t *loop);
/* A duration of 0 never expires. A timeout is stopped by the time `on_expiry` gets it. */
void timeouts_set_lane(struct timeouts *timeouts, unsigned lane, uint64_t duration_ms,
                       void (*on_expiry)(struct timeout *timeout));
/* Stops it first, in whichever lane it runs. */
void timeout_start(struct timeout *timeout, struct timeouts *timeouts, unsigned lane);

static inline void timeout_stop(struct timeout *timeout)
{
    list_remove(&timeout->link);
}
#endif

#include "net/timeouts.h"

static void on_timer(uv_timer_t *timer);

static void wake_by(struct timeouts *timeouts, uint64_t deadline_ms)
{
    if (deadline_ms >= timeouts->wake_ms)
        return;
    timeouts->wake_ms = deadline_ms;
    uint64_t now_ms = uv_now(timeouts->timer.loop);
    uv_timer_start(&timeouts->timer, on_timer, deadline_ms - MIN(now_ms, deadline_ms), 0);
}

static void on_timer(uv_timer_t *timer)
{
    struct timeouts *timeouts = CONTAINER_OF(timer, struct timeouts, timer);
    timeouts->wake_ms = UINT64_MAX;
    for (size_t i = 0; i < TIMEOUT_LANES_MAX; i++) {
        struct timeout_lane *lane = &timeouts->lanes[i];
        for (struct timeout *first; (first = LIST_FIRST_OF(&lane->queue, struct timeout, link));) {
            if (first->deadline_ms > uv_now(timer->loop)) {
                wake_by(timeouts, first->deadline_ms);
                break;
            }
            timeout_stop(first);
            lane->on_expiry(first);
        }
    }
}

void timeouts_init(struct timeouts *timeouts, uv_loop_t *loop)
{
    *timeouts = (struct timeouts){.wake_ms = UINT64_MAX};
    uv_timer_init(loop, &timeouts->timer);
    for (size_t i = 0; i < TIMEOUT_LANES_MAX; i++)
        list_init(&timeouts->lanes[i].queue);
}

void timeouts_set_lane(struct timeouts *timeouts, unsigned lane, uint64_t duration_ms,
                       void (*on_expiry)(struct timeout *timeout))
{
    timeouts->lanes[lane].duration_ms = MIN(duration_ms, UINT64_MAX / 2);
    timeouts->lanes[lane].on_expiry = on_expiry;
}

void timeout_start(struct timeout *timeout, struct timeouts *timeouts, unsigned lane)
{
    timeout_stop(timeout);
    if (timeouts->lanes[lane].duration_ms == 0)
        return;
    timeout->deadline_ms = uv_now(timeouts->timer.loop) + timeouts->lanes[lane].duration_ms;
    list_append(&timeouts->lanes[lane].queue, &timeout->link);
    wake_by(timeouts, timeout->deadline_ms);
}

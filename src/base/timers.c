#include "base/timers.h"

#include "base/host.h"

static void put(struct timers *timers, size_t index, struct timer *timer)
{
    timers->heap.items[index] = timer;
    timer->place = index + 1;
}

/* Finds the place of `timer`, starting from the hole at `index`. */
static void settle(struct timers *timers, size_t index, struct timer *timer)
{
    struct timer **heap = timers->heap.items;
    while (index > 0 && heap[(index - 1) / 2]->deadline_ms > timer->deadline_ms) {
        put(timers, index, heap[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (size_t child = 2 * index + 1; child < timers->heap.count; child = 2 * index + 1) {
        if (child + 1 < timers->heap.count &&
            heap[child + 1]->deadline_ms < heap[child]->deadline_ms)
            child++;
        if (heap[child]->deadline_ms >= timer->deadline_ms)
            break;
        put(timers, index, heap[child]);
        index = child;
    }
    put(timers, index, timer);
}

void timers_set(struct timers *timers, struct timer *timer, uint64_t deadline_ms)
{
    if (deadline_ms == NEVER) {
        timers_cancel(timers, timer);
        return;
    }
    if (!timer->place) {
        *ARRAY_PUSH(&timers->heap) = timer;
        timer->place = timers->heap.count;
    }
    timer->deadline_ms = deadline_ms;
    settle(timers, timer->place - 1, timer);
}

void timers_cancel(struct timers *timers, struct timer *timer)
{
    if (!timer->place)
        return;
    struct timer *last = timers->heap.items[--timers->heap.count];
    if (last != timer)
        settle(timers, timer->place - 1, last);
    timer->place = 0;
}

uint64_t timers_next_ms(const struct timers *timers)
{
    return timers->heap.count ? timers->heap.items[0]->deadline_ms : NEVER;
}

void timers_fire(struct timers *timers, uint64_t now_ms)
{
    while (timers->heap.count && timers->heap.items[0]->deadline_ms <= now_ms) {
        struct timer *timer = timers->heap.items[0];
        timers_cancel(timers, timer);
        timer->fire(timer);
    }
}

void timers_free(struct timers *timers)
{
    ARRAY_FREE(&timers->heap);
}

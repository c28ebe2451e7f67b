#include "base/host.h"
#include "base/macros.h"
#include "base/timers.h"
#include "support/property.h"

#define ALARM_COUNT 40

struct alarm {
    struct timer timer;
    struct world *world;
    uint64_t due_ms; /* The model: NEVER while it is not set. */
};

struct world {
    struct prng *prng;
    struct timers timers;
    struct alarm alarms[ALARM_COUNT];
    uint64_t now_ms;
};

static uint64_t earliest_ms(const struct world *world)
{
    uint64_t earliest = NEVER;
    for (size_t i = 0; i < ALARM_COUNT; i++)
        earliest = MIN(earliest, world->alarms[i].due_ms);
    return earliest;
}

static void change_some_alarm(struct world *world)
{
    struct alarm *alarm = &world->alarms[prng_below(world->prng, ALARM_COUNT)];
    alarm->due_ms =
        prng_one_in(world->prng, 4) ? NEVER : world->now_ms + prng_below(world->prng, 100);
    if (alarm->due_ms == NEVER && prng_one_in(world->prng, 2))
        timers_cancel(&world->timers, &alarm->timer);
    else
        timers_set(&world->timers, &alarm->timer, alarm->due_ms);
}

static void ring(struct timer *timer)
{
    struct alarm *alarm = CONTAINER_OF(timer, struct alarm, timer);
    assert_int_equal(timer->place, 0);
    assert_true(alarm->due_ms <= alarm->world->now_ms);
    assert_int_equal(alarm->due_ms, earliest_ms(alarm->world));
    alarm->due_ms = NEVER;
    if (prng_one_in(alarm->world->prng, 2))
        change_some_alarm(alarm->world);
}

PROPERTY(due_timers_fire_once_and_in_order_also_when_one_moves_another)
{
    struct world world = {.prng = prng};
    for (size_t i = 0; i < ALARM_COUNT; i++)
        world.alarms[i] = (struct alarm){{.fire = ring}, &world, NEVER};

    for (int step = 0; step < 1000; step++) {
        assert_int_equal(timers_next_ms(&world.timers), earliest_ms(&world));
        change_some_alarm(&world);
        if (prng_one_in(prng, 8)) {
            world.now_ms += prng_below(prng, 20);
            timers_fire(&world.timers, world.now_ms);
            assert_true(earliest_ms(&world) > world.now_ms);
        }
    }
    timers_free(&world.timers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(due_timers_fire_once_and_in_order_also_when_one_moves_another, 100),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "base/bucket.h"
#include "support/property.h"

TEST(a_full_one_admits_any_cost_and_is_then_in_debt)
{
    struct bucket bucket = {0};
    assert_int_equal(bucket_wait_ns(&bucket, 5, 1000, 100), 0);
    bucket_take(&bucket, 5, 1000);
    assert_int_equal(bucket_debt_ns(&bucket, 5), 1000);
    assert_int_equal(bucket_wait_ns(&bucket, 5, 1, 100), 901);
    assert_int_equal(bucket_wait_ns(&bucket, 5, 1000, 100), 1000);
    bucket_give_back(&bucket, 2000);
    assert_int_equal(bucket_debt_ns(&bucket, 5), 0);
}

PROPERTY(it_follows_a_counted_level_and_its_waits_are_exact)
{
    struct bucket bucket = {0};
    int64_t capacity = 1 + (int64_t)prng_below(prng, 1000);
    int64_t level = capacity;
    uint64_t now = prng_below(prng, 2000);
    for (int step = 0; step < 500; step++) {
        int64_t cost = (int64_t)prng_below(prng, prng_one_in(prng, 10) ? 3 * capacity : capacity);
        int64_t lack = MIN(cost, capacity) - level;
        uint64_t wait = bucket_wait_ns(&bucket, now, cost, capacity);
        assert_int_equal(wait, MAX(lack, 0));
        assert_int_equal(bucket_wait_ns(&bucket, now + wait, cost, capacity), 0);
        if (wait == 0) {
            bucket_take(&bucket, now, cost);
            level -= cost;
        }
        if (wait == 0 && prng_one_in(prng, 5)) {
            bucket_give_back(&bucket, cost);
            level += cost;
        }
        assert_int_equal(bucket_debt_ns(&bucket, now), capacity - level);
        int64_t pause = (int64_t)prng_below(prng, capacity);
        now += pause;
        level = MIN(capacity, level + pause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_one_admits_any_cost_and_is_then_in_debt),
        PROPERTY_TEST(it_follows_a_counted_level_and_its_waits_are_exact, 200),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

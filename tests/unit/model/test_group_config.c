#include "model/group_config.h"
#include "support/property.h"

TEST(a_delay_grows_by_its_multiplier_up_to_its_most)
{
    static const uint64_t expected_ms[] = {1000, 1500, 2250, 3375, 5062, 6000, 6000};
    struct retry_policy retry = {1000, 6000, 1500, 0};
    for (uint32_t deliveries = 1; deliveries <= 7; deliveries++)
        assert_int_equal(retry_delay_ms(&retry, deliveries, 7), expected_ms[deliveries - 1]);
    assert_int_equal(retry_delay_ms(&retry, UINT32_MAX, 7), 6000);
    retry.multiplier = PER_MILLE;
    assert_int_equal(retry_delay_ms(&retry, UINT32_MAX, 7), 1000);
    retry = (struct retry_policy){1, HOLD_MS_MAX, RETRY_MULTIPLIER_MAX * PER_MILLE, 0};
    assert_int_equal(retry_delay_ms(&retry, 1U << 31 | 1, 7), HOLD_MS_MAX);
}

PROPERTY(jitter_goes_both_ways_and_never_past_the_most)
{
    struct retry_policy retry = {1000, 2000, 2000, 200};
    unsigned shorter = 0;
    for (int i = 0; i < 100; i++) {
        uint64_t delay_ms = retry_delay_ms(&retry, 1, prng_next(prng));
        assert_in_range(delay_ms, 800, 1200);
        shorter += delay_ms < 1000;
        assert_in_range(retry_delay_ms(&retry, 9, prng_next(prng)), 1600, 2000);
    }
    assert_in_range(shorter, 25, 75);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_delay_grows_by_its_multiplier_up_to_its_most),
        PROPERTY_TEST(jitter_goes_both_ways_and_never_past_the_most, 20),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

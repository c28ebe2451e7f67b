#include "base/histogram.h"
#include "support/unit.h"

TEST(a_bucket_runs_from_above_the_last_bound_to_its_own)
{
    for (int bucket = 0; bucket < HISTOGRAM_BOUNDS; bucket++) {
        uint64_t least_us = bucket ? histogram_bounds_us[bucket - 1] + 1 : 0;
        struct histogram histogram = {0};
        histogram_observe(&histogram, least_us);
        histogram_observe(&histogram, histogram_bounds_us[bucket]);

        struct histogram expected = {.count = 2, .sum_us = least_us + histogram_bounds_us[bucket]};
        expected.buckets[bucket] = 2;
        assert_memory_equal(&histogram, &expected, sizeof expected);
    }
}

TEST(a_longer_duration_is_only_in_the_count_and_the_sum)
{
    struct histogram expected = {.count = 1,
                                 .sum_us = histogram_bounds_us[HISTOGRAM_BOUNDS - 1] + 1};
    struct histogram histogram = {0};
    histogram_observe(&histogram, expected.sum_us);
    assert_memory_equal(&histogram, &expected, sizeof expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bucket_runs_from_above_the_last_bound_to_its_own),
        cmocka_unit_test(a_longer_duration_is_only_in_the_count_and_the_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

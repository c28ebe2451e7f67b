#include "base/array.h"
#include "base/macros.h"
#include "support/prng.h"
#include "support/unit.h"

#define STEPS 2000

TEST(a_zeroed_or_freed_one_is_empty)
{
    ARRAY(int) numbers = {0};
    int sum = 0;
    ARRAY_REMOVE(&numbers, 0, 0);
    *ARRAY_PUSH(&numbers) = 5;
    assert_int_equal(*ARRAY_LAST(&numbers), 5);
    ARRAY_FREE(&numbers);
    ARRAY_EACH (number, &numbers)
        sum += *number;
    assert_int_equal(sum, 0);
}

TEST(pushes_and_removals_keep_the_order)
{
    struct prng prng = {1};
    ARRAY(size_t) steps = {0};
    bool is_present[STEPS] = {0};
    for (size_t step = 0; step < STEPS; step++) {
        *ARRAY_PUSH(&steps) = step;
        is_present[step] = true;
        size_t index = prng_below(&prng, steps.count);
        size_t removed = prng_one_in(&prng, 4) ? MIN(step % 5, steps.count - index) : 0;
        for (size_t i = index; i < index + removed; i++)
            is_present[steps.items[i]] = false;
        ARRAY_REMOVE(&steps, index, removed);
    }

    size_t next = 0;
    ARRAY_EACH (step, &steps) {
        while (next < *step)
            assert_false(is_present[next++]);
        assert_int_equal(*step, next);
        assert_true(is_present[next++]);
    }
    while (next < STEPS)
        assert_false(is_present[next++]);
    ARRAY_FREE(&steps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_zeroed_or_freed_one_is_empty),
        cmocka_unit_test(pushes_and_removals_keep_the_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

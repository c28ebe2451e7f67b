#include "base/pair_heap.h"
#include "support/property.h"

#define PAIR_COUNT 300
#define ABSENT UINT64_MAX

PROPERTY(each_pair_comes_out_once_least_key_first)
{
    pair_heap heap = {0};
    uint64_t key_of_value[PAIR_COUNT];
    size_t pushed = 0;
    for (size_t popped = 0; popped < PAIR_COUNT;) {
        assert_int_equal(heap.count, pushed - popped);
        if (pushed < PAIR_COUNT && (pushed == popped || !prng_one_in(prng, 3))) {
            key_of_value[pushed] = prng_below(prng, 100);
            pair_heap_push(&heap, (struct pair){key_of_value[pushed], pushed});
            pushed++;
            continue;
        }
        uint64_t first_value = heap.items[0].value;
        struct pair least = pair_heap_pop(&heap);
        assert_int_equal(least.value, first_value);
        assert_int_equal(least.key, key_of_value[least.value]);
        for (size_t value = 0; value < pushed; value++)
            assert_true(least.key <= key_of_value[value]);
        key_of_value[least.value] = ABSENT;
        popped++;
    }
    ARRAY_FREE(&heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(each_pair_comes_out_once_least_key_first, 100),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

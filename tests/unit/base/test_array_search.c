#include "base/array.h"
#include "support/property.h"

struct arrival {
    uint64_t key;
    size_t step;
};

PROPERTY(opening_where_a_search_ends_sorts_stably)
{
    ARRAY(struct arrival) arrivals = {0};
    uint64_t key_of_step[100];
    size_t count = 1 + prng_below(prng, 100);
    for (size_t step = 0; step < count; step++) {
        uint64_t key = key_of_step[step] = prng_below(prng, 20);
        size_t index;
        ARRAY_SEARCH(index, &arrivals, arrivals.items[index].key <= key);
        ARRAY_OPEN(&arrivals, index);
        arrivals.items[index] = (struct arrival){key, step};
    }

    assert_int_equal(arrivals.count, count);
    size_t next = 0;
    for (uint64_t key = 0; key < 20; key++) {
        for (size_t step = 0; step < count; step++) {
            if (key_of_step[step] == key)
                assert_int_equal(arrivals.items[next++].step, step);
        }
    }
    ARRAY_FREE(&arrivals);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(opening_where_a_search_ends_sorts_stably, 100),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include <string.h>

#include "base/number_map.h"
#include "support/property.h"

#define KEY_COUNT 6000

PROPERTY(it_finds_what_it_holds_as_it_grows_and_shrinks)
{
    static uint64_t keys[KEY_COUNT];
    static uint64_t model[KEY_COUNT]; /* 0 if it is absent. */
    struct number_map map = {0};
    memset(model, 0, sizeof model);
    for (size_t i = 0; i < KEY_COUNT; i++)
        keys[i] = (i + 1) << 32 | (uint32_t)prng_next(prng);

    for (uint64_t step = 1; step <= 8 * KEY_COUNT; step++) {
        size_t i = prng_below(prng, KEY_COUNT);
        const uint64_t *value = number_map_find(&map, keys[i]);
        assert_int_equal(value ? *value : 0, model[i]);
        if (step > 2 * KEY_COUNT || prng_one_in(prng, 8)) {
            number_map_remove(&map, keys[i]);
            model[i] = 0;
        } else {
            model[i] = model[i] ? model[i] : step;
            assert_int_equal(*number_map_ensure(&map, keys[i], step), model[i]);
        }
    }
    assert_in_range(map.capacity, 1, 4096);
    number_map_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(it_finds_what_it_holds_as_it_grows_and_shrinks, 20),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "base/macros.h"
#include "base/sorted_set.h"
#include "support/property.h"

#define KEY_COUNT 30
#define STEPS 300

static int compare_numbers(const void *key, const void *member)
{
    return COMPARE(*(const size_t *)key, *(const size_t *)member);
}

static void expect_members(const struct sorted_set *set, size_t *const member_of_key[KEY_COUNT])
{
    size_t below = 0;
    for (size_t key = 0; key < KEY_COUNT; key++) {
        assert_int_equal(sorted_set_seek(set, &key), below);
        assert_ptr_equal(sorted_set_find(set, &key), member_of_key[key]);
        if (member_of_key[key])
            assert_ptr_equal(set->members.items[below++], member_of_key[key]);
    }
    assert_int_equal(set->members.count, below);
}

PROPERTY(it_holds_the_last_member_put_for_each_key_in_key_order)
{
    struct sorted_set set = {.compare = compare_numbers};
    size_t *member_of_key[KEY_COUNT] = {0};
    size_t members[STEPS];
    for (size_t step = 0; step < STEPS; step++) {
        expect_members(&set, member_of_key);
        size_t key = members[step] = prng_below(prng, KEY_COUNT);
        member_of_key[key] = prng_one_in(prng, 3) ? NULL : &members[step];
        if (member_of_key[key])
            sorted_set_put(&set, &key, member_of_key[key]);
        else
            sorted_set_remove(&set, &key);
    }
    sorted_set_free(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(it_holds_the_last_member_put_for_each_key_in_key_order, 50),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "base/list.h"
#include "support/prng.h"
#include "support/unit.h"

struct item {
    unsigned joined_at; /* 0 outside the list. */
    struct list link;
};

TEST(the_body_of_a_loop_may_remove_its_link)
{
    struct list head;
    struct item items[3] = {0};
    list_init(&head);
    assert_null(LIST_FIRST_OF(&head, struct item, link));
    for (size_t i = 0; i < COUNT_OF(items); i++)
        list_append(&head, &items[i].link);

    size_t seen = 0;
    LIST_EACH (link, &head) {
        assert_ptr_equal(LIST_FIRST_OF(&head, struct item, link), &items[seen++]);
        list_remove(link);
    }
    assert_int_equal(seen, COUNT_OF(items));
    assert_true(list_is_empty(&head));
}

static void assert_in_joining_order(struct list *head, size_t count)
{
    unsigned last = 0;
    LIST_EACH (link, head) {
        const struct item *item = CONTAINER_OF(link, struct item, link);
        assert_true(item->joined_at > last);
        assert_ptr_equal(link->next->previous, link);
        last = item->joined_at;
        count--;
    }
    assert_int_equal(count, 0);
}

TEST(keeps_the_order_of_joining)
{
    struct prng prng = {1};
    struct list head;
    struct item items[8] = {0};
    size_t count = 0;
    list_init(&head);
    for (unsigned step = 1; step < 2000; step++) {
        struct item *item = &items[prng_below(&prng, COUNT_OF(items))];
        bool was_in = item->joined_at != 0;
        if (prng_one_in(&prng, 2)) {
            list_append_once(&head, &item->link);
            item->joined_at = was_in ? item->joined_at : step;
            count += !was_in;
        } else {
            list_remove(&item->link);
            item->joined_at = 0;
            count -= was_in;
        }
        assert_int_equal(list_is_linked(&item->link), item->joined_at != 0);
        assert_in_joining_order(&head, count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_body_of_a_loop_may_remove_its_link),
        cmocka_unit_test(keeps_the_order_of_joining),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

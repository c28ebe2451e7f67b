#include "auth/caller.h"
#include "support/property.h"

#define ALL_RIGHTS (ACTION_BIT(ACTION_COUNT) - 1)
#define USER_ID 7

static struct slice sample_grants(struct prng *prng, struct buffer *list)
{
    static const char *const patterns[] = {"*", "a.*", "a.x", "b.x,a.y"};
    for (size_t left = prng_below(prng, 6); left > 0; left--) {
        struct grant grant = {.action = (enum action)prng_below(prng, ACTION_COUNT)};
        if (grant.action != ACTION_ADMIN) {
            grant.denies = prng_one_in(prng, 4);
            grant.patterns = slice_of(patterns[prng_below(prng, COUNT_OF(patterns))]);
        }
        grants_put(list, grant);
    }
    return buffer_slice(list);
}

static unsigned allowed(struct caller caller, const struct topic_config *topic)
{
    return caller_rights(&caller, slice_of(topic->name), topic).allowed;
}

TEST(a_zeroed_caller_may_do_nothing_even_to_a_topic_without_an_owner)
{
    const struct caller nobody = {0};
    assert_int_equal(allowed(nobody, &(struct topic_config){.name = "a.x"}), 0);
    assert_false(caller_is_admin(&nobody));
    assert_false(caller_is_root(&nobody));
    assert_false(caller_reaches_namespace(&nobody, SLICE("a")));
}

TEST(root_and_security_off_give_all_but_replicate)
{
    const struct user root = {.config = {.id = USER_ID, .is_root = true}};
    const struct caller callers[] = {{.is_unchecked = true}, {.user = &root}};
    for (size_t i = 0; i < COUNT_OF(callers); i++) {
        assert_int_equal(allowed(callers[i], &(struct topic_config){.name = "a.x"}),
                         ALL_RIGHTS & ~ACTION_BIT(ACTION_REPLICATE));
        assert_true(caller_is_root(&callers[i]));
        assert_true(caller_reaches_namespace(&callers[i], SLICE("a")));
    }
}

TEST(a_topic_is_owned_by_id)
{
    const struct user user = {.config.id = USER_ID};
    const struct caller caller = {.user = &user};
    assert_int_equal(allowed(caller, &(struct topic_config){.name = "a.x", .owner_id = USER_ID}),
                     ACTION_BIT(ACTION_DESCRIBE) | ACTION_BIT(ACTION_ALTER) |
                         ACTION_BIT(ACTION_DELETE));
    assert_int_equal(allowed(caller, &(struct topic_config){.name = "a.x", .owner_id = 8}), 0);
    assert_int_equal(caller_rights(&caller, SLICE("a.x"), NULL).allowed, 0);
}

PROPERTY(a_token_has_what_its_user_and_a_user_with_its_grants_both_have)
{
    struct buffer lists[2] = {{0}};
    struct user user = {.config = {.id = USER_ID, .is_root = prng_one_in(prng, 8)}};
    user.config.grants = sample_grants(prng, &lists[0]);
    const struct token_config token = {.is_limited = true,
                                       .grants = sample_grants(prng, &lists[1])};
    const struct user twin = {.config = {.id = USER_ID + 1, .grants = token.grants}};
    const struct topic_config topic = {.name = "a.x", .owner_id = prng_below(prng, 2) * USER_ID};
    const struct caller whole = {.user = &user};
    const struct caller alike = {.user = &twin};
    const struct caller narrow = {.user = &user, .limit = &token};

    assert_int_equal(allowed(narrow, &topic), allowed(whole, &topic) & allowed(alike, &topic));
    assert_int_equal(caller_is_admin(&narrow), caller_is_admin(&whole) && caller_is_admin(&alike));
    assert_int_equal(caller_is_root(&narrow), user.config.is_root && caller_is_admin(&alike));
    assert_int_equal(caller_reaches_namespace(&narrow, SLICE("b")),
                     caller_reaches_namespace(&whole, SLICE("b")) &&
                         caller_reaches_namespace(&alike, SLICE("b")));
    buffer_free(&lists[0]);
    buffer_free(&lists[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_zeroed_caller_may_do_nothing_even_to_a_topic_without_an_owner),
        cmocka_unit_test(root_and_security_off_give_all_but_replicate),
        cmocka_unit_test(a_topic_is_owned_by_id),
        PROPERTY_TEST(a_token_has_what_its_user_and_a_user_with_its_grants_both_have, 2000),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

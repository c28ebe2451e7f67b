/* Which nodes a client may call, and in what order. Nothing here opens a connection. */
#include "cli/nodes.h"
#include "support/unit.h"

static const char *current_url(const struct nodes *nodes)
{
    return nodes->all.items[nodes->current].url;
}

TEST(no_node_is_less_safe_than_the_configured_one)
{
    static const struct {
        const char *server;
        const char *token;
        const char *offered;
        bool is_taken;
    } cases[] = {
        {"https://a", NULL, "https://b:7942", true},
        {"https://a", NULL, "http://b", false},
        {"https://a", NULL, "b:7942", false},
        {"https://localhost", NULL, "http://127.0.0.1:2", false},
        {"http://a", "t", "https://b", true},
        {"http://a", "t", "http://b", true},
        {"http://a", NULL, "http://127.0.0.1:7942", false},
        {"http://127.0.0.1:1", "t", "http://127.0.0.1:2", true},
        {"http://127.0.0.1:1", "t", "http://b", false},
        {"http://127.0.0.1:1", NULL, "http://b", true},
        {"http://a", NULL, "http://a/", false},
        {"http://a", NULL, "ftp://b", false},
        {"http://a", NULL, "\n", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile profile = {0};
        profile_offer(&profile, PROFILE_SERVER, cases[i].server);
        profile_offer(&profile, PROFILE_TOKEN, cases[i].token);
        struct nodes nodes;
        nodes_init(&nodes, &profile);
        nodes_list(&nodes, slice_of(cases[i].offered));
        assert_int_equal(nodes_listed_count(&nodes), 1 + cases[i].is_taken);
        nodes_free(&nodes);
        profile_free(&profile);
    }
}

TEST(a_node_is_left_once_and_one_that_is_no_longer_listed_is_passed_over)
{
    struct profile profile = {0};
    profile_offer(&profile, PROFILE_SERVER, "http://a");
    struct nodes nodes;
    nodes_init(&nodes, &profile);
    nodes_list(&nodes, SLICE("http://a\nhttp://b\nhttp://c\n"));

    nodes_leave(&nodes, NODES_CONFIGURED);
    nodes_leave(&nodes, NODES_CONFIGURED);
    assert_string_equal(current_url(&nodes), "http://b");
    nodes_list(&nodes, SLICE("http://c\n"));
    assert_string_equal(current_url(&nodes), "http://c");
    nodes_leave(&nodes, nodes.current);
    assert_string_equal(current_url(&nodes), "http://a");
    nodes_leave(&nodes, nodes.current);
    assert_string_equal(current_url(&nodes), "http://c");

    nodes_free(&nodes);
    profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_node_is_less_safe_than_the_configured_one),
        cmocka_unit_test(a_node_is_left_once_and_one_that_is_no_longer_listed_is_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

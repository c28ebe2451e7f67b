/* URLs, targets and refusals. Nothing here opens a connection. */
#include "cli/client.h"
#include "support/unit.h"

TEST(credentials_are_exposed_only_by_plain_http_to_another_machine)
{
    static const struct {
        const char *given;
        const char *user;
        const char *url;
        bool exposed;
    } cases[] = {
        {"broker.invalid:1", "u", "http://broker.invalid:1", true},
        {"HTTP://u:p@broker.invalid/base/", NULL, "http://broker.invalid/base", true},
        {"http://127.0.0.1.invalid", "u", "http://127.0.0.1.invalid", true},
        {"http://broker.invalid", NULL, "http://broker.invalid", false},
        {"https://broker.invalid", "u", "https://broker.invalid", false},
        {"http://127.8.0.1:1/", "u", "http://127.8.0.1:1", false},
        {"[::1]:1", "u", "http://[::1]:1", false},
        {"localhost:1", "u", "http://localhost:1", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        struct client *client = client_open(cases[i].given, cases[i].user, NULL, &error);
        assert_non_null(client);
        assert_string_equal(client_url(client), cases[i].url);
        assert_int_equal(client_exposes_credentials(client), cases[i].exposed);
        client_close(client);
    }
}

TEST(a_bad_url_is_refused_without_its_password)
{
    static const char *const urls[] = {"ftp://u:hush@broker.invalid", "http://u:hush@:x",
                                       "http://u:hush@broker.invalid/?a", "http://"};
    for (size_t i = 0; i < COUNT_OF(urls); i++) {
        struct error error;
        assert_null(client_open(urls[i], NULL, NULL, &error));
        assert_non_null(strstr(error.text, "URL"));
        assert_null(strstr(error.text, "hush"));
    }
}

TEST(names_and_keys_stay_inside_their_part_of_the_target)
{
    struct call call = {0};
    call_prepare(&call, "POST", "a/b?c", "/produce");
    call_add_query(&call, "key", SLICE("x&y=+ \0\xff"));
    call_add_number(&call, "partition", 2);
    assert_string_equal(buffer_text(&call.target),
                        "/v1/topics/a%2Fb%3Fc/produce?key=x%26y%3D%2B%20%00%FF&partition=2");
    call_free(&call);
}

TEST(refusals)
{
    static const struct {
        long status;
        const char *answer;
        const char *text;
        bool may_retry;
    } cases[] = {
        {404, "{\"error\":\"topic not found\"}\n", "http 404: topic not found", false},
        {400, "{\"error\":\"a\",\"detail\":\"b\"}", "http 400: a (b)", false},
        {503, "owner is down\r\nmore", "http 503: owner is down", true},
        {429, "", "http 429: no reason given", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct call call = {.status = cases[i].status};
        struct error error;
        buffer_put_text(&call.answer, cases[i].answer);
        assert_false(call_succeeded(&call, &error));
        assert_string_equal(error.text, cases[i].text);
        assert_int_equal(call_may_retry(&call), cases[i].may_retry);
        call_free(&call);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(credentials_are_exposed_only_by_plain_http_to_another_machine),
        cmocka_unit_test(a_bad_url_is_refused_without_its_password),
        cmocka_unit_test(names_and_keys_stay_inside_their_part_of_the_target),
        cmocka_unit_test(refusals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

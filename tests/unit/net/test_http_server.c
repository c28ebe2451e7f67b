/* test_http_server.c: listening, accepting and closing. */
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/http_rig.h"
#include "support/http_wire.h"
#include "support/unit.h"

#define SHORT_MS 100

static void expect_peer(struct http_rig *rig, int family, const char *peer)
{
    int fd = wire_socket(family);
    assert_true(wire_try_connect(fd, family, rig->port));
    wire_send(fd, WIRE_GET("/peer"));
    wire_expect(fd, 200, peer);
    close(fd);
}

static bool has_ipv6(void)
{
    struct sockaddr_in6 address = {.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback};
    int fd = wire_socket(AF_INET6);
    if (fd < 0)
        return false;
    bool is_bound = bind(fd, (struct sockaddr *)&address, sizeof address) == 0;
    close(fd);
    return is_bound;
}

static void no_host_means_both_families(void **state)
{
    struct http_rig *rig = *state;
    rig->options.address = ":0";
    expect_peer(http_rig_start(rig), AF_INET, "127.0.0.1");
    if (has_ipv6())
        expect_peer(rig, AF_INET6, "::1");
}

static void listens_on_a_name(void **state)
{
    struct http_rig *rig = *state;
    rig->options.address = "localhost:0";
    expect_peer(http_rig_start(rig), AF_INET, "127.0.0.1");
}

static void listens_on_an_ipv6_address(void **state)
{
    if (!has_ipv6())
        skip();
    struct http_rig *rig = *state;
    rig->options.address = "[::1]:0";
    expect_peer(http_rig_start(rig), AF_INET6, "::1");
    assert_memory_equal(http_server_address(rig->server), "[::1]:", strlen("[::1]:"));
}

static void expect_refusal(struct http_rig *rig, const char *address, const char *words)
{
    uv_loop_t loop;
    assert_int_equal(uv_loop_init(&loop), 0);
    struct http_server_options options = rig->options;
    options.address = address;
    struct error error;
    assert_null(http_server_open(&loop, &options, &(struct http_handler){0}, &error));
    assert_non_null(strstr(error.text, address));
    assert_non_null(strstr(error.text, words));
    assert_int_equal(uv_loop_close(&loop), 0);
}

static void says_why_it_cannot_listen(void **state)
{
    struct http_rig *rig = http_rig_start(*state);
    expect_refusal(rig, http_server_address(rig->server), "in use");
    expect_refusal(rig, "7942", "has no port");
    expect_refusal(rig, "::1:7942", "[::1]:port");
    expect_refusal(rig, ":65536", "from 0 to 65535");
    expect_refusal(rig, "127.0.0.1:", "from 0 to 65535");
}

static void restarts_on_the_same_port(void **state)
{
    struct http_rig *rig = http_rig_start(*state);
    char address[32];
    (void)snprintf(address, sizeof address, "127.0.0.1:%u", rig->port);
    int fd = wire_connect(rig->port);
    wire_send(fd, "GET / HTTP/1.0\r\n\r\n");
    assert_true(wire_drain(fd) > 0);
    http_rig_stop(rig);
    rig->options.address = address;
    wire_expect_usable(wire_connect(http_rig_start(rig)->port));
}

static void further_connections_wait_their_turn(void **state)
{
    struct http_rig *rig = *state;
    rig->options.connections_max = 2;
    int first = wire_connect(http_rig_start(rig)->port);
    int second = wire_connect(rig->port);
    int third = wire_connect(rig->port);
    wire_send(third, WIRE_GET("/"));
    assert_true(wire_is_silent_for(third, SHORT_MS));
    wire_expect_usable(first);
    wire_expect(third, 200, "");
    wire_expect_usable(second);
    close(third);
}

static uint64_t processor_time_ms(void)
{
    return (uint64_t)clock() / (CLOCKS_PER_SEC / 1000);
}

static void rests_while_descriptors_are_out(void **state)
{
    struct http_rig *rig = http_rig_start(*state);
    int fd = wire_socket(AF_INET);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){1, usual.rlim_max}), 0);
    assert_true(wire_try_connect(fd, AF_INET, rig->port));
    http_rig_await(&rig->warnings, 1);

    uint64_t before_ms = processor_time_ms();
    uv_sleep(4 * SHORT_MS);
    uint64_t spent_ms = processor_time_ms() - before_ms;
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_true(spent_ms < SHORT_MS);
    assert_int_equal(rig->warnings, 1);
    wire_expect_usable(fd);
}

static void closing_lets_requests_finish(void **state)
{
    struct http_rig *rig = *state;
    rig->grace_ms = 60000;
    int idle = wire_connect(http_rig_start(rig)->port);
    int waiting = wire_connect(rig->port);
    int sending = wire_connect(rig->port);
    wire_send(waiting, WIRE_GET("/park") WIRE_GET("/never"));
    wire_send(sending, WIRE_POST("/release") "Expect: 100-continue\r\nContent-Length: 1\r\n\r\n");
    wire_expect(sending, 100, "");
    http_rig_await(&rig->requests, 1);

    http_rig_begin_close(rig);
    wire_expect_end(idle);
    int late = wire_socket(AF_INET);
    assert_false(wire_try_connect(late, AF_INET, rig->port));
    close(late);
    assert_true(wire_is_silent_for(waiting, SHORT_MS));
    assert_int_equal(rig->closed, 0);

    wire_send(sending, "x");
    assert_non_null(strstr(wire_expect(sending, 200, "").head, "Connection: close"));
    wire_expect_end(sending);
    assert_non_null(strstr(wire_expect(waiting, 200, "released").head, "Connection: close"));
    wire_expect_end(waiting);
    http_rig_await(&rig->closed, 1);
    assert_int_equal(rig->requests, 2);
}

static void closing_cuts_off_the_rest_after_the_grace(void **state)
{
    struct http_rig *rig = *state;
    rig->grace_ms = SHORT_MS;
    int waiting = wire_connect(http_rig_start(rig)->port);
    int sending = wire_connect(rig->port);
    wire_send(waiting, WIRE_GET("/park"));
    wire_send(sending, WIRE_POST("/") "Expect: 100-continue\r\nContent-Length: 1\r\n\r\n");
    wire_expect(sending, 100, "");
    http_rig_await(&rig->requests, 1);

    http_rig_stop(rig);
    assert_int_equal(rig->hangups, 1);
    wire_expect_end(waiting);
    wire_expect_end(sending);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HTTP_RIG_TESTS(no_host_means_both_families),
        HTTP_RIG_TESTS(listens_on_a_name),
        HTTP_RIG_TESTS(listens_on_an_ipv6_address),
        HTTP_RIG_TESTS(says_why_it_cannot_listen),
        HTTP_RIG_TESTS(restarts_on_the_same_port),
        HTTP_RIG_TESTS(further_connections_wait_their_turn),
        HTTP_RIG_TESTS(rests_while_descriptors_are_out),
        HTTP_RIG_TESTS(closing_lets_requests_finish),
        HTTP_RIG_TESTS(closing_cuts_off_the_rest_after_the_grace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

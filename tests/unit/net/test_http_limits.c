/* test_http_limits.c: slow, silent and greedy clients cost bounded time and memory. */
#include <unistd.h>

#include "support/http_rig.h"
#include "support/http_wire.h"
#include "support/unit.h"

#define SHORT_MS 100
/* More than the kernel buffers for one connection. */
#define HUGE_BYTES (48 * MIB)
#define GET_HUGE WIRE_GET("/fill?50331648")

static void a_trickled_request_times_out(void **state)
{
    struct http_rig *rig = *state;
    rig->options.read_timeout_ms = SHORT_MS;
    int fd = wire_connect(http_rig_start(rig)->port);
    wire_declare(fd, "/", 1000);
    for (int sent = 0; wire_is_silent_for(fd, SHORT_MS / 10); sent++) {
        assert_true(sent < 900);
        wire_send(fd, "x");
    }
    wire_expect(fd, 408, "");
    wire_expect_end(fd);
}

static void a_connection_that_never_speaks_is_closed(void **state)
{
    struct http_rig *rig = *state;
    rig->options.read_timeout_ms = SHORT_MS;
    wire_expect_end(wire_connect(http_rig_start(rig)->port));
    assert_int_equal(rig->requests, 0);
}

static void an_idle_connection_is_closed(void **state)
{
    struct http_rig *rig = *state;
    rig->options.idle_timeout_ms = SHORT_MS;
    int fd = wire_connect(http_rig_start(rig)->port);
    wire_send(fd, WIRE_GET("/") "\r\n");
    wire_expect(fd, 200, "");
    wire_expect_end(fd);
}

static void waiting_for_an_answer_is_neither_idle_nor_reading(void **state)
{
    struct http_rig *rig = *state;
    rig->options.idle_timeout_ms = rig->options.read_timeout_ms = 3 * (uint64_t)SHORT_MS;
    int fd = wire_connect(http_rig_start(rig)->port);
    wire_send(fd, WIRE_GET("/park"));
    assert_true(wire_is_silent_for(fd, 5 * SHORT_MS));
    close(fd);
}

static void a_late_answer_ends_the_connection(void **state)
{
    struct http_rig *rig = *state;
    rig->options.write_timeout_ms = SHORT_MS;
    int fd = wire_connect(http_rig_start(rig)->port);
    wire_send(fd, WIRE_GET("/park"));
    wire_expect_end(fd);
    http_rig_await(&rig->hangups, 1);
}

static void a_client_that_never_reads_loses_its_place(void **state)
{
    struct http_rig *rig = *state;
    rig->options.write_timeout_ms = 5 * (uint64_t)SHORT_MS;
    rig->options.connections_max = 1;
    int deaf = wire_connect(http_rig_start(rig)->port);
    wire_send(deaf, GET_HUGE);
    wire_expect_usable(wire_connect(rig->port));
    assert_true(wire_drain(deaf) < HUGE_BYTES);
}

static void an_unread_pipeline_is_pushed_back(void **state)
{
    struct http_rig *rig = http_rig_start(*state);
    int deaf = wire_connect(rig->port);
    assert_true(wire_flood(deaf, WIRE_GET("/fill?100000"), HUGE_BYTES) < HUGE_BYTES);
    assert_true(rig->requests < HUGE_BYTES / 100000);
    wire_expect_usable(wire_connect(rig->port));
    close(deaf);
}

static void a_reset_is_seen_behind_a_full_pipeline(void **state)
{
    struct http_rig *rig = http_rig_start(*state);
    int fd = wire_connect(rig->port);
    assert_true(wire_flood(fd, WIRE_GET("/park"), HUGE_BYTES) < HUGE_BYTES);
    wire_reset(fd);
    http_rig_await(&rig->hangups, 1);
    assert_int_equal(rig->requests, 1);
}

static void large_bodies_share_a_budget(void **state)
{
    struct http_rig *rig = *state;
    rig->options.large_body_budget = 3 * MIB;
    int slow = wire_connect(http_rig_start(rig)->port);
    wire_send(slow, WIRE_POST("/") "Expect: 100-continue\r\nContent-Length: 3000000\r\n\r\n");
    wire_expect(slow, 100, "");

    int holder = wire_connect(rig->port);
    wire_declare(holder, "/park", 2 * MIB);
    wire_send_filler(holder, 2 * MIB);
    http_rig_await(&rig->requests, 1);

    int fd = wire_connect(rig->port);
    wire_declare(fd, "/", 2 * MIB);
    wire_expect(fd, 503, "");
    wire_send_filler(fd, 2 * MIB);
    wire_send_filler(slow, 3000000);
    wire_expect(slow, 503, "");
    close(slow);

    wire_declare(fd, "/release", MIB);
    wire_send_filler(fd, MIB);
    wire_expect(fd, 200, "");
    wire_expect(holder, 200, "released");
    wire_expect_usable(holder);
    wire_declare(fd, "/", 3 * MIB);
    wire_send_filler(fd, 3 * MIB);
    assert_int_equal(wire_read(fd).body_bytes, 3 * MIB);
    close(fd);
}

static void small_bodies_take_turns_when_memory_is_short(void **state)
{
    struct http_rig *rig = *state;
    rig->options.small_body_budget = 1;
    rig->options.socket_threads = MIN(rig->options.socket_threads, 1); /* Each has a share. */
    int holder = wire_connect(http_rig_start(rig)->port);
    wire_declare(holder, "/park", 100 * KIB);
    wire_send_filler(holder, 100 * KIB);
    http_rig_await(&rig->requests, 1);

    int fds[4];
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        fds[i] = wire_connect(rig->port);
        wire_declare(fds[i], "/empty", 100 * KIB);
        wire_send_filler(fds[i], 100 * KIB);
    }
    assert_true(wire_is_silent_for(fds[0], SHORT_MS));
    wire_expect_usable(wire_connect(rig->port));
    assert_int_equal(rig->requests, 2);

    close(holder);
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        wire_expect(fds[i], 204, "");
        wire_expect_usable(fds[i]);
    }
}

static void unsent_answers_hold_up_others_only_briefly(void **state)
{
    struct http_rig *rig = *state;
    rig->options.answer_budget = MIB;
    rig->options.socket_threads = MIN(rig->options.socket_threads, 1);
    int deaf = wire_connect(http_rig_start(rig)->port);
    wire_send(deaf, GET_HUGE);
    wire_read_head(deaf);
    wire_expect_usable(wire_connect(rig->port));
    assert_true(wire_drain(deaf) < HUGE_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HTTP_RIG_TESTS(a_trickled_request_times_out),
        HTTP_RIG_TESTS(a_connection_that_never_speaks_is_closed),
        HTTP_RIG_TESTS(an_idle_connection_is_closed),
        HTTP_RIG_TESTS(waiting_for_an_answer_is_neither_idle_nor_reading),
        HTTP_RIG_TESTS(a_late_answer_ends_the_connection),
        HTTP_RIG_TESTS(a_client_that_never_reads_loses_its_place),
        HTTP_RIG_TESTS(an_unread_pipeline_is_pushed_back),
        HTTP_RIG_TESTS(a_reset_is_seen_behind_a_full_pipeline),
        HTTP_RIG_TESTS(large_bodies_share_a_budget),
        HTTP_RIG_TESTS(small_bodies_take_turns_when_memory_is_short),
        HTTP_RIG_TESTS(unsent_answers_hold_up_others_only_briefly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

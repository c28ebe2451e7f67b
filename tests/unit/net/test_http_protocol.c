/* test_http_protocol.c: HTTP as clients speak it, over real sockets. */
#include <stdlib.h>
#include <unistd.h>

#include "support/http_rig.h"
#include "support/http_wire.h"
#include "support/unit.h"

#include "net/http_response.h"
#include "support/prng.h"

static int start_and_connect(void **state)
{
    return wire_connect(http_rig_start(*state)->port);
}

static void answers_and_keeps_the_connection(void **state)
{
    int fd = start_and_connect(state);
    wire_send(fd, WIRE_POST("/echo") "Content-Length: 2\r\n\r\nhi");
    struct wire_answer answer = wire_expect(fd, 200, "hi");
    assert_non_null(strstr(answer.head, "HTTP/1.1 200 OK\r\nDate: "));
    assert_non_null(strstr(answer.head, "\r\nContent-Type: text/plain\r\n"));
    assert_null(strstr(answer.head, "Connection"));
    wire_expect_usable(fd);
}

static void takes_a_request_in_single_bytes(void **state)
{
    int fd = start_and_connect(state);
    const char *request =
        WIRE_POST("/echo") "Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n";
    for (const char *next = request; *next; next++) {
        assert_true(wire_is_silent_for(fd, 1));
        wire_send(fd, (char[]){*next, '\0'});
    }
    wire_expect(fd, 200, "hi");
    wire_expect_usable(fd);
}

static void closes_when_the_client_says_so(void **state)
{
    struct http_rig *rig = http_rig_start(*state);
    const char *last_requests[] = {WIRE_POST("/") "Connection: x, Close\r\n\r\n" WIRE_GET("/"),
                                   "GET / HTTP/1.0\r\n\r\n"};
    for (size_t i = 0; i < COUNT_OF(last_requests); i++) {
        int fd = wire_connect(rig->port);
        wire_send(fd, "GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n");
        assert_non_null(strstr(wire_expect(fd, 200, "").head, "Connection: keep-alive\r\n"));
        wire_send(fd, last_requests[i]);
        assert_non_null(strstr(wire_expect(fd, 200, "").head, "Connection: close\r\n"));
        wire_expect_end(fd);
    }
    assert_int_equal(rig->requests, 4);
}

static void sends_no_body_for_head_or_204(void **state)
{
    int fd = start_and_connect(state);
    wire_send(fd, "HEAD /fill?7 HTTP/1.1\r\nHost: h\r\n\r\n" WIRE_GET("/empty"));
    assert_int_equal(wire_read_head(fd).body_bytes, 7);
    assert_null(strstr(wire_expect(fd, 204, "").head, "Content-"));
    wire_expect_usable(fd);
}

static void a_header_value_cannot_start_a_line(void **state)
{
    int fd = start_and_connect(state);
    wire_send(fd, WIRE_POST("/header") "X-ASKED: Yes\r\nContent-Length: 7\r\n\r\na\r\nB: c");
    assert_non_null(strstr(wire_expect(fd, 200, "Yes").head, "\r\nX-Said: a  B: c\r\n"));
    close(fd);
}

/* No event but the server's own makes the loop turn, so forgotten work would stall it. */
static void answers_a_pipeline_in_order(void **state)
{
    int fd = start_and_connect(state);
    const char *paths[] = {"check", "prepare", "fill"};
    struct prng prng = {1};
    struct buffer pipeline = {0};
    size_t kinds[3000];
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        kinds[i] = prng_below(&prng, COUNT_OF(paths));
        buffer_printf(&pipeline, WIRE_GET("/%s?%zu"), paths[kinds[i]], i % 50);
    }
    wire_send(fd, buffer_text(&pipeline));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct wire_answer answer = wire_read(fd);
        assert_int_equal(kinds[i] == 2 ? answer.body_bytes : strtoul(answer.body, NULL, 10),
                         i % 50);
    }
    buffer_free(&pipeline);
    wire_expect_usable(fd);
}

static void invites_a_body_only_if_it_fits(void **state)
{
    int fd = start_and_connect(state);
    wire_send(fd, WIRE_POST("/small") "Expect: 100-Continue\r\nContent-Length: 2\r\n\r\n");
    wire_expect(fd, 100, "");
    wire_send(fd, "hi");
    wire_expect(fd, 200, "hi");
    wire_send(fd, WIRE_POST("/small") "Expect: 100-continue\r\nContent-Length: 11\r\n\r\n");
    wire_expect(fd, 413, "");
    wire_expect_end(fd);
}

static void carries_large_bodies_both_ways(void **state)
{
    int fd = start_and_connect(state);
    wire_declare(fd, "/echo", HTTP_RIG_BODY_BYTES_MAX);
    wire_send_filler(fd, HTTP_RIG_BODY_BYTES_MAX);
    wire_send(fd, WIRE_GET("/empty"));
    assert_int_equal(wire_read(fd).body_bytes, HTTP_RIG_BODY_BYTES_MAX);
    wire_expect(fd, 204, "");
    wire_expect_usable(fd);
}

static void discards_a_refused_body_and_goes_on(void **state)
{
    int fd = start_and_connect(state);
    wire_send(fd,
              WIRE_POST("/small") "Content-Length: 27\r\n\r\n" WIRE_GET("/") WIRE_GET("/empty"));
    wire_expect(fd, 413, "");
    wire_expect(fd, 204, "");
    wire_declare(fd, "/small", 24 * MIB);
    wire_send_filler(fd, 24 * MIB);
    wire_expect(fd, 413, "");
    wire_expect_usable(fd);
}

static void a_client_that_sent_too_much_can_read_why(void **state)
{
    struct http_rig *rig = http_rig_start(*state);
    const struct {
        const char *start;
        unsigned status;
        const char *body;
    } cases[] = {
        {WIRE_POST("/small") "Content-Length: 999999999\r\n\r\n", 413, ""},
        {WIRE_POST("/small") "Transfer-Encoding: chunked\r\n\r\nfffffff\r\n", 413, ""},
        {WIRE_POST("/") "Long: ", 431, ""},
        {WIRE_POST("/") "Host: again\r\n", 400, "more than one Host header"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int fd = wire_connect(rig->port);
        wire_send(fd, cases[i].start);
        wire_send_filler(fd, 24 * MIB);
        wire_expect(fd, cases[i].status, cases[i].body);
        wire_expect_end(fd);
    }
}

static void a_half_closed_client_gets_every_answer(void **state)
{
    int fd = start_and_connect(state);
    wire_send(fd, WIRE_GET("/check?a") WIRE_GET("/park") WIRE_GET("/park")
                      WIRE_GET("/fill?9000000") "GET / HT");
    shutdown(fd, SHUT_WR);
    wire_expect(fd, 200, "a");
    wire_expect(fd, 204, "");
    wire_expect(fd, 204, "");
    assert_int_equal(wire_read(fd).body_bytes, 9000000);
    wire_expect(fd, 400, "the request ends early");
    wire_expect_end(fd);
}

static void reports_each_kind_of_hangup(void **state)
{
    struct http_rig *rig = http_rig_start(*state);
    int fds[3];
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        fds[i] = wire_connect(rig->port);
        wire_send(fds[i], WIRE_GET("/hold"));
    }
    http_rig_await(&rig->requests, 3);
    close(fds[0]);
    http_rig_await(&rig->hangups, 1);
    wire_reset(fds[1]);
    http_rig_await(&rig->hangups, 2);

    /* The first write fills the backlog, so the second stays unread. */
    for (int i = 0; i < 2; i++) {
        wire_send(fds[2], WIRE_GET("/"));
        assert_true(wire_is_silent_for(fds[2], 20));
    }
    close(fds[2]);
    http_rig_await(&rig->hangups, 3);

    int fd = wire_connect(rig->port);
    wire_send(fd, WIRE_GET("/release"));
    wire_expect(fd, 200, "");
    close(fd);
}

/* With threads, hang-ups cross answers on their way. */
static void survives_clients_that_leave_at_any_moment(void **state)
{
    struct http_rig *rig = http_rig_start(*state);
    const char *requests[] = {WIRE_GET("/check"), WIRE_GET("/prepare"), WIRE_GET("/park"),
                              WIRE_GET("/fill?300000"), "POST / HT"};
    struct prng prng = {2};
    for (int i = 0; i < 600; i++) {
        int fd = wire_connect(rig->port);
        for (uint64_t left = prng_below(&prng, 4); left > 0; left--)
            wire_send(fd, requests[prng_below(&prng, COUNT_OF(requests) - (left > 1))]);
        usleep((unsigned)prng_below(&prng, 100));
        if (prng_one_in(&prng, 2))
            wire_reset(fd);
        else
            close(fd);
    }
    wire_expect_usable(wire_connect(rig->port));
}

TEST(words_the_date)
{
    struct http_date date = {0};
    assert_true(slice_is(http_date_line(&date, 0), "Date: Thu, 01 Jan 1970 00:00:00 GMT\r\n"));
    assert_true(
        slice_is(http_date_line(&date, 784111777), "Date: Sun, 06 Nov 1994 08:49:37 GMT\r\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HTTP_RIG_TESTS(answers_and_keeps_the_connection),
        HTTP_RIG_TESTS(takes_a_request_in_single_bytes),
        HTTP_RIG_TESTS(closes_when_the_client_says_so),
        HTTP_RIG_TESTS(sends_no_body_for_head_or_204),
        HTTP_RIG_TESTS(a_header_value_cannot_start_a_line),
        HTTP_RIG_TESTS(answers_a_pipeline_in_order),
        HTTP_RIG_TESTS(invites_a_body_only_if_it_fits),
        HTTP_RIG_TESTS(carries_large_bodies_both_ways),
        HTTP_RIG_TESTS(discards_a_refused_body_and_goes_on),
        HTTP_RIG_TESTS(a_client_that_sent_too_much_can_read_why),
        HTTP_RIG_TESTS(a_half_closed_client_gets_every_answer),
        HTTP_RIG_TESTS(reports_each_kind_of_hangup),
        HTTP_RIG_TESTS(survives_clients_that_leave_at_any_moment),
        cmocka_unit_test(words_the_date),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

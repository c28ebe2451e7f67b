#include "net/http_discard.h"
#include "support/assert_slice.h"
#include "support/property.h"

#define HEAD "POST / HTTP/1.1\r\nHost: h\r\n"
#define CHUNKED "Transfer-Encoding: chunked\r\n"
#define EXPECT "Expect: 100-continue\r\n"
#define NEXT "GET /next"

static size_t body_limit(UNUSED const struct http_request *head)
{
    return 50;
}

static const struct http_limits limits = {1024, body_limit};

static void put_request(struct prng *prng, struct buffer *out)
{
    if (prng_one_in(prng, 2)) {
        int size = (int)prng_below(prng, 100);
        buffer_printf(out, HEAD "Content-Length: %d\r\n\r\n%*s", size, size, "");
        return;
    }
    buffer_put_text(out, HEAD CHUNKED "\r\n");
    for (int size; (size = (int)prng_below(prng, 8) * 5);)
        buffer_printf(out, "%x;e\r\n%*s\r\n", (unsigned)size, size, "0\r\n\r\n");
    buffer_put_text(out, "0\r\nA: b\r\n\r\n");
}

PROPERTY(wherever_the_parser_is_stopped_the_next_request_is_found)
{
    struct buffer stream = {0};
    put_request(prng, &stream);
    buffer_put_text(&stream, NEXT);
    struct slice rest = buffer_slice(&stream);
    struct http_parser parser = {0};
    struct http_discard discard;
    bool is_parsing = true;
    while (is_parsing || http_discard_is_open(&discard)) {
        struct slice piece = slice_prefix(rest, 1 + prng_below(prng, 30));
        size_t offered = piece.size;
        assert_int_not_equal(offered, 0);
        if (is_parsing)
            http_parser_feed(&parser, &piece, &limits);
        else
            assert_true(http_discard_feed(&discard, &piece));
        rest = slice_after(rest, offered - piece.size);
        if (is_parsing && (parser.state == HTTP_PARSER_DONE ||
                           (parser.state == HTTP_PARSER_BODY && prng_one_in(prng, 4)))) {
            assert_true(http_discard_begin(&discard, &parser));
            is_parsing = false;
        }
    }
    ASSERT_TEXT(rest, NEXT);
    http_parser_free(&parser);
    buffer_free(&stream);
}

static bool keeps_connection(const char *before_refusal, const char *after)
{
    struct http_parser parser = {0};
    struct http_discard discard;
    struct slice first = slice_of(before_refusal);
    struct slice second = slice_of(after);
    http_parser_feed(&parser, &first, &limits);
    bool keeps = http_discard_begin(&discard, &parser) && http_discard_feed(&discard, &second);
    http_parser_free(&parser);
    return keeps;
}

TEST(it_gives_up_on_a_body_that_is_too_long_or_malformed_or_may_never_come)
{
    assert_true(keeps_connection(HEAD "Content-Length: 33554432\r\n\r\n", ""));
    assert_false(keeps_connection(HEAD "Content-Length: 33554433\r\n\r\n", ""));
    assert_true(keeps_connection(HEAD CHUNKED "\r\n1\r\nx\r\n", "1ffffff\r\n"));
    assert_false(keeps_connection(HEAD CHUNKED "\r\n1\r\nx\r\n", "2000000\r\n"));
    assert_false(keeps_connection(HEAD CHUNKED "\r\n1\r\nx\r\n", "ffffffffffffffff\r\n"));
    assert_false(keeps_connection(HEAD CHUNKED "\r\n", "1\r\nxx"));
    assert_false(keeps_connection(HEAD CHUNKED "\r\n1\r\nxx", ""));
    assert_false(keeps_connection(HEAD EXPECT "Content-Length: 9\r\n\r\n", ""));
    assert_false(keeps_connection(HEAD EXPECT CHUNKED "\r\n", ""));
    assert_true(keeps_connection(HEAD EXPECT CHUNKED "\r\nff\r\nx", ""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(wherever_the_parser_is_stopped_the_next_request_is_found, 2000),
        cmocka_unit_test(it_gives_up_on_a_body_that_is_too_long_or_malformed_or_may_never_come),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* test_http_parser.c: what the parser accepts and refuses, however the bytes are split. */
#include "support/http_transcript.h"
#include "support/prng.h"
#include "support/unit.h"

#include <ctype.h>

#include "net/http_syntax.h"

#define HEAD_BYTES_MAX (16 * KIB)
#define BODY_BYTES_MAX (32 * KIB)

#define GET "GET / HTTP/1.1\r\nHost: h\r\n"
#define CHUNKED "POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n"
#define CHUNKED_SEEN "POST /  host=h,transfer-encoding=chunked, "

static size_t body_limit(UNUSED const struct http_request *head)
{
    return BODY_BYTES_MAX;
}

static const struct http_limits limits = {HEAD_BYTES_MAX, body_limit};

/* Both whole and in single bytes. */
static void expect_bytes(struct slice stream, const char *expected)
{
    size_t piece_sizes[] = {SIZE_MAX, 1};
    for (size_t i = 0; i < COUNT_OF(piece_sizes); i++) {
        struct buffer seen = http_transcribe(stream, &limits, &piece_sizes[i], 1);
        assert_string_equal(buffer_text(&seen), expected);
        buffer_free(&seen);
    }
}

#define EXPECT(literal, expected) expect_bytes(SLICE(literal), expected)

/* The fault of a request made of `start`, `count` times `middle`, and `end`. */
static enum http_fault fault_of(const char *start, const char *middle, size_t count,
                                const char *end)
{
    struct buffer stream = {0};
    buffer_put_text(&stream, start);
    for (size_t i = 0; i < count; i++)
        buffer_put_text(&stream, middle);
    buffer_put_text(&stream, end);

    struct http_parser parser = {0};
    struct slice input = buffer_slice(&stream);
    http_parser_feed(&parser, &input, &limits);
    assert_int_equal(parser.state, HTTP_PARSER_DONE);
    enum http_fault fault = parser.fault;
    http_parser_free(&parser);
    buffer_free(&stream);
    return fault;
}

TEST(token_table_matches_the_standard)
{
    for (int c = 0; c < 256; c++) {
        bool is_token = c > 0 && c < 128 && (isalnum(c) || strchr("!#$%&'*+-.^_`|~", c));
        assert_int_equal(http_token_lower((char)c), is_token ? tolower(c) : 0);
    }
}

TEST(accepts_request_lines)
{
    EXPECT("GET /a%20b?x=1?y HTTP/1.1\r\nHost: h\r\n\r\n", "GET /a%20b x=1?y host=h, ;");
    EXPECT("GET /\xc3\xa9?\xc3\xbc HTTP/1.0\r\n\r\n", "GET /\xc3\xa9 \xc3\xbc  ;");
    EXPECT("GET HTTP://h:1/p?q HTTP/1.0\r\n\r\n", "GET /p q  ;");
    EXPECT("GET https://h?q=/ HTTP/1.0\r\n\r\n", "GET / q=/  ;");
    EXPECT("OPTIONS * HTTP/1.0\r\n\r\n", "OPTIONS *   ;");
    EXPECT("\r\n\r\n" GET "\r\n\r\n", "GET /  host=h, ;");
}

TEST(refuses_request_lines)
{
    const char *shape = "!the request line is not a method, a target and a version";
    EXPECT("GET /\r\n", shape);
    EXPECT("GET  / HTTP/1.1\r\n", shape);
    EXPECT("GET /a b HTTP/1.1\r\n", shape);
    EXPECT("GET / HTTP/1.1 \r\n", shape);
    EXPECT(" ", "!invalid method");
    EXPECT("G(T / HTTP/1.1\r\n", "!invalid method");
    EXPECT("\x16\x03\x01", "!TLS handshake on a plain HTTP port");
    EXPECT("PRI * HTTP/2.0\r\n", "!unsupported HTTP version");
    EXPECT("GET / http/1.1\r\n", "!unsupported HTTP version");
    EXPECT("GET a HTTP/1.1\r\n", "!invalid request target");
    EXPECT("GET http:///a HTTP/1.1\r\n", "!invalid request target");
    EXPECT("GET ftp://h/ HTTP/1.1\r\n", "!invalid request target");
    EXPECT("GET /\0 HTTP/1.1\r\n", "!control character in the request line");
    EXPECT("GET /\t HTTP/1.1\r\n", "!control character in the request line");
    EXPECT("GET / HTTP/1.1\n", "!line ends without a carriage return");
    EXPECT("\n", "!line ends without a carriage return");
}

TEST(folds_names_and_trims_values)
{
    EXPECT(GET "X-Ab:\t One\tTwo \r\nEmpty:\r\nx-ab:\xff:\r\n\r\n",
           "GET /  host=h,x-ab=One\tTwo,empty=,x-ab=\xff:, ;");
}

TEST(refuses_headers)
{
    EXPECT(GET "A : b\r\n", "!space in a header name or before its colon");
    EXPECT(GET "A: b\r\n c\r\n", "!folded header line");
    EXPECT(GET "A\r\n", "!header without a colon");
    EXPECT(GET ": b\r\n", "!invalid header name");
    EXPECT(GET "A\xe9: b\r\n", "!invalid header name");
    EXPECT(GET "A: b\rc\r\n", "!control character in a header value");
    EXPECT(GET "A: b\0\r\n", "!control character in a header value");
    EXPECT(GET "A: \x7f\r\n", "!control character in a header value");
    EXPECT(GET "A: b\n", "!line ends without a carriage return");
    EXPECT(GET "\n", "!line ends without a carriage return");
    EXPECT(GET "Host: h\r\n", "!more than one Host header");
    EXPECT("GET / HTTP/1.1\r\n\r\n", "!missing Host header");
}

TEST(finds_a_control_character_anywhere_in_a_value)
{
    for (size_t size = 1; size <= 50; size++) {
        for (size_t place = 0; place < size; place++) {
            char value[51] = {0};
            memset(value, 'v', size);
            value[place] = '\x1f';
            assert_int_equal(fault_of(GET "A:", value, 1, "\r\n\r\n"), HTTP_FAULT_MALFORMED);
        }
    }
}

TEST(refuses_doubtful_framing)
{
    EXPECT(GET "Content-Length:\r\n", "!invalid Content-Length");
    EXPECT(GET "Content-Length: +1\r\n", "!invalid Content-Length");
    EXPECT(GET "Content-Length: -0\r\n", "!invalid Content-Length");
    EXPECT(GET "Content-Length: 1, 1\r\n", "!invalid Content-Length");
    EXPECT(GET "Content-Length: 18446744073709551617\r\n", "!invalid Content-Length");
    EXPECT(GET "Content-Length: 1\r\nContent-Length: 2\r\n", "!conflicting Content-Length headers");
    EXPECT(GET "Content-Length: 0\r\nTransfer-Encoding: chunked\r\n\r\n",
           "!both Content-Length and Transfer-Encoding");
    EXPECT(GET "Transfer-Encoding: gzip, chunked\r\n", "!unsupported Transfer-Encoding");
    EXPECT(GET "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n",
           "!unsupported Transfer-Encoding");
    EXPECT("PUT / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n",
           "!Transfer-Encoding in an HTTP/1.0 request");
}

TEST(reads_bodies)
{
    EXPECT(GET "Content-Length: 2\r\nContent-Length: 02\r\n\r\nab" GET "\r\nGE",
           "GET /  host=h,content-length=2,content-length=02, ab;GET /  host=h, ;...");
    EXPECT(CHUNKED "0\r\n\r\n", CHUNKED_SEEN ";");
    EXPECT(CHUNKED "1;a=\"b\"\r\nx\r\n0A ;c\r\n0123\r\n6789\r\n0\r\nSum: 1\r\nB:\r\n\r\n",
           CHUNKED_SEEN "x0123\r\n6789;");
}

TEST(refuses_chunks)
{
    EXPECT(CHUNKED "\r\n", "!invalid chunk size");
    EXPECT(CHUNKED "0x1\r\n", "!invalid chunk size");
    EXPECT(CHUNKED "1 1\r\n", "!invalid chunk size");
    EXPECT(CHUNKED "1\nx", "!invalid chunk size");
    EXPECT(CHUNKED "10000000000000001\r\n", "!chunk size is too long");
    EXPECT(CHUNKED "1\rx", "!carriage return without a line feed");
    EXPECT(CHUNKED "1\r\nxy", "!chunk data does not end with CRLF");
    EXPECT(CHUNKED "1;a\nx", "!control character in a chunk extension or trailer");
    EXPECT(CHUNKED "0\r\nA: b\n", "!control character in a chunk extension or trailer");
    EXPECT(CHUNKED "0\r\nGET / HTTP/1.1\r\n", "!invalid trailer name");
    EXPECT(CHUNKED "ffffffffffffffff\r\nx", "!body");
}

TEST(limits_are_exact)
{
    size_t fill = HEAD_BYTES_MAX - strlen(GET "A:\r\n\r\n");
    assert_int_equal(fault_of(GET "A:", "a", fill, "\r\n\r\n"), HTTP_FAULT_NONE);
    assert_int_equal(fault_of(GET "A:", "a", fill + 1, "\r\n\r\n"), HTTP_FAULT_HEAD_TOO_LARGE);
    assert_int_equal(fault_of(GET, "A:\r\n", HTTP_HEADERS_MAX - 1, "\r\n"), HTTP_FAULT_NONE);
    assert_int_equal(fault_of(GET, "A:\r\n", HTTP_HEADERS_MAX, "\r\n"), HTTP_FAULT_HEAD_TOO_LARGE);

    assert_int_equal(fault_of(GET "Content-Length: 32768\r\n\r\n", "a", BODY_BYTES_MAX, ""),
                     HTTP_FAULT_NONE);
    EXPECT(GET "Content-Length: 32769\r\n\r\n", "!body");
    assert_int_equal(fault_of(CHUNKED, "1\r\na\r\n", BODY_BYTES_MAX, "0\r\n\r\n"), HTTP_FAULT_NONE);
    assert_int_equal(fault_of(CHUNKED, "1\r\na\r\n", BODY_BYTES_MAX + 1, ""),
                     HTTP_FAULT_BODY_TOO_LARGE);
}

TEST(chunk_overhead_is_bounded)
{
    size_t most = HTTP_CHUNKED_EXTRA_BYTES_MAX;
    assert_int_equal(fault_of(CHUNKED "0;", "a", most - 1, "\r\n\r\n"), HTTP_FAULT_NONE);
    assert_int_equal(fault_of(CHUNKED "0;", "a", most, ""), HTTP_FAULT_MALFORMED);
    assert_int_equal(fault_of(CHUNKED "0\r\n", "A:\r\n", most + 1, ""), HTTP_FAULT_MALFORMED);
    assert_int_equal(fault_of(CHUNKED, "1;abc\r\na\r\n", most, ""), HTTP_FAULT_MALFORMED);
}

TEST(a_declared_length_takes_no_memory)
{
    struct http_parser parser = {0};
    struct slice input = SLICE(GET "Content-Length: 32768\r\n\r\nabc");
    http_parser_feed(&parser, &input, &limits);
    assert_int_equal(parser.state, HTTP_PARSER_BODY);
    assert_in_range(http_parser_capacity(&parser), 1, KIB);
    http_parser_free(&parser);
}

static void put_letters(struct prng *prng, size_t count, struct buffer *stream, struct buffer *seen)
{
    for (size_t i = 0; i < count; i++) {
        char letter = (char)('a' + prng_below(prng, 26));
        buffer_put_char(stream, letter);
        buffer_put_char(seen, letter);
    }
}

static void put_both(struct buffer *stream, const char *sent, struct buffer *seen, const char *got)
{
    buffer_put_text(stream, sent);
    buffer_put_text(seen, got);
}

/* Appends a valid request to `stream`, and its transcript to `seen`. */
static void put_request(struct prng *prng, struct buffer *stream, struct buffer *seen)
{
    put_both(stream, prng_one_in(prng, 4) ? "\r\nPUT http://h/" : "PUT /", seen, "PUT /");
    put_letters(prng, prng_below(prng, 300), stream, seen);
    put_both(stream, "?q HTTP/1.1\r\nHost: h\r\n", seen, " q host=h,");
    for (uint64_t left = prng_below(prng, 20); left > 0; left--) {
        put_both(stream, "X-Name:  ", seen, "x-name=");
        put_letters(prng, prng_below(prng, 60), stream, seen);
        put_both(stream, "\r\n", seen, ",");
    }
    if (prng_one_in(prng, 2)) {
        size_t size = prng_below(prng, 200);
        buffer_printf(stream, "Content-Length: %zu\r\n\r\n", size);
        buffer_printf(seen, "content-length=%zu, ", size);
        put_letters(prng, size, stream, seen);
    } else {
        put_both(stream, "Transfer-Encoding: Chunked\r\n\r\n", seen, "transfer-encoding=Chunked, ");
        for (size_t size; (size = prng_below(prng, 4) * 9) > 0;) {
            buffer_printf(stream, "%zx%s\r\n", size, prng_one_in(prng, 3) ? ";a=b" : "");
            put_letters(prng, size, stream, seen);
            buffer_put_text(stream, "\r\n");
        }
        buffer_put_text(stream, prng_one_in(prng, 3) ? "0\r\nA: b\r\n\r\n" : "0\r\n\r\n");
    }
    buffer_put_char(seen, ';');
}

static void expect_any_split(uint64_t seed, struct prng *prng, struct slice stream,
                             struct slice expected)
{
    size_t piece_sizes[16];
    for (size_t i = 0; i < COUNT_OF(piece_sizes); i++)
        piece_sizes[i] = 1 + prng_below(prng, prng_one_in(prng, 4) ? 400 : 4);
    struct buffer seen = http_transcribe(stream, &limits, piece_sizes, COUNT_OF(piece_sizes));
    if (!slice_equal(buffer_slice(&seen), expected))
        fail_msg("seed %lu: %s", seed, buffer_text(&seen));
    buffer_free(&seen);
}

TEST(any_split_gives_the_same_result)
{
    for (uint64_t seed = 1; seed <= 2000; seed++) {
        struct prng prng = {seed};
        struct buffer stream = {0};
        struct buffer expected = {0};
        for (uint64_t left = 1 + prng_below(&prng, 3); left > 0; left--)
            put_request(&prng, &stream, &expected);
        expect_any_split(seed, &prng, buffer_slice(&stream), buffer_slice(&expected));
        buffer_free(&expected);

        const char harmful[] = "\r\n :;f0\t\x80";
        for (int i = 0; i < 3; i++)
            stream.data[prng_below(&prng, stream.size)] =
                harmful[prng_below(&prng, sizeof harmful)];
        expected = http_transcribe(buffer_slice(&stream), &limits, &stream.size, 1);
        expect_any_split(seed, &prng, buffer_slice(&stream), buffer_slice(&expected));
        buffer_free(&expected);
        buffer_free(&stream);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(token_table_matches_the_standard),
        cmocka_unit_test(accepts_request_lines),
        cmocka_unit_test(refuses_request_lines),
        cmocka_unit_test(folds_names_and_trims_values),
        cmocka_unit_test(refuses_headers),
        cmocka_unit_test(finds_a_control_character_anywhere_in_a_value),
        cmocka_unit_test(refuses_doubtful_framing),
        cmocka_unit_test(reads_bodies),
        cmocka_unit_test(refuses_chunks),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(chunk_overhead_is_bounded),
        cmocka_unit_test(a_declared_length_takes_no_memory),
        cmocka_unit_test(any_split_gives_the_same_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

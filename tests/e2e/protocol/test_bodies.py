"""Chunked bodies, Expect: 100-continue, and requests that are too large or malformed."""

import socket

import pytest

from harness.raw import RawConnection, encode_chunks, encode_head, encode_request

MIB = 1 << 20
CHUNKED = "Transfer-Encoding: chunked"
EXPECT = "Expect: 100-continue"


def produce_head(topic, *headers):
    return encode_head("POST", f"{topic.path}/produce", headers)


def test_chunk_extensions_and_trailers_are_skipped(raw, topic):
    raw.send(produce_head(topic, "Transfer-Encoding: Chunked"))
    raw.send(b"00A;note=1\r\nten bytes.\r\nb\r\n\r\n0\r\n\r\nmore\r\n0;last\r\nX-Sum: 1\r\n\r\n")
    raw.response().expect(202)
    raw.send(encode_request("GET", f"{topic.path}/consume"))
    assert raw.response().expect(200).json()["payload"] == "ten bytes.\r\n0\r\n\r\nmore"


def test_an_empty_chunked_body(raw, topic):
    raw.send(produce_head(topic, CHUNKED) + encode_chunks())
    raw.response().expect(400, "message required")


def test_the_limit_counts_a_chunked_bodys_content(raw, topic):
    chunks = [b"x" * 64] * (MIB // 64)
    raw.send(produce_head(topic, CHUNKED) + encode_chunks(*chunks)).response().expect(202)
    raw.send(produce_head(topic, CHUNKED) + encode_chunks(*chunks, b"x"))
    raw.response().expect(413, "request body too large")
    assert [message["payload"] for message in topic.drain()] == ["x" * MIB]


def test_a_chunked_batch_may_pass_one_mib(raw, topic):
    body = encode_chunks(b'{"messages":[', b" " * (2 * MIB), b'{"payload":1}]}')
    raw.send(encode_head("POST", f"{topic.path}/produce/batch", [CHUNKED]) + body)
    assert raw.response().expect(202).json() == {"accepted": 1}


@pytest.mark.parametrize("framing, body", [
    ("Content-Length: 2", b"hi"), (CHUNKED, encode_chunks(b"hi"))], ids=["sized", "chunked"])
def test_expect_continue(raw, topic, framing, body):
    for _ in range(2):
        raw.send(produce_head(topic, framing, EXPECT)).response().expect(100)
        raw.send(body).response().expect(202)
    assert [message["payload"] for message in topic.take_many(2)] == ["hi", "hi"]


def test_a_client_need_not_wait_for_continue(raw, topic):
    answer = raw.send(produce_head(topic, "Content-Length: 2", EXPECT) + b"hi").response()
    (raw.response() if answer.status == 100 else answer).expect(202)


def test_continue_does_not_overtake_an_earlier_answer(raw, topic):
    raw.send(encode_request("GET", f"{topic.path}/consume?wait=100ms")
             + produce_head(topic, "Content-Length: 2", EXPECT))
    raw.response().expect(204)
    raw.response().expect(100)
    raw.send(b"hi").response().expect(202)


def test_a_body_that_is_too_large_is_not_invited(raw, topic):
    raw.send(produce_head(topic, f"Content-Length: {MIB + 1}", EXPECT))
    raw.response().expect(413, "request body too large")


@pytest.mark.parametrize("size", [MIB + 1, 8 * MIB])
def test_the_413_can_be_read_after_sending_it_all(raw, topic, size):
    raw.send(encode_request("POST", f"{topic.path}/produce", b"x" * size))
    raw.response().expect(413, "request body too large")
    assert topic.stored() == 0


def test_a_refused_body_is_never_read_as_a_request(raw, topic):
    inner = encode_request("POST", f"{topic.path}/produce", b"smuggled")
    raw.send(encode_request("POST", f"{topic.path}/produce", inner.ljust(MIB + 1)))
    raw.response().expect(413)
    raw.socket.shutdown(socket.SHUT_WR)
    assert raw.read_to_end() == b""
    assert topic.stored() == 0


def test_headers_within_the_limit(raw):
    raw.send(encode_request("GET", "/healthz", headers=["X-Pad: " + "x" * 65_000]))
    raw.response().expect(200)


@pytest.mark.parametrize("target, headers", [
    pytest.param("/healthz", ["X-Pad: " + "x" * 72_000], id="one-header"),
    pytest.param("/healthz", [f"X-{n}: " + "x" * 2000 for n in range(500)], id="many-headers"),
    pytest.param("/healthz?_=" + "x" * 72_000, [], id="target"),
])
def test_headers_beyond_the_limit(raw, target, headers):
    answer = raw.send(encode_request("GET", target, headers=headers)).response()
    assert answer.expect(431).headers.get_content_type() == "text/plain"
    assert raw.read_to_end() == b""


def test_the_header_limit_is_a_setting(new_server, server_env):
    server = new_server(env={**server_env, "LEAT_HTTP_MAX_HEADER_BYTES": 4096}).start()
    server.client().get("/healthz", {"X-Pad": "x" * 3900}).expect(200)
    server.client().get("/healthz", {"X-Pad": "x" * 9000}).expect(431)


@pytest.mark.parametrize("headers, body", [
    (["Content-Length: -1"], b"x"),
    (["Content-Length: +1"], b"x"),
    (["Content-Length: 1x"], b"x"),
    (["Content-Length: 1", "Content-Length: 2"], b"xx"),
    (["Content-Length : 1"], b"x"),
    (["Content-Length: 1", "no colon"], b"x"),
    (["Content-Length: 1", "X-A: b\0c"], b"x"),
    (["Content-Length: 1", "X-A: b\rc"], b"x"),
    ([CHUNKED], b"zz\r\nx\r\n0\r\n\r\n"),
    ([CHUNKED], b"-1\r\nx\r\n0\r\n\r\n"),
    ([CHUNKED], b"1\r\nxx\r\n0\r\n\r\n"),
], ids=ascii)
def test_malformed_framing_ends_the_connection(raw, topic, headers, body):
    raw.send(produce_head(topic, *headers) + body).response().expect(400)
    assert raw.read_to_end() == b""
    assert topic.stored() == 0


@pytest.mark.parametrize("headers, body", [
    ([f"Content-Length: {2**64 + 1}"], b"x"),
    ([CHUNKED], b"10000000000000001\r\nx\r\n0\r\n\r\n"),
    ([CHUNKED, "Content-Length: 3"], encode_chunks(b"x")),
    (["Transfer-Encoding: gzip"], encode_chunks(b"x")),
], ids=ascii)
def test_framing_that_could_be_read_two_ways_is_refused(raw, topic, headers, body):
    assert raw.send(produce_head(topic, *headers) + body).response().status in (400, 413, 501)
    assert raw.read_to_end() == b""
    assert topic.stored() == 0


@pytest.mark.parametrize("data", [
    b"hello\r\n\r\n", b"GET /healthz\r\n\r\n", b"GET /a b HTTP/1.1\r\nHost: x\r\n\r\n",
    b"\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03\r\n\r\n"], ids=ascii)
def test_what_is_not_http(raw, data):
    raw.send(data).response().expect(400)
    assert raw.read_to_end() == b""


def test_a_request_that_breaks_off_stores_nothing(server, topic):
    for whole in [encode_request("POST", f"{topic.path}/produce", b"payload"),
                  produce_head(topic, CHUNKED) + encode_chunks(b"pay", b"load")]:
        for size in range(1, len(whole)):
            with RawConnection(server.address) as raw:
                raw.send(whole[:size]).socket.shutdown(socket.SHUT_WR)
                assert b" 202 " not in raw.read_to_end()
    assert topic.stored() == 0

"""Keep-alive, pipelining, HTTP/1.0, and requests that arrive in pieces."""

import random
import socket
import time

import pytest

from harness.raw import RawConnection, encode_chunks, encode_head, encode_request

PROBE = encode_request("GET", "/healthz")


def test_a_connection_outlives_every_ordinary_answer(raw, topic):
    for method, target, body, status in [
        ("POST", f"{topic.path}/produce", b"x", 202),
        ("GET", f"{topic.path}/consume", None, 200),
        ("GET", f"{topic.path}/consume", None, 204),
        ("POST", f"{topic.path}/produce?partition=x", b"unread", 400),
        ("POST", "/nothing", b"unread", 404),
        ("PUT", topic.path, b"unread", 405),
        ("GET", "/healthz", b"a body on a GET", 200),
        ("POST", f"{topic.path}/ack?receipt_handle=0:0:1", None, 410),
        ("DELETE", topic.path, None, 204),
    ]:
        raw.send(encode_request(method, target, body)).response().expect(status)


def test_connection_close_is_honoured(raw):
    raw.send(encode_request("GET", "/healthz", headers=["Connection: Close"]) + PROBE)
    assert raw.response().expect(200).headers["Connection"].lower() == "close"
    assert raw.read_to_end() == b""


@pytest.mark.parametrize("path, status", [("/healthz", 200), ("/v1/topics", 200),
                                          ("/v1/topics/absent", 404), ("/nothing", 404)])
def test_head_gets_no_body(raw, path, status):
    raw.send(encode_request("HEAD", path) + PROBE)
    raw.response(to_head=True).expect(status)
    assert raw.response().json() == {"status": "ok"}


def test_http_1_0_closes_after_the_answer(raw, topic):
    raw.send(f"POST {topic.path}/produce HTTP/1.0\r\nContent-Length: 3\r\n\r\nold".encode())
    raw.response().expect(202)
    assert raw.read_to_end() == b""
    assert topic.take()["payload"] == "old"


def test_http_1_0_may_ask_for_keep_alive(raw):
    for _ in range(2):
        raw.send(b"GET /healthz HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n")
        assert raw.response().expect(200).headers["Connection"].lower() == "keep-alive"


def test_a_client_may_close_its_sending_side_first(raw, topic):
    raw.send(encode_request("POST", f"{topic.path}/produce", b"x"))
    raw.socket.shutdown(socket.SHUT_WR)
    raw.response().expect(202)
    assert raw.read_to_end() == b""


def test_header_names_in_any_case_and_padded_values(raw, topic):
    raw.send(f"POST {topic.path}/produce HTTP/1.1\r\nhOST:x\r\ncontent-LENGTH: \t2 \r\n"
             "X-Leat-Header-A:  b c\t\r\n\r\nhi".encode()).response().expect(202)
    assert topic.take()["headers"] == {"a": "b c"}


def test_a_target_in_absolute_form(server, raw, topic):
    raw.send(encode_request("GET", f"{server.url}{topic.path}?partition=0"))
    assert raw.response().expect(200).json()["name"] == topic.name


def test_pipelined_requests_are_answered_and_applied_in_order(raw, topic, background):
    requests = [encode_request("POST", f"{topic.path}/produce?receipt=true", b"%d" % number) + PROBE
                for number in range(500)]
    sending = background.submit(raw.send, b"".join(requests))
    for number in range(500):
        assert raw.response().expect(202).json()["offset"] == number
        raw.response().expect(200)
    sending.result()
    assert [message["payload"] for message in topic.drain()] == list(range(500))


def test_a_waiting_poll_keeps_its_place_in_a_pipeline(raw, topic):
    raw.send(encode_request("GET", f"{topic.path}/consume?wait=200ms") + PROBE)
    raw.response().expect(204)
    raw.response().expect(200)


def test_large_pipelined_answers_reach_a_late_reader(server, topic):
    payload = "x" * (1 << 20)
    topic.put(payload)
    with RawConnection(server.address) as late:
        late.send(encode_request("GET", f"{topic.path}/consume?partition=0&offset=0") * 20)
        time.sleep(0.2)
        for _ in range(20):
            assert late.response().expect(200).json()["payload"] == payload


def two_produces(topic):
    path = f"{topic.path}/produce?key=a%20b"
    return (encode_request("POST", path, b"counted")
            + encode_head("POST", path, ["Transfer-Encoding: chunked"])
            + encode_chunks(b"chun", b"ked"))


def test_requests_in_single_bytes(raw, topic):
    for byte in two_produces(topic):
        raw.send(bytes([byte]))
        time.sleep(0.001)
    assert [raw.response().status for _ in range(2)] == [202, 202]
    assert [(m["key"], m["payload"]) for m in topic.take_many(2)] == [
        ("a b", "counted"), ("a b", "chunked")]


def test_requests_cut_at_random_places(raw, topic):
    rng = random.Random(1)
    rest = two_produces(topic) * 50
    while rest:
        size = rng.randint(1, 200)
        raw.send(rest[:size])
        rest = rest[size:]
        time.sleep(0.001)
    assert [raw.response().status for _ in range(100)] == [202] * 100
    assert [message["payload"] for message in topic.take_many(100)] == ["counted", "chunked"] * 50


def test_answers_do_not_cross_between_connections(server, topic, background):
    def produce(number):
        mine = server.client().topic(topic.name)
        for payload in range(number * 20, number * 20 + 20):
            offset = mine.produce(payload, receipt="true").expect(202).json()["offset"]
            assert mine.replay(offset).expect(200).json()["payload"] == payload

    list(background.map(produce, range(32)))
    assert topic.stored() == 640

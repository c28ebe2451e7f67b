"""A topic's max_message_bytes, the largest messages, and a node that has no room for more."""

import gzip
import json
import random

import pytest

from harness.client import fresh_name, payload_of
from harness.links import await_children, new_child, new_route, to, when
from harness.raw import RawConnection, encode_chunks, encode_head, encode_request
from harness.waiting import eventually

MIB = 1 << 20
LARGEST = 16 * MIB
CHUNKED = "Transfer-Encoding: chunked"


@pytest.fixture(params=[0, 2], ids=lambda count: f"{count}-socket-threads")
def server_env(request):
    return {"LEAT_HTTP_SOCKET_THREADS": request.param}


def batch_of(size, **fields):
    return json.dumps({"messages": [{"payload": 1, **fields},
                                    {"payload": "x" * (size - 2), **fields}]}).encode()


def requests_with(topic, subject, size):
    """Each way of sending a message of that size."""
    body, path = b"x" * size, f"{topic.path}/produce"
    pieces = [body[start:start + 50_000] for start in range(0, size, 50_000)]
    return [
        encode_request("POST", path, body),
        encode_head("POST", path, [CHUNKED]) + encode_chunks(*pieces),
        encode_head("POST", path, [CHUNKED]) + encode_chunks(body),
        encode_request("POST", f"/v1/publish/{subject}", body),
        encode_head("POST", f"/v1/publish/{subject}", [CHUNKED]) + encode_chunks(*pieces),
        encode_request("POST", f"{path}/batch", batch_of(size)),
        encode_request("POST", f"{path}/batch", gzip.compress(batch_of(size), 1),
                       ["Content-Encoding: gzip"]),
        encode_request("POST", "/v1/publish", batch_of(size, subject=subject)),
    ]


@pytest.mark.parametrize("limit", [100, None, 2 * MIB], ids=["small", "default", "large"])
def test_the_limit_is_exact_and_the_connection_stays_usable(server, client, limit):
    subject = fresh_name()
    topic = client.create_topic(subjects=[subject], max_message_bytes=limit)
    limit = limit or MIB
    assert topic.get().json()["max_message_bytes"] == limit
    with RawConnection(server.address) as raw:
        for request in requests_with(topic, subject, limit + 1) + requests_with(
                topic, subject, 3 * limit):
            detail = raw.send(request).response().expect(413).json()["detail"]
            assert f"at most {limit} bytes" in detail and "max_message_bytes" in detail
        assert topic.stored() == 0
        for request in requests_with(topic, subject, limit):
            raw.send(request).response().expect(202)
    topic.delete().expect(204)


def test_a_request_may_follow_a_refused_chunked_body_at_once(server, client):
    topic = client.create_topic(max_message_bytes=4)
    head = encode_head("POST", f"{topic.path}/produce", [CHUNKED])
    lookalike = encode_request("POST", f"{topic.path}/produce", b"body")
    with RawConnection(server.address) as raw:
        raw.send(head + b"5\r\nxxxxx\r\n").response().expect(413)
        raw.send(encode_chunks(lookalike) + head + encode_chunks(b"fits")).response().expect(202)
        raw.send(head + b"5\r\nxxxxx\r\n").response().expect(413)
        assert raw.send(lookalike).read_to_end() == b""
    assert [message["payload"] for message in topic.drain()] == ["fits"]


def test_an_endless_chunked_body_is_cut_off(server, client):
    topic = client.create_topic(max_message_bytes=4)
    with RawConnection(server.address) as raw:
        raw.send(encode_head("POST", f"{topic.path}/produce", [CHUNKED]) + b"5\r\nxxxxx\r\n")
        raw.response().expect(413)
        assert raw.send(b"%x\r\n" % (32 * MIB)).read_to_end() == b""


def test_the_setting(client):
    for size in [-1, LARGEST + 1]:
        client.post("/v1/topics", {"name": fresh_name(), "max_message_bytes": size}).expect(
            400, "invalid argument: max_message_bytes must...")
    topic = client.create_topic(max_message_bytes=10)
    topic.put("x" * 10, key="a key does not count")
    topic.patch({"max_message_bytes": 5}).expect(200)
    topic.produce("x" * 6).expect(413)
    assert topic.take()["payload"] == "x" * 10


def test_the_largest_message_through_a_crash_a_child_and_a_route(own_server):
    server, client = own_server, own_server.client()
    source = client.create_topic(partitions=1, max_message_bytes=LARGEST)
    child, routed, filtered = new_child(source), client.create_topic(), client.create_topic()
    route = new_route(source, {"all": to(routed),
                               "tagged": to(filtered, when=when("tag", "==", 1))})
    binary = b"\xff" + random.randbytes(LARGEST - 1)
    document = {"filler": "x" * (LARGEST - 24), "tag": 1}
    assert len(json.dumps(document)) == LARGEST
    source.produce(binary + b"x").expect(413)
    source.put(binary, document, "small", key="k" * 1000, headers={"X-Leat-Header-Note": "n"})
    server.crash_and_restart()
    await_children(source)
    assert route.settled() == {"all": {"sent": 3}, "tagged": {"sent": 1, "filtered": 2}}

    server.restart()
    assert payload_of(source.replay(0).expect(200).json()) == binary
    for topic in [source, child, routed]:
        first, second, third = topic.take_many(3)
        assert payload_of(first) == binary and second["payload"] == document
        assert third["payload"] == "small"
        topic.settle([first, second, third])
    assert filtered.take()["payload"] == document


def test_a_saturated_node_refuses_and_drops_nothing_that_it_accepted(new_server, server_env,
                                                                     background):
    server = new_server(env={**server_env, "LEAT_HTTP_MAX_BATCH_BODY_BYTES_IN_FLIGHT": 5 * MIB,
                             "LEAT_HTTP_READ_TIMEOUT": "5m"}).start()
    topic = server.client().create_topic(partitions=1, max_message_bytes=LARGEST)
    producers = [server.client().topic(topic.name) for _ in range(6)]
    request = encode_request("POST", f"{topic.path}/produce", b"h" * 4 * MIB)

    def produce_all(name):
        return list(background.map(lambda mine: mine.produce(name * 2 * MIB), producers))

    with RawConnection(server.address) as holder:
        holder.send(request[:-1]).wait_until_read()
        eventually(lambda: topic.produce("p" * 2 * MIB).status == 503, "the budget to be taken")
        stored_before = topic.stored()
        for answer in produce_all("r"):
            assert answer.expect(503).headers["Retry-After"] == "1"
        topic.put("small")
        holder.send(request[-1:]).response().expect(202)
    statuses = [answer.status for answer in produce_all("a")]
    assert 202 in statuses and set(statuses) <= {202, 503}

    server.crash_and_restart()
    stored = [message["payload"][0] for message in topic.take_many(topic.stored())]
    assert stored[stored_before:] == ["s", "h"] + ["a"] * statuses.count(202)

"""Limits on what runs at the same time."""

import select

from harness.polls import ENDLESS_POLLS, waiting_polls
from harness.raw import RawConnection, encode_head, encode_request
from harness.waiting import eventually

MIB = 1 << 20


def too_many(kind, limit):
    return f"too many in-flight {kind} requests for this identity (limit {limit} per node)"


def test_consumes_in_flight(new_server):
    env = {**ENDLESS_POLLS, "LEAT_HTTP_MAX_CONSUME_IN_FLIGHT_PER_IDENTITY": 4}
    server = new_server(env=env).start()
    client = server.client()
    topic, other = client.create_topic(), client.create_topic()

    with waiting_polls(server, topic, count=4):
        other.consume().expect(429, too_many("consume", 4))
        other.put("produce is not held up")
    other.consume().expect(200)

    with waiting_polls(server, topic, query="wait=5m&max=3"):
        other.consume(max=2).expect(429, too_many("consume", 4))
        other.consume().expect(204)

    # A batch never weighs more than the whole limit.
    with waiting_polls(server, topic, query="wait=5m&max=100") as [poll]:
        other.consume().expect(429)
        topic.put("x")
        poll.response().expect(200)
    other.consume(max=100).expect(204)


def test_a_limit_of_zero_is_none(new_server):
    env = {**ENDLESS_POLLS, "LEAT_HTTP_MAX_CONSUME_IN_FLIGHT_PER_IDENTITY": 0}
    server = new_server(env=env).start()
    topic = server.client().create_topic()
    with waiting_polls(server, topic, count=20, query="wait=5m&max=1000"):
        topic.consume().expect(204)


def test_the_default_allows_16384_consumes(new_server):
    server = new_server(env=ENDLESS_POLLS).start()
    topic = server.client().create_topic()
    with waiting_polls(server, topic, count=16, query="wait=5m&max=1000"):
        topic.consume(max=384).expect(204)
        topic.consume(max=385).expect(429, too_many("consume", 16384))


def test_produces_in_flight(new_server, background):
    server = new_server(env={"LEAT_HTTP_MAX_PRODUCE_IN_FLIGHT_PER_IDENTITY": 2}).start()
    topic = server.client().create_topic()
    topic.put_batch(range(10))  # It weighs the whole limit, and no more.
    producers = [server.client().topic(topic.name) for _ in range(16)]
    answers = []

    def some_are_refused():
        answers.extend(background.map(lambda mine: mine.produce_batch([{"payload": 1}] * 2),
                                      producers))
        return [answer for answer in answers if answer.status != 202]

    refused = eventually(some_are_refused, "two produces to overlap")
    for answer in refused:
        answer.expect(429, too_many("produce", 2))
    assert topic.stored() == 10 + 2 * (len(answers) - len(refused))
    topic.put("the limit is free again")


def test_the_budget_for_large_batch_bodies(new_server):
    server = new_server(env={"LEAT_HTTP_MAX_BATCH_BODY_BYTES_IN_FLIGHT": 3 * MIB,
                             "LEAT_HTTP_READ_TIMEOUT": "5m"}).start()
    topic = server.client().create_topic()
    body = b'{"messages":[{"payload":1}]}'.ljust(2 * MIB)
    head = encode_head("POST", f"{topic.path}/produce/batch",
                       [f"Content-Length: {len(body)}", "Expect: 100-continue"])

    def produce_large():
        return server.client().topic(topic.name).produce_batch(body)

    with RawConnection(server.address) as holder:
        holder.send(head).response().expect(100)
        holder.send(body[:-1]).wait_until_read()
        assert produce_large().expect(503).headers["Retry-After"] == "1"
        assert topic.stored() == 0
        topic.put_batch(["a small batch needs no budget"])
        holder.send(body[-1:]).response().expect(202)

    with RawConnection(server.address) as quitter:
        quitter.send(head).response().expect(100)
    eventually(lambda: produce_large().status == 202, "an abandoned body's budget to return")


def test_connections_beyond_the_limit_wait(new_server):
    server = new_server(env={"LEAT_HTTP_MAX_CONNECTIONS": 2}).start()
    probe = encode_request("GET", "/healthz")
    with RawConnection(server.address) as first, RawConnection(server.address) as second:
        first.send(probe).response().expect(200)
        second.send(probe).response().expect(200)
        with RawConnection(server.address) as third:
            third.send(probe)
            assert select.select([third.socket], [], [], 0.3)[0] == []
            first.close()
            third.response().expect(200)

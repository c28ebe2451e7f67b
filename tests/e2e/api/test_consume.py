"""Consuming: one message, a batch, or a replay."""

import re
import time

import pytest

MIB = 1 << 20


def test_the_fields_of_a_message(client):
    topic = client.create_topic(partitions=3)
    before_ms = time.time() * 1000
    topic.put('{"lux": 40}', key="cam-9")
    after_ms = time.time() * 1000
    message = topic.take()

    handle = re.fullmatch(r"2:0:([0-9]+)", message.pop("receipt_handle"))
    assert handle and 0 < int(handle[1]) < 2**63
    timestamp_ms = message.pop("timestamp_ms")
    assert before_ms - 1000 <= timestamp_ms <= after_ms + 1
    assert message == {"topic": topic.name, "partition": 2, "offset": 0, "key": "cam-9",
                       "payload": {"lux": 40}, "timestamp": timestamp_ms // 1000,
                       "delivery_count": 1}


@pytest.mark.parametrize("query", [{}, {"max": 1}, {"partition": 0}], ids=str)
def test_nothing_to_consume(topic, query):
    assert topic.consume(**query).expect(204).body == b""


def test_the_lowest_free_offset_comes_first(topic):
    topic.put_batch(range(6))
    messages = [topic.take() for _ in range(4)]
    assert [message["offset"] for message in messages] == [0, 1, 2, 3]
    topic.nack(messages[3]).expect(204)
    topic.nack(messages[1]).expect(204)
    topic.ack(messages[2]).expect(204)
    assert [topic.take()["offset"] for _ in range(4)] == [1, 3, 4, 5]
    topic.consume().expect(204)


def test_any_partition_or_just_one(client):
    topic = client.create_topic(partitions=4)
    for partition in (0, 1, 3):
        topic.put("x", partition=partition)
    topic.consume(partition=2).expect(204)
    assert [m["partition"] for m in topic.take(partition=1, max=10)["messages"]] == [1]
    topic.consume(partition=1).expect(204)
    assert {topic.consume().expect(200).json()["partition"] for _ in range(2)} == {0, 3}


@pytest.mark.parametrize("query, error", [
    ("wait=5", "invalid wait: ..."),
    ("wait=soon", "invalid wait: ..."),
    ("wait=1x", "invalid wait: ..."),
    ("wait=s", "invalid wait: ..."),
    ("partition=x", "invalid partition: ..."),
    ("partition=-1", None),
    ("partition=1", None),
    ("partition=4294967296", None),
    ("partition=0&offset=x", "invalid offset: ..."),
    ("partition=0&offset=" + "9" * 30, "invalid offset: ..."),
    ("partition=0&offset=-1", None),
    ("partition=1&offset=0", None),
    ("offset=0", "partition required for replay-mode consume"),
    ("max=0", None),
    ("max=-1", None),
    ("max=1001", None),
    ("max=x", None),
    ("max=1&partition=0&offset=0", None),
])
def test_a_bad_query_leases_nothing(client, topic, query, error):
    topic.put("x")
    client.get(f"{topic.path}/consume?{query}").expect(400, error)
    assert topic.take()["delivery_count"] == 1


def test_a_batch_of_one_is_still_a_list(topic):
    topic.put("a", "b")
    [message] = topic.consume(max=1).expect(200).json()["messages"]
    assert (message["topic"], message["payload"], message["delivery_count"]) == (topic.name, "a", 1)


def test_a_batch_holds_what_is_ready_in_all_partitions(client):
    topic = client.create_topic(partitions=3)
    topic.put_batch(range(1000))
    topic.put_batch(range(1000, 1010))
    first = topic.consume(max=1000).expect(200).json()["messages"]
    rest = topic.consume(max=1000).expect(200).json()["messages"]
    assert (len(first), len(rest)) == (1000, 10)
    assert sorted(message["payload"] for message in first + rest) == list(range(1010))
    assert len({message["receipt_handle"].split(":")[2] for message in first + rest}) == 1010
    topic.settle(first + rest)


def test_a_batch_holds_at_most_16_mib_of_payload(topic):
    topic.put(*["x" * MIB] * 18)
    first = topic.take(max=18)["messages"]
    assert 1 <= len(first) <= 16
    rest = topic.take_many(18 - len(first))
    assert [(m["offset"], m["delivery_count"]) for m in first + rest] == [(n, 1) for n in range(18)]


def test_competing_consumers_get_each_message_once(server, background):
    topic = server.client().create_topic(partitions=3, visibility_timeout_ms=600_000)
    topic.put_batch(range(900))

    def consume(batch_size):
        mine, got = server.client().topic(topic.name), []
        while (answer := mine.consume(max=batch_size)).status != 204:
            messages = answer.expect(200).json()["messages"]
            mine.settle(messages)
            got += [message["payload"] for message in messages]
        return got

    shares = list(background.map(consume, [1, 1, 2, 3, 7, 20]))
    assert sorted(sum(shares, [message["payload"] for message in topic.drain()])) == [*range(900)]


def test_replay_shows_a_message_in_any_state_and_changes_nothing(topic):
    topic.put("acked", "leased", "fresh", key="k")
    acked, leased = topic.take_many(2)
    topic.settle([acked])

    replays = [topic.replay(offset).expect(200).json() for offset in range(3)]
    assert [message["payload"] for message in replays] == ["acked", "leased", "fresh"]
    assert not any("receipt_handle" in message for message in replays)
    for field in ["topic", "partition", "offset", "key", "timestamp", "timestamp_ms"]:
        assert replays[0][field] == acked[field]
    topic.ack(leased).expect(204)
    assert [(m["payload"], m["delivery_count"]) for m in topic.drain()] == [("fresh", 1)]


@pytest.mark.parametrize("offset", [1, 2, 2**63 - 1])
def test_replay_at_or_past_the_end(topic, offset):
    topic.put("x")
    topic.replay(offset).expect(204)

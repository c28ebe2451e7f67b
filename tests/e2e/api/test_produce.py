"""Producing one message: where it goes, and what is refused."""

import random

import pytest

from harness.client import payload_of

MIB = 1 << 20


def fnv1a(data):
    value = 0x811C9DC5
    for byte in data:
        value = (value ^ byte) * 0x01000193 & 0xFFFFFFFF
    return value


def test_a_202_is_empty_and_the_message_is_there_at_once(topic):
    for number in range(50):
        assert topic.produce(f"m{number}").expect(202).body == b""
        assert topic.consume().expect(200).json()["payload"] == f"m{number}"


@pytest.mark.parametrize("size", [1, 4095, 4096, 4097, 65536, MIB])
def test_sizes(topic, size):
    payload = b"\xff" + random.Random(size).randbytes(size - 1)
    topic.put(payload)
    assert payload_of(topic.take()) == payload


@pytest.mark.parametrize("content_type", [
    "application/json", "text/plain; charset=utf-16", "application/x-www-form-urlencoded",
    "multipart/form-data; boundary=x"])
def test_the_content_type_changes_nothing(topic, content_type):
    topic.produce("key=a+b%20&{", {"Content-Type": content_type}).expect(202)
    message = topic.take()
    assert message["payload"] == "key=a+b%20&{" and "key" not in message


@pytest.mark.parametrize("partitions", [3, 7, 108])
def test_a_key_is_placed_by_fnv1a(client, partitions):
    assert fnv1a(b"cam-9") == 1806771998
    topic = client.create_topic(partitions=partitions)
    rng = random.Random(partitions)
    keys = [b"cam-9"] + [rng.randbytes(rng.randint(1, 40)) for _ in range(40)]
    for number, key in enumerate(keys):
        topic.put(number, key=key)
    assert {m["payload"]: m["partition"] for m in topic.drain()} == {
        number: fnv1a(key) % partitions for number, key in enumerate(keys)}


def test_a_partition_beats_the_key_which_is_kept(client):
    topic = client.create_topic(partitions=3)
    topic.put("x", key="cam-9", partition=0)
    message = topic.take()
    assert (message["partition"], message["key"]) == (0, "cam-9")


def test_keyless_messages_go_round_robin_for_each_topic(client):
    topics = [client.create_topic(partitions=4) for _ in range(2)]
    for number in range(8):
        for topic in topics:
            topic.put(number, **({"key": ""} if number % 2 else {}))
    for topic in topics:
        messages = sorted(topic.drain(), key=lambda message: message["payload"])
        first = messages[0]["partition"]
        assert [m["partition"] for m in messages] == [(first + n) % 4 for n in range(8)]
        assert not any("key" in message for message in messages)


@pytest.mark.parametrize("sent, key", [
    ("a+b", "a b"), ("a%20b", "a b"), ("a%2Bb", "a+b"), ("a%2bb", "a+b"), ("%26%3D", "&="),
    ("a=b", "a=b"), ("%2541", "%41"), ("%C3%A9", "é"), ("%00%22%5C%0A", '\0"\\\n')])
def test_the_key_is_percent_decoded(client, topic, sent, key):
    client.post(f"{topic.path}/produce?key={sent}", "x").expect(202)
    message = topic.take()
    assert message["key"] == key and "key_encoding" not in message


def test_a_long_key(topic):
    topic.put("x", key="k" * 40_000)
    assert topic.take()["key"] == "k" * 40_000


@pytest.mark.parametrize("query, error", [
    ("key=a&key=b", "duplicate key query parameter"),
    ("key=a&key=a", "duplicate key query parameter"),
    ("partition=0&partition=0", "duplicate partition query parameter"),
    ("partition=", "invalid partition: ..."),
    ("partition=-1", "invalid partition: ..."),
    ("partition=x", "invalid partition: ..."),
    ("partition=0.0", "invalid partition: ..."),
    ("partition=" + "9" * 30, "invalid partition: ..."),
    ("partition=1", "invalid argument: partition out of range"),
    ("partition=4294967296", "invalid argument: partition out of range"),
    ("key=%zz", None),
    ("key=%4", None),
    ("receipt=maybe", None),
])
def test_a_bad_query(client, topic, query, error):
    client.post(f"{topic.path}/produce?{query}", "x").expect(400, error)
    assert topic.stored() == 0


def test_an_empty_body(topic):
    topic.produce(b"").expect(400, "message required")
    assert topic.stored() == 0


def test_a_body_over_the_limit(topic):
    topic.produce(b"x" * (MIB + 1)).expect(413, "request body too large")
    assert topic.stored() == 0


def test_a_receipt_names_the_place(client):
    topic = client.create_topic(partitions=3)
    for offset in range(3):
        receipt = topic.produce("x", key="cam-9", receipt="true").expect(202).json()
        assert receipt == {"partition": 2, "offset": offset, "duplicate": False}
    assert topic.produce("x", receipt="false").expect(202).body == b""


def test_each_producer_keeps_the_order_of_its_key(server, background):
    topic = server.client().create_topic(partitions=3)

    def produce(key):
        server.client().topic(topic.name).put(*range(100), key=key)

    keys = [f"k{number}" for number in range(8)]
    list(background.map(produce, keys))
    messages = topic.drain()
    for key in keys:
        assert [m["payload"] for m in messages if m["key"] == key] == list(range(100))

"""What a remote child sends to another Leat."""

import base64
import json
import random

from harness.client import payload_of
from harness.sites import Link
from harness.waiting import eventually

MIB = 1 << 20


def cluster_id(site, topic):
    return site.node.topic(topic).get().headers["X-Leat-Cluster"]


def pair(east, west, **fields):
    """Topics of one name."""
    parent = east.create_topic(**fields)
    return parent, west.create_topic(parent.name, **fields)


def values(messages):
    return [message["payload"] for message in messages]


def test_keys_payloads_and_headers_arrive_unchanged(east, west):
    parent, copy = pair(east, west)
    link = east.link(parent, west)
    binary = random.Random(1).randbytes(MIB)
    texts = [b'{"a":  1.50}', b' [1]\n', b"null", b"plain", b"[" * 600 + b"]" * 600]
    for text in texts:
        parent.produce(text, {"X-Leat-Header-Colour": "red"}, key="k\u00e9y").expect(202)
    parent.produce(binary, key=b"\xff\x00").expect(202)

    assert link.await_sent()["target_protocol"] == "leat"
    for offset, text in enumerate(texts):
        answer = copy.replay(offset).expect(200)
        assert (b'"plain"' if text == b"plain" else b'"payload":' + text) in answer.body
        assert answer.json()["key"] == "k\u00e9y"
        assert answer.json()["headers"] == {"colour": "red",
                                            "leat-origin": cluster_id(east, parent)}
    last = copy.replay(len(texts)).json()
    assert (payload_of(last), base64.b64decode(last["key"])) == (binary, b"\xff\x00")
    assert link.metric("fanout_committed_total") == copy.stored() == 6


def test_lanes_keep_each_keys_order(east, west):
    parent = east.create_topic(partitions=3)
    copy = west.create_topic(partitions=2)
    for start in range(0, 3000, 1000):
        parent.produce_batch([{"key": f"k{n % 37}" if n % 5 else None, "payload": n}
                              for n in range(start, start + 1000)]).expect(202)
    limits = {"compression": "zstd", "max_in_flight": 2}
    link = east.link(parent, west, limits, remote_topic=copy.name, lanes=8, **{"from": "earliest"})
    link.await_sent()

    messages = sorted(copy.drain(), key=lambda message: message["offset"])
    assert sorted(values(messages)) == list(range(3000))
    for key in range(37):
        numbers = values(m for m in messages if m.get("key") == f"k{key}")
        assert numbers == sorted(numbers)


def test_from_chooses_the_first_message(east, west):
    parent = east.create_topic()
    parent.put_batch(range(5))
    parent.settle(parent.take_many(2))
    for start, first in ("earliest", 0), ("unconsumed", 2), ("attach", 5):
        copy = west.create_topic()
        link = east.link(parent, west, remote_topic=copy.name, **{"from": start})
        assert link.stub["attach_offsets"] == [first]
        assert link.await_sent()["source_drained"] == (first <= 2)
        assert copy.stored() == 5 - first
    parent.settle(parent.take_many(3))
    link.await_status(source_drained=True)


def test_delays_hold_on_both_sides(east, west):
    parent, copy = pair(east, west)
    later = west.create_topic()
    link = east.link(parent, west)
    delayed = east.link(parent, west, remote_topic=later.name, delay_ms=3_600_000)
    parent.produce("1", delay="1h").expect(202)
    parent.put("2")

    link.await_sent()
    assert (copy.stored(), copy.take()["payload"], copy.consume().status) == (2, 2, 204)
    assert (delayed.status()["lag_messages"], later.stored()) == (2, 0)


def test_tombstones_travel_and_sealed_messages_arrive_readable(new_site, west):
    east = new_site(env={"LEAT_MASTER_KEY": "5a" * 16 + "c3" * 16}).allow_ports_of(west).start()
    parent = east.create_topic(cleanup="compact", encrypted=True)
    copy = west.create_topic(parent.name, cleanup="compact")
    parent.put('"gone"', key="erased")
    parent.put('"kept"', key="a")
    east.client().delete(f"{parent.path}/keys/b").expect(202)
    east.client().post(f"{parent.path}/erase", {"key": "erased"}).expect(200)
    link = east.link(parent, west, **{"from": "earliest"})
    assert "an erase in the parent does not reach the remote" in link.stub["warnings"]

    link.await_sent()
    assert [(m["key"], m["payload"], m.get("tombstone")) for m in copy.drain()] == [
        ("a", "kept", None), ("b", None, True)]


def test_a_ring_of_three_stores_each_message_once_everywhere(new_site):
    sites = [new_site() for _ in range(3)]
    for site in sites:
        site.allow_ports_of(*sites).start().add_copier()
    topics = [site.create_topic("ring") for site in sites]
    links = [site.link(topic, after) for site, topic, after
             in zip(sites, topics, sites[1:] + sites[:1])]
    for number, topic in enumerate(topics):
        topic.put(str(number))

    eventually(lambda: all(topic.stored() >= 3 for topic in topics), "the copies")
    for link in links:
        link.await_sent()
    assert [topic.stored() for topic in topics] == [3, 3, 3]
    origins = {m["payload"]: m.get("headers", {}).get("leat-origin")
               for m in topics[2].take_many(3)}
    first, second, _ = map(cluster_id, sites, topics)
    assert origins == {0: f"{first},{second}", 1: second, 2: None}


def test_a_standby_takes_only_copies(east, west):
    parent = east.create_topic()
    standby = west.create_topic(parent.name, read_only=True)
    plain = west.add_copier("plain", ["produce"])
    for topic in standby, plain.topic(standby):
        topic.produce("0").expect(409, "topic is read-only")
        topic.produce_batch([{"payload": 0}]).expect(409, "topic is read-only")
    refused = east.attach(parent, east.add_remote(west, username="plain")).expect(409)
    assert refused.json()["class"] == "forbidden"

    link = east.link(parent, west)
    parent.put("1")
    link.await_sent()
    standby.patch({"read_only": False}).expect(200)
    standby.put("2")
    assert values(standby.take_many(2)) == [1, 2]


def test_without_replicate_a_leat_is_a_contract_target(east, west):
    parent, copy = pair(east, west)
    west.add_copier("lesser", ["produce"])
    stub = east.attach(parent, east.add_remote(west, username="lesser")).expect(201).json()
    assert "lacks the right replicate" in json.dumps(stub["warnings"])
    parent.produce("1", {"X-Leat-Header-Colour": "red"}).expect(202)

    assert Link(east, parent, stub).await_sent()["target_protocol"] == "contract"
    assert copy.take()["headers"] == {"colour": "red"}


def test_a_sender_that_knows_only_the_contract_can_check_and_send(west):
    topic = west.create_topic()
    sender = west.add_copier("foreign", ["produce"]).client()
    west.node.client_as(None).get(topic.path).expect(401)
    assert sender.get(topic.path).expect(200).json()["id"] == topic.created["id"]
    assert sender.get(f"{topic.path}/children").expect(200).json()["children"] == []
    sender.topic(topic.name).produce_batch([]).expect(400, "messages required")
    sender.get("/v1/users").expect(403)

    batch = [{"key": "k", "payload": {"n": 1}}, {"payload": "/wA=", "payload_encoding": "base64"}]
    assert sender.topic(topic.name).produce_batch(batch).expect(202).json() == {"accepted": 2}
    assert values(topic.take_many(2)) == [{"n": 1}, "/wA="]
    sender.topic(topic.name).produce_batch([{"payload": 1, "sequence": 0}],
                                           {"X-Leat-Stream": "1" * 16}).expect(403)


def test_a_stream_stores_each_sequence_number_once(west):
    topic = west.create_topic(partitions=3)
    copier = west.add_copier("numbering").topic(topic)

    def send(numbers, stream="a" * 16):
        return copier.produce_batch([{"payload": n, "sequence": n} for n in numbers],
                                    {"X-Leat-Stream": stream})
    for numbers in range(0, 10), range(0, 10), range(5, 20), [3]:
        send(numbers).expect(202)
    assert sorted(values(topic.take_many(topic.stored()))) == list(range(20))
    send([3], "b" * 16).expect(202)
    send([21, 21]).expect(400, "...invalid sequence: it must rise")
    send([21], "short").expect(400, "invalid X-Leat-Stream")
    assert topic.stored() == 21

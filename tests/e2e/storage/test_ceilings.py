"""`retention_bytes`, `when_full` and `cleanup: acked`."""

import pytest

from harness.files import SEGMENTS, damage_marker
from harness.links import new_route, to
from harness.storage import (KIB, SEGMENT, SMALL_SEGMENTS, await_stats, body, bytes_on_disk,
                             numbered, put_numbers, read_afresh)
from harness.waiting import eventually

CEILING = 256 * KIB


def fill_until_refused(topic):
    """Returns how many messages were accepted."""
    for number in range(2000):
        answer = topic.produce(body(number))
        if answer.status != 202:
            answer.expect(507, "topic is full...")
            return number
    raise AssertionError("it was never refused")


def test_the_oldest_segments_go_and_the_rest_keeps_its_offsets(own_server):
    topic = own_server.client().create_topic(retention_bytes=CEILING, **SMALL_SEGMENTS)
    put_numbers(topic, range(2000))
    oldest = await_stats(topic, lambda s: s["size_bytes"] < CEILING, "the trim")["oldest_offset"]
    assert 2000 - 256 < oldest < 2000 - 128
    eventually(lambda: bytes_on_disk(own_server) < CEILING + SEGMENT, "the files to go")
    topic.replay(oldest - 1).expect(410)
    assert topic.lag()["expired_unacked"] == oldest

    own_server.crash_and_restart()
    await_stats(topic, lambda stats: stats["oldest_offset"] == oldest, "the same start")
    assert read_afresh(topic, "late") == numbered(range(oldest, 2000))


def test_partitions_share_the_ceiling_evenly(client):
    topic = client.create_topic(partitions=4, retention_bytes=4 * CEILING)
    for _ in range(10):
        topic.put_batch([body(0)] * 60, partition=2)
    topic.put_batch([body(0)] * 60, partition=1)
    eventually(lambda: topic.stats()[2]["size_bytes"] < CEILING, "the trim")
    assert [stats["oldest_offset"] > 0 for stats in topic.stats()] == [False, False, True, False]


def test_a_ceiling_that_is_set_later_applies_at_once(client):
    topic = client.create_topic(**SMALL_SEGMENTS)
    put_numbers(topic, range(600))
    assert topic.stats()[0]["segments"] >= 7
    assert topic.patch({"retention_bytes": CEILING}).expect(200).json()["retention_bytes"]
    await_stats(topic, lambda stats: stats["size_bytes"] < CEILING, "the trim")


def test_refusing_loses_nothing_and_waits_for_the_slowest_group(own_server):
    topic = own_server.client().create_topic(retention_bytes=CEILING, when_full="refuse",
                                             **SMALL_SEGMENTS)
    topic.put_group("slow").expect(201)
    count = fill_until_refused(topic)
    assert 200 < count < 300
    topic.produce_batch([{"payload": 1}]).expect(507)

    own_server.crash_and_restart()
    topic.settle(topic.take_many(count))
    topic.produce("x").expect(507)
    messages = topic.take_many(count, group="slow")
    assert {m["offset"]: m["payload"] for m in messages} == numbered(range(count))
    topic.settle(messages, group="slow")
    topic.produce("x").expect(202)


def test_a_damaged_message_that_nobody_can_ack_does_not_keep_a_topic_full(own_server):
    topic = own_server.client().create_topic(retention_bytes=CEILING, when_full="refuse",
                                             **SMALL_SEGMENTS)
    count = fill_until_refused(topic)
    own_server.stop()
    damage_marker(own_server.data_dir, SEGMENTS, body(3))
    own_server.start()
    topic.settle(topic.take_many(count - 1))
    topic.produce("x").expect(202)


def test_a_route_waits_for_a_full_topic_and_loses_nothing(client):
    source = client.create_topic(partitions=1)
    full = client.create_topic(retention_bytes=CEILING, when_full="refuse", **SMALL_SEGMENTS)
    route = new_route(source, {"out": to(full)})
    put_numbers(source, range(1500))
    payloads = []
    while len(payloads) < 1500:
        messages = full.take(max=100)["messages"]
        payloads += [message["payload"] for message in messages]
        full.settle(messages)
    assert payloads == [body(number) for number in range(1500)]
    assert route.settled() == {"out": {"sent": 1500}}


def test_a_route_that_falls_behind_counts_and_logs_what_it_missed(server, client):
    source = client.create_topic(retention_bytes=CEILING, **SMALL_SEGMENTS)
    copy = client.create_topic(partitions=1)
    route = new_route(source, {"out": to(copy)})
    route.pause().expect(200)
    put_numbers(source, range(600))
    oldest = await_stats(source, lambda s: s["size_bytes"] < CEILING, "the trim")["oldest_offset"]
    route.resume().expect(200)
    assert route.settled() == {"out": {"expired": oldest, "sent": 600 - oldest}}
    assert [e for e in server.events() if e["level"] != "INFO" and route.name in str(e)]


def test_acked_segments_go_once_every_group_and_route_is_past_them(client):
    topic = client.create_topic(cleanup="acked", **SMALL_SEGMENTS)
    topic.put_group("slow").expect(201)
    route = new_route(topic, {"out": to(client.create_topic(partitions=1))})
    route.pause().expect(200)
    put_numbers(topic, range(400))
    topic.settle(topic.take_many(400))
    messages = sorted(topic.take_many(400, group="slow"), key=lambda message: message["offset"])
    topic.settle(messages[:200] + messages[201:], group="slow")
    assert topic.stats()[0]["oldest_offset"] == 0

    route.resume().expect(200)
    assert route.settled() == {"out": {"sent": 400}}
    assert await_stats(topic, lambda s: s["oldest_offset"] > 100, "a trim")["oldest_offset"] <= 200
    topic.settle([messages[200]], group="slow")
    await_stats(topic, lambda stats: stats["oldest_offset"] > 300, "the next trim")


@pytest.mark.parametrize("fields, words", [
    ({"segment_bytes": SEGMENT - 1}, "segment_bytes"),
    ({"segment_bytes": 2**30 + 1}, "segment_bytes"),
    ({"retention_bytes": -1}, "retention_bytes"),
    ({"retention_bytes": "1GB"}, "retention_bytes"),
    ({"when_full": "panic"}, "when_full"),
    ({"cleanup": 1}, "cleanup"),
    ({"cleanup": "compact", "retention_bytes": CEILING}, "retention_bytes"),
    ({"offload": {}}, "local_bytes"),
    ({"offload": {"local_bytes": -1}}, "local_bytes"),
    ({"offload": {"local_bytes": 1, "bucket": "b"}}, "bucket"),
], ids=str)
def test_a_bad_field_is_named(client, topic, fields, words):
    client.post("/v1/topics", {"name": "never-made", **fields}).expect(400, f"...{words}...")
    topic.patch(fields).expect(400, f"...{words}...")

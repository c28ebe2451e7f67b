"""Limits on what a queue keeps in memory for its messages."""

import json

import pytest
from caps import GIB, assert_serving, quickly
from harness.bulk import batches, run
from harness.links import HOUR_MS
from harness.queues import counts, produce_once
from harness.waiting import eventually

PATIENCE_S = 600


def fill(server, topic, count, message):
    run(server, batches(topic.name, count, message), lanes=1)


def test_a_million_ids(start_server):
    server = start_server()
    topic = server.client().create_topic(partitions=1, dedup_window_ms=HOUR_MS)
    fill(server, topic, 999_999, lambda number: {"payload": 1, "id": str(number)})
    assert produce_once(topic, "0")["duplicate"]
    assert not produce_once(topic, "the last")["duplicate"]
    for _ in "before a restart", "after it":
        with quickly(server):
            topic.produce("m", {"Idempotency-Key": "more"}).expect(429, "...all the ids...")
        assert_serving(server)
        server.restart()
    topic.put("without an id")
    assert topic.stored() == 1_000_001


def test_250000_delays(start_server):
    server = start_server()
    topic = server.client().create_topic(partitions=1)
    fill(server, topic, 260_000, lambda number: {"payload": 1})
    for _ in range(250):
        topic.ack_batch(topic.take_many(1000), extend=0, delay="1h", reason="r" * 256).expect(200)
    for _ in "before a restart", "after it":
        with quickly(server):
            topic.consume().expect(204)
        assert counts(topic) == {"scheduled": 250_000, "ready": 10_000}
        assert_serving(server)
        server.restart()
    topic.mend(0, "ack").expect(204)
    assert topic.take()["offset"] == 250_000


@pytest.mark.parametrize("limit, state, fields, parked", [
    pytest.param(16_000_000, "scheduled", {}, {"payload": 1, "delay_ms": HOUR_MS},
                 id="scheduled", marks=pytest.mark.huge),
    pytest.param(4_000_000, "blocked", {"ordered": True}, {"payload": 1, "key": "out"},
                 id="blocked")])
def test_messages_wait_behind_too_many_parked_ones(start_server, limit, state, fields, parked):
    server = start_server(memory_bytes=GIB)
    topic = server.client().create_topic(partitions=1, visibility_timeout_ms=HOUR_MS, **fields)
    topic.put("holds the key", key="out")
    topic.take()

    fill(server, topic, limit - 1, lambda number: parked)
    topic.put("under the limit", key="free")
    eventually(lambda: topic.consume(wait="5s").status == 200, "the next message", PATIENCE_S)

    fill(server, topic, 100_000, lambda number: parked)
    topic.put("over the limit", key="also free")
    with quickly(server):
        topic.consume(wait="1s").expect(204)
    assert topic.lag()[state] == limit
    assert_serving(server)
    server.restart()
    assert_serving(server)


def test_4_million_keys_that_are_out(start_server):
    server = start_server(memory_bytes=GIB)
    topic = server.client().create_topic(partitions=1, visibility_timeout_ms=HOUR_MS, ordered=True)

    def schedule(count, prefix):
        fill(server, topic, count,
             lambda number: {"payload": 1, "key": f"{prefix}{number}", "delay_ms": HOUR_MS})

    schedule(3_999_999, "under")
    topic.put("takes the last key", key="last")
    last = eventually(lambda: topic.consume(wait="5s").body, "the next message", PATIENCE_S)
    topic.put("waits for room", key="next")
    schedule(100_000, "over")
    with quickly(server):
        topic.consume(wait="1s").expect(204)
    assert_serving(server)
    topic.ack(json.loads(last)).expect(204)
    assert topic.take()["key"] == "next"
    server.restart()
    assert_serving(server)


@pytest.mark.huge
def test_a_million_data_keys(start_server):
    server = start_server({"LEAT_MASTER_KEY": "5c" * 32}, memory_bytes=GIB)
    topic = server.client().create_topic(partitions=1, encrypted=True)
    fill(server, topic, 1_000_000, lambda number: {"payload": 1, "key": str(number)})
    for _ in "before a restart", "after it":
        with quickly(server):
            topic.produce("m", key="more").expect(507, "...data keys...")
        topic.put("a known key", key="0")
        assert_serving(server)
        server.restart()
    topic.client.post(f"{topic.path}/erase", {"key": "0"}).expect(200)
    topic.put("there is room again", key="more")

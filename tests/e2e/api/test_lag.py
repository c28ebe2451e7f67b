"""Looking at a queue, and mending single messages."""

import os

import pytest

from harness.client import payload_of
from harness.queues import STATES, bury, counts, now_ms, payloads, with_dead_letters


@pytest.fixture
def busy_topic(client):
    """Partition 0 has a message in each state, named after it, and one that is acked."""
    topic = client.create_topic(partitions=1, ordered=True)
    topic.put("acked")
    topic.put("in_flight", "blocked", key="k")
    topic.put("scheduled", delay="1h")
    acked, failed = topic.take_many(2)
    topic.ack(acked).expect(204)
    topic.nack(failed, reason="once").expect(204)
    topic.take()
    topic.put("ready")
    return topic


def test_an_unused_topic(topic):
    fields = {**dict.fromkeys(STATES, 0), "unacked": 0, "max_delivery_count": 0, "in_rate": 0,
              "ack_rate": 0, "oldest_unacked_age_ms": 0, "drain_seconds": None, "state": "idle",
              "expired_unacked": 0, "last_produce_at_ms": 0, "last_consume_at_ms": 0,
              "last_replay_at_ms": 0}
    assert topic.lag() == {"topic": topic.name, "group": "default", **fields,
                           "partitions": [{"partition": 0, **fields}]}


def test_lag_and_metrics_count_each_state(server, busy_topic):
    assert counts(busy_topic) == dict.fromkeys(STATES, 1)
    oldest_ms, before_ms = busy_topic.unacked()[0]["timestamp_ms"], now_ms()
    lag = busy_topic.lag()
    assert before_ms - 1 <= oldest_ms + lag["oldest_unacked_age_ms"] <= now_ms()
    assert (lag["max_delivery_count"], lag["in_rate"], lag["ack_rate"]) == (2, 0.083, 0.016)

    metrics, labels = server.metrics(), {"topic": busy_topic.name, "group": "default"}
    assert metrics.select("leat_group_unacked_messages", **labels) == [
        ({**labels, "state": state}, 1) for state in STATES]
    assert metrics.total("leat_delivery_interval_seconds_count", **labels) == 1
    age_s = metrics.total("leat_group_oldest_unacked_age_seconds", **labels)
    assert lag["oldest_unacked_age_ms"] <= round(age_s * 1000) <= now_ms() - oldest_ms


def test_the_states_of_a_group(client):
    topic = client.create_topic(partitions=2)
    topic.put_batch(range(10))
    assert topic.lag()["state"] == "no_consumers"
    first = topic.take()
    assert topic.lag()["state"] == "stuck"
    topic.settle([first])
    lag = topic.lag()
    assert (lag["state"], lag["drain_seconds"]) == ("slow", None)
    assert sum(partition["ready"] for partition in lag["partitions"]) == lag["ready"] == 9
    topic.settle(topic.take_many(9))
    assert topic.lag()["state"] == "keeping_up"


def test_the_times_of_the_last_uses(topic):
    for field, use in [("produce", lambda: topic.put("m")), ("replay", lambda: topic.replay(0)),
                       ("consume", topic.take)]:
        assert topic.lag()[f"last_{field}_at_ms"] == 0
        before_ms = now_ms()
        use()
        assert before_ms - 2 <= topic.lag()[f"last_{field}_at_ms"] <= now_ms() + 2


def test_messages_shows_each_state_and_leases_nothing(busy_topic):
    messages = busy_topic.unacked()
    assert [m["state"] for m in messages] == payloads(messages) == [
        "in_flight", "blocked", "scheduled", "ready"]
    assert [(m["delivery_count"], m["last_reason"]) for m in messages] == [
        (2, "once"), (0, ""), (0, ""), (0, "")]
    for state in STATES:
        assert payloads(busy_topic.unacked(state=state)) == [state]
    assert payloads(busy_topic.unacked(key="k", limit=1)) == ["in_flight", "blocked"]
    consumed = busy_topic.take()
    assert consumed.pop("receipt_handle") and consumed["delivery_count"] == 1
    assert messages[-1] == {**consumed, "delivery_count": 0, "state": "ready", "due_at_ms": 0,
                            "last_reason": ""}


def test_pages_go_through_the_partitions(client):
    topic = client.create_topic(partitions=4)
    for partition in 0, 2, 3:
        topic.put_batch(range(50), partition=partition)
    places = [(partition, offset) for partition in (0, 2, 3) for offset in range(50)]
    for limit in 7, 50, 2**63 - 1:
        assert [(m["partition"], m["offset"]) for m in topic.unacked(limit=limit)] == places
    assert [(m["partition"], m["offset"])
            for m in topic.unacked(partition=2, limit=30)] == places[50:100]
    assert len(client.get(f"{topic.path}/messages").json()["messages"]) == 100


def test_large_messages_end_a_page_early(client, topic):
    sent = [os.urandom(1_000_000) for _ in range(6)]
    topic.put(*sent)
    assert len(client.get(f"{topic.path}/messages").json()["messages"]) < 6
    assert [payload_of(message) for message in topic.unacked()] == sent


@pytest.mark.parametrize("name, value", [
    ("state", "dead"), ("limit", 0), ("limit", 2**63), ("partition", 1), ("partition", 2**32),
    ("page_token", "x"), ("page_token", "1-0"), ("page_token", "0--1"),
    ("page_token", f"{2**32}-0")])
def test_a_bad_listing(client, topic, name, value):
    client.get(f"{topic.path}/messages", **{name: value}).expect(400, f"...{name}...")


def test_mending_skips_a_message_and_ends_its_lease(topic):
    topic.put_batch("abc")
    leased = topic.take()
    for offset in 0, 2:
        topic.mend(offset, "ack").expect(204)
        topic.mend(offset, "ack").expect(404, "message not found")
    topic.ack(leased).expect(410)
    assert payloads(topic.take(max=9)["messages"]) == ["b"]


def test_mending_releases_a_lease_a_hold_and_a_schedule(topic):
    topic.put("leased", "held")
    topic.put("scheduled", delay="1h")
    topic.nack(topic.take_many(2)[1], delay="1h").expect(204)
    for offset in range(3):
        topic.mend(offset, "release").expect(204)
    assert [m["delivery_count"] for m in topic.take_many(3)] == [2, 2, 1]


def test_mending_buries_and_redrives_one(client):
    topic, dead = with_dead_letters(client)
    topic.put("a", "b")
    bury(topic, 1)
    topic.mend(1, "dead").expect(204)
    assert (counts(topic), payloads(dead.unacked())) == ({}, ["a", "b"])
    dead.take()
    dead.mend(0, "redrive").expect(409)
    dead.mend(1, "redrive").expect(204)
    assert (payloads(topic.unacked()), payloads(dead.unacked())) == (["b"], ["a"])


def test_bad_mending(topic):
    topic.put("m")
    for offset, action, partition in [(0, "drop", 0), (0, None, 0), (0, "ack", 1), (-1, "ack", 0),
                                      (0, "ack", 2**32), (2**64, "ack", 0), ("x", "ack", 0)]:
        topic.mend(offset, action, partition).expect(400)
    topic.mend(2**63 - 1, "ack").expect(404)
    assert counts(topic) == {"ready": 1}

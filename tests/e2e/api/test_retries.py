"""The length of a lease, holds after a failure, and acks that ride along."""

import time

import pytest

from harness.client import fresh_name
from harness.queues import await_counts, counts, now_ms, payloads

HOUR_MS = 3_600_000
BAD_DURATIONS = "-1s", "", "5", "soon", f"{2**63}ms", f"{2**64 + 1000}ms", "2562048h"


def hold_ms(topic, fail):
    """The least and the most that the hold after `fail()` may be."""
    before = now_ms()
    fail()
    [held] = topic.unacked(state="scheduled")
    return held["due_at_ms"] - now_ms() - 5, held["due_at_ms"] - before + 5


def test_a_consume_sets_the_length_of_its_lease(topic):
    topic.put("m")
    started = time.monotonic()
    first = topic.take(visibility="100ms")
    assert topic.take()["delivery_count"] == 2
    assert time.monotonic() - started >= 0.1
    topic.ack(first).expect(410)


def test_an_extend_renews_by_its_own_length(topic):
    topic.put("a", "b")
    short, long = topic.take_many(2)
    topic.ack(long, extend="true", visibility="12h").expect(204)
    topic.ack(short, extend="true", visibility="100ms").expect(204)
    assert topic.take()["payload"] == "a"
    assert topic.unacked()[1]["due_at_ms"] > now_ms() + 11 * HOUR_MS


def test_a_nack_with_a_delay_holds_up_only_its_message(topic):
    topic.put("long", "short", "next")
    long, short = topic.take_many(2)
    topic.nack(long, delay="1h", reason="größer \"als\"").expect(204)
    assert topic.take()["payload"] == "next"
    started = time.monotonic()
    topic.nack(short, delay="100ms").expect(204)
    assert topic.take()["payload"] == "short"
    assert time.monotonic() - started >= 0.1
    [held] = topic.unacked(state="scheduled")
    assert (held["payload"], held["last_reason"]) == ("long", "größer \"als\"")


def test_the_hold_grows_to_its_maximum_and_a_delay_overrides_it(client):
    topic = client.create_topic(partitions=1, retry={"initial_ms": 100_000, "multiplier": 2.5,
                                                     "max_ms": 700_000})
    topic.put("m")
    for expected_ms in 100_000, 250_000, 625_000, 700_000:
        least, most = hold_ms(topic, lambda: topic.nack(topic.take()).expect(204))
        assert least <= expected_ms <= most
        topic.mend(0, "release").expect(204)
    topic.nack(topic.take(), delay="0s").expect(204)
    assert topic.take()["delivery_count"] == 6


def test_jitter_spreads_the_holds(client):
    topic = client.create_topic(partitions=1, retry={"initial_ms": HOUR_MS, "jitter": 0.5,
                                                     "max_ms": 2 * HOUR_MS})
    topic.put_batch(range(50))
    topic.ack_batch(topic.take_many(50), extend=0).expect(200)
    hours = [(held["due_at_ms"] - now_ms()) / HOUR_MS for held in topic.unacked()]
    assert 0.48 < min(hours) < 0.9 and 1.1 < max(hours) < 1.51


def test_a_lease_that_runs_out_is_held_too(client):
    topic = client.create_topic(partitions=1, retry={"initial_ms": HOUR_MS})
    topic.put("m")
    topic.take(visibility="100ms")
    await_counts(topic, {"scheduled": 1})
    topic.consume().expect(204)


def test_retry_has_defaults_and_null_clears_it(client):
    topic = client.create_topic(retry={"initial_ms": 500})
    assert topic.created["retry"] == {"initial_ms": 500, "multiplier": 2, "max_ms": 60_000,
                                      "jitter": 0}
    changed = topic.patch({"retry": {"initial_ms": 90_000, "jitter": 0.2}}).expect(200).json()
    assert changed["retry"] == {"initial_ms": 90_000, "multiplier": 2, "max_ms": 90_000,
                                "jitter": 0.2}
    assert topic.patch({"partitions": 9}).expect(200).json()["retry"] == changed["retry"]
    assert "retry" not in topic.patch({"retry": None}).expect(200).json()


@pytest.mark.parametrize("field, value", [
    ("initial_ms", None), ("initial_ms", 0), ("initial_ms", -1), ("initial_ms", 2**63),
    ("initial_ms", 2**63 - 1), ("initial_ms", 1.5), ("max_ms", 99), ("max_ms", 2**64 + 200),
    ("multiplier", 0.5), ("multiplier", 1e300), ("multiplier", "2"), ("jitter", -0.1),
    ("jitter", 1.1), ("unknown", 1)])
def test_a_bad_retry_is_refused_by_name(client, field, value):
    body = {"name": fresh_name(), "retry": {"initial_ms": 100, field: value}}
    client.post("/v1/topics", body).expect(400, f"...{field}...")


def test_a_batch_names_its_action(topic):
    topic.put_batch("abc")
    for message, fields in zip(topic.take_many(3), [
            {"action": "ack"}, {"action": "nack", "delay_ms": HOUR_MS, "reason": "why"},
            {"action": "extend", "visibility_ms": HOUR_MS}]):
        body = {"receipt_handles": [message["receipt_handle"]], **fields}
        answer = topic.client.post(f"{topic.path}/ack", body).expect(200)
        assert answer.json()["results"] == [{"status": 204}]
    assert [(m["payload"], m["state"], m["last_reason"], m["due_at_ms"] > now_ms() + HOUR_MS / 2)
            for m in topic.unacked()] == [("b", "scheduled", "why", True),
                                          ("c", "in_flight", "", True)]


def test_a_bad_ack_changes_nothing(topic):
    topic.put("m")
    for visibility in *BAD_DURATIONS, "99ms", "12h1ms":
        topic.consume(visibility=visibility).expect(400, "invalid visibility...")
    message = topic.take()
    for delay in *BAD_DURATIONS, "8761h":
        topic.nack(message, delay=delay).expect(400, "invalid delay...")
    for query in [{"delay": "1s"}, {"visibility": "1s"}, {"reason": "r"}, {"sync": "maybe"},
                  {"extend": 1, "delay": "1s"}, {"extend": 1, "visibility": "13h"},
                  {"extend": 0, "dead": "true"}, {"extend": 0, "reason": "r" * 257},
                  {"extend": 0, "reason": b"\xff"}]:
        topic.ack(message, **query).expect(400)
    for fields, query in [({"action": "ack"}, {"extend": "false"}), ({"action": "drop"}, {}),
                          ({"action": "ack", "delay_ms": 1}, {}),
                          ({"action": "extend", "visibility_ms": 2**32 + 99}, {}),
                          *(({"action": "nack", "delay_ms": ms}, {})
                            for ms in (-1, 2**63 - 1, 2**63))]:
        body = {"receipt_handles": [message["receipt_handle"]], **fields}
        topic.client.post(f"{topic.path}/ack", body, **query).expect(400)
    topic.nack(message, reason="r" * 256).expect(204)


def test_a_consume_acks_first_and_names_the_stale_handles(topic):
    topic.put_batch("abcd")
    a, b, c = (message["receipt_handle"] for message in topic.take_many(3))
    topic.ack(b, sync="true").expect(204)
    topic.consume(ack=f"{a},nonsense").expect(400, "receipt handle is malformed")
    topic.consume({"Origin": "null"}, ack=a).expect(400, "...X-Narad-Client header")
    topic.consume(ack=",".join([a] * 1001)).expect(400, "too many handles...")

    answer = topic.consume(ack=f"{b},{a},{a},{c}", max=5).expect(200)
    assert answer.headers["X-Leat-Ack-Stale"] == "0,2"
    assert payloads(answer.json()["messages"]) == ["d"]
    last = topic.consume(ack=answer.json()["messages"][0]["receipt_handle"]).expect(204)
    assert "X-Leat-Ack-Stale" not in last.headers
    assert counts(topic) == {}

"""Messages that are produced now, and due later."""

import pytest

from harness.queues import counts, now_ms, payloads, rfc3339

HOUR_MS = 3_600_000
IN_MS = 150


@pytest.mark.parametrize("produce", [
    lambda topic: topic.put("later", delay=f"{IN_MS}ms"),
    lambda topic: topic.put("later", deliver_at=rfc3339(now_ms() + IN_MS)),
    lambda topic: topic.put_batch(["later"], delay_ms=IN_MS),
    lambda topic: topic.put_batch(["later"], deliver_at_ms=now_ms() + IN_MS)])
def test_it_is_never_early_and_holds_up_no_other(topic, produce):
    topic.put("much later", delay="1h")
    due_ms = now_ms() + IN_MS
    produce(topic)
    message = topic.take()
    assert now_ms() >= due_ms
    assert (message["payload"], message["delivery_count"]) == ("later", 1)
    assert counts(topic) == {"in_flight": 1, "scheduled": 1}


def test_a_time_that_has_passed_is_now(topic):
    topic.put("a", deliver_at="1969-01-01T00:00:00Z")
    topic.put("b", delay="0s")
    assert payloads(topic.consume(max=5).expect(200).json()["messages"]) == ["a", "b"]


def test_a_zone_counts_and_a_child_gets_the_due_time_at_once(client, topic):
    child = client.create_topic(parent=topic.name)
    due_ms = now_ms() + 2 * HOUR_MS
    topic.put("m", deliver_at=rfc3339(due_ms - 5 * HOUR_MS - HOUR_MS // 2)[:-1] + "-05:30")
    topic.put("now")
    assert topic.unacked()[0]["due_at_ms"] == due_ms
    assert child.take()["payload"] == "now"
    assert [m["due_at_ms"] for m in child.unacked(state="scheduled")] == [due_ms]


def test_it_must_be_due_an_hour_inside_the_retention(client):
    topic = client.create_topic(retention_ms=3 * HOUR_MS)
    topic.produce("m", delay="2h1s").expect(400, "...an hour inside the topic's retention")
    topic.produce("m", delay="2h").expect(202)


def test_a_bad_schedule_stores_nothing(topic):
    for delay in "-1s", "", "10", f"{2**63}ms", f"{2**63}ns", f"{2**64 + 1}s", "2562047h":
        topic.produce("m", delay=delay).expect(400)
    for time in "", "tomorrow", "2030-02-30T00:00:00Z", "2030-01-01", "9999-12-31T23:59:59Z":
        topic.produce("m", deliver_at=time).expect(400)
    topic.produce("m", delay="1s", deliver_at=rfc3339(now_ms())).expect(400, "...not both")
    for field in "delay_ms", "deliver_at_ms":
        for value in -1, 2**63 - 1, 2**63, 2**64 + 1, 0.5, "1":
            topic.produce_batch([{"payload": 1}, {"payload": 2, field: value}]).expect(400)
    assert topic.stored() == 0

"""Retries, dead letters, schedules and groups, as tests look at them."""

import time
from datetime import datetime, timezone

from harness.waiting import eventually

STATES = "ready", "in_flight", "scheduled", "blocked"


def now_ms():
    return time.time_ns() // 1_000_000


def rfc3339(time_ms):
    seconds = datetime.fromtimestamp(time_ms // 1000, timezone.utc)
    return f"{seconds:%Y-%m-%dT%H:%M:%S}.{time_ms % 1000:03}Z"


def payloads(messages):
    return [message["payload"] for message in messages]


def counts(topic, **query):
    """The states that have any messages, by lag."""
    lag = topic.lag(**query)
    assert lag["unacked"] == sum(lag[state] for state in STATES)
    return {state: lag[state] for state in STATES if lag[state]}


def await_counts(topic, expected, **query):
    eventually(lambda: counts(topic, **query) == expected, f"{topic.name} to have {expected}")


def with_dead_letters(maker, max_deliveries=5, **fields):
    """A topic, and that of its dead letters. `maker` is a client or a cluster."""
    fields = {"partitions": 1, **fields}
    dead = maker.create_topic(partitions=fields["partitions"], replicas=fields.get("replicas", 1))
    policy = {"topic": dead.name, "max_deliveries": max_deliveries}
    return maker.create_topic(dead_letter=policy, **fields), dead


def bury(topic, count, **query):
    """Leases that many messages, and waits until they are dead letters."""
    results = topic.ack_batch(topic.take_many(count, **query), dead="true", **query).expect(200)
    assert results.json()["results"] == [{"status": 204}] * count
    eventually(lambda: topic.lag(**query)["in_flight"] == 0, "the dead letters to leave")


def produce_once(topic, message_id, payload="m", **query):
    """Gives the receipt."""
    answer = topic.produce(payload, {"Idempotency-Key": message_id}, receipt="true", **query)
    receipt = answer.expect(202).json()
    assert answer.headers["X-Leat-Duplicate"] == ("true" if receipt["duplicate"] else None)
    return receipt

"""Topics in a known state, for tests that move them or take their owners away."""

import os

from harness.waiting import eventually

LONG_LEASES = {"visibility_timeout_ms": 600_000}

HEAVY_MESSAGES = 24
HEAVY_BYTES = HEAVY_MESSAGES * 500_000
# Under this cap a heavy topic takes two minutes to move, which is longer than any test waits.
CRAWLING = {"LEAT_CLUSTER_MOVE_BYTES_PER_SECOND": HEAVY_BYTES // 120}


def heavy_topic(cluster):
    """One partition, on the first node."""
    topic = cluster.create_topic(partitions=1, **LONG_LEASES)
    topic.put(*(os.urandom(HEAVY_BYTES // HEAVY_MESSAGES) for _ in range(HEAVY_MESSAGES)))
    return topic


def await_stored(topic, count):
    """A 202 may come from the ingress log, before the message is in its partition."""
    eventually(lambda: topic.stored() >= count, f"{count} messages in {topic.name}")
    assert topic.stored() == count


def fill(topic, each):
    """Puts that many messages into each partition of an empty topic, and returns the payloads."""
    payloads = []
    for partition in range(topic.created["partitions"]):
        some = [f"{partition}-{number}" for number in range(each)]
        topic.put_batch(some, partition=partition)
        payloads += some
    await_stored(topic, len(payloads))
    return sorted(payloads)


def take_payloads(topic, count):
    """Consumes and acks exactly `count` messages, after which there must be no more."""
    messages = topic.take_many(count)
    topic.settle(messages)
    topic.consume().expect(204)
    return sorted(message["payload"] for message in messages)


def replay_all(topic, partition=0):
    end = topic.stats()[partition]["high_watermark"]
    return [topic.replay(offset, partition).expect(200).json() for offset in range(end)]


def await_copies(parent):
    def caught_up():
        children = parent.client.get(f"{parent.path}/children").expect(200).json()["children"]
        return all(child["lag_complete"] and child["lag_messages"] == 0 for child in children)
    eventually(caught_up, "the children to catch up")

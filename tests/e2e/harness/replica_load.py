"""Traffic that is held to the promises of a replicated topic."""

import math
import time
from contextlib import contextmanager

from harness.cluster_load import Traffic
from harness.cluster_topics import replay_all
from harness.replicas import await_in_sync
from harness.server import SANITIZER

# Scales the times that replication promises.
SLOWNESS = 4 if SANITIZER else 1

_ACK_LAG_S = 0.5 * SLOWNESS  # The promise is 100 ms, but a busy machine stalls nodes for longer.
_REFUSED_ACKS = {410, 421, 502, 503}


class ReplicatedTraffic(Traffic):
    """Outside `outage`, every request must succeed, and nothing that was acked may come again."""

    def __init__(self, cluster, topic):
        super().__init__(cluster, topic)
        self._partitions = range(topic.created["partitions"])
        self._replicated_since = 0.0 if topic.created["replicas"] > 1 else math.inf
        self._leaving = set()
        self._outages = []  # Each as [start, end].
        self._sent_at, self._acked_at = {}, {}
        self._freshest = dict.fromkeys(self._partitions, 0.0)  # When its last delivery was sent.

    def use(self, node):
        self._leaving.discard(node)
        super().use(node)

    def leave(self, node):
        """The node's clients finish what they are doing, and end."""
        self._leaving.add(node)
        self._await_workers(lambda other, _: other is node)

    def replicate(self, replicas):
        """Until now the topic had one copy, and so a 202 could come from an ingress log."""
        self._topic.patch({"replicas": replicas}).expect(200)
        await_in_sync(self._cluster, self._topic, replicas)
        self._replicated_since = time.monotonic()
        self.await_flow()
        self._cluster.await_dispatch()

    @contextmanager
    def outage(self):
        """Requests may be refused from its start, until all partitions flow after its end."""
        span = [time.monotonic(), math.inf]
        self._outages.append(span)
        yield
        self.await_flow()
        span[1] = time.monotonic()

    def await_flow(self):
        """Waits until each partition has delivered a message that was sent after this call."""
        now = time.monotonic()
        self._await(lambda: min(self._freshest.values()) > now, "every partition to flow")

    def await_old_acks(self):
        """Waits until there are acks that no failover may forget."""
        def has_old_ack():
            with self._lock:
                return any(time.monotonic() - at > 2 * _ACK_LAG_S for at in self._acked_at.values())
        self._await(has_old_ack, "acks to age")

    def assert_replay_agrees(self, node):
        """After `finish`: each offset still names what the receipts and deliveries said."""
        topic = node.topic(self._topic)
        replayed = [self._record(message, message["payload"]) for partition in self._partitions
                    for message in replay_all(topic, partition)]
        assert sorted(replayed) == sorted(self._consumed)

    def _was_disturbed_since(self, moment):
        return any(moment < end for _, end in self._outages)

    def _produce(self, node, topic, number):
        if node in self._leaving:
            return False
        partitions = self._partitions if number % 3 == 0 else [number % len(self._partitions)]
        with self._lock:
            began = time.monotonic()
            payloads = [self._ledger.new_payload() for _ in partitions]
            self._sent_at.update((payload.split(" ")[0], began) for payload in payloads)
        if len(payloads) == 1:
            answer = topic.produce(payloads[0], partition=partitions[0], receipt="true")
        else:
            answer = topic.produce_batch([{"payload": payload, "partition": partition} for
                                          payload, partition in zip(payloads, partitions)],
                                         receipt="true")
        if answer.status == 503 and self._was_disturbed_since(began):
            return True
        assert answer.status == 202, f"through {node}: {answer!r}"
        receipts = answer.json().get("receipts") or [answer.json()]
        with self._lock:
            for receipt, payload, partition in zip(receipts, payloads, partitions, strict=True):
                assert receipt["partition"] == partition, f"rerouted: {answer!r}"
                self._ledger.accepted.add(payload.split(" ")[0])
                if receipt["offset"] is None:
                    assert began < self._replicated_since, f"no offset: {answer!r}"
                else:
                    self._record(receipt, payload)
            self._produces[node] += 1
        return True

    def _consume(self, node, topic, _):
        if node in self._leaving:
            return False
        began = time.monotonic()
        answer = topic.consume(max=100, wait="200ms")
        if answer.status != 204:
            assert answer.status == 200, f"through {node}: {answer!r}"
            messages = answer.json()["messages"]
            with self._lock:
                labels = [self._note_delivery(message) for message in messages]
            results = topic.ack_batch(messages).expect(200).json()["results"]
            with self._lock:
                for label, result in zip(labels, results, strict=True):
                    self._note_ack(node, label, result, began)
        return True

    def _note_delivery(self, message):
        label = self._record(message, message["payload"])
        if label in self._consumed:
            assert self._outages, f"{label} came again, with no fault"
        if acked_at := self._acked_at.pop(label, None):
            assert any(start - _ACK_LAG_S < acked_at < end for start, end in self._outages), (
                f"{label} came again, though it was acked at {acked_at}; outages: {self._outages}")
        self._consumed.add(label)
        partition = message["partition"]
        self._freshest[partition] = max(self._freshest[partition], self._sent_at[label])
        return label

    def _note_ack(self, node, label, result, leased_at):
        if result["status"] == 204:
            self._acked_at[label] = time.monotonic()
        else:
            assert result["status"] in _REFUSED_ACKS and self._was_disturbed_since(leased_at), (
                f"the ack of {label} through {node}: {result}")

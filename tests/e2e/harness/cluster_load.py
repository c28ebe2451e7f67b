"""Clients that keep every node of a cluster busy, and keep account of what they were told."""

import http.client
import itertools
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness.load import Ledger
from harness.waiting import eventually

# What a killed node or a lost answer has leased comes again soon.
SHORT_LEASES = {"visibility_timeout_ms": 2000}

_PAUSE_S = 0.02  # The nodes need the processor more than the clients do.
_BATCH_MESSAGES = 8
_PROGRESS_REQUESTS = 10
_ACK_STATUSES = {204, 410, 421, 502, 503}


class Traffic:
    """A producer and a consumer of one topic on each node. Use it as a context manager.

    A produce must get 202, and a consume must not be refused, unless the node was killed or
    drained through this object.
    """

    def __init__(self, cluster, topic):
        self._cluster = cluster
        self._topic = topic
        self._ledger = Ledger("m")
        self._lock = threading.Lock()
        self._places = {}
        self._consumed = set()
        self._produces = Counter()
        self._killed, self._draining = set(), set()
        self._workers = []
        self._stop_producing, self._stop_consuming = threading.Event(), threading.Event()
        self._threads = ThreadPoolExecutor(max_workers=32)

    def __enter__(self):
        for node in self._cluster.running:
            self.use(node)
        return self

    def __exit__(self, *_):
        self._stop_producing.set()
        self._stop_consuming.set()
        self._threads.shutdown()

    def use(self, node):
        """Adds the clients of a node that has started."""
        self._killed.discard(node)
        for step, stop in [(self._produce, self._stop_producing),
                           (self._consume, self._stop_consuming)]:
            topic = node.plain_client().topic(self._topic.name)
            worker = self._threads.submit(self._repeat, step, stop, node, topic)
            self._workers.append((node, stop, worker))

    def kill(self, *nodes):
        self._killed.update(nodes)
        for node in nodes:
            node.process.kill()
        for node in nodes:
            node.kill()
        self._await_workers(lambda node, _: node in nodes)

    def decommission(self, node):
        self._draining.add(node)
        self._cluster.decommission(node)

    def await_progress(self, nodes=None):
        """Waits until each of the nodes has accepted more, and more has been consumed."""
        nodes = nodes or self._cluster.running
        goals = {node: self._produces[node] + _PROGRESS_REQUESTS for node in nodes}
        consumed = len(self._consumed)
        self._await(lambda: all(self._produces[node] >= goal for node, goal in goals.items()),
                    f"202s from {nodes}")
        self._await(lambda: len(self._consumed) > consumed, "more deliveries")

    def finish(self):
        """Checks that all that was accepted is consumed, and returns the labels of all stored."""
        self._stop_producing.set()
        self._await_workers(lambda _, stop: stop is self._stop_producing)
        self._cluster.await_reachable(self._topic)
        self._cluster.await_dispatch()
        # A second copy of a message shows only when it is consumed, so every offset must be.
        topic = self._cluster.running[0].topic(self._topic)
        try:
            self._await(lambda: not self._missing() and len(self._consumed) == topic.stored(),
                        "every message to be consumed")
        finally:
            missing = {label: self._places.get(label) for label in sorted(self._missing())[:20]}
            print(f"{len(self._ledger.accepted)} accepted, {len(self._consumed)} consumed, "
                  f"missing: {missing}")
        self._stop_consuming.set()
        self._await_workers(lambda *_: True)
        return sorted(self._consumed)

    def _missing(self):
        with self._lock:
            return self._ledger.accepted - self._consumed

    def _await(self, probe, what):
        def checked():
            for _, _, worker in self._workers:
                if worker.done():
                    worker.result()
            return probe()
        eventually(checked, what)

    def _await_workers(self, is_meant):
        self._await(lambda: all(worker.done() for node, stop, worker in self._workers
                                if is_meant(node, stop)), "the clients to end")

    def _repeat(self, step, stop, node, topic):
        try:
            for number in itertools.count():
                if stop.wait(_PAUSE_S) or not step(node, topic, number):
                    return
        except (OSError, http.client.HTTPException) as error:
            assert node in self._killed, f"{node} dropped a client: {error!r}"

    def _has_left(self, node, answer):
        return answer.status == 503 and node in self._draining

    def _record(self, place, payload):
        label = self._ledger.record(place, payload)
        here = place["partition"], place["offset"]
        first = self._places.setdefault(label, here)
        assert first == here, f"{label} is stored twice: at {first} and {here}"
        return label

    def _produce(self, node, topic, number):
        is_batch = number % 3 == 0
        with self._lock:
            payloads = [self._ledger.new_payload()
                        for _ in range(_BATCH_MESSAGES if is_batch else 1)]
        answer = (topic.produce_batch([{"payload": text} for text in payloads], receipt="true")
                  if is_batch else topic.produce(payloads[0], key=f"k{number}", receipt="true"))
        if self._has_left(node, answer):
            return False
        assert answer.status == 202, f"through {node}: {answer!r}"
        receipts = answer.json()["receipts"] if is_batch else [answer.json()]
        with self._lock:
            for receipt, payload in zip(receipts, payloads, strict=True):
                self._ledger.accepted.add(payload.split(" ")[0])
                if receipt["offset"] is not None:
                    self._record(receipt, payload)
            self._produces[node] += 1
        return True

    def _consume(self, node, topic, _):
        answer = topic.consume(max=100, wait="200ms")
        if answer.status == 200:
            messages = answer.json()["messages"]
            with self._lock:
                self._consumed.update(self._record(m, m["payload"]) for m in messages)
            answer = topic.ack_batch(messages)
            if answer.status == 200:
                statuses = {result["status"] for result in answer.json()["results"]}
                assert statuses <= _ACK_STATUSES, f"through {node}: {answer!r}"
                return True
        if self._has_left(node, answer):
            return False
        assert answer.status in (204, 421), f"through {node}: {answer!r}"
        return True

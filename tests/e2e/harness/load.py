"""Clients that keep a server busy until it is killed, and keep account of what it told them."""

import http.client
import itertools
import time
import zlib

from harness.waiting import eventually


def payload_for(label):
    """Text that can be checked from its label alone; one in fifty is large."""
    checksum = zlib.crc32(label.encode())
    repeats = checksum % (8000 if checksum % 50 == 0 else 30)
    return f"{label} " + f"{checksum:08x}" * repeats


class Ledger:
    """What the clients of one topic sent, and what they were told."""

    def __init__(self, name):
        self.name = name
        self.sent = set()
        self.accepted = set()
        self.maybe_acked = set()
        self._places = {}
        self._numbers = itertools.count()

    def new_payload(self):
        label = f"{self.name}-{next(self._numbers)}"
        self.sent.add(label)
        return payload_for(label)

    def record(self, place, payload):
        """Checks a receipt or a delivery, and returns the message's label."""
        label = payload.split(" ")[0]
        assert label in self.sent, "a message that nobody produced"
        assert payload == payload_for(label), "a message that changed"
        first = self._places.setdefault((place["partition"], place["offset"]), label)
        assert first == label, "one offset names two messages"
        return label


def produce_singly(topic, ledger):
    payload = ledger.new_payload()
    receipt = topic.produce(payload, receipt="true").expect(202).json()
    ledger.accepted.add(ledger.record(receipt, payload))


def produce_batch(topic, ledger):
    payloads = [ledger.new_payload() for _ in range(40)]
    answer = topic.produce_batch([{"payload": payload} for payload in payloads], receipt="true")
    for receipt, payload in zip(answer.expect(202).json()["receipts"], payloads, strict=True):
        ledger.accepted.add(ledger.record(receipt, payload))


def consume_and_ack_half(topic, ledger):
    answer = topic.consume(max=20, wait="100ms")
    if answer.status != 204:
        messages = answer.expect(200).json()["messages"]
        labels = [ledger.record(message, message["payload"]) for message in messages]
        ledger.maybe_acked.update(labels[::2])
        topic.settle(messages[::2])


def repeat_until_cut_off(step, topic, ledger):
    try:
        while True:
            step(topic, ledger)
    except (ConnectionError, http.client.HTTPException):
        pass


class Load:
    """Producers and consumers on two new topics."""

    def __init__(self, server, background):
        self._server = server
        self._background = background
        self._ledgers = [Ledger("narrow"), Ledger("wide")]
        for ledger, partitions in zip(self._ledgers, [1, 7]):
            server.client().create_topic(ledger.name, partitions=partitions,
                                         visibility_timeout_ms=600_000)

    def run_and_kill(self, load_s):
        steps = [produce_singly, produce_singly, produce_batch, consume_and_ack_half]
        before = [len(ledger.accepted) for ledger in self._ledgers]
        workers = [self._background.submit(repeat_until_cut_off, step,
                                           self._server.client().topic(ledger.name), ledger)
                   for ledger in self._ledgers for step in steps]
        try:
            eventually(lambda: all(len(ledger.accepted) > count for ledger, count
                                   in zip(self._ledgers, before)), "the first 202s")
            time.sleep(load_s)
        finally:
            self._server.kill()
        for worker in workers:
            worker.result()

    def assert_nothing_lost(self):
        for ledger in self._ledgers:
            messages = self._server.client().topic(ledger.name).drain()
            delivered = {ledger.record(message, message["payload"]) for message in messages}
            assert ledger.accepted - ledger.maybe_acked - delivered == set()

"""kill -9 under load: every 202 is accounted for, and nothing else appears."""

import http.client
import itertools
import random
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


def test_repeated_kills_under_load(new_server, journal_io, background):
    server = new_server(env=journal_io).start()
    ledgers = [Ledger("narrow"), Ledger("wide")]
    for ledger, partitions in zip(ledgers, [1, 7]):
        server.client().create_topic(ledger.name, partitions=partitions,
                                     visibility_timeout_ms=600_000)
    steps = [produce_singly, produce_singly, produce_batch, consume_and_ack_half]
    rng = random.Random(1)

    # The long round lets segment writes begin; the short ones die with only the journal.
    for load_s in [0.05, 0.3, 2.5, 0.0, 0.2, 0.1]:
        before = [len(ledger.accepted) for ledger in ledgers]
        workers = [background.submit(repeat_until_cut_off, step,
                                     server.client().topic(ledger.name), ledger)
                   for ledger in ledgers for step in steps]
        try:
            eventually(lambda: all(len(ledger.accepted) > count
                                   for ledger, count in zip(ledgers, before)), "the first 202s")
            time.sleep(load_s)
        finally:
            server.kill()
        for worker in workers:
            worker.result()
        server.launch()  # Once more, in the middle of recovery.
        time.sleep(rng.uniform(0, 0.03))
        server.crash_and_restart()

    for ledger in ledgers:
        messages = server.client().topic(ledger.name).drain()
        delivered = {ledger.record(message, message["payload"]) for message in messages}
        assert ledger.accepted - ledger.maybe_acked - delivered == set()


def test_a_backlog_larger_than_the_journal_survives(new_server, journal_io):
    server = new_server(env=journal_io).start()
    topic = server.client().create_topic(partitions=1)

    def payload(number):
        return f"message {number:04} ".ljust(500_000, chr(ord("a") + number % 26))

    for number in range(400):
        topic.put(payload(number))
    server.crash_and_restart()
    for start in range(0, 400, 20):
        messages = topic.take_many(20)
        assert [message["offset"] for message in messages] == list(range(start, start + 20))
        assert all(message["payload"] == payload(message["offset"]) for message in messages)
    topic.consume().expect(204)
    topic.delete().expect(204)


def test_kills_during_the_very_first_start(new_server):
    for delay_ms in [2, 5, 10, 20, 40, 80]:
        server = new_server().launch()
        time.sleep(delay_ms / 1000)
        server.crash_and_restart()
        topic = server.client().create_topic()
        topic.put("x")
        assert topic.take()["payload"] == "x"
        server.close()

"""Topics with many small segments, and what is left of them."""

import random
from pathlib import Path

from harness.waiting import eventually

KIB = 1024
SEGMENT = 64 * KIB
SMALL_SEGMENTS = {"partitions": 1, "segment_bytes": SEGMENT, "visibility_timeout_ms": 600_000}
PACKS = "topics/*/*.pack"
ZSTD = ["--config", Path(__file__).with_name("zstd.json")]  # Arguments of a server.


def body(number):
    """A kilobyte that can be checked from its number, and that compresses by half."""
    return f"message-{number}-{random.Random(number).randbytes(500).hex()}"


def put_numbers(topic, numbers, key=None):
    """In batches of 20. `key` gives each number's key."""
    numbers = list(numbers)
    for start in range(0, len(numbers), 20):
        topic.produce_batch([{"payload": body(number), **({"key": key(number)} if key else {})}
                             for number in numbers[start:start + 20]], receipt="true").expect(202)


def read_afresh(topic, group):
    """What a new group gets from the start of the first partition, by offset."""
    topic.put_group(group, {"from": "earliest"}).expect(201)
    found = {}

    def has_read_all():
        while (answer := topic.consume(group=group, max=1000, wait="50ms")).status != 204:
            messages = answer.expect(200).json()["messages"]
            assert not found.keys() & {message["offset"] for message in messages}
            found.update((message["offset"], message["payload"]) for message in messages)
            topic.settle(messages, group=group)
        return topic.lag(group=group)["unacked"] == 0
    eventually(has_read_all, f"{group} to reach the end")
    return found


def numbered(numbers):
    """What `read_afresh` gives where each number was stored at its own offset."""
    return {number: body(number) for number in numbers}


def await_stats(topic, holds, what):
    """Returns the first partition's figures, once `holds` is true of them."""
    return eventually(lambda: holds(stats := topic.stats()[0]) and stats, what)


def bytes_on_disk(server):
    """Of all segments and packs."""
    def size(path):
        try:
            return path.stat().st_size
        except FileNotFoundError:
            return 0
    return sum(size(path) for path in server.data_dir.glob("topics/*/*")
               if path.suffix in (".segment", ".pack"))

"""Damaged records, indexes and checkpoints."""

import random

import pytest

from harness.files import (HEADER_BYTES, JOURNALS, SEGMENTS, await_in_segment, damage_marker,
                           files_holding, fingerprint, overwrite)

PAYLOADS = [f"marked-payload-{number}-" + "x" * 100 for number in range(9)]
VICTIM = 4
SURVIVORS = PAYLOADS[:VICTIM] + PAYLOADS[VICTIM + 1:]


@pytest.fixture(params=["single", "in-batch"])
def fill(request):
    """Produces PAYLOADS, so that writes of their own come before and after the victim's."""
    def produce(topic):
        if request.param == "single":
            topic.put(*PAYLOADS)
        else:
            for start in (0, 3, 6):
                topic.put_batch(PAYLOADS[start:start + 3])
    return produce


def payloads(messages):
    return [message["payload"] for message in messages]


def assert_only_the_victim_is_lost(server, topic, delivered):
    assert [(m["offset"], m["payload"]) for m in delivered] == [
        (PAYLOADS.index(payload), payload) for payload in SURVIVORS]
    skipped = server.metrics().total("leat_consumer_corrupt_skipped_total", topic=topic.name)
    assert skipped == 1
    assert any(event["level"].lower() in ("warn", "error") for event in server.events())
    topic.replay(VICTIM).expect(410)
    assert topic.replay(VICTIM + 1).expect(200).json()["payload"] == PAYLOADS[VICTIM + 1]


def test_a_record_damaged_in_every_copy_is_lost_alone(own_server, fill, end):
    topic = own_server.client().create_topic(partitions=1)
    fill(topic)
    end(own_server)
    damage_marker(own_server.data_dir, "**/*.[sj]*", PAYLOADS[VICTIM])
    own_server.start()
    assert_only_the_victim_is_lost(own_server, topic, topic.drain())

    assert topic.produce("next", receipt="true").json()["offset"] == len(PAYLOADS)
    own_server.restart()
    assert payloads(topic.drain()) == ["next"]
    topic.replay(VICTIM).expect(410)


def test_a_record_damaged_in_the_journal_is_served_from_its_segment(own_server, fill, end):
    topic = own_server.client().create_topic(partitions=1)
    fill(topic)
    await_in_segment(own_server, PAYLOADS[-1])
    end(own_server)
    damage_marker(own_server.data_dir, JOURNALS, PAYLOADS[VICTIM])
    own_server.start()
    assert payloads(topic.drain()) == PAYLOADS


def test_a_record_damaged_in_its_segment(own_server, fill, end):
    topic = own_server.client().create_topic(partitions=1)
    checkpoints = fingerprint(own_server.data_dir / "checkpoints")
    fill(topic)
    await_in_segment(own_server, PAYLOADS[-1])
    end(own_server)
    # Until a checkpoint passes it, the journal's copy is in force and must repair the segment.
    must_repair = fingerprint(own_server.data_dir / "checkpoints") == checkpoints
    damage_marker(own_server.data_dir, SEGMENTS, PAYLOADS[VICTIM])
    own_server.start()
    delivered = topic.drain()
    if must_repair or len(delivered) == len(PAYLOADS):
        assert payloads(delivered) == PAYLOADS
    else:
        assert_only_the_victim_is_lost(own_server, topic, delivered)


def test_a_torn_last_write_is_dropped(own_server):
    topic = own_server.client().create_topic(partitions=1)
    topic.put(*PAYLOADS)
    own_server.kill()
    # As if the power had failed before this write was whole, and so before its answer.
    for path in files_holding(own_server.data_dir, JOURNALS, PAYLOADS[-1]):
        overwrite(path, path.read_bytes().find(PAYLOADS[-1].encode()), bytes(4096))
    own_server.start()
    topic.put("next")
    assert payloads(topic.drain()) in (PAYLOADS[:-1] + ["next"], PAYLOADS + ["next"])


def test_a_zeroed_sector_loses_only_the_records_that_it_touches(own_server):
    topic = own_server.client().create_topic(partitions=1)
    sent = [f"message-{number:03}-".ljust(1000, "x") for number in range(100)]
    topic.put(*sent)
    own_server.stop()
    [segment] = own_server.data_dir.glob(SEGMENTS)
    overwrite(segment, segment.read_bytes().find(b"message-050") - 256, bytes(512))
    own_server.start()
    delivered = topic.drain()
    assert all(message["payload"] == sent[message["offset"]] for message in delivered)
    assert set(range(100)) - {message["offset"] for message in delivered} <= {49, 50}


def remove(path):
    path.unlink()


def empty(path):
    path.write_bytes(b"")


def cut_in_half(path):
    path.write_bytes(path.read_bytes()[:path.stat().st_size // 2])


def scramble(path):
    overwrite(path, HEADER_BYTES, random.Random(1).randbytes(path.stat().st_size - HEADER_BYTES))


def flip_a_bit(path):
    data = path.read_bytes()
    position = max(HEADER_BYTES, len(data.rstrip(b"\0")) * 2 // 3)
    overwrite(path, position, bytes([data[position] ^ 4]))


MISHAPS = pytest.mark.parametrize("mishap", [remove, empty, cut_in_half, scramble, flip_a_bit])


def numbered(offset):
    return f"{offset} " + "x" * 500


@MISHAPS
def test_an_index_is_rebuilt(own_server, mishap):
    topic = own_server.client().create_topic(partitions=1)
    for start in range(0, 2000, 20):
        topic.put_batch(map(numbered, range(start, start + 20)))
    own_server.stop()
    [index] = own_server.data_dir.glob("topics/*/*.index")
    mishap(index)
    own_server.start()
    topic.put_batch([numbered(2000)])
    for offset in range(2000, -1, -19):
        assert topic.replay(offset).expect(200).json()["payload"] == numbered(offset)
    assert payloads(topic.drain()) == [numbered(offset) for offset in range(2001)]
    own_server.restart()
    assert index.stat().st_size > HEADER_BYTES
    assert topic.replay(1500).expect(200).json()["payload"] == numbered(1500)


@pytest.fixture
def checkpointed(own_server):
    """A topic after three runs, each of which left two of its four messages unacked."""
    topic = own_server.client().create_topic(partitions=1)
    for run in range(3):
        if run:
            own_server.start()
        topic.put(*(numbered(run * 4 + number) for number in range(4)))
        topic.settle([m for m in topic.take_many(run * 2 + 4) if m["offset"] % 2 == 0])
        own_server.stop()
    return topic


@MISHAPS
@pytest.mark.parametrize("name", ["a", "b"])
def test_either_checkpoint_is_enough(own_server, checkpointed, mishap, name):
    mishap(own_server.data_dir / "checkpoints" / name)
    own_server.start()
    checkpointed.put(numbered(12))
    own_server.crash_and_restart()
    assert [(m["offset"], m["payload"]) for m in checkpointed.drain()] == [
        (offset, numbered(offset)) for offset in [1, 3, 5, 7, 9, 11, 12]]


@pytest.mark.parametrize("mishap", [remove, scramble])
def test_losing_both_checkpoints_destroys_no_message(own_server, checkpointed, mishap):
    for name in "ab":
        mishap(own_server.data_dir / "checkpoints" / name)
    try:
        own_server.start()
    except AssertionError:
        assert own_server.process is None and "checkpoint" in own_server.log()
    else:
        own_server.stop()
    for offset in range(12):
        assert files_holding(own_server.data_dir, "*/*/*.segment", numbered(offset))

"""`cleanup: compact`, and the codec: closed segments that are rewritten as packs."""

import random
import time

import pytest

from harness.clock import WallClock
from harness.files import damage_marker, files_holding, overwrite
from harness.links import new_child, payloads
from harness.storage import (PACKS, SEGMENT, SMALL_SEGMENTS, ZSTD, await_stats, body,
                             bytes_on_disk, numbered, put_numbers, read_afresh)
from harness.waiting import eventually

COMPACTED = {"cleanup": "compact", **SMALL_SEGMENTS}


def await_gone(topic, offset):
    eventually(lambda: topic.replay(offset).status == 410, f"offset {offset} to be compacted")


def close_segment(topic):
    """Writes 80 messages under one key, so that all before them is in closed segments."""
    put_numbers(topic, range(80), key=lambda _: "filler")


def test_the_latest_of_each_key_stays_at_its_offset(own_server):
    topic = own_server.client().create_topic(**COMPACTED)
    keys = [f"k{random.Random(number).randrange(50)}" for number in range(2000)]
    keys[3] = "written-once"
    put_numbers(topic, range(2000), key=keys.__getitem__)
    close_segment(topic)
    await_stats(topic, lambda stats: stats["size_bytes"] < 4 * SEGMENT, "compaction")
    await_gone(topic, max(n for n in range(2000) if keys[n] in keys[n + 1:]))
    eventually(lambda: bytes_on_disk(own_server) < 5 * SEGMENT, "the old files to go")
    assert own_server.metrics().total("leat_compacted_messages_total") >= 2000 - 51

    latest = numbered({key: number for number, key in enumerate(keys)}.values())
    for group in ["before", "after"]:
        found = read_afresh(topic, group)
        assert {offset: text for offset, text in found.items() if offset < 2000} == latest
        assert topic.replay(3).expect(200).json()["key"] == "written-once"
        own_server.crash_and_restart()
    assert topic.produce("next", key="k", receipt="true").json()["offset"] == 2080


def test_a_message_needs_a_key(client):
    topic = client.create_topic(**COMPACTED)
    topic.produce("x").expect(400, "...key...")
    topic.produce_batch([{"payload": 1, "key": "k"}, {"payload": 2}]).expect(400, "...key...")
    assert topic.stored() == 0


def test_only_a_compacted_topic_takes_tombstones_and_it_keeps_its_partitions(client, topic):
    client.delete(f"{topic.path}/keys/k").expect(409, "...compact...")
    client.create_topic(**COMPACTED).patch({"partitions": 2}).expect(409, "...compact...")


def test_a_tombstone_hides_its_key_reaches_a_child_and_goes_after_the_retention(
        new_server, tmp_path):
    clock = WallClock(tmp_path / "clock")
    client = new_server(env=clock.environment()).start().client()
    topic = client.create_topic(retention_ms=3_600_000, **COMPACTED)
    child = new_child(topic, partitions=1, retention_ms=0)
    topic.put("kept", key="other")
    topic.put("old", key="a/b c")
    client.delete(f"{topic.path}/keys/a%2Fb%20c").expect(202)
    eventually(lambda: child.stored() == 3, "the copies")
    assert payloads(child) == ["kept", "old", None]
    close_segment(topic)
    await_gone(topic, 1)
    tombstone = topic.replay(2).expect(200).json()
    assert (tombstone["key"], tombstone["payload"], tombstone["tombstone"]) == ("a/b c", None, True)

    clock.set(minutes=180)
    close_segment(topic)
    await_gone(topic, 2)
    assert topic.replay(0).expect(200).json()["payload"] == "kept"


def test_a_lease_outlasts_its_message_and_an_ordered_key_goes_on(client):
    topic = client.create_topic(ordered=True, **COMPACTED)
    topic.put("first", "second", "third", key="k")
    first = topic.take()
    close_segment(topic)
    await_gone(topic, 1)
    topic.ack(first).expect(204)
    assert [m["payload"] for m in topic.drain() if m["key"] == "k"] == ["third"]
    assert topic.lag()["unacked"] == 0


@pytest.mark.parametrize("args", [[], ZSTD], ids=["plain", "zstd"])
def test_kills_while_it_compacts_lose_no_latest_message(new_server, args):
    server = new_server(args=args).start()
    topic = server.client().create_topic(**COMPACTED)
    rng = random.Random(1)
    keys = [f"k{rng.randrange(400)}" for _ in range(3000)]
    for start in range(0, 3000, 500):
        put_numbers(topic, range(start, start + 500), key=keys.__getitem__)
        time.sleep(rng.uniform(0, 0.02))
        server.kill()
        server.launch()  # A pass begins as soon as it has recovered.
        time.sleep(rng.uniform(0, 0.05))
        server.crash_and_restart()
    await_gone(topic, 0)
    found = read_afresh(topic, "late")
    assert found.items() <= numbered(range(3000)).items()
    assert {key: number for number, key in enumerate(keys)}.values() - found.keys() == set()


def test_zstd_shrinks_closed_segments_and_they_read_without_it(new_server):
    server = new_server(args=ZSTD).start()
    topic = server.client().create_topic(**SMALL_SEGMENTS)
    put_numbers(topic, range(1000))
    eventually(lambda: list(server.data_dir.glob(PACKS)) and bytes_on_disk(server) < 700_000,
               "the packs")
    assert read_afresh(topic, "before") == numbered(range(1000))
    server.args = []
    server.crash_and_restart()
    assert read_afresh(topic, "after") == numbered(range(1000))
    assert topic.replay(417).expect(200).json()["payload"] == body(417)


def test_damage_in_a_pack_costs_one_message(own_server):
    topic = own_server.client().create_topic(**COMPACTED)
    put_numbers(topic, range(200), key=str)
    eventually(lambda: files_holding(own_server.data_dir, PACKS, body(30)), "a pack")
    own_server.stop()
    damage_marker(own_server.data_dir, "topics/*/*", body(30))
    own_server.start()
    assert read_afresh(topic, "late") == numbered(set(range(200)) - {30})
    assert [(event["offset"], event["count"]) for event in own_server.events()
            if event["msg"] == "skipped damaged messages"] == [(30, 1)]


def test_damage_in_a_compressed_pack_costs_one_block(new_server):
    server = new_server(args=ZSTD).start()
    topic = server.client().create_topic(partitions=1, segment_bytes=8 * SEGMENT)
    put_numbers(topic, range(600))
    eventually(lambda: server.metrics().total("leat_packs_total"), "a pack")
    server.stop()
    [pack] = server.data_dir.glob(PACKS)
    overwrite(pack, pack.stat().st_size // 2, b"damage")
    server.start()
    found = read_afresh(topic, "late")
    assert found.items() < numbered(range(600)).items() and len(found) >= 600 - 280

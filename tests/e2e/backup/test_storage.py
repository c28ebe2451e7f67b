"""Topics that are compacted, compressed, offloaded or encrypted."""

from backup.saving import KIB, SMALL_SEGMENTS, assert_same, at, fill, stored
from encryption.sealed import KEYED, OTHER_KEY, erase, new_secret, new_topic, put_first, replayed
from harness.clock import WallClock
from harness.links import HOUR_MS, await_children, new_child
from harness.storage import ZSTD
from harness.waiting import eventually


def latest(topic):
    return {message["key"]: message["payload"] for message in stored(topic).values()}


def await_gone(topic, offset):
    eventually(lambda: topic.replay(offset).status == 410, f"offset {offset} to be compacted")


def test_compacted_and_compressed_topics_keep_their_offsets(new_server, backup):
    source = new_server(args=ZSTD).start()
    table = source.client().create_topic(cleanup="compact", **SMALL_SEGMENTS)
    log = source.client().create_topic(**SMALL_SEGMENTS)
    table.put("kept", key="first")
    fill(table, 300, key="busy")
    table.client.delete(f"{table.path}/keys/gone").expect(202)
    fill(log, 300)
    await_gone(table, 200)
    eventually(lambda: list(source.data_dir.glob(f"topics/{log.created['id']}/*.pack")), "zstd")
    backup.take(source)

    target = backup.restore(new_server().start())
    assert_same(log, target)
    copy = at(target, table)
    assert latest(copy) == latest(table) and copy.stored() == 302
    copy.replay(200).expect(410)
    assert [copy.replay(n).json() for n in (0, 301)] == [table.replay(n).json() for n in (0, 301)]


def test_a_key_whose_tombstone_came_and_went_between_runs_stays_deleted(
        new_server, backup, tmp_path):
    clock = WallClock(tmp_path / "clock")
    source = new_server(env=clock.environment()).start()
    table = source.client().create_topic(cleanup="compact", retention_ms=HOUR_MS, **SMALL_SEGMENTS)
    table.put("old", key="deleted")
    backup.take(source)
    table.client.delete(f"{table.path}/keys/deleted").expect(202)
    fill(table, 200, key="busy")
    await_gone(table, 0)
    clock.set(minutes=180)
    fill(table, 200, key="busy")
    await_gone(table, 1)

    backup.take(source, **clock.environment())
    assert list(latest(at(backup.restore(new_server().start()), table))) == ["busy"]


def test_offloaded_messages_are_in_the_backup_itself(new_server, backup, bucket):
    source = new_server(env=bucket.env()).start()
    topic = source.client().create_topic(offload={"local_bytes": 64 * KIB}, **SMALL_SEGMENTS)
    fill(topic, 500)
    eventually(lambda: topic.stats()[0]["size_bytes"] < 200 * KIB, "the segments to leave")
    assert backup.take(source) == 500

    target = new_server().start()
    restore = backup.start_restore(target)
    restore.report()
    assert "LEAT_OFFLOAD_URL" in restore.stderr
    assert_same(topic, target)


def test_an_erase_reaches_the_backup_with_the_next_run(new_server, backup):
    source = new_server(env=KEYED).start()
    topic = new_topic(source.client())
    child = new_child(topic, partitions=1)
    erased, kept = new_secret(), new_secret()
    wrapped = put_first(source, topic, erased, key="ann")
    topic.put(kept, key="bob")
    await_children(topic)
    backup.take(source)
    assert backup.holds(wrapped)
    assert not backup.holds(erased.encode()) and not backup.holds(kept.encode())

    erase(topic, "ann").expect(200)
    assert backup.take(source) == 0
    assert not backup.holds(wrapped)

    target = new_server()
    for env in {}, OTHER_KEY:
        target.env |= env
        backup.start_restore(target.start()).fails("LEAT_MASTER_KEY")
        assert target.client().topic_names() == []
        target.stop()
    target.env |= KEYED
    backup.restore(target.start())
    at(target, topic).put("new", key="ann")
    await_children(at(target, topic))
    assert replayed(at(target, topic)) == replayed(at(target, child)) == [None, kept, "new"]

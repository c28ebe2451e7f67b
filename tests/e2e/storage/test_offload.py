"""Closed segments in a real object store, and a store that fails."""

import pytest

from harness.clock import WallClock
from harness.faulty_store import FaultyStore
from harness.links import new_route, to
from harness.storage import (KIB, SEGMENT, SMALL_SEGMENTS, ZSTD, await_stats, body, bytes_on_disk,
                             numbered, put_numbers, read_afresh)
from harness.waiting import eventually

ALLOWANCE = 128 * KIB
OFFLOADED = {"offload": {"local_bytes": ALLOWANCE}, **SMALL_SEGMENTS}


def await_offload(topic):
    return await_stats(topic, lambda stats: stats["size_bytes"] <= ALLOWANCE, "the uploads")


@pytest.fixture
def store(minio):
    with FaultyStore(minio.address) as proxy:
        yield proxy


@pytest.mark.parametrize("args", [[], ZSTD], ids=["plain", "zstd"])
def test_every_kind_of_read_reaches_the_store(new_server, bucket, args):
    server = new_server(env=bucket.env(), args=args).start()
    client = server.client()
    topic = client.create_topic(**OFFLOADED)
    copy = client.create_topic(partitions=1)
    route = new_route(topic, {"out": to(copy)})
    route.pause().expect(200)
    put_numbers(topic, range(1500))
    assert await_offload(topic)["oldest_offset"] == 0
    eventually(lambda: bytes_on_disk(server) <= ALLOWANCE + SEGMENT, "the local files to go")
    server.crash_and_restart()
    await_offload(topic)
    eventually(lambda: topic.stats()[0]["offloaded_bytes"] == sum(bucket.sizes().values()),
               "the figure to be the bucket's")

    assert topic.replay(700).expect(200).json()["payload"] == body(700)
    assert read_afresh(topic, "late") == numbered(range(1500))
    topic.seek({"to": "2020-01-01T00:00:00Z"}, group="late").expect(200)
    assert topic.take(group="late")["offset"] == 0
    route.resume().expect(200)
    assert route.settled() == {"out": {"sent": 1500}}


def test_retention_and_deletion_remove_objects_and_no_others(new_server, bucket):
    bucket.write("someone/elses", b"data")
    client = new_server(env=bucket.env()).start().client()
    trimmed, deleted = [client.create_topic(**OFFLOADED) for _ in range(2)]
    for topic in trimmed, deleted:
        put_numbers(topic, range(1000))
        await_offload(topic)
    trimmed.patch({"retention_bytes": 4 * ALLOWANCE}).expect(200)
    deleted.delete().expect(204)
    oldest = await_stats(trimmed, lambda stats: stats["oldest_offset"], "a trim")["oldest_offset"]
    eventually(lambda: sum(bucket.sizes().values())
               == trimmed.stats()[0]["offloaded_bytes"] + len(b"data"), "the removals")
    assert "someone/elses" in bucket.sizes()
    assert read_afresh(trimmed, "late") == numbered(range(oldest, 1000))


def test_kills_during_uploads_lose_nothing(new_server, bucket):
    server = new_server(env=bucket.env()).start()
    topic = server.client().create_topic(**OFFLOADED)
    for start in range(0, 2400, 400):
        put_numbers(topic, range(start, start + 400))
        eventually(lambda: server.metrics().total("leat_offload_uploaded_bytes_total"), "an upload")
        server.crash_and_restart()
    await_offload(topic)
    assert read_afresh(topic, "late") == numbered(range(2400))


@pytest.mark.parametrize("fault", FaultyStore.FAULTS)
def test_a_failing_store_shows_and_costs_no_message(new_server, bucket, store, fault):
    store.fault = fault
    server = new_server(env=bucket.env(store.address)).start()
    topic = server.client().create_topic(**OFFLOADED)
    put_numbers(topic, range(400))
    stats = await_stats(topic, lambda stats: stats.get("offload_error"), "the error")
    assert "object store" in stats["offload_error"] and not stats.get("offloaded_bytes")
    assert server.metrics().total("leat_offload_failing") == 1
    assert read_afresh(topic, "meanwhile") == numbered(range(400))

    store.mend()
    assert "offload_error" not in await_offload(topic)
    assert server.metrics().total("leat_offload_failing") == 0
    assert read_afresh(topic, "after") == numbered(range(400))


def test_a_store_that_hangs_holds_up_neither_produce_nor_a_stop(new_server, bucket, store,
                                                                background):
    server = new_server(env=bucket.env(store.address)).start()
    topic = server.client().create_topic(**OFFLOADED)
    put_numbers(topic, range(400))
    await_offload(topic)
    store.fault = "hangs"
    server.restart()
    background.submit(server.client().topic(topic.name).consume)
    put_numbers(topic, range(400, 800))
    eventually(lambda: store.faults_met >= 2, "a read and an upload to hang")
    assert topic.replay(799).expect(200).json()["payload"] == body(799)
    server.stop()

    store.mend()
    server.start()
    assert read_afresh(topic, "late") == numbered(range(800))


@pytest.mark.parametrize("fault", ["refuses", "talks nonsense", "garbles"])
def test_a_message_that_cannot_be_fetched_is_not_skipped(new_server, bucket, store, fault):
    server = new_server(env=bucket.env(store.address)).start()
    topic = server.client().create_topic(**OFFLOADED)
    put_numbers(topic, range(400))
    await_offload(topic)
    store.fault = fault
    server.restart()
    topic.replay(0).expect(500)
    assert topic.consume(wait="100ms").status in (204, 500)
    assert server.metrics().total("leat_offload_failing") == 1

    store.mend()
    eventually(lambda: topic.replay(0).status == 200, "the store to be tried again")
    assert {m["offset"]: m["payload"] for m in topic.take_many(400)} == numbered(range(400))


def test_offload_can_be_turned_off_and_its_objects_still_read(new_server, bucket):
    topic = new_server(env=bucket.env()).start().client().create_topic(**OFFLOADED)
    put_numbers(topic, range(400))
    await_offload(topic)
    assert not topic.patch({"offload": False}).expect(200).json().get("offload")
    put_numbers(topic, range(400, 800))
    assert read_afresh(topic, "late") == numbered(range(800))
    assert topic.stats()[0]["size_bytes"] > 3 * ALLOWANCE


def test_a_wrong_secret_is_named_and_not_logged(new_server, bucket):
    server = new_server(env={**bucket.env(), "AWS_SECRET_ACCESS_KEY": "a-wrong-secret"}).start()
    topic = server.client().create_topic(**OFFLOADED)
    put_numbers(topic, range(400))
    stats = await_stats(topic, lambda stats: stats.get("offload_error"), "the error")
    assert "403 SignatureDoesNotMatch" in stats["offload_error"]
    assert "a-wrong-secret" not in server.log()


def test_offload_needs_a_store(client):
    client.post("/v1/topics", {"name": "never-made", **OFFLOADED}).expect(412, "...object store...")
    client.put("/v1/namespaces/never-made", {"defaults": {"offload": {"local_bytes": 0}}}).expect(
        412, "...object store...")


@pytest.mark.parametrize("env, words", [
    ({"LEAT_OFFLOAD_URL": "ftp://127.0.0.1/b"}, "LEAT_OFFLOAD_URL must be"),
    ({"LEAT_OFFLOAD_URL": "http://127.0.0.1:1"}, "LEAT_OFFLOAD_URL must be"),
    ({"LEAT_OFFLOAD_URL": "http://127.0.0.1:1/b/../c"}, "LEAT_OFFLOAD_URL must be"),
    ({"LEAT_OFFLOAD_URL": "http://127.0.0.1:1/b"}, "needs AWS_ACCESS_KEY_ID"),
], ids=str)
def test_a_bad_setting_refuses_the_start(new_server, env, words):
    assert words in new_server(env=env).refusal()


def test_a_segment_stays_on_disk_while_its_ids_count(new_server, bucket, tmp_path):
    clock = WallClock(tmp_path / "clock")
    server = new_server(env={**bucket.env(), **clock.environment()}).start()
    topic = server.client().create_topic(dedup_window_ms=120_000, **OFFLOADED)
    put_numbers(topic, range(200))
    topic.produce(body(200), {"Idempotency-Key": "once"}).expect(202)
    put_numbers(topic, range(201, 600))
    await_stats(topic, lambda stats: stats.get("offloaded_bytes", 0) > 2 * SEGMENT, "two uploads")
    server.restart()
    topic.produce(body(200), {"Idempotency-Key": "once"}).expect(202)
    assert topic.stored() == 600 and topic.stats()[0]["size_bytes"] > 3 * ALLOWANCE
    clock.set(minutes=3)
    await_offload(topic)

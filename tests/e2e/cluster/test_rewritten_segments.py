"""Compacted, compressed and offloaded partitions, through failovers, moves and new copies."""

import time

import pytest

from harness.cluster import QUICK, until_not
from harness.files import SEGMENTS
from harness.replicas import await_in_sync, await_new_epoch, replicated_topic, stats
from harness.storage import (KIB, PACKS, SMALL_SEGMENTS, ZSTD, await_stats, body, bytes_on_disk,
                             numbered, put_numbers, read_afresh)
from harness.waiting import eventually

OFFLOADED = {"offload": {"local_bytes": 128 * KIB}, **SMALL_SEGMENTS}


@pytest.fixture(scope="module")
def cluster_env(minio):
    return {**QUICK, **minio.new_bucket().env()}


def await_small_disks(cluster, topic):
    await_stats(cluster.running[0].topic(topic),
                lambda figures: figures["size_bytes"] <= 192 * KIB, "the leader's rewrites")
    cluster.await_all(lambda node: bytes_on_disk(node) < 256 * KIB, "the old segments to go")


def fail_over(cluster, topic):
    """Kills the leader, and returns it with the topic's routes on another node."""
    [leader] = cluster.owners(topic)
    survivor = cluster.others(leader)[0]
    epoch = stats(survivor, topic)[0]["leader_epoch"]
    leader.kill()
    await_new_epoch(survivor, topic, 0, leader, epoch)
    await_in_sync(cluster, topic, 2)
    return leader, survivor.topic(topic)


def pair_of(cluster, topic):
    """The leader and the follower of a topic with two copies."""
    [leader] = cluster.owners(topic)
    [follower] = set(stats(leader, topic)[0]["replicas"]) - {leader.id}
    return leader, cluster[follower]


def lead_from(cluster, topic, node):
    if cluster.owners(topic) != [node]:
        cluster.move(topic, 0, node)
    return node.topic(topic)


def test_every_copy_frees_its_disk_and_a_new_leader_reads_the_objects(cluster):
    topic = replicated_topic(cluster, **OFFLOADED)
    put_numbers(topic, range(1000))
    await_small_disks(cluster, topic)
    old_leader, routes = fail_over(cluster, topic)
    put_numbers(routes, range(1000, 2000))
    await_small_disks(cluster, topic)
    assert read_afresh(routes, "second") == numbered(range(2000))

    cluster.start()  # What it has missed is in the store only.
    await_in_sync(cluster, topic, 3)
    await_small_disks(cluster, topic)
    assert read_afresh(lead_from(cluster, topic, old_leader), "first") == numbered(range(2000))


def test_a_copy_that_was_away_catches_up_from_compacted_segments(cluster):
    topic = replicated_topic(cluster, cleanup="compact", **SMALL_SEGMENTS)
    topic.put(body(0), key="written-once")
    old_leader, routes = fail_over(cluster, topic)
    put_numbers(routes, range(1, 1500), key=lambda number: f"k{number % 30}")
    await_small_disks(cluster, topic)
    cluster.start()
    await_in_sync(cluster, topic, 3)
    await_small_disks(cluster, topic)
    found = read_afresh(lead_from(cluster, topic, old_leader), "late")
    assert numbered([0, *range(1470, 1500)]).items() <= found.items()
    assert found.items() <= numbered(range(1500)).items() and len(found) < 400


@pytest.mark.parametrize("fields", [OFFLOADED, {"cleanup": "compact", **SMALL_SEGMENTS}],
                         ids=["offloaded", "compacted"])
def test_a_single_copy_moves_with_all_that_it_holds(cluster, fields):
    topic = cluster.create_topic(replicas=1, **fields)
    put_numbers(topic, range(1000), key=lambda number: f"k{min(number, 50)}")
    await_stats(topic, lambda figures: figures["size_bytes"] < 200 * KIB, "the rewrites")
    [owner] = cluster.owners(topic)
    found = read_afresh(lead_from(cluster, topic, cluster.others(owner)[0]), "late")
    kept = range(1000) if "offload" in fields else [*range(50), 999]
    assert numbered(kept).items() <= found.items() <= numbered(range(1000)).items()


def test_a_full_topic_refuses_through_every_node_and_loses_nothing(cluster):
    topic = replicated_topic(cluster, retention_bytes=128 * KIB, when_full="refuse",
                             **SMALL_SEGMENTS)
    gateway = cluster.others(*cluster.owners(topic))[0].topic(topic)
    accepted = 0
    while (answer := gateway.produce(body(accepted))).status == 202:
        accepted += 1
        assert accepted < 2000
    answer.expect(507, "topic is full...")
    messages = gateway.take_many(accepted)
    assert {m["offset"]: m["payload"] for m in messages} == numbered(range(accepted))
    gateway.settle(messages)
    until_not(507, lambda: gateway.produce("more")).expect(202)


def test_a_pack_that_rots_is_mended_from_another_copy(new_cluster):
    cluster = new_cluster(env=QUICK)
    for node in cluster:
        node.args = ZSTD
    cluster.start()
    topic = replicated_topic(cluster, **SMALL_SEGMENTS)
    put_numbers(topic, range(300))
    node = cluster.others(*cluster.owners(topic))[0]
    packs = f"topics/{topic.created['id']}/*.pack"
    eventually(lambda: len(list(node.data_dir.glob(packs))) == 3, "the packs")
    node.stop()
    pack = min(node.data_dir.glob(packs))
    with pack.open("r+b") as file:
        file.seek(pack.stat().st_size // 2)
        file.write(b"rot")
    cluster.start()
    eventually(lambda: not pack.exists(), "a new pack")
    await_in_sync(cluster, topic, 3)
    routes = lead_from(cluster, topic, node)
    assert read_afresh(routes, "late") == numbered(range(300))


def test_objects_stay_until_every_copy_that_could_lead_knows_of_their_trim(new_cluster, bucket):
    cluster = new_cluster(env={**QUICK, **bucket.env()}).start()
    topic = replicated_topic(cluster, replicas=2, **OFFLOADED)
    put_numbers(topic, range(600))
    await_small_disks(cluster, topic)
    leader, follower = pair_of(cluster, topic)
    objects = bucket.sizes()
    follower.kill()
    routes = leader.topic(topic)
    routes.patch({"retention_bytes": 256 * KIB}).expect(200)
    await_stats(routes, lambda figures: figures["oldest_offset"], "the trim")
    time.sleep(3)  # A sweep waits 2 s in any case.
    assert objects.keys() <= bucket.sizes().keys()
    cluster.start()
    eventually(lambda: min(objects) not in bucket.sizes(), "the sweep")


def test_a_promoted_copy_keeps_its_packs_through_a_crash(new_cluster):
    cluster = new_cluster(env=QUICK).start()
    topic = replicated_topic(cluster, replicas=2, min_in_sync=1, **SMALL_SEGMENTS)
    leader, follower = pair_of(cluster, topic)
    put_numbers(topic, range(300))
    follower.args = ZSTD  # So its packs are newer than its checkpoint, and their messages older.
    follower.restart()
    await_in_sync(cluster, topic, 2)
    eventually(lambda: len(list(follower.data_dir.glob(PACKS))) == 3
               and len(list(follower.data_dir.glob(SEGMENTS))) == 1, "packs in place of segments")
    with follower.paused():
        until_not(503, lambda: leader.topic(topic).produce("what the follower lacks")).expect(202)
        leader.kill()
    until_not(409, lambda: follower.client().post(
        f"/v1/cluster/partitions/{topic.name}/0/promote",
        {"node": follower.id, "accept_loss": True})).expect(200)
    routes = follower.topic(topic)
    until_not(503, lambda: routes.produce(body(300), receipt="true")).expect(202)
    follower.crash_and_restart()
    await_in_sync(cluster, topic, 1)
    assert numbered(range(300)).items() <= read_afresh(routes, "late").items()

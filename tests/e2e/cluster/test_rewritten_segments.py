"""Compacted, compressed and offloaded partitions, through failovers, moves and new copies."""

import pytest

from harness.cluster import QUICK, until_not
from harness.replicas import await_in_sync, await_new_epoch, replicated_topic, stats
from harness.storage import (KIB, SMALL_SEGMENTS, ZSTD, await_stats, body, bytes_on_disk,
                             numbered, put_numbers, read_afresh)
from harness.waiting import eventually

OFFLOADED = {"offload": {"local_bytes": 128 * KIB}, **SMALL_SEGMENTS}


@pytest.fixture(scope="module")
def cluster_env(minio):
    return {**QUICK, **minio.new_bucket().env()}


def await_small_disks(cluster):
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


def lead_from(cluster, topic, node):
    if cluster.owners(topic) != [node]:
        cluster.move(topic, 0, node)
    return node.topic(topic)


def test_every_copy_frees_its_disk_and_a_new_leader_reads_the_objects(cluster):
    topic = replicated_topic(cluster, **OFFLOADED)
    put_numbers(topic, range(1000))
    await_small_disks(cluster)
    old_leader, routes = fail_over(cluster, topic)
    put_numbers(routes, range(1000, 2000))
    await_small_disks(cluster)
    assert read_afresh(routes, "second") == numbered(range(2000))

    cluster.start()  # What it has missed is in the store only.
    await_in_sync(cluster, topic, 3)
    await_small_disks(cluster)
    assert read_afresh(lead_from(cluster, topic, old_leader), "first") == numbered(range(2000))


def test_a_copy_that_was_away_catches_up_from_compacted_segments(cluster):
    topic = replicated_topic(cluster, cleanup="compact", **SMALL_SEGMENTS)
    topic.put(body(0), key="written-once")
    old_leader, routes = fail_over(cluster, topic)
    put_numbers(routes, range(1, 1500), key=lambda number: f"k{number % 30}")
    await_small_disks(cluster)
    cluster.start()
    await_in_sync(cluster, topic, 3)
    await_small_disks(cluster)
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

"""A copy's files are damaged or lost, and its peers make up for them."""

import time

import pytest

from harness.clock import WallClock
from harness.cluster import QUICK
from harness.cluster_topics import LONG_LEASES, replay_all
from harness.files import SEGMENTS, damage_marker, files_holding
from harness.replicas import await_in_sync, holders, replicated_topic
from harness.waiting import eventually

PAYLOADS = [f"marked-payload-{number}-" + "x" * 100 for number in range(9)]
VICTIM = PAYLOADS[4]


@pytest.fixture(scope="module")
def cluster_env():
    return QUICK


@pytest.fixture
def topic(cluster):
    """Its nodes have stopped cleanly, so neither a cache nor a journal can make up for a file."""
    topic = replicated_topic(cluster, partitions=1, **LONG_LEASES)
    topic.put(*PAYLOADS)
    eventually(lambda: holders(cluster, PAYLOADS[-1]) == cluster.nodes, "the segment writes")
    for node in cluster:
        node.stop()
    return topic


def assert_repaired(cluster, node, topic):
    routes = node.topic(topic)
    messages = routes.take_many(len(PAYLOADS))
    assert sorted((m["offset"], m["payload"]) for m in messages) == list(enumerate(PAYLOADS))
    eventually(lambda: node in holders(cluster, VICTIM), "the repair")
    await_in_sync(cluster, topic, 3)
    if cluster.owners(topic) != [node]:
        cluster.move(topic, 0, node)
    assert [message["payload"] for message in replay_all(routes)] == PAYLOADS
    for each in cluster:
        assert each.metrics().total("leat_consumer_corrupt_skipped_total", topic=topic.name) == 0


def test_a_record_that_is_damaged_under_its_leader(cluster, topic):
    cluster.start()
    await_in_sync(cluster, topic, 3)
    [leader] = cluster.owners(topic)
    damage_marker(leader.data_dir, SEGMENTS, VICTIM)
    assert_repaired(cluster, leader, topic)


def test_a_record_that_rots_on_a_follower_is_mended_though_nobody_reads_it(cluster, topic):
    follower = cluster["n1"]  # The first to stop led nothing at the end.
    damage_marker(follower.data_dir, SEGMENTS, VICTIM)
    cluster.start()
    eventually(lambda: follower in holders(cluster, VICTIM), "the repair")
    assert follower.metrics().total("leat_messages_consumed_total") == 0
    assert_repaired(cluster, follower, topic)


def remove_segment(node):
    [segment] = files_holding(node.data_dir, SEGMENTS, VICTIM)
    segment.unlink()


def test_a_segment_that_is_missing_when_its_leader_starts(cluster, topic):
    cluster.start()
    await_in_sync(cluster, topic, 3)
    [leader] = cluster.owners(topic)
    for node in cluster:
        node.process.kill()  # A stop would hand the leadership on.
    for node in cluster:
        node.kill()
    remove_segment(leader)
    cluster.start()
    assert_repaired(cluster, leader, topic)


def test_a_segment_that_is_missing_when_a_follower_starts(cluster, topic):
    remove_segment(cluster["n1"])  # The first to stop led nothing at the end.
    cluster.start()
    eventually(lambda: cluster["n1"] in holders(cluster, VICTIM), "the repair")
    assert_repaired(cluster, cluster["n1"], topic)


def test_a_missing_segment_whose_start_retention_has_taken(new_cluster, tmp_path):
    clock = WallClock(tmp_path / "clock")
    cluster = new_cluster(env=clock.environment()).start()
    topic = replicated_topic(cluster, partitions=1, **LONG_LEASES)
    topic.put("old", "older")
    clock.set(minutes=180)
    topic.put(*PAYLOADS)
    topic.patch({"retention_ms": 3_600_000}).expect(200)
    eventually(lambda: topic.stats()[0]["oldest_offset"] == 2, "retention to act")
    assert topic.stats()[0]["segments"] == 1

    eventually(lambda: holders(cluster, PAYLOADS[-1]) == cluster.nodes, "the segment writes")
    time.sleep(4)  # Retention has read the segment, and the cache keeps that for up to 2 s.
    [leader] = cluster.owners(topic)
    remove_segment(leader)
    messages = leader.topic(topic).take_many(len(PAYLOADS))
    assert sorted((m["offset"], m["payload"]) for m in messages) == list(enumerate(PAYLOADS, 2))
    [segment] = files_holding(leader.data_dir, SEGMENTS, VICTIM)
    assert segment.read_bytes().startswith(b"LEATSEGM")


@pytest.mark.parametrize("lost", [[0], [5], [0, 3, 8]], ids=str)
def test_a_missing_segment_with_messages_that_no_copy_has(cluster, topic, lost):
    cluster.start()
    await_in_sync(cluster, topic, 3)
    [leader] = cluster.owners(topic)
    for follower in cluster.others(leader):
        for offset in lost:
            damage_marker(follower.data_dir, SEGMENTS, PAYLOADS[offset])
    remove_segment(leader)
    kept = [payload for offset, payload in enumerate(PAYLOADS) if offset not in lost]
    assert sorted(m["payload"] for m in leader.topic(topic).take_many(len(kept))) == kept
    leader.topic(topic).consume().expect(204)
    assert leader.metrics().total("leat_consumer_corrupt_skipped_total",
                                  topic=topic.name) == len(lost)

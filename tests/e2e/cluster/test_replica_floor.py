"""Partitions with too few caught-up copies, or none."""

import time

import pytest

from harness.cluster import QUICK
from harness.cluster_topics import LONG_LEASES, fill, replay_all, take_payloads
from harness.links import attach
from harness.replicas import await_in_sync, health, leave_a_tail_in_doubt, replicated_topic
from harness.waiting import eventually


@pytest.fixture(scope="module")
def cluster_env():
    return QUICK


def test_below_the_floor_only_a_produce_that_asks_for_it_is_refused(cluster):
    topic = replicated_topic(cluster, partitions=3, min_in_sync=3, **LONG_LEASES)
    earlier = fill(topic, each=2)
    cluster["n3"].kill()
    await_in_sync(cluster, topic, 2)
    assert health(cluster["n1"])["below_min_in_sync"] == 3

    for partition in range(3):
        refusal = topic.produce("refused", partition=partition, timeout="100ms").expect(503)
        assert int(refusal.headers["Retry-After"]) > 0
    assert take_payloads(topic, 6) == earlier
    for partition in range(3):
        topic.put("by two", partition=partition, acks="majority")
    assert take_payloads(topic, 3) == ["by two"] * 3

    cluster.start()
    await_in_sync(cluster, topic, 3)
    assert health(cluster["n1"])["below_min_in_sync"] == 0
    for partition in range(3):
        topic.put("by three", partition=partition)
    assert take_payloads(topic, 3) == ["by three"] * 3


def test_below_the_floor_an_ack_is_not_called_synced(cluster):
    topic = replicated_topic(cluster, replicas=2, partitions=1, **LONG_LEASES)
    [leader] = cluster.owners(topic)
    [follower] = [cluster[name] for name in topic.stats()[0]["replicas"] if name != leader.id]
    topic = leader.topic(topic)
    topic.put("a", "b")
    first, second = topic.take_many(2)
    topic.ack(first, sync="true").expect(204)
    follower.stop()
    await_in_sync(cluster, topic, 1)
    topic.ack(second, sync="true").expect(503)


def test_no_reader_is_started_at_an_end_that_is_in_doubt(cluster):
    parent = replicated_topic(cluster, replicas=2, partitions=1)
    child = cluster.create_topic(partitions=1)
    successor = leave_a_tail_in_doubt(cluster, parent)
    doubted = successor.plain_client().topic(parent.name)
    assert "what is committed" in attach(doubted, child).expect(503).json()["detail"]
    doubted.seek({"to": "latest"}).expect(503)

    cluster.start()
    parent = successor.topic(parent)
    await_in_sync(cluster, parent, 2)
    attach(parent, child).expect(200)
    parent.put("for the child")
    assert take_payloads(child, 1) == ["for the child"]


def test_a_copy_that_has_missed_acks_waits_for_its_leader(cluster):
    topic = replicated_topic(cluster, replicas=2, partitions=1, **LONG_LEASES)
    [leader] = cluster.owners(topic)
    [follower] = [cluster[name] for name in topic.stats()[0]["replicas"] if name != leader.id]
    [witness] = cluster.others(leader, follower)
    topic = witness.topic(topic)
    topic.put("acked", "waiting")

    def await_stats(what, probe):
        eventually(lambda: probe(topic.stats()[0]), what)
    with follower.paused():
        await_stats("the follower to leave", lambda entry: entry["in_sync"] == [leader.id])
        topic.ack(topic.take()).expect(204)
        time.sleep(0.5)  # More than a failover may take back.
        leader.kill()
    await_stats("a search for a leader", lambda entry: entry.get("leaderless"))
    assert sorted(topic.stats()[0]["complete"]) == sorted([leader.id, follower.id])
    topic.consume(wait="3s").expect(204)

    cluster.start()
    await_in_sync(cluster, topic, 2)
    assert [message["payload"] for message in topic.take(max=2)["messages"]] == ["waiting"]


def test_a_copy_that_is_behind_leads_only_when_it_is_promoted(cluster):
    topic = replicated_topic(cluster, replicas=2, partitions=1, min_in_sync=1, **LONG_LEASES)
    [leader] = cluster.owners(topic)
    [behind] = [cluster[name] for name in topic.stats()[0]["replicas"] if name != leader.id]
    [witness] = cluster.others(leader, behind)
    topic = witness.topic(topic)
    topic.put("shared")
    behind.stop()
    await_in_sync(cluster, topic, 1)
    topic.put("only on the leader")
    leader.kill()
    behind.start()

    cluster.await_status(leader, "dead")
    topic.produce("refused", timeout="1s").expect(503)
    topic.consume().expect(204)
    assert health(witness)["leaderless"] == 1

    promote = f"/v1/cluster/partitions/{topic.name}/0/promote"
    assert topic.client.post(promote, {"node": behind.id}).status in (400, 409)
    assert topic.client.post(promote, {"node": behind.id, "accept_loss": True}).status // 100 == 2
    topic.put("after the loss")
    assert take_payloads(topic, 2) == ["after the loss", "shared"]
    eventually(lambda: health(witness)["leaderless"] == 0, "the health to show a leader")

    cluster.start()
    await_in_sync(cluster, topic, 2)
    cluster.move(topic, 0, leader)
    assert [message["payload"] for message in replay_all(topic)] == ["shared", "after the loss"]

"""A node that comes back learns what changed while it was away."""

import pytest

from harness.cluster_topics import LONG_LEASES, await_stored, fill, take_payloads
from harness.files import SEGMENTS, files_holding
from harness.links import payloads as all_payloads
from harness.waiting import eventually

SNAPSHOTS = {
    "LEAT_CLUSTER_RAFT_SNAPSHOT_THRESHOLD": 4,
    "LEAT_CLUSTER_RAFT_SNAPSHOT_INTERVAL": "5ms",
    "LEAT_CLUSTER_RAFT_TRAILING_LOGS": 2,
}


@pytest.fixture(scope="module", params=[{}, SNAPSHOTS], ids=["by the log", "by a snapshot"])
def cluster_env(request):
    return request.param


def outrun_the_trailing_log(topic):
    for cap in range(100, 130):
        topic.patch({"max_in_flight_per_partition": cap}).expect(200)


def catalogue(node):
    return [node.read(f"/v1/{what}") for what in ["topics", "users", "namespaces", "mappings"]]


def test_it_learns_every_change_and_keeps_its_messages(cluster):
    n1, _, n3 = cluster
    kept, doomed = (cluster.create_topic(partitions=3, **LONG_LEASES) for _ in range(2))
    payloads = fill(kept, 3)
    n3.kill()

    doomed.delete().expect(204)
    parent = cluster.create_topic(partitions=3, schema={"type": "number"})
    root = n1.client()
    root.post("/v1/users", {"username": parent.name, "password": "p"}).expect(201)
    root.put(f"/v1/namespaces/{parent.name}", {"team": "away"}).expect(201)
    outrun_the_trailing_log(kept)

    n3.start()
    assert catalogue(n3) == catalogue(n1)
    cluster.await_reachable(kept)
    n3.topic(parent).produce('"text"').expect(400)
    assert take_payloads(n3.topic(kept), len(payloads)) == payloads


def test_nothing_of_a_topic_that_was_made_again_shows_in_the_new_one(cluster):
    n3 = cluster["n3"]
    old = cluster.create_topic(partitions=3, **LONG_LEASES)
    old.put_batch(["of the old life"] * 3, partition=2)
    old.ack(old.take()).expect(204)
    lease = old.take()
    n3.stop()
    assert files_holding(n3.data_dir, SEGMENTS, "of the old life")
    old.put("still in the ingress log", partition=2)

    old.delete().expect(204)
    new = cluster.create_topic(old.name, partitions=3, **LONG_LEASES)
    outrun_the_trailing_log(new)
    cluster.start().await_reachable(new)
    cluster.await_dispatch()

    assert n3.topic_ids() == {old.name: new.created["id"]} != {old.name: old.created["id"]}
    await_stored(new, 0)
    n3.topic(new).consume().expect(204)
    n3.topic(new).ack(lease).expect(410)
    new.put("of the new life", partition=2)
    message = n3.topic(new).take()
    assert (message["payload"], message["offset"]) == ("of the new life", 0)
    eventually(lambda: not files_holding(n3.data_dir, SEGMENTS, "of the old life"),
               "the old files to go")


def test_a_cluster_that_was_stopped_whole_comes_back_as_it_was(cluster):
    topic = cluster.create_topic(partitions=3, **LONG_LEASES)
    payloads = fill(topic, 3)
    outrun_the_trailing_log(topic)
    before = catalogue(cluster["n1"])
    for node in cluster:
        node.stop()
    cluster.start().await_reachable(topic)
    cluster.await_all(lambda node: catalogue(node) == before, "the same catalogue")
    assert cluster.owners(topic) == cluster.nodes
    assert all_payloads(topic) == payloads


@pytest.mark.parametrize("has_old_copy", [True, False], ids=["an old copy", "none"])
def test_it_keeps_its_messages_whatever_metadata_it_returns_with(cluster, has_old_copy):
    n1, _, n3 = cluster
    log = n3.data_dir / "metastore" / "log"
    n3.stop()
    old_copy = log.read_bytes()
    cluster.start().await_voters(3)
    topic = cluster.create_topic(partitions=3, **LONG_LEASES)
    payloads = fill(topic, 3)
    n3.stop()
    if has_old_copy:
        log.write_bytes(old_copy)
    else:
        log.unlink()

    cluster.start().await_voters(3)
    eventually(lambda: catalogue(n3) == catalogue(n1), "the same metadata")
    cluster.await_reachable(topic)
    assert take_payloads(n3.topic(topic), len(payloads)) == payloads
    assert not list(n3.data_dir.glob("set-aside/*"))

"""What the other nodes answer once a member is marked dead."""

from dataclasses import dataclass

import pytest

from harness.client import Topic
from harness.cluster import QUICK, Cluster
from harness.cluster_topics import LONG_LEASES, await_stored, fill, take_payloads
from harness.links import attach
from harness.waiting import eventually

OWNER_DOWN = b"partition owner is down; retry later"


@dataclass
class Scene:
    """Each topic has its partition 2 on the dead n3. Each test may change one of them."""
    cluster: Cluster
    leased: Topic
    leases: list  # By partition.
    filled: Topic
    empty: Topic


@pytest.fixture(scope="module")
def shared_scene(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), env=QUICK) as cluster:
        cluster.start()
        leased, filled, empty = (cluster.create_topic(partitions=3, **LONG_LEASES)
                                 for _ in range(3))
        fill(leased, 1)
        fill(filled, 2)
        leases = [leased.take(partition=partition) for partition in range(3)]
        cluster["n3"].kill()
        cluster.await_status(cluster["n3"], "dead")
        yield Scene(cluster, leased, leases, filled, empty)


@pytest.fixture
def scene(shared_scene):
    shared_scene.leased.client.close()  # The three share a connection, which may have gone idle.
    yield shared_scene
    shared_scene.cluster.print_logs()
    shared_scene.cluster.assert_sound()


@pytest.fixture
def n1(scene):
    return scene.cluster["n1"]


def test_it_keeps_its_partitions_but_is_not_offered_to_clients(n1):
    member = n1.members(detail="true")["n3"]
    assert (member["status"], member["owned_partitions"], member["leader"]) == ("dead", 3, False)
    assert member["status_error"] and "node_status" not in member
    assert [node["id"] for node in n1.read("/v1/cluster/nodes")["nodes"]] == ["n1", "n2"]
    assert n1.moves() == []


def test_the_stats_are_partial(scene):
    for node in scene.cluster.running:
        topic = node.read(scene.leased.path)
        *live, dead = topic["partition_stats"]
        assert topic["partial"] is True
        assert [(entry["status"], entry["next_offset"], "owner_liveness" in entry)
                for entry in live] == [("ok", 1, False)] * 2
        assert (dead["status"], dead["owner_liveness"], dead["owner_node"]) == (
            "owner_unavailable", "dead", "n3")
        assert {dead[name] for name in ["segments", "oldest_offset", "next_offset",
                                        "high_watermark", "size_bytes"]} == {0}


def test_what_only_the_owner_can_do_gets_503(scene):
    lease = scene.leases[2]
    for node in scene.cluster.running:
        topic = node.topic(scene.leased)
        for answer in [topic.ack(lease), topic.nack(lease), topic.ack(lease, extend="true"),
                       topic.consume(partition=2), topic.replay(0, partition=2)]:
            assert OWNER_DOWN in answer.expect(503).body
            assert answer.headers["Retry-After"] == "1"


def test_a_batch_ack_settles_what_it_can(scene):
    results = scene.leased.ack_batch(scene.leases).expect(200).json()["results"]
    assert [result["status"] for result in results] == [204, 204, 503]


def test_a_consume_draws_on_the_other_partitions(scene):
    assert take_payloads(scene.filled, 4) == ["0-0", "0-1", "1-0", "1-1"]


def test_a_produce_goes_to_the_next_partition_upward(scene):
    topic = scene.cluster["n2"].topic(scene.empty)
    assert topic.produce("pinned", partition=2, receipt="true").expect(202).json()["offset"] is None
    topic.put("keyed", key="cam-9")
    topic.put_batch(["batched"], partition=2)
    assert {(m["partition"], m["payload"], m.get("key")) for m in topic.take_many(3)} == {
        (0, "pinned", None), (0, "keyed", "cam-9"), (0, "batched", None)}
    scene.cluster.await_dispatch()
    await_stored(topic, 3)


def test_a_new_topic_avoids_it_and_cannot_be_attached_to_one_of_its_topics(scene, n1):
    topic = scene.cluster.create_topic(partitions=4)
    assert n1.owners(topic) == ["n1", "n2", "n1", "n2"]
    attach(n1.plain_client().topic(scene.filled.name), topic).expect(503)
    assert n1.read(topic.path)["role"] == "standalone"


def test_nothing_is_moved_to_it_or_from_it(scene):
    cluster = scene.cluster
    cluster.request_move(scene.filled, 0, cluster["n3"]).expect(409)
    cluster.request_move(scene.filled, 2, cluster["n1"]).expect(409)


def test_it_cannot_be_decommissioned(scene, n1):
    refusal = n1.client().post(f"{scene.cluster['n3'].path}/decommission").expect(409).json()
    assert "owner_dead" in [reason["code"] for reason in refusal["reasons"]]


def test_the_others_are_ready(scene):
    eventually(lambda: all(node.is_ready() for node in scene.cluster.running), "/readyz")

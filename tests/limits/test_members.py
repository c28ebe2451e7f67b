"""Clusters of real nodes: at the limit of members, and at the size of the capacity model."""

from contextlib import ExitStack

import pytest
from harness.cluster import Cluster, until_not
from harness.log import await_line
from harness.scratch import scratch_folders
from harness.waiting import eventually

MEMBERS_MAX = 128
VOTERS = 5

pytestmark = pytest.mark.huge


@pytest.fixture
def start_cluster(request, tmp_path_factory):
    with scratch_folders(request, tmp_path_factory, "cluster") as folder, ExitStack() as clusters:
        yield lambda size: clusters.enter_context(Cluster(folder(), size)).start()


def test_a_full_cluster_refuses_a_node_until_a_member_has_left(start_cluster):
    cluster = start_cluster(VOTERS + 1)
    cluster.await_voters(VOTERS)
    first = cluster["n1"]
    while len(cluster.nodes) < MEMBERS_MAX:
        node = cluster.add_node()
        node.stop()  # Two cores cannot run them all.
        node.wipe()

    extra = cluster.outsider(first)
    extra.launch().await_listening()
    await_line(extra, "refused by a node", "the cluster is full")
    assert len(first.members()) == MEMBERS_MAX

    cluster.decommission(cluster["n2"])
    cluster.await_status(cluster.admit(extra), "alive")
    assert len(first.members()) == MEMBERS_MAX


def test_a_hundred_nodes_share_a_topic_and_outlive_their_leader(start_cluster):
    cluster = start_cluster(VOTERS)
    while len(cluster.nodes) < 100:  # At once, their 30,000 handshakes would swamp two cores.
        cluster.admit(cluster.outsider(cluster["n1"])).start()
    cluster.await_whole().await_voters(VOTERS)
    topic = cluster.create_topic(partitions=100, replicas=3)
    assert set(cluster.owners(topic)) == set(cluster.nodes)
    sent = set()

    def produce_through_each(word):
        for node in cluster.running:
            payload = f"{word} through {node.id}"
            through = node.topic(topic)
            until_not(503, lambda: through.produce(f'"{payload}"', key=payload)).expect(202)
            sent.add(payload)

    produce_through_each("before")
    cluster.leader().kill()
    produce_through_each("after")

    reader = cluster.running[-1].topic(topic)
    received = set()

    def has_all():
        received.update(message["payload"] for message in reader.drain())
        return received >= sent
    eventually(has_all, "every message")
    assert received == sent
    assert cluster.create_topic(partitions=1).get().status == 200

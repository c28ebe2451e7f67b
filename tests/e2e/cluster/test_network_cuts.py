"""Real nodes whose packets are dropped or delayed, each in a network namespace. It needs root."""

import os

import pytest

from harness.client import fresh_name, payload_of
from harness.cluster import QUICK, Cluster
from harness.cluster_load import SHORT_LEASES, Traffic
from harness.cluster_network import private_network
from harness.waiting import eventually


@pytest.fixture
def network():
    with private_network() as network:
        yield network


@pytest.fixture
def cluster(network, tmp_path):
    with Cluster(tmp_path, env=QUICK, network=network) as cluster:
        yield cluster.start()


@pytest.fixture
def traffic(cluster):
    with Traffic(cluster, cluster.create_topic(partitions=6, **SHORT_LEASES)) as traffic:
        traffic.await_progress()
        yield traffic


def heal_and_finish(network, cluster, traffic, made_meanwhile):
    network.heal()
    cluster.await_whole()
    cluster.await_all(lambda node: made_meanwhile.name in node.topic_ids(), "the majority's topic")
    traffic.await_progress()
    traffic.finish()


def test_both_sides_of_a_split_take_messages_and_only_the_majority_takes_changes(
        network, cluster, traffic):
    alone = cluster.leader()
    majority = cluster.others(alone)
    network.split([alone], majority)

    eventually(lambda: not alone.is_ready(), "the old leader to be unready")
    refused = fresh_name()
    refusal = alone.plain_client().post("/v1/topics", {"name": refused}).expect(503)
    eventually(lambda: majority[0].members()[alone.id]["status"] == "dead", "it to be marked dead")
    made = majority[0].client().create_topic()
    traffic.await_progress()
    assert made.name not in alone.topic_ids()

    heal_and_finish(network, cluster, traffic, made)
    assert refused not in alone.topic_ids() or b"may still be applied" in refusal.body


@pytest.mark.parametrize("fault", ["deaf", "mute"])
def test_the_majority_goes_on_without_a_leader_that_is_cut_off_one_way(
        network, cluster, traffic, fault):
    alone = cluster.leader()
    majority = cluster.others(alone)
    if fault == "deaf":
        network.cut(senders=majority, receivers=[alone])
    else:
        network.cut(senders=[alone], receivers=majority)

    eventually(lambda: not majority[0].members()[alone.id]["leader"], "the leader to be deposed")
    made = majority[0].client().create_topic()
    traffic.await_progress()
    heal_and_finish(network, cluster, traffic, made)


def test_two_nodes_that_only_the_leader_connects_lose_nothing(network, cluster, traffic):
    leader = cluster.leader()
    one, other = cluster.others(leader)
    network.split([one], [other])

    eventually(lambda: "status_error" in one.members(detail="true")[other.id], "the cut to show")
    made = leader.client().create_topic()
    traffic.await_progress()
    heal_and_finish(network, cluster, traffic, made)


def messages_of(answer):
    return [] if answer.status == 204 else [answer.expect(200).json()]


def test_a_message_that_is_long_on_the_wire_is_stored_and_delivered(network, cluster):
    topic = cluster.create_topic(partitions=1, max_message_bytes=16 << 20)
    owner, entrance, way_out = cluster.nodes
    assert cluster.owners(topic) == [owner]
    for node in (owner, entrance):
        network.throttle(node, "24mbit")
    payload = os.urandom(9 << 20)
    entrance.topic(topic).put(payload)
    parcels = entrance.metrics().total("leat_cluster_rpc_requests_total", op="parcel", outcome="ok")
    assert parcels == 1

    consumer = way_out.topic(topic)
    (message,) = eventually(lambda: messages_of(consumer.consume(wait="5s")), "the message")
    is_intact = payload_of(message) == payload
    assert is_intact

"""Changes through any node, and where new partitions go."""

import time

from harness.client import fresh_name
from harness.cluster import until_not
from harness.cluster_topics import LONG_LEASES, await_stored, fill
from harness.waiting import eventually

LAGGARD_WAIT_S = 1


def test_a_change_shows_on_every_node_once_it_is_answered(cluster):
    for node in cluster:
        started = time.monotonic()
        topic = node.client().create_topic(partitions=3)
        # The answer waits only so long for the other nodes, but always for the one that gives it.
        knowing = cluster.nodes if time.monotonic() - started < LAGGARD_WAIT_S else [node]
        for other in knowing:
            assert other.topic(topic).get().expect(200).json()["id"] == topic.created["id"]


def test_of_three_creates_of_one_name_one_wins(cluster, background):
    body = {"name": fresh_name()}
    answers = list(background.map(lambda client: client.post("/v1/topics", body),
                                  [node.client() for node in cluster]))
    winner, *losers = sorted(answers, key=lambda answer: answer.status)
    ids = {body["name"]: winner.expect(201).json()["id"]}
    for loser in losers:
        loser.expect(409, "topic already exists")
    cluster.await_all(lambda node: node.topic_ids() == ids, "the winner's topic")


def test_a_refusal_is_the_same_through_every_node(cluster):
    topic = cluster.create_topic(partitions=3)
    for name in [topic.name, topic.name.upper()]:
        refusals = {node.client().post("/v1/topics", {"name": name}).expect(409).body
                    for node in cluster}
        assert len(refusals) == 1


def test_partitions_go_round_the_members_also_when_a_topic_grows(cluster):
    topic = cluster.create_topic(partitions=3)
    assert cluster.owners(topic) == cluster.nodes
    cluster["n2"].topic(topic).patch({"partitions": 6}).expect(200)
    cluster.await_all(lambda node: node.owners(topic) == ["n1", "n2", "n3"] * 2, "six partitions")
    cluster["n1"].topic(topic).put("new", partition=5)
    assert cluster["n2"].topic(topic).take(partition=5)["payload"] == "new"


def test_a_replica_child_is_kept_off_its_parents_nodes(cluster):
    parent = cluster.create_topic(partitions=3)
    child = cluster.create_topic(parent=parent.name)
    assert [owner.id for owner in cluster.owners(child)] == ["n2", "n3", "n1"]


def test_a_schema_holds_on_every_node(cluster):
    topic = cluster.create_topic(partitions=1, schema={"type": "number"})
    for node in cluster:
        node.topic(topic).produce('"text"').expect(400)
        node.topic(topic).put(7)
    await_stored(topic, 3)


def test_a_new_cap_reaches_an_owner_elsewhere(cluster):
    topic = cluster.create_topic(partitions=1, max_in_flight_per_partition=1, **LONG_LEASES)
    fill(topic, 2)
    far = cluster["n3"].topic(topic)
    far.take()
    far.consume().expect(204)
    far.patch({"max_in_flight_per_partition": 2}).expect(200)
    assert far.take()["offset"] == 1


def test_mappings_and_subjects_hold_on_every_node(cluster):
    topic = cluster.create_topic(partitions=3, subjects=["stored.*"])
    cluster["n2"].client().put("/v1/mappings", {"mappings": {"sent.*": "stored.$1"}}).expect(200)
    for node in cluster:
        client = node.client()
        until_not(404, lambda: client.post(f"/v1/publish/sent.{node.id}", "x")).expect(202)
    assert sorted(message["subject"] for message in topic.take_many(3)) == [
        "stored.n1", "stored.n2", "stored.n3"]


def test_a_name_that_is_made_again_starts_empty_on_every_node(cluster):
    old = cluster.create_topic(partitions=3, **LONG_LEASES)
    fill(old, 2)
    leases = old.take_many(6)
    cluster["n2"].topic(old).delete().expect(204)
    for node in cluster:
        eventually(lambda: node.topic(old).get().status == 404, f"the topic to go on {node}")
        node.topic(old).produce("x").expect(404, "topic not found")
    new = cluster.create_topic(old.name, partitions=3)
    assert new.stored() == 0
    assert {cluster["n3"].topic(new).ack(lease).status for lease in leases} == {410}


def test_a_dry_run_of_mappings_counts_on_every_owner(cluster):
    old = cluster.create_topic(partitions=3, subjects=["moving.old"])
    cluster.create_topic(subjects=["moving.new"])
    cluster["n1"].client().put("/v1/mappings", {"mappings": {"in": "moving.old"}}).expect(200)
    cluster.await_all(lambda node: node.read("/v1/mappings")["mappings"], "the mapping")
    for partition in range(3):
        old.put("unacked", partition=partition)
    await_stored(old, 3)

    def dry_run(node):
        return node.client().put("/v1/mappings", {"mappings": {"in": "moving.new"}},
                                 dry_run="true").expect(200).json()
    for node in cluster:
        answer = dry_run(node)
        assert answer["moving"] == [{"topic": old.name, "unacked_messages": 3}]
        assert "incomplete" not in answer

    with cluster["n3"].paused():
        assert dry_run(cluster["n1"])["incomplete"] is True

"""Copies are added, removed and moved while clients use their topic."""

from collections import Counter

from harness.cluster import QUICK
from harness.cluster_load import SHORT_LEASES
from harness.cluster_topics import LONG_LEASES
from harness.replica_load import ReplicatedTraffic
from harness.replicas import await_in_sync, holders, replicated_topic, stats
from harness.waiting import eventually


def test_a_topic_that_is_raised_to_three_copies_outlives_its_first_node(new_cluster):
    cluster = new_cluster(env=QUICK).start()
    topic = cluster.create_topic(partitions=3, **SHORT_LEASES)
    with ReplicatedTraffic(cluster, topic) as traffic:
        traffic.await_old_acks()
        traffic.replicate(3)
        with traffic.outage():
            traffic.kill(cluster["n1"])
        cluster["n1"].wipe()
        traffic.finish()
    traffic.assert_replay_agrees(cluster["n2"])


def test_lowering_the_copies_frees_their_disks(new_cluster):
    cluster = new_cluster(env=QUICK).start()
    topic = replicated_topic(cluster, partitions=1, **LONG_LEASES)
    topic.put("the marker")
    eventually(lambda: holders(cluster, "the marker") == cluster.nodes, "three segments")
    for replicas in (2, 1):
        topic.patch({"replicas": replicas}).expect(200)
        eventually(lambda: len(holders(cluster, "the marker")) == replicas, "a copy to go")
        topic.put(f"with {replicas}")
    assert holders(cluster, "the marker") == cluster.owners(topic)
    assert [message["payload"] for message in topic.drain()] == ["the marker", "with 2", "with 1"]


def test_a_copy_that_was_dropped_and_added_again_while_away_is_not_quarantined(new_cluster):
    cluster = new_cluster(env=QUICK).start()
    topic = replicated_topic(cluster, partitions=1, **LONG_LEASES)
    [leader] = cluster.owners(topic)
    away, heir = cluster.others(leader)
    topic = leader.topic(topic)
    topic.put("the marker")
    topic.put("which tells the followers that it is committed")
    eventually(lambda: holders(cluster, "the marker") == cluster.nodes, "three segments")
    away.kill()
    await_in_sync(cluster, topic, 2)
    topic.patch({"replicas": 1}).expect(200)
    cluster.move(topic, 0, heir)
    topic.patch({"replicas": 3}).expect(200)

    away.start()
    await_in_sync(cluster, topic, 3)
    assert not list(away.data_dir.glob("set-aside/*"))
    eventually(lambda: holders(cluster, "the marker") == cluster.nodes, "three segments")


def settled_places(cluster, topic, is_meant, what):
    """Waits until nothing moves, and each partition's nodes are as meant. Gives their ids."""
    def settled():
        node = cluster.running[0]
        places = [entry["replicas"] for entry in stats(node, topic)]
        return all(len(each) == 2 for each in places) and is_meant(places) and (
            not node.moves()) and places
    places = eventually(settled, what)
    await_in_sync(cluster, topic, 2)
    for each in places:
        assert {cluster[name].env["LEAT_RACK"] for name in each} == {"east", "west"}
    return places


def copies_on(places):
    return Counter(name for each in places for name in each)


def test_copies_stay_in_both_racks_while_nodes_come_and_go(new_cluster):
    cluster = new_cluster(env=QUICK)
    for node, rack in zip(cluster, ["east", "east", "west"]):
        node.env["LEAT_RACK"] = rack
    topic = replicated_topic(cluster.start(), replicas=2, partitions=4, **LONG_LEASES)
    settled_places(cluster, topic, lambda places: copies_on(places)["n3"] == 4, "four on n3")
    assert all(sorted(entry["racks"]) == ["east", "west"] for entry in topic.stats())

    with ReplicatedTraffic(cluster, topic) as traffic:
        traffic.await_flow()
        traffic.use(cluster.add_node(LEAT_RACK="west"))
        places = settled_places(cluster, topic, lambda places: max(copies_on(places).values()) == 2,
                                "two on each")
        traffic.await_flow()

        leader = cluster.owners(topic)[0]
        [target] = [node for node in cluster if node.id not in places[0]
                    and node.env["LEAT_RACK"] == leader.env["LEAT_RACK"]]
        cluster.move(topic, 0, target)
        settled_places(cluster, topic, lambda places: leader.id not in places[0], "its copy to go")
        traffic.await_flow()

        traffic.leave(cluster["n1"])
        cluster.decommission(cluster["n1"])
        settled_places(cluster, topic, lambda places: copies_on(places)["n2"] == 4, "four on n2")
        traffic.await_flow()
        traffic.finish()
    traffic.assert_replay_agrees(cluster["n4"])

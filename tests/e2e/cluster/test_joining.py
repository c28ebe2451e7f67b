"""Nodes that join, and nodes that are turned away."""

from harness.cluster import QUICK, SECRET
from harness.cluster_topics import LONG_LEASES, await_stored, fill, take_payloads
from harness.waiting import eventually


def await_refusal(nodes, message, reason):
    eventually(lambda: any(event["msg"] == message and reason in event["reason"]
                           for node in nodes for event in node.events()),
               f"{message!r} for {reason!r} on {nodes}")


def voters(node):
    return [name for name, member in node.members().items() if member["voter"]]


def test_a_lone_node_grows_into_a_cluster_that_outlives_it(new_cluster):
    cluster = new_cluster(size=1, env=QUICK)
    [n1] = cluster
    n1.env["LEAT_CLUSTER_SECRET"] = None
    topic = cluster.start().create_topic(partitions=6, **LONG_LEASES)
    payloads = fill(topic, 3)
    n1.env["LEAT_CLUSTER_SECRET"] = SECRET
    n1.restart()

    n2 = cluster.add_node()
    assert cluster.await_balance() == {"n1": 3, "n2": 3}
    assert voters(n1) == ["n1"]
    n3 = cluster.add_node(via=n2)
    cluster.await_voters(3)
    assert cluster.await_balance() == {"n1": 2, "n2": 2, "n3": 2}
    assert take_payloads(n3.topic(topic), len(payloads)) == payloads

    n1.kill()
    made = cluster.create_topic()
    assert made.name in cluster.start()["n1"].topic_ids()


def test_a_fourth_node_serves_without_a_vote_and_with_a_fifth_all_vote(new_cluster):
    snapshots = {"LEAT_CLUSTER_RAFT_SNAPSHOT_THRESHOLD": 2, "LEAT_CLUSTER_RAFT_TRAILING_LOGS": 1,
                 "LEAT_CLUSTER_RAFT_SNAPSHOT_INTERVAL": "5ms"}
    cluster = new_cluster(env={**QUICK, **snapshots}).start()
    topic = cluster.create_topic(partitions=3, **LONG_LEASES)

    n4 = cluster.add_node(via=cluster.follower())
    assert voters(n4) == ["n1", "n2", "n3"]
    eventually(lambda: n4.metrics().total("leat_raft_nonvoters") == 1, "the non-voter's metric")
    n4.topic(topic).put("x")
    assert take_payloads(n4.topic(topic), 1) == ["x"]
    assert n4.owners(n4.client().create_topic(partitions=4)) == ["n1", "n2", "n3", "n4"]
    n4.crash_and_restart()

    cluster.add_node(via=n4)
    cluster.await_voters(5)
    cluster["n1"].kill()
    cluster["n2"].kill()
    assert cluster.create_topic().name in n4.topic_ids()


def test_a_member_whose_disk_was_wiped_rejoins_with_its_partitions_empty(new_cluster):
    cluster = new_cluster().start()
    topic = cluster.create_topic(partitions=3, **LONG_LEASES)
    fill(topic, 2)
    cluster["n3"].kill()
    cluster["n3"].wipe()
    cluster.start().await_reachable(topic)

    assert cluster.owners(topic) == cluster.nodes
    assert [entry["next_offset"] for entry in topic.stats()] == [2, 2, 0]
    topic.put("2-new", partition=2)
    cluster["n3"].topic(topic).put("0-new", partition=0)
    await_stored(topic, 6)
    assert take_payloads(topic, 6) == ["0-0", "0-1", "0-new", "1-0", "1-1", "2-new"]


def test_a_node_with_another_secret_is_refused_until_it_has_the_right_one(new_cluster):
    cluster = new_cluster(size=1).start()
    [n1] = cluster
    guess = "not-the-secret-of-the-tests"
    stranger = cluster.outsider(via=n1, LEAT_CLUSTER_SECRET=guess).launch().await_listening()
    await_refusal([n1], "refused a node", "cluster secret")
    await_refusal([stranger], "refused by a node", "cluster secret")
    assert not stranger.is_ready() and list(n1.members()) == ["n1"]
    stranger.plain_client().get("/v1/topics").expect(503)
    assert SECRET not in n1.log() + stranger.log()

    stranger.stop()
    stranger.env["LEAT_CLUSTER_SECRET"] = SECRET
    cluster.admit(stranger)
    assert list(cluster.start()["n1"].members()) == ["n1", "n2"]


def test_a_node_of_another_cluster_at_a_members_address_is_refused(new_cluster):
    cluster = new_cluster().start()
    n1, n2, n3 = cluster
    ours = cluster.create_topic()
    for node in cluster:
        node.stop()
    n3.wipe()
    n3.env["LEAT_CLUSTER_PEERS"] = None
    theirs = n3.start().client().create_topic()

    for node in (n1, n2):
        node.launch().await_listening()
    await_refusal([n3], "refused a node", "another cluster")
    await_refusal([n1, n2], "refused by a node", "another cluster")
    assert list(n1.await_ready().topic_ids()) == [ours.name]
    assert list(n3.topic_ids()) == [theirs.name] and list(n3.members()) == ["n3"]


def test_peers_need_a_secret_or_leave_to_go_without_security(new_cluster):
    insecure = new_cluster(env={"LEAT_SECURITY_ALLOW_INSECURE_CLUSTER": None})["n1"]
    assert "allow_insecure_cluster" in insecure.refusal().lower()
    secretless = new_cluster(env={"LEAT_SECURITY_ENABLED": None, "LEAT_CLUSTER_SECRET": None})["n1"]
    assert "cluster_secret" in secretless.refusal().lower()

"""What users and operators see of replicated topics, through the API and the client."""

import json

import pytest

from harness.cluster import QUICK, Cluster
from harness.log import send_sighup
from harness.manifests import Site
from harness.namespaces import new_namespace
from harness.scratch import scratch_folders
from harness.waiting import PATIENCE_S, eventually

RACKS = {"n1": "east", "n2": "east", "n3": "west"}
WHOLE = {"leaderless": 0, "under_replicated": 0, "below_min_in_sync": 0,
         "safe_to_stop": list(RACKS)}
CAP = 500_000
BRITTLE = "min_in_sync equals replicas"


def set_cap(node, value):
    (node.folder / "leat.json").write_text(
        json.dumps({"cluster": {"move_bytes_per_second": value}}))


@pytest.fixture(scope="module")
def nodes(request, tmp_path_factory):
    with scratch_folders(request, tmp_path_factory, "cluster") as folder:
        with Cluster(folder(), env=QUICK) as cluster:
            for node in cluster:
                node.env["LEAT_RACK"] = RACKS[node.id]
                node.args = ["--config", "leat.json"]
                set_cap(node, 0)
            yield cluster


@pytest.fixture
def cluster(nodes, offline):
    client = nodes.start()["n1"].client()
    for name in client.topic_names():
        client.topic(name).delete().expect(204)
    await_health(nodes["n1"], **WHOLE)
    offline.url = nodes["n1"].url
    yield nodes
    nodes.print_logs()
    nodes.assert_sound()


def await_health(node, **wanted):
    eventually(lambda: node.read("/v1/cluster/health").items() >= wanted.items(), wanted)


def change_cap(cluster, value):
    for node in cluster:
        set_cap(node, value)
        send_sighup(node, "settings reloaded")


def test_stats_and_members_show_each_copy_and_its_rack(cluster, offline):
    topic = cluster.create_topic(partitions=3, replicas=2, min_in_sync=1)
    for partition in offline("topic", "info", topic.name).json()["partition_stats"]:
        assert partition["racks"] == [RACKS[node] for node in partition["replicas"]]
        assert sorted(partition["racks"]) == ["east", "west"]
        assert partition["owner_node"] in partition["in_sync"] == partition["replicas"]
        assert partition["leader_epoch"] >= 1
    members = cluster["n2"].members()
    assert {name: member["rack"] for name, member in members.items()} == RACKS
    assert sum(member["followed_partitions"] for member in members.values()) == 3
    assert [line.split()[3:6] for line in offline("topic", "ls").ok().lines] == [
        ["REPLICAS", "MIN-IN-SYNC", "ACKS"], ["2", "1", "all"]]


def test_the_floor_is_a_majority_until_it_is_set(cluster, offline):
    def change(*words):
        result = offline("topic", *words)
        answer = result.json()
        assert (f"warning: {BRITTLE}" in result.stderr) == ("warnings" in answer)
        return answer["replicas"], answer["min_in_sync"], answer["acks"], "warnings" in answer
    assert change("add", "t", "--replicas", "3", "--acks", "leader") == (3, 2, "leader", False)
    assert change("edit", "t", "--min-in-sync", "3") == (3, 3, "leader", True)
    offline("topic", "edit", "t", "--replicas", "2").fails("http 400: invalid argument: min_in")
    offline("topic", "edit", "t", "--replicas", "4").fails("http 409: not enough nodes")
    offline("topic", "edit", "t", "--acks", "2").fails("want none, leader, majority or all")
    assert change("edit", "t", "--min-in-sync", "0", "--replicas", "2") == (2, 2, "leader", True)
    assert change("edit", "t", "--replicas", "1", "--acks", "") == (1, 1, "all", False)


def test_a_manifest_does_not_pin_a_majority(cluster, offline):
    site = Site(offline, cluster["n1"])
    assert site.apply('[topics.a]\nreplicas = 3\nacks = "majority"') == ["create topic a"]
    exported = site.export()
    assert 'replicas = 3\nacks = "majority"\n' in exported and "min_in_sync" not in exported
    assert site.changes(exported) == site.changes("[topics.a]\nmin_in_sync = 0") == []

    assert site.apply("[topics.a]\nmin_in_sync = 2") == ["update topic a"]
    assert "min_in_sync = 2\n" in site.export()
    site.refuses("[topics.a]\nreplicas = 1", "min_in_sync is 2, which is above replicas, 1")
    assert BRITTLE in site.run("plan", "[topics.a]\nreplicas = 2").ok().stderr
    assert site.apply("[topics.a]\nreplicas = 1\nmin_in_sync = 0") == ["update topic a"]


def test_a_namespace_pays_for_every_copy(cluster, offline):
    space = new_namespace(cluster["n1"].client(), max_bytes=1_000_000)
    defaults = offline("namespace", "set", space.name, "--replicas", "3", "--acks", "all").json()
    assert defaults["defaults"] == {"replicas": 3, "acks": "all"}
    topic = space.create_topic(partitions=1)
    topic.produce(b"x" * 400_000).expect(507, "namespace limit reached: ...")
    topic.put(b"x" * 200_000)
    one_copy = topic.stats()[0]["size_bytes"]
    cluster.await_all(lambda node: node.read(space.path)["usage"]["stored_bytes"] == 3 * one_copy,
                      "three copies to be counted")


def test_a_copy_moves_under_a_cap_that_sighup_changes(cluster):
    topic = cluster.create_topic(partitions=1, replicas=2)
    topic.put(*[b"x" * CAP] * int(PATIENCE_S + 5))  # Too much to wait for under the cap.
    [before] = topic.stats()
    [spare] = [node for node in cluster if node.id not in before["replicas"]]
    change_cap(cluster, CAP)
    move = cluster.request_move(topic, 0, spare).expect(202).json()["move"]
    assert (move["from"], move["to"], move["kind"]) == (before["owner_node"], spare.id, "copy")

    for node in cluster:
        set_cap(node, "none")
        send_sighup(node, "cannot reload the settings; keeping the old ones",
                    error="cluster.move_bytes_per_second")
    [move] = spare.moves(detail="true")
    assert move["worker"]["phase"] == "copying" and "blocked" not in move
    change_cap(cluster, 0)
    eventually(lambda: before["owner_node"] not in topic.stats()[0]["replicas"], "the move to end")


def test_health_paces_a_restart(cluster, offline):
    wait = "cluster", "wait", "--safe-to-stop"
    cluster.create_topic(partitions=3)
    sturdy = cluster.create_topic(partitions=1, replicas=3)
    assert offline(*wait, "n1").ok().lines == ["n1 is safe to stop"]
    offline(*wait, "n9").fails('there is no member "n9"')
    brittle = cluster.create_topic(partitions=1, replicas=3, min_in_sync=3)
    assert offline("cluster", "health").json() == {**WHOLE, "safe_to_stop": []}

    cluster["n1"].stop()
    node = cluster["n2"]
    await_health(node, leaderless=1, under_replicated=2, below_min_in_sync=1, safe_to_stop=[])
    metrics = node.metrics()
    assert (metrics.total("leat_partitions_leaderless"),
            metrics.total("leat_partitions_under_replicated")) == (1, 2)
    eventually(lambda: node.topic(brittle).stats()[0]["in_sync"].count("n1") == 0, "n1 to lag")
    for level in "none", "all":
        refusal = node.topic(brittle).produce("m", acks=level)
        assert refusal.expect(503, "too few copies are in sync...").headers["Retry-After"]
    offline("pub", sturdy.name, "m", "--acks", "majority", "--timeout", "20s").ok()
    assert "[1 of 1 partitions under-replicated]" in offline("server", "report").stdout.decode()

    node.topic(brittle).delete().expect(204)
    offline(*wait, "n2", "--timeout", "1ms").fails("timed out; n2 is not safe to stop")
    waiting = offline.start(*wait, "n2").await_note("waiting: ")
    cluster["n1"].start()
    waiting.wait().ok()
    assert sorted(node.topic(sturdy).stats()[0]["in_sync"]) == list(RACKS)


def test_a_copy_that_is_behind_leads_only_when_told_to(cluster, offline):
    topic = cluster.create_topic(partitions=1, replicas=2, min_in_sync=1)
    [leader] = cluster.owners(topic)
    [follower] = [cluster[name] for name in topic.stats()[0]["replicas"] if name != leader.id]
    [onlooker] = cluster.others(leader, follower)
    topic, offline.url = onlooker.topic(topic), onlooker.url
    promote = "cluster", "promote", topic.name, "0", "--accept-loss", "--node"
    offline(*promote, follower.id).fails("http 409: partition has a leader")

    topic.put("kept")
    follower.stop()
    topic.put("lost")
    leader.stop()
    follower.start()
    eventually(lambda: topic.stats()[0].get("leaderless"), "the search for a leader")
    refusal = topic.produce("m", timeout="50ms").expect(503, "the partition has no leader...")
    assert refusal.headers["Retry-After"]
    offline(*promote, leader.id).fails("http 409: that node is out of reach")
    offline(*promote, onlooker.id).fails("http 409: that node has no copy")
    assert offline(*promote, follower.id).json()["owner_node"] == follower.id
    assert topic.take()["payload"] == "kept"
    topic.consume().expect(204)

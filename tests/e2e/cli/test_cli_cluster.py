"""The client against three real nodes."""

import pytest

from harness.cluster import Cluster


@pytest.fixture
def cluster(tmp_path, offline):
    with Cluster(tmp_path / "cluster") as nodes:
        offline.url = nodes.start()["n1"].url
        yield nodes


def test_an_operator_empties_a_node_and_clients_outlive_it(cluster, offline):
    leat, first = offline, cluster["n1"]
    topic = cluster.create_topic(partitions=3)
    assert [member["id"] for member in leat("cluster", "members").json()["members"]] == [
        "n1", "n2", "n3"]
    assert {node["url"] for node in leat("cluster", "nodes").json()["nodes"]} == {
        node.url for node in cluster}

    cluster.await_voters(3)
    assert not leat("cluster", "decommission", "n1", "--dry-run").json()["would_decommission"]
    assert "below_min_voters: " in leat("cluster", "decommission", "n1").fails("http 409").stderr
    leat("cluster", "members", "forget", "n9").fails("http 404")
    leat("cluster", "moves", "abort", topic.name, "0").fails("http 409")

    partition = cluster.owners(topic).index(first)
    move = leat("cluster", "move", topic.name, str(partition), "--to", "n2").json()["move"]
    assert (move["from"], move["to"]) == ("n1", "n2")
    cluster.await_owner(topic, partition, cluster["n2"])

    pinned = [topic.name, "--partition", str(partition)]
    sub = leat.start("sub", *pinned, "--raw")
    leat("pub", *pinned, "before").ok()
    sub.await_lines(1)
    first.kill()
    assert "going on through" in leat("pub", *pinned, "after").ok().stderr
    assert sub.await_lines(2).interrupt().ok().lines == ["before", "after"]

"""What a healthy cluster of three says about itself, and what it refuses its operator."""

import pytest

from harness.cluster_topics import fill
from harness.waiting import eventually

IDS = ["n1", "n2", "n3"]


def codes(answer):
    assert all(reason["message"] for reason in answer["reasons"])
    return [reason["code"] for reason in answer["reasons"]]


def test_every_node_lists_the_members_in_order(cluster):
    cluster.create_topic(partitions=6)
    cluster.await_voters(3)
    for node in cluster:
        members = node.read("/v1/cluster/members")["members"]
        assert [member["id"] for member in members] == IDS
        for member in members:
            assert isinstance(member.pop("leader"), bool)
            assert 0 <= member.pop("heartbeat_age_seconds") <= 30
            assert member == {"id": member["id"], "addr": cluster[member["id"]].address,
                              "rack": "", "followed_partitions": 0,
                              "status": "alive", "draining": False, "owned_partitions": 2,
                              "outbound_moves": 0, "voter": True}
        assert node.read("/v1/cluster/moves") == {"moves": []}


def test_all_agree_on_one_leader(cluster):
    def agree():
        views = {tuple(name for name, member in node.members().items() if member["leader"])
                 for node in cluster}
        return [len(leaders) for leaders in views] == [1]
    eventually(agree, "one leader")


def test_every_node_gives_the_urls_of_all(cluster):
    nodes = [{"id": node.id, "url": node.url} for node in cluster]
    assert [node.read("/v1/cluster/nodes") for node in cluster] == [{"nodes": nodes}] * 3


def test_detail_adds_what_each_node_says_of_itself(cluster):
    def statuses():
        members = cluster["n2"].members(detail="true")
        return all("node_status" in member for member in members.values()) and members
    for name, member in eventually(statuses, "every node's status").items():
        assert "status_error" not in member
        assert member["node_status"] == {
            "node": name, "draining": False, "produce_in_flight": 0, "dispatch_backlog": 0,
            "moves": [], "quarantine": {"copies": 0, "bytes": 0, "list": []}}
    assert "node_status" not in cluster["n2"].members(detail="false")["n1"]


@pytest.mark.parametrize("method, path, status", [
    ("GET", "members?detail=yes", 400),
    ("GET", "moves?detail=1", 400),
    ("POST", "members/n1/decommission?dry_run=maybe", 400),
    ("DELETE", "members/n1/decommission?dry_run=true", 400),
    ("POST", "members/n9/decommission", 404),
    ("POST", "members/n9/decommission?dry_run=true", 404),
    ("DELETE", "members/n9/decommission", 404),
    ("POST", "members/n9/forget", 404),
])
def test_a_bad_parameter_or_an_unknown_member_is_refused(cluster, method, path, status):
    for node in cluster:
        assert node.client().request(method, f"/v1/cluster/{path}").expect(status).error


def test_the_third_voter_cannot_be_decommissioned(cluster):
    for node in cluster:
        refusal = node.client().post(f"{cluster['n3'].path}/decommission").expect(409).json()
        assert refusal["error"] and "below_min_voters" in codes(refusal)
    assert not cluster["n3"].members()["n3"]["draining"]


def test_a_dry_run_gives_the_reasons_and_the_numbers(cluster):
    cluster.create_topic(partitions=6)
    answer = cluster["n1"].client().post(f"{cluster['n3'].path}/decommission", dry_run="true")
    verdict = answer.expect(200).json()
    assert "below_min_voters" in codes(verdict)
    assert verdict == {"member": "n3", "would_decommission": False, "reasons": verdict["reasons"],
                       "voter": True, "owned_partitions": 2, "inbound_moves": 0}


def test_neither_the_leader_nor_another_member_can_be_forgotten(cluster):
    client = cluster["n1"].client()

    def is_refused_as_such():
        leader = cluster.leader()
        statuses = {node: client.post(f"{node.path}/forget").status for node in cluster}
        assert set(statuses.values()) <= {400, 409}
        return statuses == {node: 400 if node is leader else 409 for node in cluster}
    eventually(is_refused_as_such, "400 for the leader and 409 for the others")
    assert list(cluster["n1"].members()) == IDS


def test_the_metrics_show_the_state_of_raft(cluster):
    def agree():
        scrapes = [node.metrics() for node in cluster]
        states = [labels["state"] for scrape in scrapes
                  for labels, value in scrape.select("leat_raft_state") if value == 1]
        terms = {scrape.total("leat_raft_term") for scrape in scrapes}
        return (sorted(states) == ["follower", "follower", "leader"] and len(terms) == 1
                and all(scrape.total("leat_raft_has_leader") == 1 for scrape in scrapes))
    eventually(agree, "one leader and two followers in one term")
    for node in cluster:
        scrape = node.metrics()
        assert scrape.total("leat_raft_term") >= 1
        for name, value in [("raft_voters", 3), ("raft_nonvoters", 0), ("moves_inflight", 0),
                            ("ingress_wal_failed", 0), ("ingress_dispatch_backlog_records", 0),
                            ("quarantined_copies", 0), ("quarantined_bytes", 0)]:
            assert scrape.select(f"leat_{name}") == [({}, value)], name


def test_a_partition_is_counted_on_its_owner_alone(cluster):
    topic = cluster.create_topic(partitions=3)
    fill(topic, 5)
    for partition, node in enumerate(cluster):
        mine = [({"topic": topic.name, "partition": str(partition)}, 5)]
        for name in ["leat_messages_produced_total", "leat_consumer_lag_messages"]:
            eventually(lambda: node.metrics().select(name, topic=topic.name) == mine,
                       f"{name} on {node}")
        scrape = node.metrics()
        assert (scrape.total("leat_topics_total"), scrape.total("leat_partitions_total")) == (1, 1)
    assert sum(node.metrics().total("leat_cluster_rpc_requests_total") for node in cluster) > 0

"""Nodes that are taken out of the cluster."""

from harness.cluster import QUICK, until_not
from harness.cluster_topics import CRAWLING, LONG_LEASES, fill, heavy_topic, take_payloads
from harness.waiting import eventually

DRAINING = "this node is being decommissioned and takes no new produce..."
REMOVED = "this node was removed from the cluster"


def test_a_leader_hands_over_everything_and_rejoins_only_with_an_empty_disk(new_cluster):
    cluster = new_cluster(env=QUICK).start()
    n4 = cluster.add_node()
    topic = cluster.create_topic(partitions=12, **LONG_LEASES)
    payloads = fill(topic, 4)
    acked = topic.take_many(20)
    topic.settle(acked)

    leaver = cluster.leader()
    cluster.decommission(leaver)
    cluster.await_voters(3)
    assert cluster.await_balance() == {node.id: 4 for node in cluster}
    eventually(lambda: not leaver.is_ready(), "the node to be unready")
    leaver.plain_client().get("/healthz").expect(200)
    leaver.plain_client().topic(topic.name).produce("x").expect(503)
    leaver.stop()
    cluster.await_reachable(topic)
    rest = take_payloads(n4.topic(topic), len(payloads) - len(acked))
    assert sorted(rest + [message["payload"] for message in acked]) == payloads

    leaver.launch().await_listening()
    eventually(lambda: REMOVED in leaver.log(), "it to learn that it was removed")
    assert not leaver.is_ready() and leaver.id not in n4.members()

    leaver.stop()
    leaver.wipe()
    cluster.admit(leaver)
    cluster.start()
    assert topic.name in leaver.topic_ids()


def test_a_draining_node_takes_nothing_new_until_the_drain_is_cancelled(new_cluster):
    cluster = new_cluster(env={**QUICK, **CRAWLING}).start()
    cluster.add_node()
    n1, n2, _, _ = cluster
    topic = heavy_topic(cluster)
    decommission = f"{n1.path}/decommission"

    def dry_run():
        return n2.client().post(f"{cluster['n4'].path}/decommission", dry_run="true").expect(200)
    eventually(lambda: dry_run().json()["would_decommission"], "a dry run to agree")
    assert dry_run().json()["voter"] is False
    assert not any(member["draining"] for member in n2.members().values())

    cluster.drain(n1)
    cluster.await_all(lambda node: node.members()["n1"]["draining"], "the mark")
    eventually(lambda: [move["from_status"] for move in n2.moves()] == ["draining"], "its move")
    for answer in [topic.produce("x"), topic.produce_batch([{"payload": 1}])]:
        assert answer.expect(503, DRAINING).headers["Retry-After"] == "1"
    n2.topic(topic).put("through another node")
    topic.ack(topic.take()).expect(204)
    assert [node["id"] for node in n2.read("/v1/cluster/nodes")["nodes"]] == ["n2", "n3", "n4"]
    newer = cluster.create_topic(partitions=3)
    assert n2.owners(newer) == ["n2", "n3", "n4"]
    cluster.request_move(newer, 0, n1).expect(409)

    n1.kill()
    n1.launch().await_listening()
    eventually(n1.admits_root, "it to catch up")
    topic.produce("x").expect(503, DRAINING)
    topic.produce("x", acks="none").expect(503, DRAINING)

    n2.client().delete(decommission).expect(204)
    cluster.await_all(lambda node: not node.members()["n1"]["draining"], "the mark to go")
    until_not(503, lambda: topic.produce("x")).expect(202)
    eventually(lambda: len(n2.read("/v1/cluster/nodes")["nodes"]) == 4, "it to be offered again")


def test_a_node_stays_until_its_ingress_log_is_empty(new_cluster):
    cluster = new_cluster(env=QUICK).start()
    n4 = cluster.add_node()
    n1, n2, _, _ = cluster
    topic = cluster.create_topic(partitions=1, **LONG_LEASES)
    n1.kill()
    n4.topic(topic).put("only on n4")
    cluster.drain(n4)

    def reasons():
        return [reason["code"] for reason in n2.members()["n4"].get("decommission_blocked", [])]
    eventually(lambda: "dispatch_backlog" in reasons(), "the drain to be stuck")
    eventually(lambda: sum(node.metrics().total("leat_decommission_blocked", node="n4",
                                                reason="dispatch_backlog")
                           for node in cluster.running) >= 1, "the block to be counted")
    n1.start()
    cluster.await_removal(n4)
    n4.kill()
    assert take_payloads(topic, 1) == ["only on n4"]

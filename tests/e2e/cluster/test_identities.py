"""Nodes that come back with another address, id or disk, and nodes that have left."""

import shutil

import pytest
from harness.cluster import QUICK
from harness.log import await_line, logs
from harness.server import SECURED
from harness.users import allow, new_user
from harness.waiting import eventually


def test_one_initial_member_founds_the_cluster_and_the_other_peers_join(new_cluster):
    cluster = new_cluster(env={**QUICK, "LEAT_CLUSTER_INITIAL_MEMBERS": "n2"}).start()
    cluster.await_voters(3)
    founders = [node.id for node in cluster if "founding the cluster" in node.log()]
    assert founders == ["n2"]


def test_all_nodes_restart_on_new_addresses(new_cluster):
    cluster = new_cluster().start()
    topic = cluster.create_topic(partitions=3)
    topic.put("kept", partition=2)
    for node in cluster:
        node.stop()
        host, port = node.cluster_address.split(":")
        node.cluster_address = node.env["LEAT_CLUSTER_ADDR"] = f"{host}:{int(port) + 4000}"
    for node in cluster:
        node.env["LEAT_CLUSTER_PEERS"] = ",".join(f"{n.id}@{n.cluster_address}" for n in cluster)
    cluster.start()
    assert cluster["n1"].topic(topic).take()["payload"] == "kept"


def test_a_disk_that_was_replaced_has_no_vote_when_it_turns_up_again(new_cluster):
    cluster = new_cluster(env=QUICK).start()
    n1, n2, n3 = cluster
    n3.stop()
    old_disk = n3.data_dir.rename(n3.folder / "old")
    cluster.start().await_voters(3)
    n3.stop()
    shutil.rmtree(n3.data_dir)
    old_disk.rename(n3.data_dir)

    n3.launch().await_listening()
    await_line(n3, "this node was removed from the cluster")
    eventually(lambda: n1.members()["n3"]["status"] == "dead", "n3 to count as dead")
    n2.kill()
    n1.plain_client().post("/v1/topics", {"name": "needs-a-quorum"}).expect(503)
    assert n1.topic_ids() == {}


def test_a_node_that_starts_under_another_id_is_told_so(new_cluster):
    cluster = new_cluster().start()
    n4 = cluster.add_node()
    n4.stop()
    n4.env["LEAT_NODE_ID"] = "renamed"
    n4.launch().await_listening()
    await_line(n4, "refused by a node", "set cluster.node_id back")
    n4.stop()
    n4.env["LEAT_NODE_ID"] = "n4"
    assert list(cluster.start()["n1"].members()) == ["n1", "n2", "n3", "n4"]


def test_a_removed_node_serves_nobody_since_it_hears_of_no_revocation(new_cluster):
    cluster = new_cluster(env={**SECURED, **QUICK}).start()
    topic = cluster.create_topic(partitions=3)
    n4 = cluster.add_node()
    user = new_user(cluster["n1"], allow("consume", "*"))
    cluster.decommission(n4)
    user.delete()
    topic.put("secret")
    await_line(n4, "this node was removed from the cluster")
    n4.client_as(user.credentials).topic(topic.name).consume().expect(503, "...was removed...")
    n4.plain_client().topic(topic.name).produce("x").expect(503, "...takes no new produce...")


@pytest.mark.parametrize("leads_to", ["nobody", "the dialler"])
def test_a_member_whose_address_does_not_lead_to_it_is_named(new_cluster, leads_to):
    cluster = new_cluster(size=1).start()
    n1 = cluster["n1"]
    address, reason = {"nobody": (cluster.outsider().cluster_address, "refused"),
                       "the dialler": (n1.cluster_address, "cluster.advertise_addr")}[leads_to]
    lost = cluster.outsider(n1, LEAT_CLUSTER_ADVERTISE_ADDR=address)
    with logs(n1, "a node is unreachable", node=lost.id, addr=address, reason=reason):
        lost.launch()

"""Nodes that are away too briefly to be marked dead, and life without a quorum."""

import pytest

from harness.client import fresh_name
from harness.cluster_topics import LONG_LEASES, await_stored, fill, replay_all, take_payloads
from harness.server import SECURED
from harness.users import allow, new_user
from harness.waiting import eventually


@pytest.fixture(scope="module")
def cluster_env():
    return SECURED


def await_unreachable(topic, partition):
    """After this, nothing more is sent to the owner, so nothing has to wait for it."""
    eventually(lambda: topic.stats()[partition].get("owner_liveness") == "unreachable",
               "the owner to be unreachable")


def backlog(node):
    return node.members(detail="true")[node.id]["node_status"]["dispatch_backlog"]


def test_new_messages_go_round_an_absent_owner_and_its_own_wait_for_it(cluster):
    topic = cluster.create_topic(partitions=3, **LONG_LEASES)
    topic.put("stored", partition=1)
    lease = topic.take()
    cluster["n2"].kill()
    assert topic.ack(lease).status in (502, 503)
    await_unreachable(topic, 1)

    topic.put("rerouted", partition=1)
    message = topic.take()
    assert (message["payload"], message["partition"]) == ("rerouted", 2)

    cluster.start().await_reachable(topic)
    cluster.await_dispatch()
    topic.ack(lease).expect(410)
    topic.put("home again", partition=1)
    assert [m["payload"] for m in topic.take_many(2, partition=1)] == ["stored", "home again"]
    await_stored(topic, 3)


def test_the_ingress_log_outlives_a_crash_and_keeps_the_order(cluster):
    n1, n2, _ = cluster
    topic = n2.topic(cluster.create_topic(partitions=1))
    topic.put(0)
    await_stored(topic, 1)
    n1.kill()
    topic.put(*range(1, 10))
    topic.put_batch(list(range(10, 20)))
    assert backlog(n2) == 19
    eventually(lambda: n2.metrics().total("leat_ingress_dispatch_backlog_records") == 19,
               "the backlog in the metrics")

    n2.kill()
    cluster.start()
    topic.put(20)
    cluster.await_reachable(topic)
    cluster.await_dispatch()
    await_stored(topic, 21)
    assert [message["payload"] for message in replay_all(topic)] == list(range(21))
    assert backlog(n2) == 0


def test_what_was_sent_to_an_owner_that_stood_still_is_stored_once(cluster):
    topic = cluster.create_topic(partitions=3, **LONG_LEASES)
    with cluster["n3"].paused():
        topic.put("a", "b", "c", partition=2)
    cluster.await_reachable(topic)
    cluster.await_dispatch()
    await_stored(topic, 3)
    assert take_payloads(topic, 3) == ["a", "b", "c"]


def test_nodes_restart_one_by_one_and_keep_every_ack(cluster):
    topic = cluster.create_topic(partitions=3, **LONG_LEASES)
    payloads = fill(topic, 4)
    acked = topic.take_many(6)
    topic.settle(acked)
    for node in cluster:
        node.stop()
        made = cluster.create_topic(partitions=3)
        cluster.start()
        assert made.name in node.topic_ids()
    cluster.await_reachable(topic)
    assert sorted(take_payloads(topic, 6) + [message["payload"] for message in acked]) == payloads


def test_without_a_quorum_messages_flow_and_a_node_that_restarts_waits(cluster):
    n1, n2, n3 = cluster
    topic = cluster.create_topic(partitions=3, **LONG_LEASES)
    user = new_user(n1, allow("produce", "*"), allow("consume", "*"))
    n2.kill()
    n3.kill()
    eventually(lambda: not n1.is_ready(), "the last node to be unready")
    eventually(lambda: n1.metrics().total("leat_raft_has_leader") == 0, "it to have no leader")

    root = n1.plain_client()
    assert root.get("/readyz").expect(503).error
    root.get("/healthz").expect(200)
    root.post("/v1/topics", {"name": fresh_name()}).expect(503)
    root.delete(user.path).expect(503)
    root.post(f"{n2.path}/decommission", dry_run="true").expect(200)
    assert list(n1.topic_ids()) == [topic.name] and list(n1.members()) == ["n1", "n2", "n3"]

    mine = user.topic(topic)  # Its first login.
    mine.put("local", partition=0)
    mine.ack(mine.take(partition=0)).expect(204)
    mine.put("remote", partition=1)

    n1.stop()
    n1.launch().await_listening()
    root.get("/healthz").expect(200)
    for answer in [root.get("/readyz"), root.get(topic.path), mine.consume(), mine.produce("x")]:
        answer.expect(503)

    cluster.start().await_reachable(topic)
    cluster.await_dispatch()
    assert take_payloads(mine, 1) == ["remote"]

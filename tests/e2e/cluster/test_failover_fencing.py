"""A leader that lives on after another has taken its place."""

import time

import pytest

from harness.cluster import QUICK, Cluster, until_not
from harness.cluster_network import private_network
from harness.cluster_topics import LONG_LEASES, replay_all, take_payloads
from harness.replicas import await_in_sync, await_new_epoch, holders, replicated_topic, stats
from harness.waiting import eventually


@pytest.fixture
def network():
    with private_network() as network:
        yield network


def topic_in_use(cluster):
    """One partition, with a message that is leased and one that is not. Gives the lease too."""
    topic = replicated_topic(cluster, partitions=1, **LONG_LEASES)
    topic.put("leased", "waiting")
    return topic, topic.take()


def take_over(witness, topic, old_leader, old_epoch):
    """The new leader takes a third message, and all three are consumed and acked there."""
    await_new_epoch(witness, topic, 0, old_leader, old_epoch)
    routes = witness.topic(topic)
    assert routes.produce("successor", receipt="true").expect(202).json()["offset"] == 2
    assert take_payloads(routes, 3) == ["leased", "successor", "waiting"]


def log_on(cluster, node, topic):
    """The payloads of that node's own copy, which only a leader shows."""
    await_in_sync(cluster, topic, 3)
    cluster.move(topic, 0, node)
    return [message["payload"] for message in replay_all(node.topic(topic))]


def test_a_leader_stops_leasing_when_its_followers_lack_its_counts(new_cluster, background):
    cluster = new_cluster().start()
    topic = replicated_topic(cluster, partitions=1, **LONG_LEASES)
    [leader] = cluster.owners(topic)
    topic = leader.topic(topic)
    topic.put("first", "second")
    one, other = cluster.others(leader)
    with one.paused(), other.paused():
        topic.consume()
        time.sleep(0.2)
        consume = background.submit(topic.consume)
        time.sleep(0.2)
        assert not consume.done() or consume.result().status == 204
    assert consume.result().status in (200, 204)


def test_a_leader_that_wakes_up_answers_nothing_from_its_old_state(new_cluster, background):
    cluster = new_cluster(env=QUICK).start()
    topic, lease = topic_in_use(cluster)
    [sleeper], epoch = cluster.owners(topic), topic.stats()[0]["leader_epoch"]
    producer, consumer, acker = (sleeper.plain_client().topic(topic.name) for _ in range(3))
    with sleeper.paused():
        # These wait in its sockets, so it may read them before it hears of its successor.
        produce = background.submit(producer.produce, "late", receipt="true")
        consume = background.submit(consumer.consume)
        ack = background.submit(acker.ack, lease)
        take_over(cluster.others(sleeper)[0], topic, sleeper, epoch)

    assert ack.result().status in (410, 421, 503), ack.result()
    if consume.result().status != 204:
        assert consume.result().expect(200).json()["payload"] == "late"
    produced = produce.result()  # Until it is answered, the log need not have it.
    log = log_on(cluster, sleeper, topic)
    assert log[:3] == ["leased", "waiting", "successor"]
    if produced.status == 503:
        assert log[3:] in ([], ["late"])
    else:
        assert produced.expect(202).json()["offset"] == 3
        assert log[3:] == ["late"]


def test_a_leader_that_is_cut_off_serves_nothing_and_drops_its_tail(network, tmp_path):
    with Cluster(tmp_path, env=QUICK, network=network) as cluster:
        topic, lease = topic_in_use(cluster.start())
        [alone], epoch = cluster.owners(topic), topic.stats()[0]["leader_epoch"]
        majority = cluster.others(alone)
        stale = alone.plain_client().topic(topic.name)
        network.split([alone], majority)

        receipt = stale.produce("unshared", acks="leader", receipt="true").expect(202).json()
        assert receipt["offset"] == 2
        assert stale.replay(2).status != 200
        stale.produce("unconfirmed", timeout="300ms").expect(503)
        eventually(lambda: holders(cluster, "unshared") == [alone], "the tail to be written")
        take_over(majority[0], topic, alone, epoch)

        stale.produce("deposed", acks="majority", timeout="300ms").expect(503)
        assert stale.consume().status in (204, 503)
        assert stale.ack(lease).status in (421, 502, 503)
        assert alone.id not in stats(majority[0], topic)[0]["in_sync"]

        network.heal()
        cluster.await_whole()
        assert log_on(cluster, alone, topic) == ["leased", "waiting", "successor"]
        stale.consume().expect(204)


@pytest.mark.parametrize("leads_raft", [False, True], ids=["beside_raft", "leading_raft"])
def test_a_leader_that_has_lost_only_its_followers_is_replaced(network, tmp_path, leads_raft):
    with Cluster(tmp_path, size=5, network=network) as cluster:
        cluster.start()
        topic = replicated_topic(cluster, partitions=5, **LONG_LEASES)
        controller = cluster.leader().id
        index, entry = next((index, entry) for index, entry in enumerate(topic.stats()) if (
            entry["owner_node"] == controller if leads_raft
            else controller not in entry["replicas"]))
        alone = cluster[entry["owner_node"]]
        followers = [cluster[name] for name in entry["replicas"] if name != alone.id]
        routes = followers[0].topic(topic)
        routes.put("before", partition=index)
        network.split([alone], followers)

        await_new_epoch(followers[0], topic, index, alone, entry["leader_epoch"])
        until_not(503, lambda: routes.produce("after", partition=index)).expect(202)
        assert [routes.take(partition=index)["payload"] for _ in range(2)] == ["before", "after"]
        network.heal()

"""Nodes with replicated partitions die or restart while clients use all of them."""

import time

from harness.cluster import QUICK
from harness.cluster_load import SHORT_LEASES
from harness.cluster_topics import LONG_LEASES, await_copies, fill
from harness.replica_load import SLOWNESS, ReplicatedTraffic
from harness.replicas import (await_even_leadership, await_in_sync, await_safe_to_stop, health,
                              replicated_topic)
from harness.waiting import eventually

FAILOVER_S = 5 * SLOWNESS


def test_a_leader_is_lost_with_its_disk_and_comes_back_empty(new_cluster):
    cluster = new_cluster().start()  # The promise is for the default settings.
    topic = replicated_topic(cluster, partitions=6, **SHORT_LEASES)
    child = replicated_topic(cluster, parent=topic.name, **LONG_LEASES)
    with ReplicatedTraffic(cluster, topic) as traffic:
        traffic.await_old_acks()
        victim = cluster.leader()  # Of the metadata too, so that an election must come first.
        assert victim in cluster.owners(topic) and victim in cluster.owners(child)

        with traffic.outage():
            killed_at = time.monotonic()
            traffic.kill(victim)
        assert time.monotonic() - killed_at < FAILOVER_S
        victim.wipe()
        traffic.await_progress()

        cluster.start()
        traffic.use(victim)
        for each in (topic, child):
            await_in_sync(cluster, each, 3)
        await_even_leadership(cluster, topic, child)
        traffic.await_flow()
        stored = traffic.finish()

    traffic.assert_replay_agrees(victim)
    await_copies(victim.topic(topic))
    copies = victim.topic(child).drain()
    assert sorted(copy["payload"].split(" ")[0] for copy in copies) == stored


def test_a_leader_that_falls_silent_is_replaced_in_time(new_cluster):
    cluster = new_cluster().start()
    topic = replicated_topic(cluster, partitions=6, **SHORT_LEASES)
    with ReplicatedTraffic(cluster, topic) as traffic:
        traffic.await_old_acks()
        sleeper = cluster.leader()
        with traffic.outage(), sleeper.paused():
            paused_at = time.monotonic()
            traffic.await_flow()
            assert time.monotonic() - paused_at < FAILOVER_S
        await_in_sync(cluster, topic, 3)
        await_even_leadership(cluster, topic)
        traffic.await_flow()
        traffic.finish()
    traffic.assert_replay_agrees(sleeper)


def test_a_rolling_restart_shows_clients_no_error(new_cluster):
    cluster = new_cluster(env=QUICK).start()
    topic = replicated_topic(cluster, partitions=6, **LONG_LEASES)
    slow = replicated_topic(cluster, partitions=3, **LONG_LEASES)
    fill(slow, each=3)
    leases = slow.take_many(9)
    with ReplicatedTraffic(cluster, topic) as traffic:
        for offset, node in enumerate(cluster):
            witness = cluster.others(node)[0]
            await_safe_to_stop(node, witness)
            traffic.await_flow()
            traffic.leave(node)
            node.stop()

            eventually(lambda: node.id not in witness.owners(topic) + witness.owners(slow),
                       "the witness to hear of the new leaders")
            # After an election in place of a handover, these leases would be stale.
            witness.topic(slow).settle([lease for lease in leases if lease["offset"] == offset])
            witness.topic(slow).consume().expect(204)
            traffic.await_flow()
            eventually(lambda: witness.id not in health(witness)["safe_to_stop"],
                       "the other nodes to be needed")
            cluster.start()
            traffic.use(node)
        traffic.await_flow()
        traffic.finish()


def test_all_copies_may_die_at_once(new_cluster):
    cluster = new_cluster(env=QUICK).start()
    topic = replicated_topic(cluster, partitions=6, **SHORT_LEASES)
    with ReplicatedTraffic(cluster, topic) as traffic:
        traffic.await_old_acks()
        with traffic.outage():
            traffic.kill(*cluster)
            for node in cluster.start():
                traffic.use(node)
        await_in_sync(cluster, topic, 3)
        traffic.finish()
    traffic.assert_replay_agrees(cluster["n1"])

"""Nodes die, return, join and leave while clients use all of them."""

from harness.cluster import QUICK
from harness.cluster_load import SHORT_LEASES, Traffic


def test_nothing_is_lost_or_stored_twice_while_the_members_change(new_cluster):
    cluster = new_cluster(env=QUICK).start()
    topic = cluster.create_topic(partitions=12, **SHORT_LEASES)
    with Traffic(cluster, topic) as traffic:
        traffic.await_progress()

        victim = cluster.leader()
        traffic.kill(victim)
        traffic.await_progress()
        cluster.await_status(victim, "dead")
        traffic.await_progress()

        cluster.start()
        traffic.use(victim)
        traffic.await_progress()

        traffic.use(cluster.add_node())
        assert cluster.await_balance() == {"n1": 3, "n2": 3, "n3": 3, "n4": 3}
        traffic.await_progress()

        traffic.decommission(cluster["n1"])
        traffic.await_progress()
        assert cluster.await_balance() == {"n2": 4, "n3": 4, "n4": 4}
        traffic.finish()
    cluster.await_voters(3)


def test_all_nodes_may_die_at_once(new_cluster):
    cluster = new_cluster().start()
    with Traffic(cluster, cluster.create_topic(partitions=6, **SHORT_LEASES)) as traffic:
        traffic.await_progress()
        traffic.kill(*cluster)
        for node in cluster.start():
            traffic.use(node)
        traffic.await_progress()
        traffic.finish()


def test_a_leader_that_stood_still_for_a_while_goes_on_as_a_member(new_cluster):
    cluster = new_cluster().start()
    with Traffic(cluster, cluster.create_topic(partitions=6, **SHORT_LEASES)) as traffic:
        traffic.await_progress()
        sleeper = cluster.leader()
        others = cluster.others(sleeper)
        with sleeper.paused():
            missed = others[0].client().create_topic()
            traffic.await_progress(others)
        cluster.await_whole()
        cluster.await_all(lambda node: missed.name in node.topic_ids(), "the topic that it missed")
        traffic.await_progress()
        traffic.finish()

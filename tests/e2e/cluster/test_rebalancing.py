"""The moves that the leader plans by itself."""

from harness.cluster import QUICK
from harness.cluster_topics import LONG_LEASES, await_copies, fill, take_payloads


def test_a_new_node_gets_its_share_by_the_fewest_moves_and_replicas_stay_apart(new_cluster):
    cluster = new_cluster(env=QUICK).start()
    parent = cluster.create_topic(partitions=6, **LONG_LEASES)
    child = cluster.create_topic(parent=parent.name, **LONG_LEASES)
    payloads = fill(parent, 5)
    await_copies(parent)
    before = cluster.owners(parent) + cluster.owners(child)

    n4 = cluster.add_node()
    assert cluster.await_balance() == {"n1": 3, "n2": 3, "n3": 3, "n4": 3}
    parents, children = cluster.owners(parent), cluster.owners(child)
    assert [now for then, now in zip(before, parents + children) if now is not then] == [n4] * 3
    assert all(one is not other for one, other in zip(parents, children))
    for topic in (parent, child):
        assert take_payloads(n4.topic(topic), len(payloads)) == payloads


def test_a_partition_moved_by_hand_stays_and_another_makes_up_for_it(new_cluster):
    cluster = new_cluster(env=QUICK).start()
    topic = cluster.create_topic(partitions=3)
    cluster.move(topic, 0, cluster["n2"])
    assert cluster.await_balance() == {"n1": 1, "n2": 1, "n3": 1}
    assert cluster["n1"].owners(topic) == ["n2", "n1", "n3"]

"""Moves whose source dies, and a server that never was a member."""

from pathlib import Path

from harness.cluster import until_not
from harness.cluster_topics import CRAWLING, LONG_LEASES, heavy_topic
from harness.waiting import eventually

# A dead source is given up on after four times this.
HASTY = {"LEAT_CLUSTER_DEAD_AFTER": "1500ms"}


def worker_of(node):
    return (node.moves(detail="true") or [{}])[0].get("worker", {})


def strand_messages(cluster, topic):
    """Kills the source of a move whose target has caught up, but lacks its last messages.

    An open lease holds the move up for half a second. False if that moment was missed.
    """
    source, target, onlooker = cluster
    topic.take()
    cluster.request_move(topic, 0, target).expect(202)
    eventually(lambda: worker_of(target).get("phase", "frozen") != "copying", "the copy")
    with target.paused():
        # The first may still be sent to the target, which has asked for more.
        receipts = [topic.produce(payload, receipt="true").expect(202).json()
                    for payload in ["sent", "stranded"]]
        if not onlooker.moves() or receipts[1]["offset"] is None:
            return False
        source.kill()
    return True


def test_a_target_that_had_caught_up_takes_over_and_the_sources_copy_is_quarantined(new_cluster):
    for _ in range(5):
        cluster = new_cluster(env=HASTY).start()
        source, target, onlooker = cluster
        topic = cluster.create_topic(partitions=1, **LONG_LEASES)
        topic.put("leased")
        if strand_messages(cluster, topic):
            break
    assert source.process is None

    eventually(lambda: onlooker.owners(topic) == [target.id], "the takeover")
    eventually(lambda: target.metrics().total("leat_moves_total", outcome="force_promoted") == 1,
               "its metric")
    assert onlooker.topic(topic).take()["payload"] == "leased"

    cluster.start()
    eventually(lambda: source.metrics().total("leat_quarantined_copies") == 1, "the quarantine")
    [copy] = source.members(detail="true")[source.id]["node_status"]["quarantine"]["list"]
    assert (copy["kind"], copy["topic"], copy["partition"]) == ("partition", topic.name, 0)
    assert b"stranded" in b"".join(file.read_bytes() for file in Path(copy["dir"]).iterdir())
    assert "quarantined a copy of a partition" in source.log()
    assert "stranded" not in [message["payload"] for message in source.topic(topic).drain()]


def test_a_target_that_is_behind_waits_for_its_dead_source(new_cluster):
    cluster = new_cluster(env={**HASTY, **CRAWLING}).start()
    source, target, onlooker = cluster
    topic = heavy_topic(cluster)
    cluster.request_move(topic, 0, target).expect(202)
    eventually(lambda: worker_of(onlooker).get("copied_bytes"), "the copy to begin")
    source.kill()

    eventually(lambda: worker_of(onlooker).get("blocked") == "source_dead_copy_behind", "the block")
    [move] = onlooker.moves()
    assert (move["blocked"], move["from_status"]) == ("source_dead", "dead")
    assert target.metrics().total("leat_moves_blocked", reason="source_dead_copy_behind") == 1
    assert onlooker.owners(topic) == [source.id]


def test_a_peer_that_never_started_can_be_forgotten(new_cluster):
    cluster = new_cluster(size=4, env={"LEAT_CLUSTER_DEAD_AFTER": "4s"})
    absent = cluster.nodes.pop()
    client = cluster.start()["n1"].client()
    answer = until_not(409, lambda: client.post(f"{absent.path}/forget")).expect(200).json()
    assert answer["id"] == absent.id

    def servers(node):
        metrics = node.metrics()
        return metrics.total("leat_raft_voters"), metrics.total("leat_raft_nonvoters")
    cluster.await_all(lambda node: servers(node) == (3, 0), "three voters and nobody else")
    client.post(f"{absent.path}/forget").expect(404)

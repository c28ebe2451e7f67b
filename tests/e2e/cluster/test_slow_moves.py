"""Moves that are under way, held there by the cap on copying."""

import time

import pytest

from harness.cluster_topics import (CRAWLING, HEAVY_BYTES, HEAVY_MESSAGES, await_stored,
                                    heavy_topic, replay_all)
from harness.waiting import eventually

COPY_S = 4


@pytest.fixture(scope="module")
def cluster_env():
    return {"LEAT_CLUSTER_MOVE_BYTES_PER_SECOND": HEAVY_BYTES // COPY_S}


def await_copying(node):
    """The worker of the only move, once it has copied something."""
    def workers():
        return [move["worker"] for move in node.moves(detail="true")
                if move.get("worker", {}).get("copied_bytes")]
    return eventually(workers, "the copy to begin")[0]


def fingerprints(topic):
    return [(m["offset"], m["timestamp_ms"], hash(m["payload"])) for m in replay_all(topic)]


def test_a_move_copies_no_faster_than_the_cap(cluster):
    topic = heavy_topic(cluster)
    before, started = fingerprints(topic), time.monotonic()
    cluster.move(topic, 0, cluster["n2"])
    assert time.monotonic() - started >= COPY_S / 2  # Some of it may come in a burst.
    assert fingerprints(topic) == before


@pytest.mark.parametrize("end", ["n1", "n2"], ids=["source", "target"])
def test_a_move_survives_a_crash_of_either_end(cluster, end):
    topic = heavy_topic(cluster)
    before = fingerprints(topic)
    topic.settle(topic.take_many(2))
    cluster["n1"].restart()  # A crash may forget the latest acks; a stop keeps them.
    cluster.request_move(topic, 0, cluster["n2"]).expect(202)
    eventually(lambda: all(move.get("worker", {}).get("copied_bytes")
                           for move in cluster["n2"].moves(detail="true")), "the copy to begin")
    cluster[end].crash_and_restart()
    cluster.await_owner(topic, 0, cluster["n2"])
    assert fingerprints(topic) == before
    assert topic.take()["offset"] == 2


def test_a_running_move_is_shown_and_can_be_aborted(new_cluster):
    cluster = new_cluster(env=CRAWLING).start()
    n1, n2, n3 = cluster
    topic = heavy_topic(cluster)
    move = cluster.request_move(topic, 0, n2).expect(202).json()["move"]

    worker = await_copying(n3)
    assert [worker[name] for name in ["topic", "partition", "source", "target", "phase"]] == [
        topic.name, 0, "n1", "n2", "copying"]
    assert worker["copied_bytes"] < HEAVY_BYTES and worker["started_at"]
    assert "attempts" in worker and "blocked" not in worker
    assert n3.moves() == [move]
    assert [member["outbound_moves"] for member in n3.members().values()] == [1, 0, 0]
    workers = n2.members(detail="true")["n2"]["node_status"]["moves"]
    assert [entry["topic"] for entry in workers] == [topic.name]
    verdict = n3.client().post(f"{n2.path}/decommission", dry_run="true").expect(200).json()
    assert verdict["inbound_moves"] == 1
    eventually(lambda: n2.metrics().total("leat_moves_inflight") == 1, "the move in the metrics")
    cluster.request_move(topic, 0, n3).expect(409)

    far = n2.topic(topic)
    far.put("meanwhile")
    far.ack(far.take()).expect(204)

    abort = f"/v1/cluster/moves/{topic.name}/0/abort"
    n3.client().post(abort, target="n3").expect(409)
    answer = n3.client().post(abort, target="n2").expect(202).json()
    assert answer["move"] == move and answer["note"]
    cluster.await_all(lambda node: not node.moves(), "the move to go")
    eventually(lambda: n2.metrics().total("leat_moves_inflight") == 0, "the worker to end")
    assert cluster.owners(topic) == [n1]
    await_stored(far, HEAVY_MESSAGES + 1)
    assert far.take()["offset"] == 1

    cluster.request_move(topic, 0, n3).expect(202)
    await_copying(n1)
    topic.delete().expect(204)
    cluster.await_all(lambda node: not node.moves(), "the move to go with its topic")


def test_a_move_to_a_dead_target_is_blocked_and_then_cleared(new_cluster):
    cluster = new_cluster(env={**CRAWLING, "LEAT_CLUSTER_DEAD_AFTER": "2s"}).start()
    n1, n2, _ = cluster
    topic = heavy_topic(cluster)
    cluster.request_move(topic, 0, n2).expect(202)
    await_copying(n1)
    n2.kill()
    eventually(lambda: [(move["to_status"], move.get("blocked")) for move in n1.moves()]
               == [("dead", "target_dead")], "the move to be blocked")
    assert all(move["worker_error"] for move in n1.moves(detail="true"))
    eventually(lambda: not n1.moves(), "the move to be cleared")
    assert cluster.owners(topic) == [n1]
    assert topic.take()["offset"] == 0


def test_no_more_than_eight_moves_run_at_once(new_cluster):
    cluster = new_cluster(env={"LEAT_CLUSTER_DEAD_AFTER": "2m"}).start()
    topic = cluster.create_topic(partitions=27)
    cluster["n2"].stop()  # It is not marked dead for a long while, and takes nothing in.
    statuses = [cluster.request_move(topic, partition, cluster["n2"]).status
                for partition in range(0, 27, 3)]
    assert statuses == [202] * 8 + [409]
    assert [move["partition"] for move in cluster["n1"].moves()] == list(range(0, 24, 3))

"""Partitions that are moved by hand."""

import pytest

from harness.cluster_load import SHORT_LEASES, Traffic
from harness.cluster_topics import LONG_LEASES, await_stored, fill, replay_all, take_payloads
from harness.files import SEGMENTS, await_in_segment, damage_marker, files_holding
from harness.waiting import PATIENCE_S, eventually


@pytest.fixture
def topic(cluster):
    """Its one partition is on n1, and the cluster is balanced wherever that goes."""
    return cluster.create_topic(partitions=1, **LONG_LEASES)


def completed_moves(cluster):
    return sum(node.metrics().total("leat_moves_total", outcome="completed") for node in cluster)


def test_offsets_timestamps_keys_and_headers_move_with_the_messages(cluster, topic):
    for number in range(20):
        topic.produce({"n": number}, {"X-Leat-Header-N": number}, key=f"k{number}").expect(202)
    messages, counted = replay_all(topic), completed_moves(cluster)

    move = cluster.request_move(topic, 0, cluster["n2"]).expect(202).json()["move"]
    assert move == {"topic": topic.name, "partition": 0, "from": "n1", "to": "n2",
                    "from_status": "alive", "to_status": "alive"}
    cluster.await_owner(topic, 0, cluster["n2"])

    for node in cluster:
        assert replay_all(node.topic(topic)) == messages
        assert node.moves() == []
        assert [member["owned_partitions"] for member in node.members().values()] == [0, 1, 0]
    topic.put("next")
    assert topic.take_many(21)[-1]["offset"] == 20
    eventually(lambda: completed_moves(cluster) == counted + 1, "the move to be counted")


def test_acks_follow_and_open_leases_are_delivered_again(cluster, topic):
    fill(topic, 8)
    leases = topic.take_many(6)
    topic.settle([leases[offset] for offset in (0, 1, 3, 5)])
    cluster.move(topic, 0, cluster["n3"])
    topic.ack(leases[2]).expect(410)
    assert take_payloads(topic, 4) == ["0-2", "0-4", "0-6", "0-7"]


def test_the_new_owner_has_it_all_on_its_disk_and_the_old_one_lets_go(cluster, topic):
    n1, n2, _ = cluster
    topic.put("acked", "travels")
    topic.ack(topic.take()).expect(204)
    await_in_segment(n1, "travels")
    cluster.move(topic, 0, n2)
    n2.crash_and_restart()
    eventually(lambda: not files_holding(n1.data_dir, SEGMENTS, "travels"), "the old copy to go",
               patience_s=2 * PATIENCE_S)
    assert not list(n1.data_dir.glob("set-aside/*"))
    cluster.await_reachable(topic)
    assert take_payloads(topic, 1) == ["travels"]


def test_a_partition_may_be_empty_and_may_come_back_to_a_former_owner(cluster, topic):
    for offset, owner in enumerate(["n2", "n1", "n2", "n3", "n1"]):
        cluster.move(topic, 0, cluster[owner])
        topic.put(offset)
        message = topic.take()
        assert (message["offset"], message["payload"]) == (offset, offset)
        topic.ack(message).expect(204)
    await_stored(topic, 5)


def test_clients_go_on_while_their_partition_moves(cluster):
    topic = cluster.create_topic(partitions=1, **SHORT_LEASES)
    with Traffic(cluster, topic) as traffic:
        for owner in ["n2", "n3", "n1"]:
            traffic.await_progress()
            cluster.move(topic, 0, cluster[owner])
        traffic.await_progress()
        traffic.finish()


@pytest.mark.parametrize("change, status", [
    ({"to": None}, 400), ({"topic": None}, 400), ({"partition": None}, 400),
    ({"partition": "0"}, 400), ({"partition": -1}, 400), ({"partition": 1}, 400),
    ({"colour": "red"}, 400), ({"topic": "missing"}, 404), ({"to": "n9"}, 404), ({"to": "n1"}, 409),
], ids=str)
def test_a_move_that_makes_no_sense_is_refused(cluster, topic, change, status):
    fields = {"topic": topic.name, "partition": 0, "to": "n2", **change}
    body = {name: value for name, value in fields.items() if value is not None}
    assert cluster["n3"].client().post("/v1/cluster/moves", body).expect(status).error
    assert cluster["n3"].moves() == [] and cluster["n3"].owners(topic) == ["n1"]


def test_only_a_move_that_runs_can_be_aborted(cluster, topic):
    client = cluster["n2"].client()
    for place, status in [(f"{topic.name}/first", 400), (f"{topic.name}/1", 404),
                          ("missing/0", 404), (f"{topic.name}/0", 409)]:
        client.post(f"/v1/cluster/moves/{place}/abort").expect(status)
    cluster.move(topic, 0, cluster["n2"])
    client.post(f"/v1/cluster/moves/{topic.name}/0/abort", target="n2").expect(409)


def test_a_damaged_record_blocks_the_move_and_the_source_keeps_serving(cluster, topic):
    n1, n2, _ = cluster
    topic.put("before", "to be damaged", "after")
    n1.stop()
    damage_marker(n1.data_dir, "**/*.[sj]*", "to be damaged")
    cluster.start().await_reachable(topic)
    cluster.request_move(topic, 0, n2).expect(202)

    def blocked_worker():
        workers = [move.get("worker", {}) for move in n1.moves(detail="true")]
        return [worker for worker in workers if worker.get("phase") == "blocked"]
    [worker] = eventually(blocked_worker, "the move to be blocked")
    assert worker["blocked"] == "copy_unverifiable" and worker["last_error"]
    eventually(lambda: sum(node.metrics().total("leat_moves_blocked", reason="copy_unverifiable")
                           for node in cluster) >= 1, "the block to be counted")
    assert cluster.owners(topic) == [n1]
    n2.topic(topic).put("later")
    assert take_payloads(n2.topic(topic), 3) == ["after", "before", "later"]

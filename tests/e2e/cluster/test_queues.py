"""The queue features through other nodes than the owner, and when the owner changes."""

import time

import pytest

from harness.cluster_topics import LONG_LEASES
from harness.queues import await_counts, bury, counts, payloads, produce_once, with_dead_letters
from harness.replicas import await_in_sync, await_new_epoch


@pytest.fixture
def cluster(cluster):
    """A topic cannot be deleted while another names it, so this takes the names away."""
    yield cluster
    client = cluster.start()["n1"].client()
    for name in client.topic_names():
        client.topic(name).patch({"dead_letter": None}).expect(200)


def stranger(cluster, topic):
    """The routes of a topic with one partition, through a node that does not own it."""
    return cluster.others(*cluster.owners(topic))[0].topic(topic)


def test_an_id_is_known_through_every_node(cluster):
    topic = cluster.create_topic(partitions=3)
    batch = [{"payload": n, "id": str(n % 12)} for n in range(15)]
    first, *repeats = (node.topic(topic).produce_batch(batch, receipt="true").expect(202).json()
                       for node in cluster)
    assert [r["duplicate"] for r in first["receipts"]] == [False] * 12 + [True] * 3
    for repeat in repeats:
        assert repeat["receipts"] == [{**r, "duplicate": True} for r in first["receipts"]]
    assert {(m["partition"], m["offset"], m["payload"]) for m in topic.unacked()} == {
        (r["partition"], r["offset"], n % 12) for n, r in enumerate(first["receipts"])}


def test_leases_and_their_ends_through_another_node(cluster):
    topic = stranger(cluster, cluster.create_topic(partitions=1, ordered=True, **LONG_LEASES))
    topic.put_group("g").expect(201)
    topic.put("first", "second", key="k")
    topic.put("later", delay="1h")
    expired = topic.take(group="g", visibility="100ms")
    topic.ack(topic.take(group="g"), group="g", extend=1, visibility="100ms").expect(204)
    started = time.monotonic()
    topic.nack(topic.take(group="g"), group="g", delay="100ms", reason="why").expect(204)
    last = topic.take(group="g")
    assert time.monotonic() - started >= 0.1
    assert [(m["state"], m["delivery_count"], m["last_reason"]) for m in topic.unacked(group="g")
            ] == [("in_flight", 4, "why"), ("blocked", 0, ""), ("scheduled", 0, "")]

    answer = topic.consume(group="g", ack=f"{last['receipt_handle']},{expired['receipt_handle']}")
    assert (answer.json()["payload"], answer.headers["X-Leat-Ack-Stale"]) == ("second", "1")
    topic.ack(answer.json(), group="g", sync="true").expect(204)
    assert counts(topic, group="g") == {"scheduled": 1}
    assert topic.lag(group="g")["last_consume_at_ms"] > topic.lag()["last_consume_at_ms"]


def test_groups_seek_and_redrive_span_the_nodes(cluster, background):
    topic, dead = with_dead_letters(cluster, partitions=3)
    n1, n2, n3 = (node.topic(topic) for node in cluster)
    for partition in range(3):
        cluster.owners(topic)[partition].topic(topic).put_batch("ab", partition=partition)
    n1.put_group("g").expect(201)
    assert n2.seek({"to": "earliest"}, group="g").json() == {"skipped": 0, "replayed": 6}
    assert payloads(n3.unacked(group="g", limit=4)) == list("ababab")
    n3.mend(0, "dead", group="g").expect(204)
    bury(n3, 5, group="g")

    n1.client.post(f"{topic.path}/pause", group="g").expect(200)
    assert cluster["n2"].topic(dead).redrive().expect(200).json() == {"redriven": 6}
    n2.consume(group="g").expect(204)
    poll = background.submit(n3.take, group="g", partition=0)
    n1.client.post(f"{topic.path}/resume", group="g").expect(200)
    assert poll.result()["offset"] == 2
    assert (counts(n2, group="g"), counts(n2)) == ({"ready": 5, "in_flight": 1}, {"ready": 6})


def fill_queue(topic):
    """Leaves every kind of state in an ordered topic of one partition. Gives a receipt."""
    topic.put_group("g").expect(201)
    topic.put("dead", "acked")
    topic.put("held", "behind", key="h")
    topic.put("tried", "next", key="t")
    topic.put("later", delay="1h")
    receipt = produce_once(topic, "id", "once")
    topic.seek({"partition": 0, "offset": 5}, group="g").expect(200)
    topic.mend(6, "ack", group="g").expect(204)
    dead, acked, held, tried = topic.take_many(4)
    topic.nack(held, delay="1h", reason="why").expect(204)
    topic.nack(tried).expect(204)
    assert topic.take()["delivery_count"] == 2
    topic.ack(acked).expect(204)
    topic.ack(dead, dead="true", sync="true").expect(204)
    return receipt


def check_queue(topic, dead, receipt):
    assert produce_once(topic, "id") == {**receipt, "duplicate": True}
    await_counts(topic, {"ready": 2, "scheduled": 2, "blocked": 2})
    assert (payloads(dead.unacked()), dead.stored()) == (["dead"], 1)
    assert [(m["payload"], m["last_reason"]) for m in topic.unacked(state="scheduled")] == [
        ("held", "why"), ("later", "")]
    tried, once = topic.take(max=9)["messages"]
    assert (tried["payload"], tried["delivery_count"], once["payload"]) == ("tried", 3, "once")
    assert topic.take(ack=tried["receipt_handle"])["payload"] == "next"
    assert payloads(topic.take(group="g", max=9)["messages"]) == ["next", "once"]
    assert topic.seek({"to": "earliest"}, group="g").json() == {"skipped": 0, "replayed": 6}
    assert dead.redrive().expect(200).json() == {"redriven": 1}
    assert topic.take()["payload"] == "dead"


def test_it_all_moves_with_the_partition(cluster):
    dead = cluster.create_topic(partitions=3)
    topic = cluster.create_topic(partitions=1, ordered=True, dead_letter={"topic": dead.name},
                                 **LONG_LEASES)
    receipt = fill_queue(topic)
    cluster.move(topic, 0, cluster.others(*cluster.owners(topic))[0])
    check_queue(stranger(cluster, topic), dead, receipt)


def test_a_redrive_that_may_have_used_up_max_does_not_ask_for_more(cluster):
    topic, dead = with_dead_letters(cluster, partitions=3)
    for partition in range(3):
        topic.put("a", "b", partition=partition)
    bury(topic, 6)
    silent = cluster.owners(dead)[1]
    routes = cluster.others(silent)[0].plain_client().topic(dead.name)
    with silent.paused():
        answer = routes.redrive({"max": 3}).expect(503).json()
    assert answer["error"] == "the redrive was not confirmed, and may have used up max"
    assert answer["detail"].startswith("2 were redriven before partition 1")


def test_it_all_survives_a_failover(cluster):
    topic, dead = with_dead_letters(cluster, replicas=3, ordered=True, **LONG_LEASES)
    for each in topic, dead:
        await_in_sync(cluster, each, 3)
    [leader], epoch = cluster.owners(topic), topic.stats()[0]["leader_epoch"]
    witness = cluster.others(leader)[0]
    receipt = fill_queue(witness.topic(topic))
    leader.kill()
    await_new_epoch(witness, topic, 0, leader, epoch)
    await_in_sync(cluster, dead, 2)
    check_queue(witness.topic(topic), witness.topic(dead), receipt)


def test_without_an_owner_nothing_is_rerouted_and_lag_is_partial(cluster):
    ordered, plain = (cluster.create_topic(partitions=3, ordered=flag) for flag in (True, False))
    gone = cluster.follower()
    witness, lost = cluster.others(gone)[0], cluster.owners(plain).index(gone)
    lost_in_order = cluster.owners(ordered).index(gone)
    gone.kill()
    ordered, plain = (witness.plain_client().topic(topic.name) for topic in (ordered, plain))
    for answer in [ordered.produce("m", partition=lost_in_order, timeout="100ms"),
                   plain.produce("m", {"Idempotency-Key": "id"}, partition=lost, timeout="100ms"),
                   plain.seek({"to": "latest"}), plain.put_group("g"), plain.mend(0, "ack", lost),
                   plain.client.get(f"{plain.path}/messages", partition=lost)]:
        assert answer.expect(503).headers["Retry-After"]
    lag = plain.lag()
    assert lag["partial"] and {p["partition"] for p in lag["partitions"]} == {0, 1, 2} - {lost}
    assert plain.redrive().expect(200).json() == {"redriven": 0, "more": True}


def test_a_long_run_of_duplicates_does_not_stop_a_replicated_partition(cluster):
    topic = cluster.create_topic(partitions=1, replicas=3)
    await_in_sync(cluster, topic, 3)
    topic = cluster.owners(topic)[0].topic(topic)
    for _ in range(4200):
        topic.produce("once", {"Idempotency-Key": "id"}).expect(202)
    topic.put("next")
    assert payloads(topic.drain()) == ["once", "next"]

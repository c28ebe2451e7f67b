"""Messages that are sent twice, and stored once."""

from harness.client import as_body, fresh_name
from harness.queues import produce_once
from harness.waiting import eventually


def test_a_repeat_gets_the_first_one_s_receipt(server, client):
    topic = client.create_topic(partitions=8)
    firsts = [produce_once(topic, f"id-{n}") for n in range(20)]
    assert not any(first["duplicate"] for first in firsts)
    assert len({first["partition"] for first in firsts}) > 1
    for n, first in enumerate(firsts):
        assert produce_once(topic, f"id-{n}", "other bytes") == {**first, "duplicate": True}
    plain = topic.produce("m", {"Idempotency-Key": "id-0"}).expect(202)
    assert (plain.headers["X-Leat-Duplicate"], plain.body) == ("true", b"")
    assert topic.stored() == 20
    assert server.metrics().total("leat_duplicates_total", topic=topic.name) == 21


def test_an_id_counts_for_one_key(topic):
    receipts = [produce_once(topic, "id", key=key) for key in "aba"]
    assert [receipt["duplicate"] for receipt in receipts] == [False, False, True]


def test_a_publish_takes_an_id_and_a_delay(client):
    subject = fresh_name()
    topic = client.create_topic(subjects=[subject])
    for _ in range(2):
        client.post(f"/v1/publish/{subject}", "m", {"Idempotency-Key": "id"},
                    delay="1h").expect(202)
    assert [(m["subject"], m["state"]) for m in topic.unacked()] == [(subject, "scheduled")]


def test_a_batch_tells_which_were_known(topic):
    produce_once(topic, "old")
    batch = [{"payload": 1, "id": name} for name in ("a", "old", "b", "a", None)]
    answer = topic.produce_batch(batch, receipt="true").expect(202)
    assert "X-Leat-Duplicate" not in answer.headers
    assert answer.json()["accepted"] == 5
    assert [(r["offset"], r["duplicate"]) for r in answer.json()["receipts"]] == [
        (1, False), (0, True), (2, False), (1, True), (3, False)]
    assert topic.produce_batch(batch[:4]).expect(202).headers["X-Leat-Duplicate"] == "true"
    assert topic.stored() == 4


def test_repeats_that_arrive_together_are_stored_once(server, topic, background):
    senders = [server.client().topic(topic.name) for _ in range(16)]
    receipts = list(background.map(lambda sender: produce_once(sender, "id"), senders))
    assert sorted(receipt["duplicate"] for receipt in receipts) == [False] + [True] * 15
    assert topic.stored() == 1


def test_the_window_ends(client):
    topic = client.create_topic(dedup_window_ms=100)
    produce_once(topic, "id")
    eventually(lambda: not produce_once(topic, "id")["duplicate"], "the id to be forgotten")
    first, second = topic.take_many(2)
    assert second["timestamp_ms"] - first["timestamp_ms"] >= 100


def test_the_window_s_default_and_bounds(topic):
    assert topic.created["dedup_window_ms"] == 120_000
    for window_ms in -1, 86_400_001, 2**63 - 1, 2**63:
        topic.patch({"dedup_window_ms": window_ms}).expect(400, "...dedup_window_ms...")
    for asked, in_force in (86_400_000, 86_400_000), (None, 120_000):
        changed = topic.patch({"dedup_window_ms": asked}).expect(200).json()
        assert changed["dedup_window_ms"] == in_force


def test_a_partition_that_is_full_of_ids_refuses_new_ones(own_server):
    topic = own_server.client().create_topic(partitions=1, dedup_window_ms=86_400_000)
    batch = as_body({"messages": [{"payload": 1, "id": f"#-{n}"} for n in range(1000)]})
    for number in range(1000):
        topic.produce_batch(batch.replace(b"#", b"%d" % number)).expect(202)
    assert topic.produce("m", {"Idempotency-Key": "new"}).expect(429).headers["Retry-After"]
    assert produce_once(topic, "0-7") == {"partition": 0, "offset": 7, "duplicate": True}
    topic.put("without an id")


def test_an_id_has_1_to_128_bytes(topic):
    for bad in "", "x" * 129:
        topic.produce("m", {"Idempotency-Key": bad}).expect(400, "invalid Idempotency-Key...")
        topic.produce_batch([{"payload": 1, "id": bad}]).expect(400, "...invalid id...")
    topic.produce_batch([{"payload": 1}], {"Idempotency-Key": "id"}).expect(400)
    assert produce_once(topic, "x" * 128)["offset"] == 0

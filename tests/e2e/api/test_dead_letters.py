"""Messages that fail for good, and their way back."""

import pytest

from harness.client import fresh_name
from harness.cluster_topics import await_copies
from harness.queues import await_counts, bury, counts, payloads, with_dead_letters


def test_the_last_nack_moves_it_with_key_payload_and_headers(server, client):
    topic, dead = with_dead_letters(client, 2)
    topic.put("before")
    topic.settle([topic.take()])
    topic.produce({"n": 1}, {"X-Leat-Header-Trace": "t"}, key="k").expect(202)
    for reason in "first", "second":
        topic.nack(topic.take(), reason=reason).expect(204)
    letter = dead.take()
    assert (letter["key"], letter["payload"], letter["delivery_count"]) == ("k", {"n": 1}, 1)
    assert letter["headers"] == {
        "trace": "t", "leat-dead-topic": topic.name, "leat-dead-group": "default",
        "leat-dead-partition": "0", "leat-dead-offset": "1", "leat-dead-deliveries": "2",
        "leat-dead-reason": "second"}
    await_counts(topic, {})
    assert dead.stored() == 1
    assert server.metrics().total("leat_dead_letters_total", topic=topic.name, group="default") == 1


def test_the_last_lease_runs_out_with_no_consumer_asking(client):
    topic, dead = with_dead_letters(client, 1, retry={"initial_ms": 3_600_000})
    topic.put("m")
    topic.take(visibility="100ms")
    assert dead.take()["headers"]["leat-dead-reason"] == "lease expired"


def test_dead_moves_it_at_once_if_there_is_a_place(client, topic):
    topic.put("m")
    message = topic.take()
    topic.ack(message, dead="true").expect(409, "this topic has no dead-letter topic")
    topic.mend(0, "dead").expect(409, "this topic has no dead-letter topic")
    dead = client.create_topic()
    changed = topic.patch({"dead_letter": {"topic": dead.name}}).expect(200).json()
    assert changed["dead_letter"] == {"topic": dead.name, "max_deliveries": 5}
    topic.ack(message, dead="true", reason="hopeless", sync="true").expect(204)
    topic.ack(message).expect(410)
    assert dead.take()["headers"]["leat-dead-reason"] == "hopeless"


def test_the_dead_letter_topic_must_be_another_that_takes_produces(client, topic):
    delayed = client.create_topic(parent=topic.name, fanout_delay_ms=1000)
    for name, status in (fresh_name(), 404), (topic.name, 400), (delayed.name, 409), ("", 400):
        topic.patch({"dead_letter": {"topic": name}}).expect(status)
    topic.patch({"dead_letter": {"max_deliveries": 1}}).expect(400, "...needs a topic")


@pytest.mark.parametrize("count", [0, -1, 2**32 + 1, 2**63])
def test_max_deliveries_does_not_wrap(client, topic, count):
    body = {"name": fresh_name(), "dead_letter": {"topic": topic.name, "max_deliveries": count}}
    client.post("/v1/topics", body).expect(400, "...max_deliveries...")


def test_it_cannot_be_deleted_while_a_topic_or_a_group_names_it(client):
    topic, dead = with_dead_letters(client)
    dead.delete().expect(409, f"...{topic.name}...")
    topic.put_group("g", {"dead_letter": {"topic": dead.name}}).expect(201)
    assert "dead_letter" not in topic.patch({"dead_letter": None}).expect(200).json()
    dead.delete(force="true").expect(409)
    topic.put_group("g").expect(200)
    dead.delete().expect(204)


def test_a_redrive_reaches_only_the_group_that_it_died_in(client):
    topic, dead = with_dead_letters(client, partitions=3)
    child = client.create_topic(parent=topic.name)
    topic.put_group("g").expect(201)
    topic.put(*"abcdef", headers={"X-Leat-Header-Own": "kept"})
    topic.settle(topic.take_many(6))
    bury(topic, 6, group="g")
    leased, acked = dead.take_many(2)
    dead.settle([acked])

    assert dead.redrive({"max": 3}).expect(200).json() == {"redriven": 3}
    assert dead.redrive().expect(200).json() == {"redriven": 1}
    assert dead.redrive({}).expect(200).json() == {"redriven": 0}
    assert counts(dead) == {"in_flight": 1}
    again = topic.take_many(4, group="g")
    assert sorted(payloads([*again, leased, acked])) == list("abcdef")
    assert all((m["delivery_count"], m["headers"]) == (1, {"own": "kept"}) for m in again)
    topic.consume().expect(204)
    assert counts(topic) == {}
    await_copies(topic)
    assert child.stored() == 6


def test_a_redrive_to_a_topic_makes_ordinary_messages(client):
    topic, dead = with_dead_letters(client)
    other = client.create_topic(schema={"type": "integer"}, max_message_bytes=32)
    child = client.create_topic(parent=other.name)
    topic.put_batch([1, "no integer", 10**40])
    bury(topic, 3)
    assert dead.redrive({"to": other.name}).expect(200).json() == {"redriven": 1, "refused": 2}
    assert other.take()["payload"] == child.take()["payload"] == 1
    assert payloads(dead.unacked()) == ["no integer", 10**40]


def test_one_that_has_nowhere_to_go_stays(client):
    topic, dead = with_dead_letters(client)
    topic.put("orphan")
    bury(topic, 1)
    dead.put("never died")
    topic.delete().expect(204)
    assert dead.redrive().expect(200).json() == {"redriven": 0, "refused": 2}
    dead.mend(0, "redrive").expect(409, "the message cannot be redriven")
    assert counts(dead) == {"ready": 2}


def test_bad_redrives(client, topic):
    delayed = client.create_topic(parent=topic.name, fanout_delay_ms=1000)
    for body in {"max": 0}, {"max": -1}, {"max": 2**63}, {"to": topic.name}, {"to": 1}, {"n": 1}:
        topic.redrive(body).expect(400)
    topic.redrive({"to": fresh_name()}).expect(404, "topic not found")
    topic.redrive({"to": delayed.name}).expect(409)

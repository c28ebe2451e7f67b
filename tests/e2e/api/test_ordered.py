"""Topics that keep each key's messages in order."""

import pytest

from harness.queues import counts, payloads, with_dead_letters


@pytest.fixture
def topic(client):
    return client.create_topic(partitions=1, ordered=True)


def on_offer(topic):
    return topic.take(max=100)["messages"]


def test_a_key_has_one_message_out_and_holds_up_no_other(topic):
    topic.put("a1", "a2", "a3", key="a")
    topic.put("b1", key="b")
    topic.put("free", "too")
    first = on_offer(topic)
    assert payloads(first) == ["a1", "b1", "free", "too"]
    assert counts(topic) == {"in_flight": 4, "blocked": 2}
    topic.mend(1, "release").expect(409, "the message cannot be released")
    topic.settle(first)
    assert payloads(on_offer(topic)) == ["a2"]


def test_one_that_failed_comes_again_before_the_later_ones(topic):
    topic.put("first", "second", key="k")
    topic.nack(topic.take(), delay="50ms").expect(204)
    assert topic.take(visibility="100ms")["payload"] == "first"
    [again] = on_offer(topic)
    assert (again["payload"], again["delivery_count"]) == ("first", 3)
    assert topic.take(ack=again["receipt_handle"])["payload"] == "second"


def test_a_scheduled_message_holds_back_its_key_until_it_is_settled(topic):
    topic.put("later", key="k", delay="1h")
    topic.put("behind", key="k")
    topic.consume().expect(204)
    assert [m["state"] for m in topic.unacked()] == ["scheduled", "blocked"]
    topic.mend(0, "ack").expect(204)
    assert topic.take()["payload"] == "behind"


def test_a_key_goes_on_after_a_dead_letter(client):
    topic, dead = with_dead_letters(client, 1, ordered=True)
    topic.put("poison", "next", key="k")
    topic.nack(topic.take()).expect(204)
    assert topic.take()["payload"] == "next"
    assert payloads(dead.unacked()) == ["poison"]


def test_nothing_may_split_a_key(client, topic):
    assert topic.created["ordered"] is True
    topic.produce("m", key="k", partition=0).expect(400, "...no partition with a key")
    topic.produce_batch([{"payload": 1, "key": "k", "partition": 0}]).expect(400)
    topic.produce("m", partition=0).expect(202)
    topic.patch({"partitions": 2}).expect(409)
    topic.patch({"ordered": False}).expect(409, "ordered cannot be changed")
    topic.patch({"ordered": True}).expect(200)
    client.create_topic().patch({"ordered": True}).expect(409)


def test_mending_a_blocked_message_leaves_its_key_s_line_in_order(client):
    topic, dead = with_dead_letters(client, ordered=True)
    topic.put_batch("abcde", key="k")
    topic.mend(2, "ack").expect(204)
    topic.mend(3, "dead").expect(204)
    assert counts(topic) == {"ready": 1, "blocked": 2}
    topic.mend(0, "ack").expect(204)
    assert (payloads(topic.drain()), payloads(dead.drain())) == (["b", "e"], ["d"])

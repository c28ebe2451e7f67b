"""What an erase reaches, what it leaves, and who may ask for one."""

import base64
import itertools
import threading

import pytest

from encryption.sealed import (KEYED, MASTER_KEY, await_stored, erase, files_with, new_copy,
                               new_secret, new_topic, replayed)
from harness.links import new_child, new_route, to
from harness.queues import await_counts, bury, counts, payloads, with_dead_letters
from harness.server import SECURED
from harness.users import TOPIC_ACTIONS, allow, new_user
from harness.waiting import eventually


def test_it_reaches_every_copy_and_only_that_key(client):
    topic, dead = with_dead_letters(client, encrypted=True)
    child, routed, onward = new_child(topic), new_copy(topic), client.create_topic(partitions=1)
    grandchild = new_copy(child, encrypted=True)
    stranger = new_topic(client)
    stranger.put("same key", key="ann")
    topic.put("ann's", key="ann")
    topic.put("bob's", key="bob")
    bury(topic, 2)
    dead.redrive({"to": onward.name}).expect(200)
    copies = topic, child, grandchild, routed, dead, onward
    for copy in copies:
        await_stored(copy, 2)
        assert replayed(copy) == ["ann's", "bob's"]

    assert erase(topic, "ann").expect(200).json() == {"erased": 1, "pending": []}
    assert [replayed(copy) for copy in copies] == [[None, "bob's"]] * len(copies)
    for copy in child, grandchild, routed, onward:
        assert payloads(copy.unacked()) == ["bob's"]
        copy.settle(copy.take_many(1))
        assert counts(copy) == {}
    assert replayed(stranger) == ["same key"]

    assert erase(topic, "ann").expect(200).json() == {"erased": 0, "pending": []}
    topic.put("afresh", key="ann")
    assert grandchild.take()["payload"] == "afresh"
    assert replayed(topic) == [None, "bob's", "afresh"]


def test_an_erase_in_a_copy_leaves_its_source(client):
    topic = new_topic(client)
    child = new_child(topic, encrypted=True)
    grandchild = new_copy(child)
    topic.put("m", key="k")
    await_stored(grandchild, 1)
    erase(child, "k").expect(200)
    assert [replayed(each) for each in (topic, child, grandchild)] == [["m"], [None], [None]]
    erase(grandchild, "k").expect(409, "topic is not encrypted")


def test_keys_outlive_their_topic(client):
    topic, dead = with_dead_letters(client, encrypted=True)
    topic.put(1, key="a")
    topic.put(2, key="b")
    bury(topic, 2)
    topic.delete().expect(204)
    assert replayed(dead) == [1, 2]
    assert erase(new_topic(client, name=topic.name)).expect(200).json()["erased"] == 2
    assert replayed(dead) == [None, None]
    assert dead.redrive().expect(200).json() == {"redriven": 0}
    assert counts(dead) == {}


def test_a_link_that_is_behind_skips_them(client):
    topic, end = new_topic(client), client.create_topic(partitions=1)
    route = new_route(topic, {"p": to(end)})
    route.pause().expect(200)
    topic.produce_batch([{"payload": n, "key": "ab"[n % 2]} for n in range(6)]).expect(202)
    erase(topic, "a").expect(200)
    route.resume().expect(200)
    assert route.settled() == {"p": {"sent": 3, "skipped": 3}}
    assert replayed(end) == [1, 3, 5]


def test_leased_waiting_and_scheduled_messages_drain(client):
    topic, dead = with_dead_letters(client, encrypted=True)
    topic.put(*range(5), key="k")
    topic.put("scheduled", key="k", delay="300ms")
    acked, nacked, buried = topic.take_many(3)
    topic.take(visibility="300ms")
    erase(topic, "k").expect(200)
    topic.ack(acked).expect(204)
    topic.nack(nacked).expect(204)
    topic.ack(buried, dead="true").expect(204)
    eventually(lambda: topic.consume().expect(204) and not counts(topic), "the lag to drain")
    assert dead.stored() == 0 and topic.unacked() == []


@pytest.mark.parametrize("head", ["leased", "scheduled"])
def test_an_ordered_key_goes_on_after_its_erase(client, head):
    topic = new_topic(client, ordered=True)
    topic.put("old", key="k", delay="1h" if head == "scheduled" else "0s")
    topic.put("behind", key="k")
    topic.put("first", "second", key="other")
    leased = topic.take_many(1 + (head == "leased"))
    topic.consume().expect(204)
    erase(topic, "k").expect(200)
    topic.put("new", "newer", key="k")
    topic.settle(leased)
    for expected in ["new", "second"], ["newer"]:
        messages = topic.take_many(len(expected))
        assert sorted(payloads(messages)) == expected
        topic.consume().expect(204)
        topic.settle(messages)
    assert counts(topic) == {}


def test_a_long_run_of_erased_messages_is_passed(client):
    topic = new_topic(client)
    for _ in range(20):
        topic.put_batch(range(1000), key="k")
    topic.put("last", key="other")
    erase(topic, "k").expect(200)
    assert payloads(topic.unacked()) == ["last"]
    assert topic.take()["payload"] == "last"
    await_counts(topic, {"in_flight": 1})


def test_erases_race_produces(server, client, background):
    """What was accepted before the last erase is gone, and what was sent after it is there."""
    topic = new_topic(client)
    child = new_child(topic, encrypted=True)
    stop, phase, sent = threading.Event(), ["before"], {}
    numbers = itertools.count()

    def produce(own):
        while not stop.is_set():
            number, began = next(numbers), phase[0]
            own.put(number, key="k")
            sent[number] = began, phase[0]

    def await_more():
        count = len(sent)
        eventually(lambda: len(sent) > count + 8 or any(p.done() for p in producers), "produces")
    producers = [background.submit(produce, server.client().topic(topic.name)) for _ in range(4)]
    try:
        for _ in range(10):
            await_more()
            erase(topic, "k").expect(200)
        phase[0] = "during"
        erase(topic, "k").expect(200)
        phase[0] = "after"
        await_more()
    finally:
        stop.set()
    for producer in producers:
        producer.result()
    kept = payloads(topic.drain())
    assert {n for n, (began, _) in sent.items() if began == "after"} <= set(kept)
    assert not any(sent[n][1] == "before" for n in kept)
    assert payloads(child.take_many(len(kept))) == kept


def test_a_key_may_be_any_bytes(client):
    topic = new_topic(client)
    topic.put("m", key=b"\xff\x00")
    answer = erase(topic, base64.b64encode(b"\xff\x00").decode(), key_encoding="base64")
    assert answer.expect(200).json()["erased"] == 1


@pytest.mark.parametrize("body", [
    b"", b"{", {}, {"key": ""}, {"key": 1}, {"key": None}, {"all": False}, {"all": "true"},
    {"key": "k", "all": True}, {"key": "", "all": True}, {"key": "*", "key_encoding": "base64"},
    {"key": "k", "key_encoding": "hex"}, {"keys": ["k"]}])
def test_a_bad_request_erases_nothing(client, body):
    topic = new_topic(client)
    topic.put("m", key="k")
    client.post(f"{topic.path}/erase", body).expect(400)
    assert replayed(topic) == ["m"]


def test_it_takes_the_right_to_delete_and_is_audited_without_the_key(new_server):
    server = new_server(env={**SECURED, **KEYED, "LEAT_LOG_LEVEL": "debug"}).start()
    topic, key, secret = new_topic(server.client()), new_secret(), new_secret()
    topic.put(secret, key=key)
    user = new_user(server, *[allow(action, "*") for action in TOPIC_ACTIONS if action != "delete"])
    erase(user.topic(topic), key).expect(403)
    assert replayed(topic) == [secret] and server.metrics().total("leat_data_keys") == 1
    erase(user.set_grants(allow("delete", topic.name)).topic(topic), key).expect(200)
    assert server.metrics().total("leat_data_keys") == 0

    lines = [line for line in server.events() if line.get("actor") == user.name]
    assert [(line["event"], line["target"]) for line in lines] == [
        ("access.denied", topic.name), ("topic.erase", topic.name)]
    assert (lines[1]["outcome"], lines[1]["detail"]) == ("ok", "1 data key(s)")
    assert key not in server.log()
    assert not files_with(server, secret, MASTER_KEY, bytes.fromhex(MASTER_KEY))

"""An encrypted topic works as any other, and leaves no plain text on the disk."""

import gzip
import json

from encryption.sealed import (await_stored, erase, files_with, new_copy, new_secret, new_topic,
                               replayed)
from harness.client import fresh_name, payload_of
from harness.links import new_child, new_route, to, when
from harness.queues import bury, payloads, with_dead_letters
from harness.waiting import eventually


def test_every_way_in_and_out(own_server):
    client, secret, subject = own_server.client(), new_secret(), fresh_name()
    topic = new_topic(client, subjects=[subject])
    client.put("/v1/mappings", {"mappings": {"mapped": subject}}).expect(200)
    header = {"X-Leat-Header-Note": secret}
    message = {"payload": secret, "headers": {"note": secret}}
    topic.produce(secret, header, key="single").expect(202)
    topic.produce_batch([{**message, "key": "batch"}]).expect(202)
    zipped = gzip.compress(json.dumps({"messages": [{**message, "key": "zip"}]}).encode())
    topic.produce_batch(zipped, {"Content-Encoding": "gzip"}).expect(202)
    client.post("/v1/publish/mapped", secret, header, key="publish").expect(202)
    client.post("/v1/publish", {"messages": [{**message, "key": "many", "subject": subject}]}
                ).expect(202)
    topic.produce(secret, header, key="unawaited", acks="none").expect(202)
    topic.produce(secret, header, key="later", delay="20ms").expect(202)
    await_stored(topic, 7)
    assert files_with(own_server, "unawaited") and not files_with(own_server, secret)

    own_server.restart()
    assert not files_with(own_server, secret)
    read = [*topic.unacked(), *[topic.replay(offset).json() for offset in range(7)],
            topic.take(), *topic.take_many(6)]
    assert len(read) == 21 and all(message.items() <= each.items() for each in read)


def test_copies_stay_sealed_where_the_topic_is_not_encrypted(own_server):
    client, secret = own_server.client(), new_secret()
    topic, dead = with_dead_letters(client, encrypted=True)
    child = new_child(topic)
    grandchild = new_copy(child, encrypted=True)
    hit, strict, refuge, onward = [client.create_topic(partitions=1, **fields) for fields in
                                   [{}, {"schema": {"type": "number"}}, {}, {}]]
    test = {"all": [when(field, "prefix", "secret-") for field in ("$header.note", "name")]}
    new_route(topic, {"hit": to(hit, when=test), "strict": to(strict), "bad": to(refuge)},
              validate={"schema": {"type": "object"}, "invalid": "bad"})
    topic.put_group("picky", {"when": test}).expect(201)
    sent = [{"name": secret}, {"name": secret, "bare": True}]
    topic.produce(sent[0], {"X-Leat-Header-Note": secret}, key="k").expect(202)
    topic.put(sent[1], key="k")

    assert payloads(grandchild.take_many(2)) == payloads(refuge.take_many(2)) == sent
    assert hit.take()["headers"] == topic.take(group="picky")["headers"] == {"note": secret}
    bury(topic, 2)
    assert replayed(dead) == sent
    assert dead.redrive({"max": 1}).expect(200).json() == {"redriven": 1}
    assert dead.redrive({"to": onward.name}).expect(200).json() == {"redriven": 1}
    assert topic.take()["headers"] == {"note": secret} and onward.take()["payload"] == sent[1]
    own_server.stop()
    assert not files_with(own_server, secret)


def test_a_blocked_port_and_a_schema_s_refusal_write_no_payload(own_server):
    client, secret = own_server.client(), new_secret()
    closed = {"type": "object", "additionalProperties": False}
    topic, strict = new_topic(client), new_topic(client, schema=closed)
    route = new_route(topic, {"p": to(strict)})
    strict.produce({secret: secret}, key="k").expect(400)
    topic.put({secret: secret}, key="k")
    eventually(lambda: route.accounts()["ports"]["p"]["state"] == "blocked", "the port to block")
    erase(topic, "k").expect(200)
    assert route.settled() == {"p": {"skipped": 1}}
    own_server.stop()
    assert not files_with(own_server, secret)


def test_a_schema_judges_the_plain_text(client):
    topic = new_topic(client, schema={"type": "array", "items": {"type": "number"}})
    slow = list(range(100_000))  # Too much to check on the spot.
    topic.put([1], slow, key="k")
    for refused in ["x"], [*slow, "x"]:
        topic.produce(refused, key="k").expect(400)
    assert replayed(topic) == [[1], slow]


def test_the_largest_message_fits_with_its_seals(client):
    size = 16 << 20
    topic = new_topic(client, max_message_bytes=size)
    child = new_child(topic, encrypted=True)
    payload, headers = b"\xff" * size, {f"X-Leat-Header-{name}": "v" * 4095 for name in "ab"}
    topic.produce(payload, headers, key="k" * 1024).expect(202)
    assert payload_of(child.take()) == payload
    for each in child, topic:
        each.delete().expect(204)


def test_a_full_batch_of_new_keys_reaches_an_encrypted_child(client):
    topic = new_topic(client)
    child = new_child(topic, encrypted=True)
    topic.produce_batch([{"payload": n, "key": f"k{n}"} for n in range(1000)]).expect(202)
    assert payloads(child.take_many(1000)) == list(range(1000))


def test_a_message_needs_a_key_and_the_field_is_fixed(client, topic):
    sealed = new_topic(client)
    assert (sealed.created["encrypted"], topic.created["encrypted"]) == (True, False)
    sealed.produce("m").expect(400, "invalid argument: key required")
    sealed.produce_batch([{"payload": 1, "key": "k"}, {"payload": 2}]).expect(400, "...required")
    assert sealed.stored() == 0
    for each, value in (sealed, False), (topic, True):
        assert each.patch({"encrypted": value}).status == 409
        each.patch({"encrypted": not value, "visibility_timeout_ms": 999}).expect(200)


def test_a_copy_without_a_key_is_sealed_too(client, topic):
    child = new_child(topic, encrypted=True)
    topic.put("m")
    assert child.take()["payload"] == "m"
    assert erase(child).expect(200).json()["erased"] == 1
    assert (replayed(child), replayed(topic)) == ([None], ["m"])


def test_a_tombstone_s_headers_are_sealed_and_a_bare_one_outlives_the_erase(own_server):
    client, secret = own_server.client(), new_secret()
    dead = new_topic(client)
    topic = new_topic(client, cleanup="compact", dead_letter={"topic": dead.name})
    topic.produce_batch([{"key": "a", "tombstone": True, "headers": {"note": secret}}]).expect(202)
    client.delete(f"{topic.path}/keys/b").expect(202)
    bury(topic, 2)
    noted, bare = dead.take_many(2)
    assert (noted["tombstone"], noted["headers"]["note"], bare["tombstone"]) == (True, secret, True)
    assert not files_with(own_server, secret)
    erase(topic).expect(200)
    assert [topic.replay(offset).status for offset in range(2)] == [410, 200]


def test_compaction_keeps_the_latest_sealed(own_server):
    secret = new_secret()
    topic = new_topic(own_server.client(), cleanup="compact", segment_bytes=65536)
    for number in range(3):
        for key in "ab":
            topic.put(f"{secret} {key}{number}", key=key)
    topic.put(*["x" * 70_000] * 2, key="filler")
    eventually(lambda: topic.replay(0).status == 410, "compaction")
    assert replayed(topic)[:6] == [None] * 4 + [f"{secret} a2", f"{secret} b2"]
    erase(topic, "a").expect(200)
    own_server.restart()
    assert [message["key"] for message in topic.drain()][:2] == ["b", "filler"]
    assert not files_with(own_server, secret)

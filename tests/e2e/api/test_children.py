"""Children: attaching, copying, listing and detaching."""

import re
import time

import pytest

from harness.client import fresh_name, payload_of
from harness.links import (HOUR_MS, YEAR_MS, attach, await_children, by_key, detach, everything,
                           lags, new_child, payloads)

CHILD_FIELDS = {"parent", "fanout_delay_ms", "attach_epoch", "attach_offsets"}
TOO_SHORT = "delay exceeds what the parent's retention can buffer: ..."


@pytest.fixture
def other(client):
    return client.create_topic(partitions=1)


def described(topic):
    return topic.get().expect(200).json()


def assert_standalone(*topics):
    for topic in map(described, topics):
        assert topic["role"] == "standalone" and not ({"children"} | CHILD_FIELDS) & set(topic)


def test_copying_starts_at_the_attach(client, other):
    parent = client.create_topic(partitions=2)
    parent.put("before", "before", partition=1)
    answer = attach(parent, other).expect(200).json()
    assert answer == {**parent.created, "role": "parent", "children": [other.name]}
    child = described(other)
    assert (child["role"], child["parent"], child["attach_offsets"]) == (
        "child", parent.name, [0, 2])
    assert re.fullmatch("[0-9a-f]{16}", child["attach_epoch"]) and "fanout_delay_ms" not in child

    parent.put("after", partition=1)
    await_children(parent)
    assert [(m["offset"], m["payload"]) for m in everything(other)] == [(0, "after")]
    assert payloads(parent) == ["before", "before", "after"]


def test_a_second_attach_leaves_the_gap(topic, other):
    attach(topic, other).expect(200)
    epoch = described(other)["attach_epoch"]
    topic.put("first")
    await_children(topic)
    detach(topic, other).expect(204)
    assert_standalone(topic, other)
    topic.put("gap")
    attach(topic, other).expect(200)
    topic.put("second")
    await_children(topic)
    assert described(other)["attach_epoch"] != epoch and described(other)["attach_offsets"] == [2]
    assert payloads(other) == ["first", "second"]


def test_a_child_is_a_topic_of_its_own(topic):
    child = new_child(topic)
    child.put("direct")
    topic.put("copied")
    topic.settle([topic.take()])
    await_children(topic)
    assert payloads(child) == ["direct", "copied"] and topic.stored() == 1


def test_a_copy_keeps_bytes_key_and_headers(topic):
    child = new_child(topic)
    sent = [b"\x00\xff", b"plain text", bytes(range(256)) * 4096]
    for payload in sent:
        topic.produce(payload, {"X-Leat-Header-Trace": "7"}, key="k").expect(202)
    copies = child.take_many(len(sent))
    assert [payload_of(copy) for copy in copies] == sent
    assert all((copy["key"], copy["headers"]) == ("k", {"trace": "7"}) for copy in copies)


def test_keys_are_hashed_anew_and_keep_their_order(client):
    parent, alike = client.create_topic(partitions=3), client.create_topic(partitions=5)
    child = new_child(parent, partitions=5)
    for start in range(0, 600, 100):
        batch = [{"key": f"k{n % 23}", "payload": n} for n in range(start, start + 100)]
        parent.produce_batch(batch).expect(202)
        alike.produce_batch(batch).expect(202)
    await_children(parent)
    copies, direct = everything(child), everything(alike)
    assert by_key(copies) == by_key(direct)
    assert {(m["key"], m["partition"]) for m in copies} == {
        (m["key"], m["partition"]) for m in direct}


def test_a_keyless_message_keeps_its_partition_or_takes_turns(client):
    parent = client.create_topic(partitions=3)
    equal, wider = new_child(parent), new_child(parent, partitions=4)
    parent.put(*range(4), partition=2)
    parent.put_batch(range(36), partition=2)
    await_children(parent)
    assert [stats["high_watermark"] for stats in equal.stats()] == [0, 0, 40]
    assert [stats["high_watermark"] for stats in wider.stats()] == [10] * 4


def test_either_side_may_grow(topic):
    child = new_child(topic)
    topic.patch({"partitions": 3}).expect(200)
    topic.put("new partition", partition=2)
    await_children(topic)
    child.patch({"partitions": 3}).expect(200)
    topic.put("equal again", partition=1)
    await_children(topic)
    assert [(m["partition"], m["payload"]) for m in everything(child)] == [
        (0, "new partition"), (1, "equal again")]


def test_create_with_parent(client):
    parent = client.create_topic(partitions=5, retention_ms=9 * HOUR_MS, visibility_timeout_ms=7)
    child = new_child(parent, fanout_delay_ms=60_000)
    assert {"role": "child", "parent": parent.name, "fanout_delay_ms": 60_000, "partitions": 5,
            "attach_offsets": [0] * 5, "retention_ms": 168 * HOUR_MS,
            "visibility_timeout_ms": 30_000}.items() <= child.created.items()
    assert child.created.items() <= described(child).items()


def test_create_with_parent_does_both_or_neither(client, topic):
    name, child = fresh_name(), new_child(topic)
    for fields, status, error in [
        ({"parent": fresh_name()}, 404, "topic not found"),
        ({"parent": name}, 400, None),
        ({"parent": "a b"}, 400, None),
        ({"fanout_delay_ms": 1}, 400, "...parent..."),
        ({"parent": topic.name, "fanout_delay_ms": -1}, 400, None),
        ({"parent": topic.name, "fanout_delay_ms": YEAR_MS + 1}, 400, None),
        ({"parent": topic.name, "fanout_delay_ms": YEAR_MS}, 409, TOO_SHORT),
        ({"parent": topic.name, "partitions": -1}, 400, None),
        ({"parent": child.name}, 409, "fan-out role conflict: ..."),
        ({"parent": topic.name, "name": child.name}, 409, "topic already exists"),
    ]:
        client.post("/v1/topics", {"name": name, **fields}).expect(status, error)
        client.topic(name).get().expect(404)
    assert list(lags(topic)) == [child.name]


def test_a_bad_attach_links_nothing(client, topic, other):
    path = f"{topic.path}/children"
    for body in [{}, {"child": ""}, {"delay_ms": 1}]:
        client.post(path, body).expect(400, "child is required")
    for name in [topic.name, "a b", 7]:
        client.post(path, {"child": name}).expect(400)
    for delay_ms in [-1, YEAR_MS + 1, 1.5, "1h"]:
        attach(topic, other, delay_ms=delay_ms).expect(400, "...delay_ms...")
    attach(topic, other, fanout_delay_ms=1).expect(400, "...fanout_delay_ms...")
    attach(topic, other, remote="far").expect(403, "remotes require security")
    attach(topic, client.topic(fresh_name())).expect(404, "topic not found")
    attach(client.topic(fresh_name()), other).expect(404, "topic not found")
    assert_standalone(topic, other)


def test_a_topic_has_one_role(topic, other):
    child = new_child(topic)
    attach(topic, child).expect(409, "already exists: ...")
    attach(topic, child, delay_ms=5).expect(409, "already exists: ...")
    for parent, wanted in [(child, other), (other, topic), (other, child), (child, topic)]:
        attach(parent, wanted).expect(409, "fan-out role conflict: ...")
    assert_standalone(other)


def test_a_parent_feeds_108_children_and_no_more(client, topic, other):
    children = [new_child(topic) for _ in range(108)]
    full = "parent has reached the maximum number of children: ..."
    attach(topic, other).expect(409, full)
    client.post("/v1/topics", {"name": fresh_name(), "parent": topic.name}).expect(409, full)
    assert described(topic)["children"] == [child.name for child in children]
    topic.put_batch(range(20))
    await_children(topic)
    assert all(payloads(child) == list(range(20)) for child in children)
    children[0].delete().expect(204)
    assert attach(topic, other).expect(200).json()["children"][-1] == other.name


def test_the_listing(client, topic):
    path = f"{topic.path}/children"
    empty = {"parent": topic.name, "parent_id": topic.created["id"], "children": []}
    assert client.get(path).expect(200).json() == empty
    late, prompt = new_child(topic, fanout_delay_ms=HOUR_MS), new_child(topic)
    topic.put_batch(range(12))
    prompt.take_many(12)
    for query in [{}, {"partitions": "true"}, {"partitions": "false"}]:
        assert client.get(path, **query).expect(200).json()["children"] == [
            {"name": late.name, "delay_ms": HOUR_MS, "lag_messages": 12, "lag_complete": True},
            {"name": prompt.name, "delay_ms": 0, "lag_messages": 0, "lag_complete": True}]
    client.get(path, partitions="yes").expect(400)
    client.get(f"/v1/topics/{fresh_name()}/children").expect(404, "topic not found")
    assert lags(late) == {}


def test_detach(client, topic, other):
    first, second = new_child(topic, fanout_delay_ms=HOUR_MS), new_child(topic)
    for parent, child in [(topic, other), (other, first), (first, topic),
                          (topic, client.topic(fresh_name()))]:
        detach(parent, child).expect(404)
    detach(topic, first, force="maybe").expect(400)
    detach(topic, first, force="true").expect(204)
    detach(topic, first).expect(404)
    assert_standalone(first)
    first.put("no longer delayed")
    assert described(topic)["children"] == [second.name]


def test_deleting_either_side_ends_the_link(client, topic):
    gone, kept = new_child(topic), new_child(topic)
    gone.delete().expect(204)
    reborn = client.create_topic(gone.name)
    topic.put("x")
    await_children(topic)
    topic.delete().expect(204)
    client.create_topic(topic.name).put("of another life")
    assert_standalone(topic, kept, reborn)
    assert (payloads(kept), payloads(reborn)) == (["x"], [])


def test_a_delayed_copy_is_never_early(topic):
    child = new_child(topic, fanout_delay_ms=300)
    sent_at = []
    for number in range(3):
        sent_at.append(time.time())
        topic.put(number)
        time.sleep(0.05)
    for number in range(3):
        assert child.take()["payload"] == number
        assert time.time() - sent_at[number] >= 0.3


def test_a_delay_child_takes_no_direct_produce(server, topic):
    child = new_child(topic, fanout_delay_ms=1)
    refusal = "direct produce to a delayed child topic is not allowed"
    child.produce("x").expect(409, refusal)
    child.produce_batch([{"payload": 1}]).expect(409, refusal)
    assert child.stored() == 0
    assert server.metrics().total("leat_produce_rejections_total", topic=child.name,
                                  reason="delayed_child") == 2


def test_retention_must_outlast_the_delay_by_an_hour(client, other):
    parent = client.create_topic(retention_ms=2 * HOUR_MS)
    attach(parent, other, delay_ms=HOUR_MS + 1).expect(409, TOO_SHORT)
    attach(parent, other, delay_ms=HOUR_MS).expect(200)
    parent.patch({"retention_ms": 2 * HOUR_MS - 1}).expect(409, TOO_SHORT)
    other.patch({"fanout_delay_ms": 1}).expect(400)
    parent.patch({"retention_ms": 0}).expect(200)
    yearly = new_child(parent, fanout_delay_ms=YEAR_MS)
    for child in [other, yearly]:
        parent.patch({"retention_ms": HOUR_MS}).expect(409, TOO_SHORT)
        detach(parent, child).expect(204)
    parent.patch({"retention_ms": HOUR_MS}).expect(200)


def test_metrics(server, client):
    parent = client.create_topic(partitions=2)
    prompt, late = new_child(parent), new_child(parent, fanout_delay_ms=HOUR_MS)
    parent.put(*range(5), partition=1)
    prompt.take_many(5)
    metrics = server.metrics()
    for child, name, labels, value in [
        (prompt, "committed_total", {}, 5), (late, "committed_total", {}, 0),
        (prompt, "child_dropped_messages", {}, 0), (prompt, "lag_messages", {"partition": 1}, 0),
        (late, "lag_messages", {"partition": 0}, 0), (late, "lag_messages", {"partition": 1}, 5),
        (late, "due_lag_seconds", {"partition": 1}, 0),
    ]:
        series = metrics.select(f"leat_fanout_{name}", parent=parent.name, child=child.name,
                                **labels)
        assert [found for _, found in series] == [value], name
        assert metrics.types[f"leat_fanout_{name}"] == ("gauge" if labels else "counter")
    detach(parent, late).expect(204)
    assert not server.metrics().select("leat_fanout_lag_messages", child=late.name)


@pytest.mark.parametrize("count, lingers", [(15, False), (16, True)])
def test_only_many_children_linger(new_server, count, lingers):
    server = new_server(env={"LEAT_FANOUT_LINGER_MS": str(HOUR_MS)}).start()
    parent = server.client().create_topic(partitions=1)
    for _ in range(count):
        new_child(parent)
    parent.put(1)
    await_children(parent)
    parent.put(2)
    if lingers:
        parent.put(3)
        parent.put(4)
        # Each rests until a moment of its own within the hour.
        assert list(lags(parent).values()).count(3) >= count - 2
    else:
        await_children(parent)


@pytest.mark.parametrize("setting",
                         ["LEAT_FANOUT_MAX_BATCH_RECORDS", "LEAT_FANOUT_MAX_BATCH_BYTES"])
def test_a_setting_bounds_the_batches_of_copies(new_server, setting):
    parent = new_server(env={setting: "1"}).start().client().create_topic(partitions=1)
    child = new_child(parent)
    parent.produce_batch([{"payload": n} for n in range(100)]).expect(202)
    await_children(parent)
    [stats] = child.client.get(child.path).json()["partition_stats"]
    assert payloads(child) == list(range(100))
    assert stats["size_bytes"] > 100 * 36  # A batch's header for each.

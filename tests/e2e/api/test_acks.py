"""When a produce is answered: its level and its timeout."""

import pytest

from harness.client import fresh_name
from harness.namespaces import new_namespace
from harness.waiting import eventually

ROUTES = "produce", "batch", "publish", "publish batch"


def claiming(client, **fields):
    name = fresh_name()
    return client.create_topic(name, partitions=1, subjects=[name], **fields)


def send(topic, route, **query):
    if route == "produce":
        return topic.produce("1", **query)
    if route == "batch":
        return topic.produce_batch([{"payload": 1}], **query)
    if route == "publish":
        return topic.client.post(f"/v1/publish/{topic.name}", "1", **query)
    return topic.client.post("/v1/publish", {"messages": [{"subject": topic.name, "payload": 1}]},
                             **query)


def offset_of(answer):
    body = answer.expect(202).json()
    return body.get("receipts", [body])[0]["offset"]


@pytest.mark.parametrize("route", ROUTES)
def test_only_none_answers_before_there_is_an_offset(client, route):
    topic = claiming(client)
    assert [offset_of(send(topic, route, acks=level, timeout="1h", receipt="true"))
            for level in ("none", "leader", "majority", "all")] == [None, 1, 2, 3]
    assert [message["payload"] for message in topic.take_many(4)] == [1] * 4


@pytest.mark.parametrize("route", ROUTES)
def test_a_bad_level_or_timeout_is_refused(client, route):
    topic = claiming(client)
    for level in "", "1", "ALL", "quorum":
        send(topic, route, acks=level).expect(
            400, f'invalid acks: "{level}" is not none, leader, majority or all')
    for timeout in "", "5", "soon", "0", "-1s":
        send(topic, route, timeout=timeout).expect(400, f'invalid timeout: "{timeout}": ...')
    assert topic.stored() == 0


def test_a_request_overrides_the_topic(client):
    topic = claiming(client, acks="none")
    assert offset_of(topic.produce("m", receipt="true")) is None
    assert offset_of(topic.produce("m", receipt="true", acks="all")) == 1


def test_a_publish_waits_unless_every_topic_says_none(client):
    quick, careful = claiming(client, acks="none"), claiming(client)

    def offsets(*topics):
        messages = [{"subject": topic.name, "payload": 1} for topic in topics]
        answer = client.post("/v1/publish", {"messages": messages}, receipt="true").expect(202)
        return [receipt["offset"] for receipt in answer.json()["receipts"]]
    assert offsets(quick, careful) == [0, 0]
    assert offsets(quick, quick) == [None, None]


def test_none_is_still_held_to_schema_and_quota(client):
    topic = new_namespace(client, max_bytes=100_000).create_topic(
        acks="none", schema={"type": "array", "items": {"type": "integer"}})
    topic.produce("{}").expect(400, "invalid argument: schema: ...")
    topic.produce([1] * 50_000).expect(507, "namespace limit reached: ...")
    topic.produce([1] * 30_000 + ["late"]).expect(400, "invalid argument: schema: ...")
    eventually(lambda: topic.produce([2] * 30_000).status == 202, "the refused bytes to be freed")
    assert [message["payload"] for message in topic.drain()] == [[2] * 30_000]


def test_a_clean_stop_keeps_what_none_accepted(own_server):
    topic = own_server.client().create_topic(acks="none")
    topic.put(*[b"x" * 500_000] * 100)
    own_server.restart()
    assert topic.stored() == 100

"""Messages through nodes that do not own their partitions."""

import os

import pytest

from harness.client import payload_of
from harness.cluster_topics import LONG_LEASES, await_stored, fill, take_payloads
from harness.links import by_key, everything

LEASE_GONE = "receipt handle no longer matches an active reservation"


@pytest.fixture
def views(cluster):
    """A topic with one partition: through its owner, and through each of the two gateways."""
    topic = cluster.create_topic(partitions=1, **LONG_LEASES)
    return [node.topic(topic) for node in cluster]


@pytest.fixture
def spread(cluster):
    """A topic with a partition on each node, through each node."""
    topic = cluster.create_topic(partitions=3, **LONG_LEASES)
    return [topic, *(node.topic(topic) for node in cluster.nodes[1:])]


def test_a_message_keeps_its_key_headers_and_bytes(views):
    owner, first, second = views
    payload = bytes(range(256))
    first.produce(payload, {"X-Leat-Header-Trace": "t-1"}, key=b"\xff\x00").expect(202)
    message = second.take()
    assert payload_of(message) == payload
    assert (message["key"], message["key_encoding"]) == ("/wA=", "base64")
    assert (message["headers"], message["delivery_count"]) == ({"trace": "t-1"}, 1)
    assert second.replay(0).expect(200).body == owner.replay(0).expect(200).body


def test_the_largest_message_passes_two_gateways(cluster):
    topic = cluster.create_topic(partitions=1, max_message_bytes=16 << 20)
    payload = os.urandom(16 << 20)
    cluster["n2"].topic(topic).put(payload)
    is_intact = payload_of(cluster["n3"].topic(topic).take()) == payload
    assert is_intact


def test_a_key_has_one_partition_and_a_receipt_names_the_place(spread):
    for offset, topic in enumerate(spread):
        receipt = topic.produce(f"m{offset}", key="cam-9", receipt="true").expect(202).json()
        assert receipt == {"partition": 2, "offset": offset, "duplicate": False}
        assert spread[1].replay(offset, partition=2).expect(200).json()["payload"] == f"m{offset}"


def test_one_producers_messages_for_a_key_keep_their_order(spread):
    for number in range(60):
        spread[1].put(number, key=f"k{number % 6}")
    await_stored(spread[2], 60)
    assert by_key(everything(spread[2])) == {f"k{key}": list(range(key, 60, 6)) for key in range(6)}


def test_a_batch_is_split_among_the_owners(spread):
    batch = [{"payload": number, "partition": number % 3} for number in range(9)]
    receipts = spread[1].produce_batch(batch, receipt="true").expect(202).json()["receipts"]
    places = [(number % 3, number // 3) for number in range(9)]
    assert [(receipt["partition"], receipt["offset"]) for receipt in receipts] == places
    assert [spread[2].replay(offset, partition).expect(200).json()["payload"]
            for partition, offset in places] == list(range(9))


def test_a_batch_with_a_bad_message_reaches_no_owner(spread):
    batch = [{"payload": 1, "partition": partition} for partition in range(4)]
    spread[1].produce_batch(batch).expect(400, "message 3: ...")
    fill(spread[0], 1)


def test_a_consume_without_a_wait_asks_every_owner(spread):
    payloads = fill(spread[0], 1)
    assert sorted(spread[1].consume().expect(200).json()["payload"] for _ in payloads) == payloads
    spread[1].consume().expect(204)


def test_a_batch_consume_and_a_batch_ack_span_the_owners(spread):
    payloads = fill(spread[0], 20)
    messages = spread[1].take_many(60)
    assert sorted(message["payload"] for message in messages) == payloads
    spread[0].ack(messages[7]).expect(204)
    results = spread[2].ack_batch([*messages, "x"]).expect(200).json()["results"]
    assert [result["status"] for result in results] == [204] * 7 + [410] + [204] * 52 + [400]
    assert results[7]["error"] == LEASE_GONE


def test_a_batch_consume_leases_no_more_than_it_gives(spread):
    payloads = fill(spread[0], 4)
    first = spread[1].take(max=5)["messages"]
    assert len(first) <= 5
    rest = spread[2].take_many(len(payloads) - len(first))
    assert sorted(message["payload"] for message in first + rest) == payloads


def test_a_pinned_consume_gets_only_its_partition(spread):
    fill(spread[0], 1)
    assert spread[0].take(partition=2)["payload"] == "2-0"
    spread[0].consume(partition=2).expect(204)
    spread[0].consume(partition=3).expect(400)
    assert take_payloads(spread[0], 2) == ["0-0", "1-0"]


def test_a_replay_leases_nothing_and_ends_with_204(views):
    owner, first, second = views
    owner.put("x")
    assert "receipt_handle" not in first.replay(0).expect(200).json()
    first.replay(1).expect(204)
    assert second.take()["delivery_count"] == 1


def test_a_handle_works_once_through_any_node(views):
    owner, first, second = views
    first.put("x")
    message = first.take()
    owner.consume().expect(204)
    second.ack(message).expect(204)
    for topic in views:
        topic.ack(message).expect(410, LEASE_GONE)


def test_a_nack_through_a_gateway_frees_the_message(views):
    _, first, second = views
    first.put("x")
    message = first.take()
    second.nack(message).expect(204)
    assert second.take()["delivery_count"] == 2
    first.ack(message).expect(410)


def test_an_extension_through_a_gateway_sets_a_new_deadline(cluster, views):
    owner, first, second = views
    first.put("x")
    message = first.take()
    second.ack(message, extend="true").expect(204)
    second.consume().expect(204)
    owner.patch({"visibility_timeout_ms": 100}).expect(200)
    cluster.await_all(lambda node: node.read(owner.path)["visibility_timeout_ms"] == 100,
                      "the new timeout")
    second.ack(message, extend="true").expect(204)
    assert first.take()["delivery_count"] == 2


def test_consumers_on_all_nodes_get_each_message_once(spread, background):
    payloads = fill(spread[0], 300)

    def consume_all(topic):
        got = []
        while (answer := topic.consume(max=7)).status != 204:
            got += answer.expect(200).json()["messages"]
        return got
    got = [message["payload"] for some in background.map(consume_all, spread) for message in some]
    got += take_payloads(spread[0], len(payloads) - len(got))
    assert sorted(got) == payloads


def test_every_node_gives_the_stats_of_all_partitions(spread):
    for partition in range(3):
        spread[0].put_batch([0] * (partition + 1), partition=partition)
    await_stored(spread[0], 6)
    for topic in spread:
        assert [(entry["index"], entry["owner_node"], entry["status"], entry["high_watermark"])
                for entry in topic.stats()] == [(0, "n1", "ok", 1), (1, "n2", "ok", 2),
                                                (2, "n3", "ok", 3)]
        answer = topic.get(partition=2).expect(200).json()
        assert [entry["next_offset"] for entry in answer["partition_stats"]] == [3]
        assert not answer.get("partial")

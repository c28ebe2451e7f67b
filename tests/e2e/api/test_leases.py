"""Ack, extend and nack, singly and in batches; expiry; the two caps."""

import random
import time

import pytest

STALE = "receipt handle no longer matches an active reservation"
MALFORMED = "receipt handle is malformed"
ACTIONS = [{}, {"extend": "true"}, {"extend": "0"}]


@pytest.fixture
def message(topic):
    topic.put("x")
    return topic.take()


def assert_stale(topic, handle):
    for action in ACTIONS:
        topic.ack(handle, **action).expect(410, STALE)


@pytest.mark.parametrize("query", [{}, {"extend": ""}, {"extend": "false"}], ids=str)
def test_an_ack_settles_the_message(topic, message, query):
    assert topic.ack(message, **query).expect(204).body == b""
    assert_stale(topic, message)
    topic.consume().expect(204)


def test_the_empty_body_may_be_called_json(client, topic, message):
    target = f"{topic.path}/ack?receipt_handle={message['receipt_handle']}"
    client.post(target, b"", {"Content-Type": "application/json"}).expect(204)


@pytest.mark.parametrize("extend", ["true", "1"])
def test_an_extend_keeps_the_lease_and_its_handle(topic, message, extend):
    topic.ack(message, extend=extend).expect(204)
    topic.consume().expect(204)
    topic.ack(message).expect(204)


def test_an_extend_counts_one_timeout_from_now(client):
    topic = client.create_topic(visibility_timeout_ms=2500)
    topic.put("x")
    message = topic.take()
    time.sleep(0.3)
    extended_at = time.monotonic()
    topic.ack(message, extend="true").expect(204)
    for _ in range(10):  # Were these to add up, the take below would find nothing.
        topic.ack(message, extend="true").expect(204)
    assert topic.take()["delivery_count"] == 2
    assert time.monotonic() - extended_at >= 2.49


def test_a_nack_frees_the_message_under_a_new_handle_without_limit(topic, message):
    handles = set()
    for count in range(1, 301):
        assert (message["offset"], message["delivery_count"]) == (0, count)
        handles.add(message["receipt_handle"])
        topic.nack(message).expect(204)
        message = topic.consume().expect(200).json()
    assert len(handles) == 300
    assert_stale(topic, handles.pop())
    topic.ack(message).expect(204)


def test_a_lease_lasts_its_timeout_and_then_the_message_returns(client):
    topic = client.create_topic(visibility_timeout_ms=400)
    topic.put("x")
    started = time.monotonic()
    first = topic.take()
    second = topic.take()
    assert time.monotonic() - started >= 0.39
    assert (second["offset"], second["delivery_count"]) == (0, 2)
    assert second["timestamp_ms"] == first["timestamp_ms"]
    assert_stale(topic, first)


def test_an_expired_lease_is_stale_though_nobody_took_the_message(client):
    topic = client.create_topic(visibility_timeout_ms=100)
    topic.put("x")
    message = topic.take()
    time.sleep(1.2)  # Expiry is noticed within a second.
    assert_stale(topic, message)
    assert topic.take()["delivery_count"] == 2


def test_handles_of_no_running_lease(client, topic, message):
    nonce = int(message["receipt_handle"].split(":")[2])
    largest = 2**63 - 1
    for handle in [f"0:0:{nonce ^ 2 or 1}", f"0:1:{nonce}", f"1:0:{nonce}", f"{2**32}:0:{nonce}",
                   f"0:{2**32}:{nonce}", f"{largest}:{largest}:{largest}"]:
        assert_stale(topic, handle)
    other = client.create_topic(partitions=1)
    other.put("x")
    other.take()
    assert_stale(other, message)
    topic.ack(message).expect(204)


@pytest.mark.parametrize("handle", [
    "x", "0:0", "0:0:1:1", "0:0:0", "::", "0::1", "-1:0:1", "0:-1:1", "0:0:-1", "+0:0:1", "0:0:1 ",
    "0:0:0x1", "0:0:1\0", f"0:0:{2**63}", f"0:{2**63}:1", f"{2**63}:0:1"], ids=ascii)
def test_malformed_handles(topic, handle):
    topic.ack(handle).expect(400, MALFORMED)


def test_a_handle_is_required(client, topic):
    client.post(f"{topic.path}/ack").expect(400, "receipt_handle required")
    topic.ack("").expect(400, "receipt_handle required")


@pytest.mark.parametrize("extend", ["2", "yes", "-1", "30s"])
def test_a_bad_extend_settles_nothing(topic, message, extend):
    topic.ack(message, extend=extend).expect(400, "invalid extend: ...")
    topic.ack_batch([message], extend=extend).expect(400, "invalid extend: ...")
    topic.ack(message).expect(204)


def test_a_batch_answers_for_each_handle(topic):
    topic.put("a", "b")
    a, b = topic.take_many(2)
    assert topic.ack_batch([b, "x", b, "5:0:1", a]).expect(200).json()["results"] == [
        {"status": 204}, {"status": 400, "error": MALFORMED}, {"status": 410, "error": STALE},
        {"status": 410, "error": STALE}, {"status": 204}]
    assert_stale(topic, a)


def test_extend_applies_to_a_whole_batch(topic):
    topic.put("a", "b")
    messages = topic.take_many(2)
    for extend in ["true", "0"]:
        topic.consume().expect(204)
        answer = topic.ack_batch(messages, extend=extend).expect(200)
        assert answer.json()["results"] == [{"status": 204}] * 2
    assert [m["delivery_count"] for m in topic.drain()] == [2, 2]


def test_a_refused_batch_settles_nothing(client, topic, message):
    path = f"{topic.path}/ack"
    start = b'{"receipt_handles":["%s"' % message["receipt_handle"].encode()
    topic.ack_batch([]).expect(400, "receipt_handles required")
    client.post(path, {}).expect(400, "receipt_handles required")
    topic.ack_batch([message] * 1001).expect(
        400, "too many receipt_handles: more than 1000 (max 1000)")
    for end in [b"", b",7]}", b'],"colour":1}', b"]} x"]:
        client.post(path, start + end).expect(400, "invalid json: ...")
    client.post(path, (start + b"]}").ljust(65537)).expect(413)

    client.close()  # The server may close a connection that sent too much.
    answer = client.post(path, (start + b"]}").ljust(65536)).expect(200)
    assert answer.json()["results"] == [{"status": 204}]


def test_the_in_flight_cap_is_for_each_partition(client):
    topic = client.create_topic(partitions=2, max_in_flight_per_partition=2)
    topic.put_batch(range(5), partition=0)
    first, second = topic.take(max=5)["messages"]
    topic.consume().expect(204)
    topic.put("other", partition=1)
    assert topic.take()["payload"] == "other"

    topic.ack(second).expect(204)
    assert [m["offset"] for m in topic.take(max=5)["messages"]] == [2]
    topic.nack(first).expect(204)
    assert [m["offset"] for m in topic.take(max=5)["messages"]] == [0]
    topic.consume().expect(204)


def test_at_the_acked_ahead_cap_only_the_oldest_is_offered(client):
    topic = client.create_topic(partitions=1, max_acked_ahead_per_partition=2)
    topic.put_batch(range(7))
    messages = topic.take_many(5)
    topic.settle(messages[1:3])
    topic.consume().expect(204)
    topic.ack(messages[3]).expect(204)

    topic.nack(messages[4]).expect(204)
    topic.nack(messages[0]).expect(204)
    [oldest] = topic.take(max=7)["messages"]
    assert oldest["offset"] == 0
    topic.consume().expect(204)
    topic.ack(oldest).expect(204)
    assert [message["offset"] for message in topic.drain()] == [4, 5, 6]


def test_without_that_cap_a_slow_message_stalls_nothing(client):
    topic = client.create_topic(partitions=1, visibility_timeout_ms=600_000)
    for _ in range(3):
        topic.put_batch(range(1000))
    slow = topic.take()
    assert len(topic.drain()) == 2999
    topic.ack(slow).expect(204)


@pytest.mark.parametrize("seed", range(3))
def test_random_operations_agree_with_a_model(client, seed):
    in_flight_max, acked_ahead_max = 6, 8
    topic = client.create_topic(partitions=1, visibility_timeout_ms=600_000,
                                max_in_flight_per_partition=in_flight_max,
                                max_acked_ahead_per_partition=acked_ahead_max)
    rng = random.Random(seed)
    deliveries, acked, leases = [], set(), {}

    def offered():
        unacked = [offset for offset in range(len(deliveries)) if offset not in acked]
        if unacked and sum(offset > unacked[0] for offset in acked) >= acked_ahead_max:
            del unacked[1:]
        return [offset for offset in unacked if offset not in leases][:in_flight_max - len(leases)]

    for _ in range(500):
        action = rng.choice(["produce", "consume", "consume", "ack", "nack"])
        if action == "produce":
            topic.put(len(deliveries))
            deliveries.append(0)
        elif action == "consume":
            count = rng.randint(1, 3)
            expected = offered()[:count]
            answer = topic.consume(max=count).expect(200 if expected else 204)
            messages = answer.json()["messages"] if expected else []
            assert [message["payload"] for message in messages] == expected
            for offset, message in zip(expected, messages):
                deliveries[offset] += 1
                assert message["delivery_count"] == deliveries[offset]
                leases[offset] = message
        elif leases:
            offset = rng.choice(sorted(leases))
            getattr(topic, action)(leases.pop(offset)).expect(204)
            if action == "ack":
                acked.add(offset)

"""Changing a topic."""

import time

import pytest


@pytest.mark.parametrize("change", [
    {"retention_ms": 86_400_000},
    {"retention_ms": 0},
    {"max_in_flight_per_partition": 5},
    {"max_acked_ahead_per_partition": 6},
    {"visibility_timeout_ms": 7000},
    {"partitions": 108},
    {"retention_ms": 3_600_000, "max_in_flight_per_partition": 1, "partitions": 2},
], ids=str)
def test_only_what_is_named_changes(topic, change):
    expected = {**topic.created, "role": "standalone", **change}.items()
    assert expected <= topic.patch(change).expect(200).json().items()
    assert expected <= topic.get().expect(200).json().items()


def test_zero_restores_a_cap_and_the_other_is_kept(client):
    topic = client.create_topic(max_in_flight_per_partition=5, max_acked_ahead_per_partition=6)
    changed = topic.patch({"max_in_flight_per_partition": 0}).expect(200).json()
    assert changed["max_in_flight_per_partition"] == 1024
    assert changed["max_acked_ahead_per_partition"] == 6
    changed = topic.patch({"max_acked_ahead_per_partition": 0}).expect(200).json()
    assert changed["max_acked_ahead_per_partition"] == 0


@pytest.mark.parametrize("change", [
    {},
    {"retention_ms": -1},
    {"retention_ms": 3_599_999},
    {"max_in_flight_per_partition": -1},
    {"max_acked_ahead_per_partition": -1},
    {"visibility_timeout_ms": -1},
    {"partitions": 3},
    {"partitions": 2},
    {"partitions": -1},
    {"partitions": 109},
    {"name": "other"},
    {"retention_ms": "1h"},
    {"retention_ms": 7_200_000, "partitions": 2},
    {"retention_ms": 7_200_000, "partitions": 4, "max_in_flight_per_partition": -1},
], ids=str)
def test_a_refused_change_applies_nothing(client, change):
    topic = client.create_topic(partitions=3)
    topic.patch(change).expect(400)
    assert topic.created.items() <= topic.get().json().items()


def test_after_growing_keys_hash_anew_and_messages_stay(client):
    topic = client.create_topic(partitions=3)
    topic.put("before", key="cam-9")
    lease = topic.take()
    topic.patch({"partitions": 5}).expect(200)
    topic.put("after", key="cam-9")
    topic.put("last", partition=4)

    assert topic.replay(0, partition=2).expect(200).json()["payload"] == "before"
    assert {m["payload"]: m["partition"] for m in topic.drain()} == {
        "after": 1806771998 % 5, "last": 4}
    topic.ack(lease).expect(204)


def test_a_shorter_visibility_spares_running_leases(topic):
    topic.put("old lease", "new lease")
    old = topic.take()
    topic.patch({"visibility_timeout_ms": 200}).expect(200)
    assert topic.take()["offset"] == 1
    again = topic.take()
    assert (again["offset"], again["delivery_count"]) == (1, 2)
    topic.ack(old).expect(204)


def test_a_longer_visibility_does_not_prolong_running_leases(client):
    topic = client.create_topic(partitions=1, visibility_timeout_ms=400)
    topic.put("x")
    topic.take()
    topic.patch({"visibility_timeout_ms": 600_000}).expect(200)
    again = topic.take()
    assert again["delivery_count"] == 2
    time.sleep(0.6)
    topic.ack(again).expect(204)


def test_a_raised_cap_holds_for_stored_messages(client):
    topic = client.create_topic(partitions=1, max_in_flight_per_partition=1)
    topic.put("a", "b")
    topic.take()
    topic.consume().expect(204)
    topic.patch({"max_in_flight_per_partition": 2}).expect(200)
    assert topic.take()["payload"] == "b"

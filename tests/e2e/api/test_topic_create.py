"""Creating, reading and deleting a topic."""

import re
import time

import pytest

from harness.client import fresh_name

DEFAULTS = {
    "partitions": 3,
    "retention_ms": 604_800_000,
    "visibility_timeout_ms": 30_000,
    "max_in_flight_per_partition": 1024,
    "max_acked_ahead_per_partition": 0,
}


def settings_of(topic_object):
    return {field: topic_object[field] for field in DEFAULTS}


def test_a_new_topic_has_the_defaults(client):
    before = int(time.time())
    topic = client.create_topic()
    assert topic.created["name"] == topic.name
    assert settings_of(topic.created) == DEFAULTS
    assert re.fullmatch(r"[0-9a-f]{16}", topic.created["id"])
    assert before - 1 <= topic.created["created_at"] <= time.time()
    absent = {"owner", "role", "children", "parent", "fanout_delay_ms", "attach_epoch",
              "attach_offsets"}
    assert not absent & topic.created.keys()


def test_given_settings_are_kept(client):
    given = {"partitions": 5, "retention_ms": 3_600_000, "visibility_timeout_ms": 1234,
             "max_in_flight_per_partition": 7, "max_acked_ahead_per_partition": 9}
    topic = client.create_topic(**given)
    assert settings_of(topic.created) == given
    assert settings_of(topic.get().expect(200).json()) == given


def test_zero_means_the_default_except_for_retention(client):
    topic = client.create_topic(**dict.fromkeys(DEFAULTS, 0))
    assert settings_of(topic.created) == {**DEFAULTS, "retention_ms": 0}


def test_a_given_owner_is_ignored(client):
    assert "owner" not in client.create_topic(owner="someone").created


@pytest.mark.parametrize("count", [1, 2, 108])
def test_partition_counts(client, count):
    assert [p["index"] for p in client.create_topic(partitions=count).stats()] == list(range(count))


@pytest.mark.parametrize("name", ["x", "n" * 200, "Az09._-", "...", ".hidden", "-", "consume"],
                         ids=lambda name: name[:10])
def test_good_names(client, name):
    topic = client.create_topic(name)
    topic.put("hello")
    assert topic.take()["topic"] == name
    topic.delete().expect(204)


@pytest.mark.parametrize(
    "name", ["", ".", "..", "n" * 201, "a b", "a/b", "../x", "a%41", "a*", "é", "a\0b", "a\n"],
    ids=lambda name: ascii(name[:10]))
def test_bad_names(client, name):
    before = client.topic_names()
    client.post("/v1/topics", {"name": name}).expect(400, "invalid argument: ...")
    assert client.topic_names() == before


def test_the_name_is_required(client):
    client.post("/v1/topics", {"partitions": 3}).expect(400, "invalid argument: ...")


@pytest.mark.parametrize("field, value", [
    *((field, -1) for field in DEFAULTS),
    ("partitions", 109),
    ("partitions", 2**32 + 3),
    ("retention_ms", 1),
    ("retention_ms", 3_599_999),
])
def test_numbers_out_of_range(client, field, value):
    name = fresh_name()
    client.post("/v1/topics", {"name": name, field: value}).expect(400, "invalid argument: ...")
    client.topic(name).get().expect(404)


@pytest.mark.parametrize("field, value", [("id", "0123456789abcdef"), ("created_at", 1),
                                          ("role", "parent"), ("children", [])])
def test_fields_that_the_server_sets_are_refused(client, field, value):
    answer = client.post("/v1/topics", {"name": fresh_name(), field: value})
    answer.expect(400, f'invalid json: json: unknown field "{field}"')


def test_a_taken_name(client, topic):
    answer = client.post("/v1/topics", {"name": topic.name, "partitions": 9})
    answer.expect(409, "topic already exists")
    assert topic.get().json()["partitions"] == 1


def test_a_name_that_differs_only_in_case(client, topic):
    answer = client.post("/v1/topics", {"name": topic.name.upper()})
    assert topic.name in answer.expect(409, "...differs only in letter case...").error
    client.topic(topic.name.upper()).get().expect(404)
    topic.delete().expect(204)
    client.create_topic(topic.name.upper())


def test_one_of_many_simultaneous_creates_wins(server, background):
    body = {"name": fresh_name()}
    answers = [background.submit(server.client().post, "/v1/topics", body) for _ in range(8)]
    assert sorted(answer.result().status for answer in answers) == [201] + [409] * 7


def test_get_adds_role_schema_and_statistics(topic):
    got = topic.get().expect(200).json()
    assert topic.created.items() <= got.items()
    assert (got["role"], got["schema_version"]) == ("standalone", 0)
    assert "schema" not in got and "partial" not in got
    [stats] = got["partition_stats"]
    assert stats["status"] == "ok" and stats["owner_node"] and "owner_liveness" not in stats
    zeroes = ["index", "segments", "size_bytes", "oldest_offset", "next_offset", "high_watermark"]
    assert [stats[field] for field in zeroes] == [0] * len(zeroes)


def test_statistics_follow_the_messages(client):
    topic = client.create_topic()
    before = int(time.time())
    topic.put("a" * 100, "b" * 100, partition=2)
    assert [p["high_watermark"] for p in topic.stats()] == [0, 0, 2]
    [stats] = topic.get(partition=2).expect(200).json()["partition_stats"]
    assert (stats["index"], stats["oldest_offset"], stats["next_offset"]) == (2, 0, 2)
    assert stats["segments"] == 1 and stats["size_bytes"] >= 200
    assert before - 1 <= stats["oldest_segment_at"] <= time.time()


@pytest.mark.parametrize("partition", ["1", "-1", "x", "0.0", "9" * 30])
def test_get_with_a_bad_partition(topic, partition):
    topic.get(partition=partition).expect(400, "invalid partition")


def test_every_route_refuses_an_unknown_topic(client):
    topic = client.topic(fresh_name())
    for answer in [topic.get(), topic.patch({"retention_ms": 0}), topic.delete(),
                   topic.produce("x"), topic.produce_batch([{"payload": 1}]), topic.consume(),
                   topic.consume(max=2), topic.replay(0), topic.ack("0:0:1"), topic.nack("0:0:1"),
                   topic.ack_batch(["0:0:1"]), topic.get()]:
        answer.expect(404, "topic not found")


def test_delete(client, topic):
    topic.put("x")
    assert topic.delete().expect(204).body == b""
    for answer in [topic.delete(), topic.get(), topic.produce("x"), topic.consume()]:
        answer.expect(404, "topic not found")
    assert topic.name not in client.topic_names()


@pytest.mark.parametrize("force, status", [("true", 204), ("false", 204), ("maybe", 400)])
def test_delete_with_force(topic, force, status):
    topic.delete(force=force).expect(status)
    topic.get().expect(404 if status == 204 else 200)


def test_a_name_made_again_is_a_new_topic(client, topic):
    topic.put("old-0", "old-1", "old-2")
    leased, acked = topic.take_many(2)
    topic.settle([acked])
    topic.delete().expect(204)

    again = client.create_topic(topic.name, partitions=1)
    assert again.created["id"] != topic.created["id"]
    again.consume().expect(204)
    again.replay(0).expect(204)
    again.put("new-0", "new-1")
    messages = again.take_many(2)
    assert [(m["offset"], m["payload"], m["delivery_count"]) for m in messages] == [
        (0, "new-0", 1), (1, "new-1", 1)]
    again.ack(leased).expect(410)
    again.settle(messages)


def test_delete_and_create_under_a_producer(server, topic, background):
    def produce(mine):
        return {mine.produce("x").status for _ in range(200)}

    producers = [background.submit(produce, server.client().topic(topic.name)) for _ in range(3)]
    while not all(producer.done() for producer in producers):
        topic.delete().expect(204)
        topic.client.create_topic(topic.name, partitions=1)
    assert set.union(*(producer.result() for producer in producers)) <= {202, 404}
    assert [m["offset"] for m in topic.drain()] == list(range(topic.stored()))


def test_the_defaults_are_server_settings(new_server):
    client = new_server(env={
        "LEAT_TOPIC_DEFAULT_PARTITIONS": 4,
        "NARAD_TOPIC_DEFAULT_PARTITIONS": 5,
        "NARAD_TOPIC_MAX_PARTITIONS": 6,
        "LEAT_TOPIC_DEFAULT_RETENTION_AGE_MS": 7_200_000,
        "LEAT_TOPIC_DEFAULT_VISIBILITY_TIMEOUT_MS": 5000,
        "LEAT_TOPIC_DEFAULT_MAX_IN_FLIGHT_PER_PARTITION": 10,
        "LEAT_TOPIC_DEFAULT_MAX_ACKED_AHEAD_PER_PARTITION": 20,
        "LEAT_NODE_ID": "n7",
    }).start().client()
    topic = client.create_topic()
    assert list(settings_of(topic.created).values()) == [4, 7_200_000, 5000, 10, 20]
    assert {partition["owner_node"] for partition in topic.stats()} == {"n7"}

    client.post("/v1/topics", {"name": "wide", "partitions": 7}).expect(400)
    topic.patch({"partitions": 7}).expect(400)
    caps = ["max_in_flight_per_partition", "max_acked_ahead_per_partition"]
    topic.patch(dict.fromkeys(caps, 1)).expect(200)
    restored = topic.patch(dict.fromkeys(caps, 0)).expect(200).json()
    assert [restored[cap] for cap in caps] == [10, 20]

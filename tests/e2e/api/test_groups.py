"""Several sets of leases over the same messages; pausing one, and moving it."""

import time

import pytest

from harness.polls import waiting_polls
from harness.queues import await_counts, counts, payloads, rfc3339

ABOVE_ONE = {"field": "n", "op": ">", "value": 1}


def put_apart(topic, *names):
    """Gives each a millisecond of its own, and returns those times."""
    for name in names:
        topic.put(name)
        time.sleep(0.003)
    return [rfc3339(message["timestamp_ms"]) for message in topic.unacked()]


def test_each_group_has_its_own_leases_and_acks(topic):
    assert topic.put_group("g").expect(201).json() == {"name": "g", "paused": False}
    topic.put("m")
    own, other = topic.take(), topic.take(group="g")
    topic.ack(own, group="g").expect(410)
    topic.ack(own, group="default").expect(204)
    topic.nack(other, group="g").expect(204)
    assert topic.take(group="g")["delivery_count"] == 2
    topic.consume().expect(204)
    assert (list(topic.groups()), topic.stored()) == (["default", "g"], 1)


def test_where_a_group_starts(topic):
    times = put_apart(topic, *"abc")
    starts = {None: "d", "latest": "d", "earliest": "abcd", times[1]: "bcd",
              "1960-01-01T00:00:00Z": "abcd", "2999-01-01T00:00:00Z": "d"}
    for number, start in enumerate(starts):
        topic.put_group(number, {"from": start}).expect(201)
    topic.put("d")
    for number, expected in enumerate(starts.values()):
        assert "".join(payloads(topic.take(group=number, max=9)["messages"])) == expected


def test_a_second_put_replaces_the_settings_and_keeps_the_position(client, topic):
    topic.put("before")
    settings = {"visibility_timeout_ms": 100, "when": ABOVE_ONE,
                "retry": {"initial_ms": 5, "multiplier": 1.5, "max_ms": 9, "jitter": 0},
                "dead_letter": {"topic": client.create_topic().name, "max_deliveries": 2}}
    created = topic.put_group("g", settings).expect(201).json()
    assert created == {"name": "g", "paused": False, **settings} == topic.groups()["g"]
    topic.put_group("g", {"from": "earliest"}).expect(200)
    assert client.get(f"{topic.path}/groups/g").json() == {"name": "g", "paused": False}
    assert counts(topic, group="g") == {}


def test_a_group_s_settings_come_before_the_topic_s(client):
    topic = client.create_topic(partitions=1, retry={"initial_ms": 3_600_000})
    dead = client.create_topic()
    topic.put_group("g", {"visibility_timeout_ms": 50, "retry": {"initial_ms": 1},
                          "dead_letter": {"topic": dead.name, "max_deliveries": 2}}).expect(201)
    topic.put("m")
    assert [topic.take(group="g")["delivery_count"] for _ in range(2)] == [1, 2]
    assert dead.take()["headers"]["leat-dead-group"] == "g"
    topic.ack(topic.take(), dead="true").expect(409)


def test_what_fails_the_filter_counts_as_acked(topic):
    topic.put_group("g", {"when": ABOVE_ONE}).expect(201)
    topic.put_batch([{"n": 1}, {"n": 2}, "text", {"n": 3}])
    assert counts(topic, group="g") == {"ready": 2}
    messages = topic.take_many(2, group="g")
    assert payloads(messages) == [{"n": 2}, {"n": 3}]
    topic.settle(messages, group="g")
    assert counts(topic, group="g") == {}


def test_an_unknown_group_is_not_made_by_use(client, topic):
    topic.put("m")
    for answer in [topic.consume(group="g"), topic.ack(topic.take(), group="g"),
                   topic.seek({"to": "latest"}, group="g"), topic.mend(0, "ack", group="g"),
                   topic.redrive(group="g"), client.delete(f"{topic.path}/groups/g"),
                   *(client.get(f"{topic.path}/{end}", group="g") for end in ("lag", "messages")),
                   *(client.post(f"{topic.path}/{end}", group="g") for end in ("pause", "resume"))]:
        answer.expect(404, "group not found")
    assert list(topic.groups()) == ["default"]


@pytest.mark.parametrize("name", ["default", "g"])
def test_a_deleted_group_ends_its_polls_and_leaves_nothing(server, client, topic, name):
    topic.put_group(name)
    topic.put("m")
    old = topic.take(group=name)
    with waiting_polls(server, topic, query=f"wait=10s&group={name}") as [poll]:
        client.delete(f"{topic.path}/groups/{name}").expect(204)
        poll.response().expect(404, "group not found")
    assert name not in topic.groups()
    metrics = server.metrics()
    assert not metrics.select("leat_group_unacked_messages", topic=topic.name, group=name)
    assert bool(metrics.select("leat_consumer_lag_messages", topic=topic.name)) == (name == "g")
    topic.put("more")
    topic.put_group(name, {"from": "earliest"}).expect(201)
    topic.ack(old, group=name).expect(410)
    assert [m["delivery_count"] for m in topic.take_many(2, group=name)] == [1, 1]


def test_a_group_follows_new_partitions(topic):
    topic.put_group("g").expect(201)
    topic.patch({"partitions": 3}).expect(200)
    topic.put("m", partition=2)
    assert topic.take(group="g")["partition"] == 2


def test_bad_groups(topic):
    for name in "a%20b", "a%22", "g" * 201:
        topic.put_group(name).expect(400, "...name...")
    for field, value in [("from", "now"), ("from", 5), ("visibility_timeout_ms", -1),
                         ("visibility_timeout_ms", 2**63 - 1), ("retry", 1), ("unknown", 1)]:
        topic.put_group("g", {field: value}).expect(400, f"...{field}...")
    topic.put_group("g", {"when": {"field": "n", "near": 1}}).expect(400, "...near...")
    topic.put_group("g", {"dead_letter": {"topic": topic.name}}).expect(400)
    assert list(topic.groups()) == ["default"]


def test_a_topic_has_at_most_256_groups(topic):
    for number in range(255):
        topic.put_group(number).expect(201)
    topic.put_group("more").expect(409, "too many groups...")
    topic.delete().expect(204)


def test_a_paused_group_gets_nothing_and_all_else_goes_on(server, client, topic):
    topic.put_group("g").expect(201)
    topic.put("a")
    leased = topic.take()
    assert client.post(f"{topic.path}/pause").expect(200).json()["paused"] is True
    assert topic.put_group("default").expect(200).json()["paused"] is True
    topic.put("b")
    topic.consume().expect(204)
    topic.ack(leased).expect(204)
    assert payloads(topic.take_many(2, group="g")) == ["a", "b"]
    assert topic.lag()["state"] == "paused"
    assert server.metrics().select("leat_group_paused", topic=topic.name) == [
        ({"topic": topic.name, "group": "default"}, 1), ({"topic": topic.name, "group": "g"}, 0)]
    with waiting_polls(server, topic, query="wait=10s") as [poll]:
        client.post(f"{topic.path}/resume").expect(200)
        assert poll.response().expect(200).json()["payload"] == "b"


def test_a_seek_counts_what_it_skips_and_replays(topic):
    times = put_apart(topic, *"abcde")
    topic.put_group("g", {"from": "earliest"}).expect(201)
    a, b, _, d = topic.take_many(4)
    topic.settle([a, d])
    for target, skipped, replayed in [
            ({"to": "earliest"}, 0, 2), ({"to": "latest"}, 3, 0), ({"to": times[2]}, 1, 1),
            ({"partition": 0, "offset": 4}, 2, 0), ({"partition": 0, "offset": 5}, 3, 0)]:
        answer = topic.seek({**target, "dry_run": True}).expect(200)
        assert answer.json() == {"skipped": skipped, "replayed": replayed}
    topic.ack(b, extend="true").expect(204)

    assert topic.seek({"to": times[1]}).expect(200).json() == {"skipped": 0, "replayed": 1}
    topic.ack(b).expect(410)
    assert [(m["payload"], m["delivery_count"]) for m in topic.take_many(4)] == [
        ("b", 1), ("c", 1), ("d", 1), ("e", 1)]
    assert counts(topic, group="g") == {"ready": 5}


def test_a_seek_to_an_offset_moves_one_partition(client):
    topic = client.create_topic(partitions=2)
    for partition in 0, 1:
        topic.put("a", "b", partition=partition)
    leased = topic.take(partition=0)
    topic.seek({"partition": 1, "offset": 1}).expect(200)
    topic.ack(leased).expect(204)
    assert payloads(topic.unacked()) == ["b", "b"]


def test_a_purge_drops_schedules_and_holds_too(topic):
    topic.put("later", delay="1h")
    topic.put("held")
    topic.nack(topic.take(), delay="1h").expect(204)
    assert topic.seek({"to": "latest"}).expect(200).json() == {"skipped": 2, "replayed": 0}
    assert counts(topic) == {}
    topic.seek({"to": "earliest"}).expect(200)
    await_counts(topic, {"ready": 1, "scheduled": 1})


def test_bad_seeks(topic):
    topic.put("m")
    for body in [None, {}, {"to": "start"}, {"partition": 0}, {"offset": 0},
                 {"to": "latest", "offset": 0}, {"to": "latest", "partition": 0, "offset": 0},
                 {"to": "latest", "dry_run": 1},
                 *({"partition": partition, "offset": 1} for partition in (1, -1, 2**32)),
                 *({"partition": 0, "offset": offset} for offset in (2, -1, 2**63, 2**64 - 1))]:
        topic.seek(body).expect(400)
    assert counts(topic) == {"ready": 1}

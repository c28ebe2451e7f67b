"""What the queue features keep over a restart and a crash, and what retention takes from them."""

from harness.queues import (await_counts, bury, counts, payloads, produce_once, rfc3339,
                            with_dead_letters)
from harness.waiting import eventually


def test_holds_schedules_counts_order_and_ids_survive(own_server, end):
    topic = own_server.client().create_topic(partitions=1, ordered=True)
    topic.put("held", "behind", key="k")
    topic.put("later", delay="1h")
    topic.put("tried", "acked")
    receipt = produce_once(topic, "id", "once")
    held, tried, acked = topic.take_many(3)
    topic.nack(held, delay="1h", reason="why").expect(204)
    topic.nack(tried).expect(204)
    topic.take()
    due_ms = [m["due_at_ms"] for m in topic.unacked(state="scheduled")]
    topic.ack(acked, sync="true").expect(204)
    end(own_server)
    own_server.start()

    assert produce_once(topic, "id") == {**receipt, "duplicate": True}
    messages = topic.unacked()
    assert [(m["payload"], m["state"], m["delivery_count"], m["last_reason"])
            for m in messages] == [
        ("held", "scheduled", 1, "why"), ("behind", "blocked", 0, ""),
        ("later", "scheduled", 0, ""), ("tried", "ready", 2, ""), ("once", "ready", 0, "")]
    assert abs(messages[0]["due_at_ms"] - due_ms[0]) < 1000
    assert messages[2]["due_at_ms"] == due_ms[1]
    assert [m["delivery_count"] for m in topic.take(max=9)["messages"]] == [3, 1]


def test_groups_seeks_pauses_and_mending_survive(own_server, end):
    client = own_server.client()
    topic = client.create_topic(partitions=1)
    topic.put_batch("abc")
    topic.put_group("late", {"retry": {"initial_ms": 7}}).expect(201)
    topic.put_group("back", {"when": {"not": {"field": "n", "op": "exists"}}}).expect(201)
    topic.put("d")
    topic.seek({"partition": 0, "offset": 1}, group="back").expect(200)
    topic.mend(2, "ack", group="back").expect(204)
    client.post(f"{topic.path}/pause", group="late").expect(200)
    client.delete(f"{topic.path}/groups/default").expect(204)
    groups = topic.groups()
    for _ in range(2):
        end(own_server)
        own_server.start()
        assert topic.groups() == groups
        assert payloads(topic.unacked(group="back")) == ["b", "d"]
        assert payloads(topic.unacked(group="late")) == ["d"]
        topic.consume(group="late").expect(204)


def test_a_crash_copies_no_dead_letter_or_redrive_twice(own_server):
    topic, dead = with_dead_letters(own_server.client(), 1, partitions=3)
    topic.put_batch(range(100))
    leases = topic.take_many(100)
    topic.ack(leases[0], dead="true", sync="true").expect(204)
    topic.ack_batch(leases[1:50], extend=0).expect(200)
    own_server.crash_and_restart()
    await_counts(topic, {})
    assert sorted(payloads(dead.unacked())) == list(range(100))

    assert dead.redrive().expect(200).json() == {"redriven": 100}
    own_server.crash_and_restart()
    await_counts(dead, {})
    assert sorted(payloads(topic.unacked())) == list(range(100))
    bury(topic, 1)
    assert dead.stored() == 101


def test_seek_and_messages_read_what_is_only_on_disk(own_server):
    topic = own_server.client().create_topic(partitions=1)
    for number in range(12):
        topic.put_batch([f"{number}{'.' * 20_000}"] * 10, key=str(number % 2))
    times_ms = [message["timestamp_ms"] for message in topic.unacked()]
    own_server.restart()
    assert topic.seek({"to": rfc3339(times_ms[70])}).expect(200).json() == {
        "skipped": times_ms.index(times_ms[70]), "replayed": 0}
    own_server.restart()
    assert [m["offset"] for m in topic.unacked(key="0")] == [
        offset for offset in range(120) if times_ms[offset] >= times_ms[70] and offset % 20 < 10]


def test_a_backlog_that_shrinks_has_a_time_to_drain(own_server):
    topic = own_server.client().create_topic(partitions=1)
    topic.put_batch(range(30))
    own_server.restart()  # Which forgets the rate of the produces.
    topic.settle(topic.take_many(20))
    lag = topic.lag()
    assert (lag["in_rate"], lag["drain_seconds"], lag["state"]) == (0, 30, "keeping_up")


def test_each_group_counts_what_expired_unacked(server_on_clock, clock):
    topic = server_on_clock.client().create_topic(partitions=1, retention_ms=3_600_000)
    topic.put_group("g").expect(201)
    topic.put_batch("abc")
    topic.settle([topic.take()])
    clock.set(minutes=180)
    eventually(lambda: counts(topic) == {}, "retention to act")
    topic.put_group("new", {"from": "earliest"}).expect(201)
    metrics = server_on_clock.metrics()
    for group, count in ("default", 2), ("g", 3), ("new", 0):
        lag = topic.lag(group=group)
        assert (lag["unacked"], lag["expired_unacked"]) == (0, count)
        assert metrics.total("leat_expired_unacked_total", topic=topic.name, group=group) == count
    assert topic.seek({"to": "earliest"}).expect(200).json() == {"skipped": 0, "replayed": 0}


def test_thousands_of_scheduled_messages_between_acked_ones_survive(own_server):
    topic = own_server.client().create_topic(partitions=1)
    for _ in range(6):
        topic.produce_batch([{"payload": "now"}, {"payload": "later", "delay_ms": 3_600_000}] * 500
                            ).expect(202)
    assert payloads(topic.drain()) == ["now"] * 3000
    own_server.restart()
    topic.consume().expect(204)
    assert counts(topic) == {"scheduled": 3000}

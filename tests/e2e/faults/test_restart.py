"""What a clean stop and a crash keep: topics, messages, acks and delivery counts."""

import time

from harness.files import await_in_segment
from harness.waiting import eventually


def let_acks_settle(client):
    """A crash may forget the last 100 ms of acks. The produce waits out a slow disk as well."""
    time.sleep(0.3)
    client.create_topic().put("x")


def test_topics_are_kept_as_last_changed(own_server, end):
    client = own_server.client()
    client.create_topic("plain")
    client.create_topic("changed", max_acked_ahead_per_partition=4).patch(
        {"partitions": 5, "retention_ms": 0, "visibility_timeout_ms": 1234}).expect(200)
    client.create_topic("deleted").delete().expect(204)
    before = client.get("/v1/topics").json()
    end(own_server)
    own_server.start()
    assert client.get("/v1/topics").json() == before


def test_messages_are_kept_whole_and_offsets_go_on(own_server, end):
    topic = own_server.client().create_topic(partitions=2)
    topic.produce(b"\xff\0", {"X-Leat-Header-A": "b"}, key=b"\xfe", partition=1).expect(202)
    topic.put('{"a": 1}', "text", key="k", partition=1)
    before = [topic.replay(offset, partition=1).expect(200).body for offset in range(3)]
    for next_offset in (3, 4):
        end(own_server)
        own_server.start()
        assert [topic.replay(offset, partition=1).body for offset in range(3)] == before
        assert topic.produce("x", partition=1, receipt="true").json()["offset"] == next_offset


def test_a_clean_stop_keeps_every_ack_and_no_lease(own_server):
    topic = own_server.client().create_topic(partitions=1, visibility_timeout_ms=600_000)
    topic.put_batch(range(1000))
    messages = topic.take_many(900)
    topic.settle(messages[:100] + messages[101::2])
    own_server.restart()
    topic.ack(messages[100]).expect(410)
    again = topic.take(max=1000)["messages"]
    assert [(m["offset"], m["delivery_count"]) for m in again] == (
        [(offset, 2) for offset in range(100, 900, 2)] + [(n, 1) for n in range(900, 1000)])
    topic.ack(messages[100]).expect(410)
    topic.settle(again)
    own_server.restart()
    topic.consume().expect(204)


def test_a_crash_keeps_all_but_the_latest_acks(new_server, journal_io):
    server = new_server(env=journal_io).start()
    topic = server.client().create_topic(partitions=1, visibility_timeout_ms=600_000)
    topic.put_batch(range(10))
    messages = topic.take_many(8)
    topic.settle(messages[:3] + messages[5:7])
    let_acks_settle(topic.client)
    server.crash_and_restart()
    assert [(m["offset"], m["delivery_count"]) for m in topic.drain()] == [
        (3, 2), (4, 2), (7, 2), (8, 1), (9, 1)]


def test_acks_reach_the_disk_with_no_produce_to_carry_them(own_server):
    topic = own_server.client().create_topic()
    topic.put_batch(range(10))
    topic.settle(topic.take_many(10))
    time.sleep(2)
    own_server.crash_and_restart()
    topic.consume(wait="200ms").expect(204)


def test_delivery_counts_add_up_over_restarts(own_server, end):
    topic = own_server.client().create_topic()
    topic.put("x")
    for count in (1, 3, 5):
        message = topic.take()
        assert message["delivery_count"] == count
        topic.nack(message).expect(204)
        topic.take()
        let_acks_settle(topic.client)
        end(own_server)
        own_server.start()


def test_a_delivery_count_is_never_high_after_a_sudden_crash(own_server):
    topic = own_server.client().create_topic()
    topic.put("x")
    for deliveries in range(1, 6):
        assert 1 <= topic.take()["delivery_count"] <= deliveries
        own_server.crash_and_restart()


def test_nothing_of_an_old_incarnation_returns(own_server, end):
    client = own_server.client()
    old = client.create_topic("jobs", partitions=1)
    old.put("old-0", "old-1", "old-2")
    old.settle(old.take_many(2))
    old.delete().expect(204)
    new = client.create_topic("jobs", partitions=1)
    new.put("new-0")
    end(own_server)
    own_server.start()
    assert new.get().json()["id"] == new.created["id"]
    assert [(m["offset"], m["payload"]) for m in new.drain()] == [(0, "new-0")]


def test_a_deleted_topics_files_go(own_server, end):
    topic = own_server.client().create_topic()
    topic.put("doomed")
    await_in_segment(own_server, "doomed")
    topic.delete().expect(204)
    end(own_server)
    own_server.start()
    eventually(lambda: not list(own_server.data_dir.glob(f"*/{topic.created['id']}")),
               "the topic's folder to go")

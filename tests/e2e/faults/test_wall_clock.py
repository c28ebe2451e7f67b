"""A wall clock that jumps, through libfaketime; which also lets hours of retention pass."""

import time

import pytest

from harness.files import SEGMENTS, await_in_segment, files_holding
from harness.polls import waiting_polls
from harness.waiting import eventually

HOUR_MS = 3_600_000


@pytest.fixture
def server(server_on_clock):
    return server_on_clock


def await_oldest_offset(topic, offset):
    eventually(lambda: topic.stats()[0]["oldest_offset"] >= offset, "retention to act")
    assert topic.stats()[0]["oldest_offset"] == offset


def test_a_jump_forward_ends_no_lease_and_no_wait(server, client, clock):
    topic = client.create_topic(partitions=1, visibility_timeout_ms=600_000)
    topic.put("leased")
    leased = topic.take()
    with waiting_polls(server, topic, query="wait=10s") as [poll]:
        clock.set(minutes=120)
        client.get("/healthz").expect(200)
        time.sleep(1.2)
        topic.put("later")
        later = poll.response().expect(200).json()
    assert later["payload"] == "later"
    assert later["timestamp"] - leased["timestamp"] >= 7200
    topic.ack(leased).expect(204)


def test_a_jump_back_prolongs_no_lease_and_no_wait(client, clock, background, server):
    topic = client.create_topic(visibility_timeout_ms=1000)
    poll = background.submit(server.client().create_topic().consume, wait="1s")
    topic.put("x")
    topic.take()
    clock.set(minutes=-120)
    assert topic.take()["delivery_count"] == 2
    poll.result().expect(204)


def test_timestamps_never_go_back(server, topic, clock, end):
    for minutes in [0, 60, -60]:
        clock.set(minutes)
        topic.put(minutes)
    end(server)
    clock.set(minutes=-120)
    server.start()
    topic.put("after the restart")
    timestamps = [message["timestamp_ms"] for message in topic.take_many(4)]
    assert timestamps == sorted(timestamps)
    assert timestamps[1] - timestamps[0] >= HOUR_MS


def test_retention_removes_the_old_and_keeps_the_young(client, clock):
    topic = client.create_topic(partitions=1, retention_ms=HOUR_MS, visibility_timeout_ms=600_000)
    keepers = [client.create_topic(retention_ms=age_ms) for age_ms in (0, 3 * HOUR_MS)]
    for each in [topic, *keepers]:
        each.put("old-0", "old-1", "old-2")
    leased = topic.take()
    clock.set(minutes=100)
    topic.put("young")
    clock.set(minutes=155)

    await_oldest_offset(topic, 3)
    for offset in range(3):
        topic.replay(offset).expect(410, "...aged out of retention (oldest retained: 3)")
    assert [(m["offset"], m["payload"]) for m in topic.drain()] == [(3, "young")]
    topic.ack(leased).expect(410)
    assert topic.replay(3).expect(200).json()["payload"] == "young"  # An ack frees nothing.
    assert [len(keeper.drain()) for keeper in keepers] == [3, 3]


def test_a_steady_trickle_does_not_keep_old_messages_alive(client, clock):
    topic = client.create_topic(partitions=1, retention_ms=HOUR_MS)
    for step in range(13):
        clock.set(minutes=step * 25)
        topic.put(step)
    # Step 7 is now 125 minutes old, and step 10 is 50.
    eventually(lambda: topic.stats()[0]["oldest_offset"] >= 7, "retention to act")
    assert [message["payload"] for message in topic.drain()][-3:] == [10, 11, 12]


def test_an_emptied_partition_frees_its_files_and_keeps_its_offsets(server, client, clock, end):
    topic = client.create_topic(partitions=1, retention_ms=HOUR_MS)
    topic.put("aged-0", "aged-1", "aged-2")
    topic.settle([topic.take()])
    await_in_segment(server, "aged-2")
    clock.set(minutes=180)
    await_oldest_offset(topic, 3)
    eventually(lambda: server.metrics().total("leat_consumer_dropped_messages") == 2,
               "the two unacked messages to be counted")
    eventually(lambda: not files_holding(server.data_dir, SEGMENTS, "aged-"), "the files to go")
    topic.consume().expect(204)

    end(server)
    server.start()
    await_oldest_offset(topic, 3)
    topic.replay(3).expect(204)
    topic.put("new")
    assert [(m["offset"], m["payload"]) for m in topic.drain()] == [(3, "new")]


def test_messages_age_while_the_server_is_down(server, client, clock):
    topic = client.create_topic(partitions=1, retention_ms=HOUR_MS)
    topic.put("x")
    server.stop()
    clock.set(minutes=180)
    server.start()
    await_oldest_offset(topic, 1)


def test_a_changed_retention_holds_for_stored_messages(client, clock):
    shortened = client.create_topic(partitions=1)
    lengthened = client.create_topic(partitions=1, retention_ms=HOUR_MS)
    shortened.put("old")
    lengthened.put("old")
    lengthened.patch({"retention_ms": 0}).expect(200)
    clock.set(minutes=180)
    shortened.replay(0).expect(200)
    shortened.patch({"retention_ms": HOUR_MS}).expect(200)
    await_oldest_offset(shortened, 1)
    assert lengthened.take()["payload"] == "old"


def test_a_shortened_retention_parts_old_from_young(client, clock):
    topic = client.create_topic(partitions=1)
    topic.put("old")
    clock.set(minutes=180)
    topic.put("young")
    topic.patch({"retention_ms": HOUR_MS}).expect(200)
    await_oldest_offset(topic, 1)
    assert [message["payload"] for message in topic.drain()] == ["young"]

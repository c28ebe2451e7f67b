"""Consumes that wait."""

import select
import time

import pytest

from harness.polls import ENDLESS_POLLS, waiting_polls
from harness.waiting import PATIENCE_S

CLAMPED = "X-Narad-Wait-Clamped"


class TestDurations:
    @pytest.mark.parametrize("wait", ["0", "0s", "-5s", "1ns", "7us", "7µs", "1ms", "0.001s"])
    def test_short_and_negative_waits(self, topic, wait):
        assert CLAMPED not in topic.consume(wait=wait).expect(204).headers

    @pytest.mark.parametrize("query", [{}, {"max": 5}], ids=str)
    def test_an_empty_poll_lasts_its_whole_wait(self, topic, query):
        started = time.monotonic()
        topic.consume(wait="0.1s200ms", **query).expect(204)
        assert time.monotonic() - started >= 0.29

    @pytest.mark.parametrize("wait, clamped", [
        ("1.5s", None), ("10s", None), ("10001ms", "10s"), ("1m30s", "10s"), ("2h", "10s"),
        ("1d", "10s")])
    def test_a_long_wait_is_cut(self, topic, wait, clamped):
        topic.put("x")
        assert topic.consume(wait=wait).expect(200).headers[CLAMPED] == clamped

    def test_a_204_names_the_cut_too(self, new_server):
        server = new_server(env={"LEAT_HTTP_MAX_CONSUME_WAIT": "250ms"}).start()
        answer = server.client().create_topic().consume(wait="1h")
        assert answer.expect(204).headers[CLAMPED] == "250ms"


class TestWaking:
    @pytest.fixture
    def server_env(self):
        return ENDLESS_POLLS

    def test_by_a_produce(self, server, topic):
        with waiting_polls(server, topic) as [poll]:
            topic.put("x")
            assert poll.response().expect(200).json()["payload"] == "x"

    def test_by_a_nack(self, server, topic):
        topic.put("x")
        message = topic.take()
        with waiting_polls(server, topic) as [poll]:
            topic.nack(message).expect(204)
            assert poll.response().expect(200).json()["delivery_count"] == 2

    def test_by_a_lease_that_runs_out(self, client):
        topic = client.create_topic(visibility_timeout_ms=300)
        topic.put("x")
        topic.take()
        assert topic.consume(wait="5m").expect(200).json()["delivery_count"] == 2

    @pytest.mark.parametrize("free", [
        pytest.param(lambda topic, message: topic.ack(message), id="ack"),
        pytest.param(lambda topic, _: topic.patch({"max_in_flight_per_partition": 2}), id="patch"),
    ])
    def test_by_room_under_the_in_flight_cap(self, server, client, free):
        topic = client.create_topic(partitions=1, max_in_flight_per_partition=1,
                                    visibility_timeout_ms=600_000)
        topic.put("a", "b")
        message = topic.take()
        with waiting_polls(server, topic) as [poll]:
            free(topic, message)
            assert poll.response().expect(200).json()["payload"] == "b"

    def test_by_a_message_in_a_partition_added_meanwhile(self, server, topic):
        with waiting_polls(server, topic) as [poll]:
            topic.patch({"partitions": 2}).expect(200)
            topic.put("x", partition=1)
            assert poll.response().expect(200).json()["partition"] == 1

    def test_by_the_deletion_of_the_topic(self, server, topic):
        with waiting_polls(server, topic, count=5) as polls:
            topic.delete().expect(204)
            assert {poll.response().status for poll in polls} <= {204, 404}

    def test_a_batch_does_not_wait_to_fill_up(self, server, topic):
        with waiting_polls(server, topic, query="wait=5m&max=100") as [poll]:
            topic.put("x")
            assert len(poll.response().expect(200).json()["messages"]) == 1

    def test_a_replay_does_not_wait(self, topic):
        topic.consume(partition=0, offset=0, wait="5m").expect(204)

    def test_a_poll_for_one_partition_lets_the_others_pass(self, server, client):
        topic = client.create_topic(partitions=2)
        with (waiting_polls(server, topic, query="wait=5m&partition=1") as [picky],
              waiting_polls(server, topic) as [easy]):
            topic.put("zero", partition=0)
            assert easy.response().expect(200).json()["payload"] == "zero"
            topic.put("one", partition=1)
            assert picky.response().expect(200).json()["payload"] == "one"

    def test_one_message_wakes_one_poll_and_a_batch_the_rest(self, server, topic):
        with waiting_polls(server, topic, count=100) as polls:
            sockets = [poll.socket for poll in polls]
            topic.put(0)
            select.select(sockets, [], [], PATIENCE_S)
            time.sleep(0.1)
            assert len(select.select(sockets, [], [], 0)[0]) == 1
            topic.put_batch(range(1, 100))
            got = [poll.response().expect(200).json()["payload"] for poll in polls]
        assert sorted(got) == list(range(100))

    def test_a_consumer_that_hangs_up_takes_nothing(self, server, topic):
        with waiting_polls(server, topic, count=20):
            pass
        with waiting_polls(server, topic) as [poll]:
            topic.put("x")
            assert poll.response().expect(200).json()["delivery_count"] == 1

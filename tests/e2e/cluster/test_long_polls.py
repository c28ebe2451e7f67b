"""Consumes that wait on one node for a message on another."""

import time
from contextlib import ExitStack

import pytest

from harness.cluster_topics import LONG_LEASES
from harness.polls import ENDLESS_POLLS, waiting_polls


@pytest.fixture(scope="module")
def cluster_env():
    return ENDLESS_POLLS


@pytest.fixture
def topic(cluster):
    """Its one partition is on n1."""
    return cluster.create_topic(partitions=1, **LONG_LEASES)


def polls_on(node, topic, **options):
    return waiting_polls(node, node.topic(topic), **options)


def payload_from(poll):
    return poll.response().expect(200).json()["payload"]


@pytest.mark.parametrize("query", ["wait=5m", "wait=5m&partition=0"])
def test_a_produce_through_a_third_node_wakes_a_poll(cluster, topic, query):
    with polls_on(cluster["n2"], topic, query=query) as [poll]:
        cluster["n3"].topic(topic).put("x")
        assert payload_from(poll) == "x"


def test_a_poll_on_one_owner_is_woken_by_another(cluster):
    topic = cluster.create_topic(partitions=3)
    with polls_on(cluster["n2"], topic, query="wait=5m&max=100") as [poll]:
        topic.put("x", partition=2)
        assert [m["payload"] for m in poll.response().expect(200).json()["messages"]] == ["x"]


def test_a_nack_wakes_a_poll(cluster, topic):
    topic.put("x")
    message = topic.take()
    with polls_on(cluster["n2"], topic) as [poll]:
        cluster["n3"].topic(topic).nack(message).expect(204)
        assert poll.response().expect(200).json()["delivery_count"] == 2


def test_a_lease_that_runs_out_wakes_a_poll(cluster):
    topic = cluster.create_topic(partitions=1, visibility_timeout_ms=300)
    topic.put("x")
    topic.take()
    assert cluster["n2"].topic(topic).consume(wait="5m").expect(200).json()["delivery_count"] == 2


def test_a_batch_wakes_as_many_polls_as_it_has_messages(cluster, topic):
    with ExitStack() as stack:
        polls = [poll for node in cluster
                 for poll in stack.enter_context(polls_on(node, topic, count=5))]
        topic.put_batch(list(range(15)))
        assert sorted(map(payload_from, polls)) == list(range(15))


def test_a_partition_added_on_another_node_wakes_a_poll(cluster, topic):
    with polls_on(cluster["n2"], topic) as [poll]:
        topic.patch({"partitions": 3}).expect(200)
        topic.put("x", partition=2)
        assert payload_from(poll) == "x"


def test_the_deletion_of_the_topic_ends_a_poll(cluster, topic):
    with polls_on(cluster["n2"], topic) as [poll]:
        cluster["n3"].topic(topic).delete().expect(204)
        assert poll.response().status in (204, 404)


def test_an_empty_poll_lasts_its_whole_wait(cluster, topic):
    started = time.monotonic()
    cluster["n2"].topic(topic).consume(wait="300ms").expect(204)
    assert time.monotonic() - started >= 0.29


def test_polls_that_hung_up_or_ran_out_swallow_nothing(cluster, topic):
    with polls_on(cluster["n2"], topic, count=10):
        cluster["n3"].topic(topic).consume(wait="50ms").expect(204)
    with polls_on(cluster["n3"], topic) as [poll]:
        topic.put("first", "second")
        assert {payload_from(poll), topic.take()["payload"]} == {"first", "second"}


@pytest.mark.parametrize("waiter", ["n1", "n2", "n3"])
def test_a_poll_follows_a_partition_that_moves(cluster, topic, waiter):
    with polls_on(cluster[waiter], topic) as [poll]:
        cluster.move(topic, 0, cluster["n2"])
        topic.put("x")
        assert payload_from(poll) == "x"


def test_a_gateway_that_died_with_polls_waiting_swallows_nothing(cluster, topic):
    with polls_on(cluster["n2"], topic, count=3), polls_on(cluster["n3"], topic) as [poll]:
        cluster["n2"].kill()
        topic.put("x")
        assert payload_from(poll) == "x"


def test_polls_are_held_until_their_only_owner_is_back(cluster, topic):
    with polls_on(cluster["n2"], topic) as [earlier]:
        cluster["n1"].kill()
        with polls_on(cluster["n3"], topic) as [later]:
            cluster.start()
            topic.put("a", "b")
            assert {payload_from(earlier), payload_from(later)} == {"a", "b"}

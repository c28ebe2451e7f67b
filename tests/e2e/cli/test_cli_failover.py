"""What the client repeats through another node, and what it does not. The nodes are scripted."""

import os
import time

import pytest

from harness.waiting import eventually

ACCEPTED, DONE = (202, None), (204, None)
HANG_UP = (None, None)
TOPIC = (200, {"name": "t"})
DELIVERY = (200, {"partition": 0, "offset": 0, "timestamp": 1, "payload": 7, "receipt_handle": "h"})
DRAINING = (503, {"error": "this node is being decommissioned and takes no new produce; go on"})


@pytest.fixture
def pair(scripted, start_scripted):
    """The configured node and another, which list each other."""
    other = start_scripted()
    scripted.nodes = other.nodes = [scripted.url, other.url]
    return scripted, other


@pytest.fixture
def known_pair(pair, offline):
    offline("cluster", "nodes").ok()
    return pair


def age_cache(folder, days):
    [saved] = (folder / ".cache/leat/nodes").iterdir()
    os.utime(saved, (time.time() - days * 86400,) * 2)


@pytest.mark.parametrize("is_listed", [True, False])
def test_the_nodes_are_asked_for_rarely(scripted, offline, is_listed):
    scripted.nodes = [scripted.url] if is_listed else None
    scripted.answers = [ACCEPTED] * 3
    offline("pub", "t", "m").ok()
    offline("pub", "t", "m").ok()
    assert scripted.listings == 1
    age_cache(offline.folder, days=1)
    offline("pub", "t", "m").ok()
    assert scripted.listings == 2


def test_they_are_not_asked_for_where_they_cannot_be_kept(scripted, offline):
    scripted.answers = [ACCEPTED]
    offline("pub", "t", "m", env={"XDG_CACHE_HOME": os.devnull}).ok()
    assert scripted.listings == 0


def test_a_later_command_works_without_the_configured_node(pair, offline):
    first, other = pair
    first.answers, other.answers = [ACCEPTED], [ACCEPTED]
    offline("pub", "t", "m").ok()
    first.stop()
    assert offline("pub", "t", "m").ok().stderr.splitlines() == [
        f"{first.url} does not answer; going on through {other.url}", "accepted (1 bytes)"]

    age_cache(offline.folder, days=31)
    offline("pub", "t", "m").fails(f"cannot connect to {first.url}")
    assert len(other.requests) == 1


def test_each_node_is_tried_once(known_pair, offline):
    for node in known_pair:
        node.stop()
    assert offline("topic", "ls").fails("cannot connect").stderr.count("\n") == 2


def test_a_draining_node_names_those_that_take_its_produce(pair, offline):
    first, other = pair
    first.nodes = [other.url]
    first.answers, other.answers = [DRAINING] * 2, [ACCEPTED]
    offline("pub", "t", "m").ok()
    assert len(other.requests) == 1


@pytest.mark.parametrize("words, answer, cause", [
    (["pub", "t", "m"], HANG_UP, "no answer"),
    (["pub", "t", "m"], (503, {"error": "later"}), "http 503: later"),
    (["topic", "rm", "t", "-f"], HANG_UP, "no answer"),
])
def test_what_may_have_been_applied_is_not_repeated(known_pair, offline, words, answer, cause):
    first, other = known_pair
    first.answers = [answer]
    offline(*words).fails(cause)
    assert (len(first.requests), other.requests) == (1, [])


def test_pub_goes_on_with_the_next_message(pair, offline):
    first, other = pair
    first.answers, other.answers = [ACCEPTED, HANG_UP], [ACCEPTED] * 3
    result = offline("pub", "t", "m", "--count=5").fails("1 message(s) got no answer")
    assert "accepted 4 messages" in result.stderr
    assert (len(first.requests), len(other.requests)) == (2, 3)


def test_bench_goes_on_with_the_next_message(pair, offline):
    first, other = pair
    first.answers, other.answers = [TOPIC, HANG_UP], [ACCEPTED] * 3
    result = offline("bench", "t", "--count=4", "--workers=1").fails("no answer")
    assert "produce: 3 ok, 1 failed" in result.stderr


def test_all_of_benchs_workers_leave_a_draining_node(pair, offline):
    first, other = pair
    first.answers, other.answers = [TOPIC] + [DRAINING] * 4, [ACCEPTED] * 20
    result = offline("bench", "t", "--count=20", "--workers=4").ok()
    assert result.stderr.count("is leaving or joining") == 1 and len(other.requests) == 20


@pytest.mark.parametrize("error", ["this node was removed from the cluster",
                                   "this node has not caught up with its cluster"])
def test_a_change_goes_to_another_node_when_one_is_outside_its_cluster(known_pair, offline, error):
    first, other = known_pair
    first.answers, other.answers = [(503, {"error": error})], [(201, {"name": "t"})]
    offline("topic", "add", "t").ok()
    assert other.requests[-1][:2] == ("POST", "/v1/topics")


def test_sub_acks_through_another_node(pair, offline):
    first, other = pair
    first.answers, other.answers = [DELIVERY, HANG_UP, HANG_UP], [DONE]
    sub = offline.start("sub", "t", "--raw")
    eventually(lambda: len(other.requests) == 2, "the poll after the ack")
    assert sub.interrupt().ok().lines == ["7"]
    assert other.requests[0][:2] == ("POST", "/v1/topics/t/ack?receipt_handle=h")


def test_sub_does_not_wait_for_a_dead_owner_to_take_its_ack(scripted, offline):
    owner_down = (503, {"error": "partition owner is down; retry later"})
    scripted.answers = [DELIVERY] + [owner_down] * 6 + [DELIVERY, DONE]
    sub = offline.start("sub", "t", "--raw").await_lines(2)
    assert "p0 @0 may be delivered again" in sub.interrupt().ok().stderr

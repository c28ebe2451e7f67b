"""kill -9 of the command or of the server, all along a backup and a restore."""

import itertools
import threading

import pytest

from backup.saving import assert_same, fill, numbers
from harness.links import attach, await_children
from harness.waiting import PATIENCE_S, eventually


@pytest.fixture
def family(own_server):
    """A parent that takes two requests to restore, and a child that was attached late."""
    parent, child = (own_server.client().create_topic(partitions=1) for _ in range(2))
    fill(parent, 220, size=10_000)
    attach(parent, child).expect(200)
    fill(parent, 20, first=220)
    parent.ack_batch(parent.take_many(5), sync="true").expect(200)
    await_children(parent)
    return parent, child


def run_until(relay, start, stops):
    """Kills the command at the first request that `stops`. False if it succeeded instead."""
    has_stopped, has_ended = threading.Event(), threading.Event()

    def is_lost(path, body):
        if not stops(path, body):
            return False
        has_stopped.set()
        return has_ended.wait(PATIENCE_S)
    relay.is_lost = is_lost
    command = start(relay)
    eventually(lambda: has_stopped.is_set() or not command.is_running, "the command to stop")
    if has_stopped.is_set():
        command.kill()
    else:
        command.report()
    has_ended.set()
    return has_stopped.is_set()


def first_of_each():
    """Tells whether a request is one that was not seen before, from the second on."""
    seen = set()

    def is_new(path, body):
        count = len(seen)
        seen.add((path, body))
        return len(seen) > max(count, 1)
    return is_new


def assert_whole(family, target):
    parent, child = (assert_same(topic, target) for topic in family)
    fill(parent, 1, first=1000)
    await_children(parent)
    assert numbers(child) == [*numbers(family[1]), 1000]


def test_a_killed_backup_leaves_the_one_before(family, own_server, new_server, backup, relay):
    backup.take(own_server)
    before = (backup.path / "contents").read_bytes()
    fill(family[0], 30, first=240)
    await_children(family[0])
    relay.behind = own_server
    for last in itertools.count(1):
        count = itertools.count(1)
        if not run_until(relay, backup.start, lambda *_: next(count) == last):
            break
        assert (backup.path / "contents").read_bytes() == before
        backup.verify().report()
    assert last > 8 and len(backup.packs()) == 4
    assert_whole(family, backup.restore(new_server().start()))


def test_a_killed_first_run_goes_on_from_its_packs(own_server, new_server, backup, relay):
    topic = own_server.client().create_topic(partitions=1)
    fill(topic, 100)
    relay.behind = own_server
    assert run_until(relay, backup.start, lambda path, _: "positions" in path)
    backup.verify().fails("its first run did not finish")
    fill(topic, 5, first=100)
    assert backup.take(own_server) == 5
    assert sorted(path.name for path in backup.path.iterdir()) == ["contents", "lock", "topics"]
    assert_same(topic, backup.restore(new_server().start()))


def test_a_killed_restore_goes_on_when_it_is_run_again(family, own_server, new_server, backup,
                                                       relay):
    backup.take(own_server)
    target = relay.behind = new_server().start()
    is_new, kills = first_of_each(), 0
    while run_until(relay, backup.start_restore,
                    lambda path, body: "/end" not in path and is_new(path, body)):
        kills += 1
        target.client().post("/v1/topics", {"name": "early"}).expect(503)
        target.metrics()
    assert kills > 6
    assert_whole(family, target)


def test_both_outlast_a_server_that_dies_at_each_kind_of_request(
        family, own_server, new_server, backup, relay):
    target = new_server().start()
    for server, start in (own_server, backup.start), (target, backup.start_restore):
        is_new, deaths = first_of_each(), []

        def is_lost(path, _):
            if is_new(path.partition("?")[0], None):
                deaths.append(server.crash_and_restart())
                return True
        relay.behind, relay.is_lost = server, is_lost
        start(relay).report()
        assert len(deaths) >= 3
    assert_whole(family, target)

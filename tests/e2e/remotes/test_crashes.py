"""Whatever dies, the target ends up with exactly the messages that the source has."""

import http.client
import itertools
import signal
import threading
from contextlib import contextmanager, suppress

from harness.client import Client
from harness.cluster import QUICK
from harness.replicas import await_in_sync, leave_a_tail_in_doubt
from harness.waiting import eventually


def all_numbers(topic):
    numbers, count = [], topic.stored()
    while len(numbers) < count:
        messages = topic.take(max=1000)["messages"]
        topic.settle(messages)
        numbers += [message["payload"] for message in messages]
    return sorted(numbers)


def produce_until(stop, nodes, name, accepted):
    """It never repeats a number, so the source has none twice."""
    clients = [Client(node.address, node.root_credentials, node.tls) for node in nodes]
    for client, start in zip(itertools.cycle(clients), itertools.count(0, 20)):
        if stop.wait(0.005):
            break
        numbers = range(start, start + 20)
        batch = [{"payload": n, "key": f"k{n % 11}" if n % 3 else None} for n in numbers]
        with suppress(OSError, http.client.HTTPException):
            if client.topic(name).produce_batch(batch, timeout="1s").status == 202:
                accepted.update(numbers)
    for client in clients:
        client.close()


@contextmanager
def load_then_compare(background, link, copy):
    """Gives a function that waits for the target to get more."""
    def await_progress():
        count = copy.stored()
        eventually(lambda: copy.stored() > count + 100, "more copies")

    stop, accepted = threading.Event(), set()
    producer = background.submit(produce_until, stop, list(link.site), link.parent.name, accepted)
    try:
        await_progress()
        yield await_progress
    finally:
        stop.set()
    producer.result()
    link.await_sent()
    parent = link.site.node.topic(link.parent)
    theirs = all_numbers(copy)
    assert theirs == all_numbers(parent) and accepted <= set(theirs)


def test_the_sender_and_the_target_are_killed_under_load(new_site, background):
    west = new_site().start()
    west.add_copier()
    east = new_site().allow_ports_of(west).start()
    parent = east.create_topic(partitions=3)
    copy = west.create_topic(parent.name, partitions=2)
    link = east.link(parent, west, lanes=2)
    with load_then_compare(background, link, copy) as await_progress:
        for victim in [east, west] * 2:
            victim.node.crash_and_restart()
            await_progress()


def test_what_was_stored_but_never_answered_is_not_stored_again(east, west):
    parent = east.create_topic()
    copy = west.create_topic(parent.name, partitions=3)
    link = east.link(parent, west)
    parent.put("0")
    link.await_sent()
    sender = east.node
    with west.node.paused():
        parent.put_batch(range(1, 100))
        eventually(lambda: has_unread_bytes(west.node), "the request to arrive")
        sender.process.send_signal(signal.SIGSTOP)
    eventually(lambda: copy.stored() == 100, "the target to store it")
    sender.crash_and_restart()
    parent.put("100")
    link.await_sent()
    assert all_numbers(copy) == list(range(101))


def has_unread_bytes(node):
    host, port = node.address.split(":")
    local = f"{bytes(map(int, host.split('.')))[::-1].hex().upper()}:{int(port):04X}"
    with open("/proc/net/tcp") as table:
        rows = [line.split() for line in table]
    return any(row[1] == local and int(row[4].split(":")[1], 16) > 1000 for row in rows)


def test_three_nodes_send_through_the_death_of_their_leader(new_site, west, background):
    east = new_site(size=3, env=QUICK).allow_ports_of(west).start()
    parent = east.create_topic(partitions=3, replicas=3)
    copy = west.create_topic(parent.name, partitions=2)
    link = east.link(parent, west, lanes=2)
    nodes = east.node.read(f"/v1/remotes/{link.remote}")["nodes"]
    assert [(node["node"], node["state"]) for node in nodes] == [
        ("n1", "ready"), ("n2", "ready"), ("n3", "ready")]
    spare = east.add_remote(west)

    with load_then_compare(background, link, copy) as await_progress:
        leader = east.leader()
        leader.kill()
        link.await_status(lag_complete=True)
        await_progress()
        assert east.node.read("/v1/remotes")["not_answering"] == [leader.id]
        for refused in (east.change_remote(spare, limits={"max_in_flight": 1}),
                        east.attach(parent, spare, remote_topic="other")):
            assert refused.expect(412).json()["members"] == [leader.id]
    east.node.client().post(f"{link.path}/pause").expect(200)


def test_a_lag_that_is_in_doubt_does_not_pass_for_none(new_site, west):
    east = new_site(size=3, env=QUICK).allow_ports_of(west).start()
    parent = east.create_topic(partitions=1, replicas=2)
    west.create_topic(parent.name)
    east.link(parent, west)
    await_in_sync(east, parent, 2)
    client = leave_a_tail_in_doubt(east, parent).client()
    [child] = client.get(f"{parent.path}/children").expect(200).json()["children"]
    assert child["lag_complete"] is False

"""Children and routes through restarts, kill -9 and a full disk: each copy arrives once."""

import http.client
import itertools
import shutil
import time

from harness.files import SEGMENTS
from harness.links import (HOUR_MS, await_children, by_key, detach, everything, lags, new_child,
                           new_route, payloads, to, when)
from harness.waiting import eventually


def test_links_and_accounts_survive(own_server, end):
    client = own_server.client()
    source, out, held = (client.create_topic(partitions=1) for _ in range(3))
    source.put({"n": 0})
    prompt, gone = new_child(source), new_child(source)
    late = new_child(source, fanout_delay_ms=HOUR_MS)
    detach(source, gone).expect(204)
    route = new_route(source, {"odd": to(out, when=when("n", "in", [1, 3]))})
    paused = new_route(source, {"p": to(held)}, start="earliest")
    paused.settled()
    paused.pause().expect(200)
    source.put({"n": 1}, {"n": 2})
    route.settled()
    prompt.take()

    def state():
        topics = client.get("/v1/topics").expect(200).json()
        return topics, route.get().json(), paused.counts(), lags(source)[late.name]

    before = state()
    end(own_server)
    own_server.start()
    assert state() == before
    source.put({"n": 3})
    paused.resume().expect(200)
    assert route.settled() == {"odd": {"sent": 2, "filtered": 1}}
    assert paused.settled() == {"p": {"sent": 4}}
    assert payloads(held) == payloads(source) and payloads(out) == [{"n": 1}, {"n": 3}]
    eventually(lambda: lags(source)[prompt.name] == 0, "the child to catch up")
    assert [child.stored() for child in (prompt, late, gone)] == [3, 0, 0]


def produce_until_cut_off(topic, numbers, accepted):
    try:
        while True:
            batch = [next(numbers) for _ in range(20)]
            topic.produce_batch([{"key": f"k{n % 11}", "payload": {"n": n, "odd": n % 2 == 1}}
                                 for n in batch]).expect(202)
            accepted += batch
            time.sleep(0.002)
    except (ConnectionError, http.client.HTTPException):
        pass


def test_kills_under_load(new_server, journal_io, background):
    server = new_server(env=journal_io).start()
    client = server.client()
    source = client.create_topic(partitions=3)
    child, late = new_child(source, partitions=2), new_child(source, fanout_delay_ms=40)
    odd, even, left, right = (client.create_topic() for _ in range(4))
    sort = new_route(source, {"odd": to(odd, match=[True]), "even": to(even, delay_ms=20)},
                     "conditional", field="odd", fallback="even")
    turns = new_route(child, {"left": to(left), "right": to(right)}, "round-robin")

    numbers, accepted = itertools.count(), []
    for load_s in [0.0, 0.1, 0.02, 0.2, 0.05]:
        before = len(accepted)
        producer = background.submit(produce_until_cut_off, server.client().topic(source.name),
                                     numbers, accepted)
        eventually(lambda: len(accepted) > before, "the first 202")
        time.sleep(load_s)
        server.kill()
        producer.result()
        server.start()
        sort.accounts()

    await_children(source)
    counts = sort.settled()
    turns.settled()
    stored = everything(source)
    stored_numbers = sorted(message["payload"]["n"] for message in stored)
    assert set(accepted) <= set(stored_numbers)
    assert by_key(everything(child)) == by_key(everything(late)) == by_key(stored)
    for name, topic in [("odd", odd), ("even", even)]:
        wanted = [message for message in stored if message["payload"]["odd"] == (name == "odd")]
        assert by_key(everything(topic)) == by_key(wanted) and counts[name]["sent"] == len(wanted)
    assert sorted(payload["n"] for payload in payloads(left) + payloads(right)) == stored_numbers


def test_kills_between_replacements(own_server, background):
    client = own_server.client()
    source = client.create_topic(partitions=2)
    ends = [client.create_topic(partitions=1) for _ in range(4)]
    versions = [{"now": to(ends[0]), "late": to(ends[1], delay_ms=60)},
                {"now": to(ends[2]), "other": to(ends[3], delay_ms=30)}]
    route = new_route(source, versions[0])
    numbers, accepted = itertools.count(), []
    for turn in range(1, 7):
        in_use = ends[0 if turn % 2 else 2]
        before = in_use.stored()
        producer = background.submit(produce_until_cut_off, own_server.client().topic(source.name),
                                     numbers, accepted)
        eventually(lambda: in_use.stored() > before, "the version to be used")
        route.put(versions[turn % 2]).expect(200)
        own_server.kill()
        producer.result()
        own_server.start()
        assert route.get().json()["ports"] == versions[turn % 2]

    route.settled()
    first, first_late, second, second_late, stored = (
        sorted(payload["n"] for payload in payloads(topic)) for topic in [*ends, source])
    assert first == first_late and second == second_late and sorted(first + second) == stored


def test_copies_wait_for_room_on_a_full_disk(server_on_disk, disk, end):
    client = server_on_disk.client()
    source, out = client.create_topic(partitions=1), client.create_topic(partitions=1)
    route = new_route(source, {"p": to(out)})
    route.pause().expect(200)
    sent = [f"message {number} ".ljust(256 << 10, "x") for number in range(24)]
    source.put(*sent)
    disk.fill()
    filler = client.create_topic(partitions=1)
    eventually(lambda: filler.produce(sent[0]).status == 507, "the disk to be seen as full")
    route.resume().expect(200)
    assert route.counts()["p"]["lag_messages"] > 0

    end(server_on_disk)
    server_on_disk.start()
    assert route.counts()["p"]["lag_messages"] > 0
    disk.free()
    assert route.settled() == {"p": {"sent": len(sent)}}
    assert payloads(out) == sent


def test_links_wait_for_a_segment_that_is_away(own_server, tmp_path):
    client = own_server.client()
    source, out = (client.create_topic(partitions=1) for _ in range(2))
    routes = [new_route(source, {"all": to(out)}) for _ in range(3)]
    for route in routes:
        route.pause().expect(200)
    source.put(1, 2)
    own_server.stop()
    [segment] = own_server.data_dir.glob(SEGMENTS)
    shutil.move(segment, tmp_path / "away")
    own_server.start()
    for route in routes:
        route.resume().expect(200)
    eventually(lambda: any("waits ten minutes" in event["msg"] for event in own_server.events()),
               "the links to miss the file")
    shutil.move(tmp_path / "away", segment)

    def are_done():
        routes[0].resume().expect(200)  # Makes them all ask again, however often that is.
        return all(route.counts() == {"all": {"sent": 2}} for route in routes)

    eventually(are_done, "the links to find the file")
    assert sorted(payloads(out)) == [1, 1, 1, 2, 2, 2]

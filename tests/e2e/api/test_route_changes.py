"""Routes: creating, listing, replacing and deleting them, and what is refused."""

import itertools
import threading

import pytest

from harness.client import fresh_name
from harness.links import (HOUR_MS, YEAR_MS, Route, attach, new_child, new_route, payloads, to,
                           when)
from harness.waiting import eventually

DRY = {"dry_run": "true"}


@pytest.fixture
def ends(client):
    return [client.create_topic(partitions=1) for _ in range(4)]


def test_what_get_gives_can_be_put_back(client, topic, ends):
    route = Route(topic)
    ports = {"z": to(ends[0], match=[2**70 + 1, "é\n", None], delay_ms=5), "a": to(ends[1])}
    created = route.put(ports, "conditional", field="f", fallback="a").expect(201).json()
    assert {"name": route.name, "from": topic.name, "mode": "conditional", "field": "f",
            "fallback": "a", "ports": ports, "start": "latest",
            "paused": False}.items() <= created.items()
    assert list(created["ports"]) == ["z", "a"] and route.get().json() == created
    assert client.request("PUT", route.path, route.get().body).expect(200).json() == created


def test_a_dry_run_changes_nothing(topic, ends):
    route = Route(topic)
    assert "accounts" not in route.put({"p": to(ends[0])}, query=DRY).expect(201).json()
    route.get().expect(404)
    route.put({"p": to(topic)}, query=DRY).expect(409)
    route.put({"p": to(ends[0])}, query={"dry_run": "maybe"}).expect(400)
    route.put({"p": to(ends[0])}, query={"dry_run": "false"}).expect(201)
    assert list(route.put({"q": to(ends[1])}, query=DRY).expect(200).json()["ports"]) == ["q"]
    assert list(route.get().json()["ports"]) == ["p"]


def test_the_list_is_paged_by_name(own_server):
    client = own_server.client()
    assert client.get("/v1/routes").expect(200).json() == {"next_page_token": "", "routes": []}
    source, end = client.create_topic(), client.create_topic()
    a, b, c = (Route(source, name) for name in "abc")
    for route in [c, a, b]:
        route.put({"p": to(end)}).expect(201)
    assert client.get("/v1/routes", limit=2).json() == {
        "next_page_token": "b", "routes": [a.get().json(), b.get().json()]}
    b.delete().expect(204)
    assert client.get("/v1/routes", limit=2, page_token="b").json() == {
        "next_page_token": "", "routes": [c.get().json()]}
    client.get("/v1/routes", limit=0).expect(400)


def test_an_unknown_route(topic):
    route = Route(topic)
    for request in [route.get, route.delete, route.pause, route.resume]:
        request().expect(404, "route not found")


def test_faults_are_named_with_place_and_fix(client, topic, ends):
    route, port = Route(topic), to(ends[0])
    sort = {"mode": "conditional", "field": "f", "fallback": "p"}
    for ports, fields, words in [
        ({}, {}, "/ports: "),
        ({"p": port}, {"mode": "broadcast"}, "/mode: "),
        ({"p": port}, {"strat": "earliest"}, "/strat: unknown key"),
        ({"p": port}, {"validate": {"schema": {}, "invalid": "p"}}, "/validate/invalid: "),
        ({"p": port}, {**sort, "fallback": None}, '"fallback" is required'),
        ({"p": port}, {**sort, "fallback": "q"}, "/fallback: "),
        ({"p": {**port, "match": [1]}, "q": {**port, "match": [1.0]}}, sort, "/ports/q/match/0: "),
        ({"p": {**port, "when": when("f", "==", 1)}}, sort, "/ports/p/when: "),
        ({"p": {**port, "when": when("f", "==", 1)}}, {"mode": "round-robin"}, "/ports/p/when: "),
        ({"p": {**port, "when": when("f", "~", 1)}}, {}, "/ports/p/when/op: "),
        ({"p": {**port, "delay_ms": YEAR_MS + 1}}, {}, "/ports/p/delay_ms: "),
        ({f"p{n}": port for n in range(65)}, {}, "/ports: a route has at most 64"),
    ]:
        answer = route.put(ports, **fields).expect(400, f"invalid argument: {words}...")
        assert answer.json()["detail"]
    client.request("PUT", route.path, '{\n"from": }').expect(400, "...line 2, column 9...")
    client.request("PUT", route.path, b"[" * 100_000).expect(400, "...nested too deeply...")
    Route(topic, "a%20b").put({"p": port}).expect(400)
    route.get().expect(404)


def test_its_topics_must_exist_and_stay(client, topic, ends):
    missing = client.topic(fresh_name())
    Route(missing).put({"p": to(topic)}).expect(404, "topic not found")
    answer = Route(topic).put({"p": to(ends[0]), "q": to(missing)}).expect(404, "topic not found")
    assert missing.name in answer.json()["detail"]
    route = new_route(topic, {"p": to(ends[0])})
    for named in [topic, ends[0]]:
        assert route.name.encode() in named.delete(force="true").expect(409).body
    route.delete().expect(204)
    topic.delete().expect(204)
    ends[0].delete().expect(204)


def test_a_cycle_is_refused_with_its_path(topic, ends):
    Route(topic).put({"p": to(topic)}).expect(409, f"...{topic.name} -> {topic.name}...")
    a, b, c, _ = ends
    first = new_route(a, {"p": to(b)})
    attach(b, c).expect(200)
    Route(c).put({"fine": to(topic), "back": to(a)}).expect(
        409, f"...{c.name} -> {a.name} -> {b.name} -> {c.name}...")
    new_route(c, {"p": to(topic)})
    attach(topic, a).expect(409, f"...{topic.name} -> {a.name} -> {b.name} -> {c.name} -> ...")
    new_route(a, {"two": to(topic), "ways": to(topic)}).delete().expect(204)
    first.delete().expect(204)
    attach(topic, a).expect(200)


def test_no_port_leads_to_a_delay_child(topic, ends):
    late = new_child(ends[0], fanout_delay_ms=1)
    Route(topic).put({"p": to(late)}).expect(409, "...delay child...")
    new_route(topic, {"p": to(ends[1])})
    attach(ends[0], ends[1], delay_ms=1).expect(409)
    attach(ends[0], ends[1]).expect(200)
    new_route(late, {"p": to(ends[2])})


def test_retention_must_cover_a_ports_delay(client, ends):
    source = client.create_topic(retention_ms=2 * HOUR_MS)
    Route(source).put({"p": to(ends[0], delay_ms=HOUR_MS + 1)}).expect(409, "...retention...")
    route = new_route(source, {"p": to(ends[0], delay_ms=HOUR_MS)})
    source.patch({"retention_ms": HOUR_MS}).expect(409, "...retention...")
    route.delete().expect(204)
    source.patch({"retention_ms": HOUR_MS}).expect(200)


def test_a_route_made_anew_starts_afresh(topic, ends):
    route = new_route(topic, {"p": to(ends[0])})
    topic.put("first")
    route.settled()
    route.pause().expect(200)
    topic.put("waiting")
    route.delete().expect(204)
    route.put({"p": to(ends[0])}).expect(201)
    topic.put("second")
    assert route.settled() == {"p": {"sent": 1}} and payloads(ends[0]) == ["first", "second"]


def test_a_replacement_goes_on_where_it_stood(topic, ends):
    route = new_route(topic, {"kept": to(ends[0]), "dropped": to(ends[1])}, start="earliest")
    topic.put(1, 2)
    route.settled()
    route.put({"added": to(ends[2]), "kept": to(ends[3])}, start="earliest").expect(200)
    topic.put(3)
    assert route.settled() == {"kept": {"sent": 3}, "added": {"sent": 1, "elsewhere": 2}}
    assert [payloads(end) for end in ends] == [[1, 2], [1, 2], [3], [3]]
    eventually(lambda: ends[1].delete().status == 204, "the old version to let go of its topic")


def test_what_waits_in_a_paused_route_meets_its_replacement(topic, ends):
    route = new_route(topic, {"p": to(ends[0])})
    route.pause().expect(200)
    topic.put(1, 2)
    route.put({"p": to(ends[1])}).expect(200)
    route.resume().expect(200)
    assert route.settled() == {"p": {"sent": 2}}
    assert (payloads(ends[0]), payloads(ends[1])) == ([], [1, 2])


def test_a_removed_port_sends_what_it_owes(topic, ends):
    route = new_route(topic, {"now": to(ends[0]), "late": to(ends[1], delay_ms=HOUR_MS)})
    topic.put(1, 2)
    route.settled(but=["late"])
    route.put({"now": to(ends[0])}).expect(200)
    topic.put(3)
    assert route.settled(but=["late"]) == {"now": {"sent": 3},
                                           "late": {"lag_messages": 2, "elsewhere": 1}}
    assert route.accounts()["ports"]["late"]["state"] == "draining"
    topic.patch({"retention_ms": HOUR_MS}).expect(409, "...retention...")
    attach(ends[0].client.create_topic(), ends[1], delay_ms=1).expect(409, "...has messages for...")


def test_a_backlog_for_a_deleted_topic_holds_nothing_up(topic, ends):
    route = new_route(topic, {"now": to(ends[0]), "p": to(ends[1], delay_ms=HOUR_MS)})
    topic.put(1)
    route.settled(but=["p"])
    route.put({"now": to(ends[0]), "p": to(ends[2])}).expect(200)
    topic.put(2)
    topic.client.request("DELETE", ends[1].path).expect(204)
    assert route.settled() == {"now": {"sent": 2}, "p": {"sent": 1, "skipped": 1}}
    assert payloads(ends[2]) == [2]


def test_one_of_many_puts_at_once_creates_it(server, topic, ends, background):
    name = fresh_name()

    def put(delay_ms):
        route = Route(server.client().topic(topic.name), name)
        return route.put({"p": to(ends[0], delay_ms=delay_ms)}).status

    assert sorted(background.map(put, range(12))) == [200] * 11 + [201]


def test_a_delay_that_was_replaced_no_longer_binds_retention(topic, ends):
    route = new_route(topic, {"p": to(ends[0], delay_ms=HOUR_MS)})
    route.put({"p": to(ends[0])}).expect(200)
    topic.patch({"retention_ms": HOUR_MS}).expect(200)


def test_a_port_may_leave_and_come_back(topic, ends):
    both = {"stays": to(ends[0]), "visits": to(ends[1])}
    route = new_route(topic, both)
    for number in range(40):
        topic.put(number)
        route.settled()
        route.put(both if number % 2 else {"stays": to(ends[0])}).expect(200)
    assert payloads(ends[0]) == list(range(40)) and payloads(ends[1]) == list(range(0, 40, 2))


def test_messages_wait_under_at_most_16_versions(topic, ends):
    route = Route(topic)

    def put(version):
        return route.put({"now": to(ends[0]), "late": to(ends[1], delay_ms=HOUR_MS + version)})

    for version in range(16):
        put(version).expect(200 if version else 201)
        topic.put(version)
        route.settled(but=["late"])
    put(15).expect(200)
    put(16).expect(409, "too many versions: ...")
    assert route.counts() == {"now": {"sent": 16}, "late": {"lag_messages": 16}}


def test_a_topic_feeds_at_most_1024_ports(topic, ends):
    ports = {f"p{number}": to(ends[0]) for number in range(64)}
    routes = [new_route(topic, ports) for _ in range(16)]
    Route(topic).put({"p": to(ends[0])}).expect(409, "too many links: ...")
    attach(topic, ends[1]).expect(409, "too many links: ...")
    topic.put("x")
    eventually(lambda: ends[0].stored() == 1024, "a copy through each port")
    for route in routes:
        route.delete().expect(204)


def test_another_source_needs_a_route_without_lag(topic, ends):
    ports = {"p": to(ends[0])}
    route = new_route(topic, ports)
    route.pause().expect(200)
    topic.put("from the first")
    moved = Route(ends[1], route.name)
    moved.put(ports, query=DRY).expect(409)
    moved.put(ports).expect(409)
    route.resume().expect(200)
    route.settled()
    moved.put(ports).expect(200)
    topic.put("ignored")
    ends[1].put("from the second")
    assert moved.settled() == {"p": {"sent": 1}}
    assert payloads(ends[0]) == ["from the first", "from the second"]
    topic.delete().expect(204)


def test_each_message_meets_one_version_under_load(server, client, ends, background):
    source = client.create_topic(partitions=3)
    versions = [{"now": to(ends[0]), "late": to(ends[1], delay_ms=100)},
                {"later": to(ends[3], delay_ms=50), "now": to(ends[2])}]
    route = new_route(source, versions[0])
    done = threading.Event()

    def produce(topic):
        for start in itertools.count(0, 10):
            if done.wait(0.002):
                return start
            topic.put_batch(range(start, start + 10))

    producer = background.submit(produce, server.client().topic(source.name))
    try:
        for turn in range(1, 11):
            in_use = ends[0 if turn % 2 else 2]
            before = in_use.stored()
            eventually(lambda: in_use.stored() > before, "the version to be used")
            route.put(versions[turn % 2]).expect(200)
            route.accounts()
    finally:
        done.set()
    count = producer.result()
    route.settled()
    first, first_late, second, second_late = (sorted(payloads(end)) for end in ends)
    assert first == first_late and second == second_late
    assert sorted(first + second) == list(range(count))

"""Routes: which port gets which message, and the accounts of it."""

import time

import pytest

from harness.client import fresh_name
from harness.links import (HOUR_MS, await_children, by_key, everything, new_child, new_route,
                           payloads, to, when)
from harness.waiting import eventually


@pytest.fixture
def outs(client):
    return [client.create_topic(partitions=1) for _ in range(3)]


def test_a_filter_thins_one_clone_only(topic, outs):
    large = {"all": [when("amount", ">=", 100), {"not": when("$key", "prefix", "test-")}]}
    route = new_route(topic, {"all": to(outs[0]), "large": to(outs[1], when=large)})
    sent = [{"amount": 99.99}, {"amount": 100}, {"amount": "100"}, {}, "text"]
    topic.put(*sent)
    topic.put({"amount": 500}, key="test-1")
    assert route.settled() == {"all": {"sent": 6}, "large": {"sent": 1, "filtered": 5}}
    assert route.accounts()["ports"]["large"] == {
        "sent": 1, "filtered": 5, "elsewhere": 0, "skipped": 0, "expired": 0, "lag_messages": 0,
        "lag_ms": 0, "state": "running"}
    assert payloads(outs[1]) == [{"amount": 100}]
    assert payloads(outs[0]) == payloads(topic) == [*sent, {"amount": 500}]


def test_every_operator(client, topic):
    sent = [{"v": 1}, {"v": 2}, {"v": "a.b"}, {"v": None}, {}]
    filters = [(when("v", "==", 2.0), [1]), (when("v", "!=", 2), [0, 2, 3]),
               (when("v", "<", 2), [0]), (when("v", "<=", 2), [0, 1]), (when("v", ">", 1), [1]),
               (when("v", ">=", "a"), [2]), (when("v", "in", [1, None]), [0, 3]),
               (when("v", "prefix", "a."), [2]), (when("v", "matches", "*.b"), [2]),
               ({"field": "v", "op": "exists"}, [0, 1, 2, 3]),
               ({"any": [when("v", "exists", False), when("v", "==", 1)]}, [0, 4])]
    ends = [client.create_topic(partitions=1) for _ in filters]
    ports = {end.name: to(end, when=test) for end, (test, _) in zip(ends, filters)}
    route = new_route(topic, ports)
    topic.put_batch(sent)
    route.settled()
    assert [payloads(end) for end in ends] == [[sent[n] for n in kept] for _, kept in filters]


def test_round_robin_is_exact_and_ignores_keys(topic, outs):
    route = new_route(topic, {out.name: to(out) for out in outs}, "round-robin")
    topic.put(*range(7), key="same")
    topic.put_batch(range(7, 100), key="same")
    for start in (100, 200):
        topic.put_batch(range(start, start + 100), key="same")
    assert route.settled() == {out.name: {"sent": 100, "elsewhere": 200} for out in outs}
    assert sorted(map(payloads, outs)) == [list(range(first, 300, 3)) for first in range(3)]


def test_conditional(topic, outs):
    ports = {"high": to(outs[0], match=["fatal", 1]), "low": to(outs[1], match=["info", None]),
             "rest": to(outs[2])}
    route = new_route(topic, ports, "conditional", field="level", fallback="rest")
    cases = [(b'{"level": "fatal"}', 0), (b'{"level": 1.0}', 0), (b'{"level": "inf\\u006f"}', 1),
             (b'\xef\xbb\xbf{"level": "info"}', 1), (b'{"level": null}', 1), (b'{"level": "1"}', 2),
             (b'{"level": "Fatal"}', 2), (b'{"level": ["fatal"]}', 2), (b'{"a": {"level": 1}}', 2),
             (b'{"level": "fatal"', 2), (b"fatal", 2), (b"\xff\x00", 2), (b"[" * 200_000, 2)]
    for number, (payload, _) in enumerate(cases):
        topic.put(payload, key=number)
    assert route.settled()["high"] == {"sent": 2, "elsewhere": 11}
    for port, out in enumerate(outs):
        assert [int(message["key"]) for message in everything(out)] == [
            number for number, (_, wanted) in enumerate(cases) if wanted == port]


@pytest.mark.parametrize("field, hit, miss", [
    ("order.items.1.sku", {"payload": {"order": {"items": [0, {"sku": "x"}]}}},
     {"payload": {"order": {"items": [{"sku": "x"}]}}}),
    ("/a.b/c", {"payload": {"a.b": {"c": "x"}}}, {"payload": {"a": {"b": {"c": "x"}}}}),
    ("$key", {"payload": 1, "key": "x"}, {"payload": {"$key": "x"}}),
    ("$header.Kind", {"payload": 1, "headers": {"kind": "x"}},
     {"payload": 2, "headers": {"kinds": "x"}}),
])
def test_fields(topic, outs, field, hit, miss):
    route = new_route(topic, {"hit": to(outs[0], match=["x"]), "miss": to(outs[1])}, "conditional",
                      field=field, fallback="miss")
    topic.produce_batch([miss, hit]).expect(202)
    route.settled()
    assert (payloads(outs[0]), payloads(outs[1])) == ([hit["payload"]], [miss["payload"]])


def test_key_headers_and_subject_travel_down_a_chain(client, outs):
    prefix = fresh_name()
    source = client.create_topic(subjects=[f"{prefix}.>"])
    child = new_child(source)
    first = new_route(child, {"eu": to(outs[0], when=when("$subject", "matches", "*.eu.>"))})
    second = new_route(outs[0], {"on": to(outs[1])})
    grandchild = new_child(outs[1])
    for region in ["us", "eu"]:
        client.post(f"/v1/publish/{prefix}.{region}.7", region, {"X-Leat-Header-Trace": "t"},
                    key="k").expect(202)
    assert {"payload": "eu", "key": "k", "headers": {"trace": "t"},
            "subject": f"{prefix}.eu.7"}.items() <= grandchild.take().items()
    await_children(source)
    assert first.settled() == {"eu": {"sent": 1, "filtered": 1}}
    assert second.settled() == {"on": {"sent": 1}}


def test_many_routes_lead_to_one_topic_in_each_keys_order(client):
    end = client.create_topic(partitions=4)
    sources = [client.create_topic(partitions=count) for count in (1, 3)]
    routes = [new_route(source, {"p": to(end)}) for source in sources]
    for source in sources:
        source.patch({"partitions": 5}).expect(200)
    for start in (0, 100):
        for source in sources:
            source.produce_batch([{"key": f"{source.name}-{n % 9}", "payload": n}
                                  for n in range(start, start + 100)]).expect(202)
    assert [route.settled() for route in routes] == [{"p": {"sent": 200}}] * 2
    assert by_key(everything(end)) == by_key(everything(sources[0]) + everything(sources[1]))


def test_signals_name_the_message(client, topic, outs):
    wide = client.create_topic(partitions=2)
    wide.put("before", partition=1)
    first = new_route(wide, {"wake": to(outs[0], carry="signal")})
    second = new_route(topic, {"wake": to(outs[0], carry="signal", when=when("go", "==", True))})
    wide.put("secret", partition=1, key="k")
    signal = outs[0].take()
    assert signal["payload"] == {"route": first.name, "topic": wide.name, "partition": 1,
                                 "offset": 1}
    assert signal["key"] == "k"
    topic.put({"go": False}, {"go": True})
    assert outs[0].take()["payload"] == {"route": second.name, "topic": topic.name, "partition": 0,
                                         "offset": 1}


def test_a_delayed_port_holds_up_no_other(server, topic, outs):
    route = new_route(topic, {"now": to(outs[0]), "soon": to(outs[1], delay_ms=300),
                              "late": to(outs[2], delay_ms=HOUR_MS)})
    sent_at = time.time()
    topic.put_batch(range(3))
    outs[1].take()
    assert time.time() - sent_at >= 0.3
    assert route.settled(but=["late"]) == {"now": {"sent": 3}, "soon": {"sent": 3},
                                           "late": {"lag_messages": 3}}
    outs[2].put("an ordinary topic")
    assert payloads(outs[2]) == ["an ordinary topic"]
    metrics = server.metrics()
    assert {labels["port"]: value for labels, value
            in metrics.select("leat_link_lag_messages", link=route.name)} == {
        "now": 0, "soon": 0, "late": 3}
    assert metrics.types["leat_link_lag_messages"] == "gauge"
    assert metrics.types["leat_link_lag_seconds"] == "gauge"


@pytest.mark.parametrize("fields, copied", [({}, ["new"]), ({"start": "latest"}, ["new"]),
                                            ({"start": "earliest"}, ["acked", "old", "new"])])
def test_start(topic, outs, fields, copied):
    topic.put("acked", "old")
    topic.settle([topic.take()])
    route = new_route(topic, {"p": to(outs[0])}, **fields)
    topic.put("new")
    assert route.settled() == {"p": {"sent": len(copied)}}
    assert payloads(outs[0]) == copied


def test_pause_holds_messages_until_resume(server, topic, outs):
    ports = {"p": to(outs[0])}
    route = new_route(topic, ports)
    witness = new_route(topic, {"p": to(outs[1])})
    for _ in range(2):
        assert route.pause().expect(200).json()["paused"] is True
    topic.put_batch(range(5))
    assert route.put(ports).expect(200).json()["paused"] is True
    witness.settled()
    eventually(lambda: route.accounts()["ports"]["p"]["lag_ms"] > 0, "the lag to age")
    assert server.metrics().total("leat_link_lag_seconds", link=route.name, port="p") > 0
    assert route.accounts()["ports"]["p"]["state"] == "paused"
    assert route.counts() == {"p": {"lag_messages": 5}} and outs[0].stored() == 0
    for _ in range(2):
        assert route.resume().expect(200).json()["paused"] is False
    assert route.settled() == {"p": {"sent": 5}} and payloads(outs[0]) == list(range(5))

"""A route's validate step, and what becomes of messages that a destination's schema refuses."""

import pytest

from harness.links import Route, everything, new_route, payloads, to, when
from harness.waiting import eventually

NUMBER = {"type": "number"}
WIDER = {"type": ["number", "string"]}


@pytest.fixture
def new(client):
    return lambda **fields: client.create_topic(partitions=1, **fields)


def validate(schema, port="bad"):
    return {"schema": schema, "invalid": port}


def notes(topic):
    return [(message["payload"], message.get("headers", {}).get("leat-invalid"))
            for message in everything(topic)]


def block_of(route, port, offset):
    def probe():
        account = route.accounts()["ports"][port]
        return account["state"] == "blocked" and account["blocked"]["offset"] == offset and \
            account["blocked"]
    return eventually(probe, f"the port to stop at offset {offset}")


def skip(route, port, **fields):
    return route.client.post(f"{route.path}/skip", {"port": port, **fields})


def test_what_fails_goes_to_the_invalid_port_alone(topic, new):
    every, large, bad = new(), new(), new()
    route = new_route(topic, {"all": to(every), "bad": to(bad),
                              "large": to(large, when=when("n", ">", 5))},
                      validate=validate({"required": ["n"]}))
    topic.put({"n": 1}, {"n": 9}, b"not JSON")
    topic.produce({"m": 9}, {"X-Leat-Header-Trace": "t"}, key="k").expect(202)
    assert route.settled() == {"all": {"sent": 2, "elsewhere": 2},
                               "bad": {"sent": 2, "elsewhere": 2},
                               "large": {"sent": 1, "filtered": 1, "elsewhere": 2}}
    assert notes(every) == [({"n": 1}, None), ({"n": 9}, None)]
    not_json, lacking = everything(bad)
    assert "JSON" in not_json["headers"]["leat-invalid"]
    assert (lacking["key"], lacking["headers"]["trace"]) == ("k", "t")
    assert "missing property 'n'" in lacking["headers"]["leat-invalid"]


@pytest.mark.parametrize("order", ["bad a b", "a bad b", "a b bad"])
def test_the_invalid_port_takes_no_turn(topic, new, order):
    route = new_route(topic, {name: to(new()) for name in order.split()}, "round-robin",
                      validate=validate(NUMBER))
    topic.put_batch(range(100))
    assert route.settled() == {"a": {"sent": 50, "elsewhere": 50}, "bad": {"elsewhere": 100},
                               "b": {"sent": 50, "elsewhere": 50}}


def test_invalid_is_not_the_same_as_unmatched(topic, new):
    ones, rest, bad = new(), new(), new()
    route = new_route(topic, {"ones": to(ones, match=[1]), "rest": to(rest), "bad": to(bad)},
                      "conditional", field="n", fallback="rest",
                      validate=validate({"maxProperties": 1}))
    topic.put({"n": 1}, {"n": 2}, {"n": 1, "m": 1})
    route.settled()
    assert [payloads(sink) for sink in (ones, rest, bad)] == \
        [[{"n": 1}], [{"n": 2}], [{"n": 1, "m": 1}]]


def test_the_step_reads_back_and_a_bad_one_is_refused(topic, new):
    ports = {"good": to(new()), "bad": to(new())}
    route = Route(topic)
    route.put(ports, validate=validate({"type": "thing"})).expect(400, "...ate/schema: ...")
    route.put(ports, validate=validate(NUMBER, "bda")).expect(400, "...no port has this name")
    route.get().expect(404)
    route.put(ports, validate=validate(NUMBER)).expect(201)
    described = route.get().json()
    assert described["validate"] == validate(NUMBER)
    route.client.request("PUT", route.path, described).expect(200)


def test_a_second_refusal_replaces_the_first_note(topic, new):
    middle, last = new(), new()
    first = new_route(topic, {"good": to(new()), "bad": to(middle)}, validate=validate(NUMBER))
    second = new_route(middle, {"good": to(new()), "bad": to(last)},
                       validate=validate({"type": "null"}))
    topic.put([])
    first.settled(), second.settled()
    message = last.consume().expect(200).body
    assert message.count(b"leat-invalid") == 1 and b"want null" in message


def test_destinations_that_refuse_give_the_invalid_port_one_copy(topic, new):
    one, two, lenient, bad = new(schema=NUMBER), new(schema=NUMBER), new(), new()
    route = new_route(topic, {"one": to(one), "two": to(two), "lenient": to(lenient),
                              "bad": to(bad)}, validate=validate(True))
    topic.put_batch([1, "x", 2])
    counts = route.settled()
    assert counts["one"] == counts["two"] == {"sent": 2, "elsewhere": 1}
    assert counts["bad"] == {"sent": 1, "elsewhere": 2}
    assert payloads(lenient) == [1, "x", 2]
    assert notes(bad) == [("x", f'schema of "{one.name}": at \'\': got string, want number')]


def test_a_late_port_judges_by_the_schema_that_the_fallback_saw(own_server):
    client = own_server.client()
    source, late, rest = (client.create_topic(partitions=1) for _ in range(3))
    late.patch({"schema": NUMBER}).expect(200)
    route = new_route(source, {"late": to(late, match=["k"], delay_ms=1500), "rest": to(rest)},
                      "conditional", field="$key", fallback="rest")
    source.put_batch([1, "before"], key="k")
    route.settled(but=["late"])
    late.patch({"schema": WIDER}).expect(200)
    source.put_batch(["after"], key="k")
    own_server.crash_and_restart()
    route.settled()
    assert (payloads(late), payloads(rest)) == ([1, "after"], ["before"])


def test_a_signal_is_what_its_destination_checks(topic, new):
    signals = new(schema={"type": "object", "required": ["route", "offset"]})
    route = new_route(topic, {"wake": to(signals, carry="signal")})
    topic.put(b"not JSON")
    assert route.settled() == {"wake": {"sent": 1}}


def test_messages_too_costly_for_the_serving_thread(topic, new):
    good, wrong = [1] * 200_000, [1] * 200_000 + [0.5]
    integers, bad = new(schema={"items": {"type": "integer"}}), new()
    route = new_route(topic, {"integers": to(integers), "bad": to(bad)},
                      validate=validate({"items": NUMBER}))
    topic.put(good, [2], wrong, good + ["x"], good)
    route.settled()
    assert payloads(integers) == [good, [2], good]
    assert [note.split("/200000': ")[1] for _, note in notes(bad)] == \
        ["got number, want integer", "got string, want number"]


@pytest.fixture
def stopped(topic, new):
    """A route whose port "strict" stands at offset 1, while "lenient" has read on."""
    strict, lenient = new(schema=NUMBER), new()
    ports = {"strict": to(strict), "lenient": to(lenient)}
    route = new_route(topic, ports)
    topic.put_batch([1, "x", "y", 2])
    assert route.settled(but=["strict"])["lenient"] == {"sent": 4}
    block_of(route, "strict", 1)
    return route, ports, strict


def test_a_blocked_port_says_where_and_why(server, stopped):
    route, _, strict = stopped
    assert block_of(route, "strict", 1) == {
        "partition": 0, "offset": 1,
        "reason": f'schema of "{strict.name}": at \'\': got string, want number'}
    assert route.accounts()["ports"]["lenient"]["state"] == "running"
    metrics = server.metrics()
    assert [metrics.total("leat_link_blocked", link=route.name, port=port)
            for port in ("strict", "lenient")] == [1, 0]


def test_a_skip_passes_over_one_message(stopped):
    route, _, strict = stopped
    answer = skip(route, "strict").expect(200).json()
    assert answer["accounts"]["ports"]["strict"]["skipped"] == 1
    block_of(route, "strict", 2)
    skip(route, "strict", partition=0, offset=1).expect(409, "port is blocked at another message")
    skip(route, "strict", partition=0, offset=2).expect(200)
    assert route.settled()["strict"] == {"sent": 2, "skipped": 2}
    assert payloads(strict) == [1, 2]
    assert "blocked" not in route.accounts()["ports"]["strict"]


def test_a_skip_needs_a_blocked_port(client, stopped):
    route, _, _ = stopped
    skip(route, "lenient").expect(409, "port is not blocked")
    skip(route, "other").expect(404, "port not found")
    client.post(f"{route.path}/skip", {}).expect(400, "port required")
    skip(Route(route.source), "strict").expect(404, "route not found")
    block_of(route, "strict", 1)


def test_a_wider_schema_mends_a_block(stopped):
    route, _, strict = stopped
    strict.patch({"schema": WIDER}).expect(200)
    assert route.settled()["strict"] == {"sent": 4}
    assert payloads(strict) == [1, "x", "y", 2]


def test_another_destination_mends_a_block(stopped, new):
    route, ports, strict = stopped
    other = new()
    route.put({**ports, "strict": to(other)}).expect(200)
    assert route.settled()["strict"] == {"sent": 4}
    assert (payloads(strict), payloads(other)) == ([1, 2], ["x", "y"])


def test_an_invalid_port_mends_a_block(stopped, new):
    route, ports, strict = stopped
    bad = new()
    route.put({**ports, "bad": to(bad)}, validate=validate(True)).expect(200)
    assert route.settled()["strict"] == {"sent": 2, "elsewhere": 2}
    assert payloads(strict) == [1, 2]
    assert [(payload, bool(note)) for payload, note in notes(bad)] == [("x", True), ("y", True)]


def test_the_fallback_stops_if_its_own_destination_refuses(topic, new):
    route = new_route(topic, {"a": to(new(schema=NUMBER), match=["k"]),
                              "rest": to(new(schema=NUMBER))},
                      "conditional", field="$key", fallback="rest")
    topic.put_batch(["x", 1], key="k")
    block_of(route, "rest", 0)
    assert route.settled(but=["rest"])["a"] == {"sent": 1, "elsewhere": 1}


def test_blocks_and_skips_outlast_a_crash(own_server):
    client = own_server.client()
    source, strict = client.create_topic(partitions=1), client.create_topic(schema=NUMBER)
    route = new_route(source, {"strict": to(strict)})
    source.put_batch(["x", "y"])
    block_of(route, "strict", 0)
    skip(route, "strict").expect(200)
    own_server.crash_and_restart()
    block_of(route, "strict", 1)
    assert route.counts() == {"strict": {"skipped": 1, "lag_messages": 1}}

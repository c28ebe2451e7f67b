"""The commands for children and routes."""

import json

import pytest

from harness.client import fresh_name
from harness.links import HOUR_MS, Route, new_route, to, when


def test_add_with_a_parent(leat, topic):
    name = fresh_name()
    leat("topic", "add", name, "--delay", "1h").fails("--delay needs --parent")
    leat("topic", "add", name, "--parent", "").fails("--parent needs")
    child = leat("topic", "add", name, "--parent", topic.name, "--delay", "1h").json()
    assert (child["parent"], child["fanout_delay_ms"]) == (topic.name, HOUR_MS)
    for table in [leat("topic", "ls"), leat("server", "report")]:
        rows = {line.split()[0]: line for line in table.ok().lines}
        assert rows[name].endswith(f"  child of {topic.name} (delay 1h0m0s)")
        assert rows[topic.name].endswith("  parent")


def test_attach_children_detach(leat, client, topic):
    pair = [topic.name, client.create_topic().name]
    assert leat("topic", "attach", *pair, "--delay", "1h").json()["children"] == pair[1:]
    leat("topic", "attach", *pair).fails("http 409: already exists")
    topic.put("x")
    assert leat("topic", "children", topic.name, "--partitions").json()["children"] == [
        {"name": pair[1], "delay_ms": HOUR_MS, "lag_messages": 1, "lag_complete": True}]
    leat("topic", "detach", topic.name, pair[1] + "?").fails("http 4")
    assert leat("topic", "detach", *pair, "--force").ok().stdout == b""
    leat("topic", "detach", *pair).fails("http 404")


def test_subjects(leat):
    name = fresh_name()
    a, b, c = f"{name}.a.*", f"{name}.b.>", f"{name}.c"
    created = leat("topic", "add", name, "--subjects", f"{a}, {b}", "--subjects", c).json()
    assert created["subjects"] == [a, b, c]
    assert leat("topic", "edit", name, "--visibility", "5s").json()["subjects"] == [a, b, c]
    assert leat("topic", "edit", name, "--subjects", b).json()["subjects"] == [b]
    assert "subjects" not in leat("topic", "edit", name, "--subjects", "").json()


@pytest.mark.parametrize("form", ["inline", "rules.json", "@rules.json", "-"])
def test_set(leat, client, topic, form):
    route = Route(topic)
    rules = json.dumps({"from": topic.name, "mode": "clone",
                        "ports": {"p": to(client.create_topic())}}, indent=1)
    (leat.folder / "rules.json").write_text(rules, encoding="utf-8-sig", newline="\r\n")
    for flags, verb in [(["--dry-run"], "would create"), ([], "created"),
                        (["--dry-run"], "would replace"), ([], "replaced")]:
        result = leat("route", "set", route.name, rules if form == "inline" else form, *flags,
                      stdin=rules.encode() if form == "-" else b"")
        assert result.ok().lines == [f"{verb} {route.name}"]
    route.get().expect(200)


def test_set_names_every_fault(leat):
    result = leat("route", "set", "r", '{"from":"a","mode":"clon","ports":{"p":{"\\u001b":1}}}')
    result.fails('http 400: invalid argument: /mode: unknown value (did you mean "clone"?')
    assert "/ports/p/\\u001b: unknown key" in result.stderr
    assert '/ports/p: "to" is required' in result.stderr
    leat("route", "set", "r", "missing.json").fails("cannot open missing.json")


def test_json_keeps_every_digit_and_can_be_set_again(leat, client, topic):
    route = new_route(topic, {"p": to(client.create_topic(), when=when("id", "==", 2**70 + 1))})
    shown = leat("route", "info", route.name, "--json")
    assert shown.json() == route.get().json()
    again = leat("route", "set", route.name, "-", "--json", stdin=shown.stdout)
    assert again.json() == shown.json()


def test_pause_resume_rm(leat, client, topic):
    route = new_route(topic, {"p": to(client.create_topic())})
    for command, paused in [("pause", True), ("resume", False)]:
        assert leat("route", command, route.name).ok().lines == [f"{command}d {route.name}"]
        assert route.get().json()["paused"] is paused
    leat("route", "rm", route.name + "#").fails("http 4")
    assert leat("route", "rm", route.name).ok().lines == [f"deleted {route.name}"]
    leat("route", "info", route.name).fails("http 404: route not found")


def test_tables(offline, own_server):
    offline.url = own_server.url
    assert offline("route", "ls").ok().lines == ["no routes"]
    events, pages, rest = map(own_server.client().create_topic, ["events", "pages", "rest"])
    route = Route(events, "triage")
    route.put({"urgent": to(pages, match=["fatal", "\x9b"], carry="signal"),
               "other": to(rest, delay_ms=1)},
              "conditional", field="level", fallback="other").expect(201)
    events.put({"level": "fatal"}, {}, {})
    route.settled()
    assert offline("route", "info", "triage").ok().lines == [
        "triage: from events, conditional on level, running",
        "input 3, unexplained 0",
        "",
        "PORT    TO     SENT  FILTERED  ELSEWHERE  SKIPPED  EXPIRED  LAG  BEHIND  STATE    RULE",
        "urgent  pages     1         0          2        0        0    0      0s  running  "
        'match ["fatal","\\u009b"], signal',
        "other   rest      2         0          1        0        0    0      0s  running  "
        "fallback, delay 1ms"]
    route.pause().expect(200)
    events.put({})
    assert offline("routes", "ls").ok().lines == [
        "NAME    FROM    MODE         PORTS  INPUT  LAG  STATE",
        "triage  events  conditional      2      4    1  paused"]


def test_ls_reads_every_page(scripted):
    first = (200, {"next_page_token": "a", "routes": [{"name": "a"}]})
    scripted.answers = [first, (200, {"next_page_token": "", "routes": [{"name": "b"}]})]
    assert scripted.leat("route", "ls", "--json").json() == {
        "next_page_token": "", "routes": [{"name": "a"}, {"name": "b"}]}
    assert scripted.requests[1][1].endswith("page_token=a")
    scripted.answers = [first, first, (200, {}), (200, "text")]
    for cause in ["the same page", "no list of routes", "not a JSON object"]:
        scripted.leat("route", "ls").fails(cause)

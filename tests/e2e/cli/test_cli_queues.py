"""The commands that set up a queue, look at it, and mend it."""

import json

import pytest

from harness.client import fresh_name
from harness.waiting import eventually


@pytest.fixture
def dead(client):
    return client.create_topic(partitions=1)


@pytest.fixture
def jobs(client, dead):
    return client.create_topic(partitions=1, ordered=True, dead_letter={"topic": dead.name})


def rows(result):
    """A table's rows by their headings, for as far as no cell holds a space."""
    head, *rest = (line.split() for line in result.ok().lines)
    return [dict(zip(head, cells)) for cells in rest]


def unacked(leat, topic, *flags):
    return [m["payload"] for m in leat("peek", topic.name, "--json", *flags).json()["messages"]]


def bury_all(leat, jobs, dead, *payloads):
    jobs.put(*payloads)
    for message in jobs.take_many(len(payloads)):
        jobs.ack(message, dead="true", reason="bad\x1b").expect(204)
    eventually(lambda: len(unacked(leat, dead)) == len(payloads), "the dead letters")


def test_topic_flags_change_one_field_and_keep_the_others(leat, dead):
    name = fresh_name()
    made = leat("topic", "add", name, "--ordered", "--retry", "2s", "--retry-jitter", "0.25",
                "--dead-letter", dead.name, "--dedup-window", "1h").json()
    assert (made["ordered"], made["dedup_window_ms"]) == (True, 3_600_000)
    changed = leat("topic", "edit", name, "--retry-multiplier", "1.5",
                   "--max-deliveries", "3").json()
    assert changed["retry"] == {
        "initial_ms": 2000, "multiplier": 1.5, "max_ms": 60000, "jitter": .25}
    assert changed["dead_letter"] == {"topic": dead.name, "max_deliveries": 3}
    assert leat("topic", "edit", name, "--retry", "5m").json()["retry"]["max_ms"] == 300_000
    cleared = leat("topic", "edit", name, "--retry", "0", "--dead-letter", "").json()
    assert not cleared.get("retry") and not cleared.get("dead_letter")
    leat("topic", "edit", name, "--retry-max", "1m").fails("--retry-max needs --retry")
    leat("topic", "edit", name, "--retry-jitter", "0,5").fails("want a number such as")
    leat("topic", "edit", name, "--dead-letter", "nowhere").fails("dead-letter topic not found")


def test_groups_are_added_listed_paused_and_removed(leat, topic, dead):
    topic.put({"n": 1}, {"n": 2})
    add = ("group", "add", topic.name, "audit", "--from", "earliest", "--retry", "1s",
           "--visibility", "1m", "--dead-letter", dead.name,
           "--when", '{"field":"n","op":">","value":1}')
    assert leat(*add).ok().lines == [f"created group audit of {topic.name}"]
    assert "--from did nothing" in leat(*add).ok().stderr
    assert leat("group", "pause", topic.name, "audit", "--json").json()["done"] == "paused"
    topic.consume(group="audit").expect(204)
    listed = {line.split()[0]: " ".join(line.split()[1:])
              for line in leat("group", "ls", topic.name).ok().lines}
    assert listed["audit"].startswith(f"paused 1m 1s x2 to 1m {dead.name} after 5 {{")
    assert listed["default"].startswith("running")
    leat("group", "resume", topic.name, "audit").ok()
    reading = leat.start("sub", topic.name, "-g", "audit", "--raw").await_lines(1)
    assert reading.interrupt().lines == ['{"n": 2}']
    leat("group", "rm", topic.name, "audit", stdin=b"n\n").fails("aborted")
    leat("group", "rm", topic.name, "audit", stdin=b"y\n").ok()
    assert [g["name"] for g in leat("group", "ls", topic.name, "--json").json()["groups"]] == [
        "default"]
    leat("group", "pause", topic.name, "audit").fails("http 404")


def test_lag_and_peek_show_each_state(leat, jobs):
    jobs.put("out", "behind", key="k")
    jobs.take()
    jobs.put("later", delay="1h")
    jobs.put("\x1b[2J")
    jobs.put_group("new").expect(201)
    assert [(row["OFFSET"], row["KEY"], row["STATE"], row["PAYLOAD"])
            for row in rows(leat("peek", jobs.name))] == [
        ("0", "k", "in_flight", "out"), ("1", "k", "blocked", "behind"),
        ("2", "-", "scheduled", "later"), ("3", "-", "ready", r"\u001b[2J")]
    assert unacked(leat, jobs, "--state", "blocked") == ["behind"]
    assert unacked(leat, jobs, "--key", "k") == ["out", "behind"]
    assert leat("peek", jobs.name, "-g", "new").ok().lines == ["no unacked messages"]
    columns = ("READY", "IN-FLIGHT", "SCHEDULED", "BLOCKED", "STATE")
    assert {row["GROUP"]: [row[column] for column in columns]
            for row in rows(leat("lag", jobs.name))} == {
        "default": ["1", "1", "1", "1", "stuck"], "new": ["0", "0", "0", "0", "idle"]}
    leat("lag", "no-such-topic").fails("http 404")


def test_peek_goes_over_pages_and_stops_at_its_limit(leat, topic):
    topic.put_batch(range(1000))
    topic.put_batch(range(1000, 1200))
    assert unacked(leat, topic, "--limit", "1200") == list(range(1200))
    assert leat("peek", topic.name, "-n", "2").ok().lines[3:] == [
        "there are more; --limit shows them"]


def test_lag_watches_all_topics(offline, own_server):
    offline.url = own_server.url
    _, busy = (own_server.client().create_topic(name) for name in ("a", "b"))
    watching = offline.start("lag", "--watch", "--interval", "50ms", "--json").await_lines(1)
    busy.put("x")
    eventually(lambda: '"unacked":1' in (offline.folder / "command-0.out").read_text(), "a change")
    looks = [[(group["topic"], group["unacked"]) for group in json.loads(line)["groups"]]
             for line in watching.interrupt().ok().lines]
    assert (looks[0], looks[-1]) == ([("a", 0), ("b", 0)], [("a", 0), ("b", 1)])


def test_dead_letters_are_listed_and_redriven(leat, jobs, dead, topic):
    bury_all(leat, jobs, dead, "a", "b", "c")
    assert [(row["FROM"], row["GROUP"], row["TRIES"], row["REASON"], row["PAYLOAD"])
            for row in rows(leat("dead", "ls", dead.name))] == [
        (jobs.name, "default", "1", r"bad\u001b", payload) for payload in "abc"]
    for command in ("ls", "redrive"):
        assert f"go to {dead.name}; did you mean" in leat("dead", command, jobs.name).ok().stderr
    one = leat("dead", "redrive", dead.name, "--max", "1", "--to", topic.name, "--json")
    assert one.json() == {"redriven": 1}
    assert leat("dead", "redrive", dead.name).ok().lines == ["redrove 2 message(s)"]
    assert (unacked(leat, topic), unacked(leat, jobs)) == (["a"], ["b", "c"])
    assert leat("dead", "ls", dead.name).ok().lines == ["no dead letters"]


def test_dead_letters_are_redriven_for_a_group(leat, jobs, dead):
    dead.put_group("x").expect(201)
    bury_all(leat, jobs, dead, "a")
    assert leat("dead", "redrive", dead.name, "-g", "x").ok().lines == ["redrove 1 message(s)"]
    assert [unacked(leat, jobs), unacked(leat, dead, "-g", "x"), unacked(leat, dead)] == [
        ["a"], [], ["a"]]


def test_one_message_is_mended(leat, jobs, dead):
    jobs.put("skip", "bury", "release", delay="1h")
    assert leat("message", "ack", jobs.name, "0", "0").ok().lines == ["acked p0 @0"]
    assert leat("message", "bury", jobs.name, "0", "1", "--json").json()["done"] == "buried"
    leat("message", "release", jobs.name, "0", "2").ok()
    assert jobs.take()["payload"] == "release"
    eventually(lambda: unacked(leat, dead) == ["bury"], "the dead letter")
    leat("message", "redrive", dead.name, "0", "0").ok()
    assert jobs.take()["payload"] == "bury"
    leat("message", "ack", jobs.name, "0", "99").fails("http 4")
    leat("message", "ack", jobs.name, "0", "@1").fails('OFFSET is "@1"')


def test_seek_moves_a_group_unless_it_is_a_dry_run(leat, topic):
    topic.put("a", "b", "c")
    assert leat("seek", topic.name, "latest", "--dry-run").ok().lines == [
        "would skip 3 message(s), and deliver 0 again"]
    leat("seek", topic.name, "--partition", "0", "--offset", "2").ok()
    assert unacked(leat, topic) == ["c"]
    assert leat("seek", topic.name, "2020-01-01T00:00:00+02:00", "--json").json() == {
        "skipped": 0, "replayed": 2}
    assert unacked(leat, topic) == ["a", "b", "c"]
    leat("seek", topic.name, "--offset", "2").fails("say where to")
    leat("seek", topic.name, "yesterday").fails("http 400")


def test_purge_asks_first(leat, topic):
    topic.put("a", "b")
    assert "skip the 2 unacked message(s)" in leat("topic", "purge", topic.name).fails(
        "aborted").stderr
    assert unacked(leat, topic) == ["a", "b"]
    assert leat("topic", "purge", topic.name, stdin=b"y\n").ok().lines == ["skipped 2 message(s)"]
    topic.put("c")
    assert leat("topic", "purge", topic.name, "--yes", "--json").json()["skipped"] == 1
    assert unacked(leat, topic) == []

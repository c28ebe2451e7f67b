"""Order, retries, dead letters and groups in a manifest."""

import pytest

QUEUE = """
[topics.jobs]
partitions = 2
ordered = true
dedup_window = "1h"
retry = { initial = "500ms", multiplier = 1.5, jitter = 0.1 }
dead_letter = { topic = "spent" }

[topics.jobs.groups."audit.eu"]
from = "earliest"
visibility_timeout = "2m"
retry = { initial_ms = 10, max = "1s" }
dead_letter = { topic = "spent", max_deliveries = 2 }
when = { value = 1.50, op = ">", field = "total" }

[topics.spent]
groups.default = false
groups.people = {}
"""
BARE = "[topics.jobs]\n[topics.spent]\n"


def groups(site, topic):
    return {group.pop("name"): group for group in site.get(f"topics/{topic}/groups")["groups"]}


def test_a_queue_is_made_and_exported(site):
    assert site.apply(QUEUE) == [
        "create topic jobs", "create topic spent", "create retry jobs", "create dead_letter jobs",
        "create group jobs/audit.eu", "create group spent/people", "remove group spent/default"]
    assert site.get("topics/jobs").items() >= {
        "ordered": True, "dedup_window_ms": 3_600_000,
        "retry": {"initial_ms": 500, "multiplier": 1.5, "max_ms": 60000, "jitter": 0.1},
        "dead_letter": {"topic": "spent", "max_deliveries": 5}}.items()
    assert groups(site, "jobs")["audit.eu"] == {
        "paused": False, "visibility_timeout_ms": 120_000,
        "retry": {"initial_ms": 10, "multiplier": 2, "max_ms": 1000, "jitter": 0},
        "dead_letter": {"topic": "spent", "max_deliveries": 2},
        "when": {"field": "total", "op": ">", "value": 1.5}}
    assert list(groups(site, "spent")) == ["people"]

    exported = site.export()
    assert site.changes(exported, "--prune") == []
    assert site.apply("[topics]", "--prune") == [
        "remove dead_letter jobs", "remove group jobs/audit.eu", "remove topic jobs",
        "remove topic spent"]
    site.run("apply", exported).ok()  # It asks nothing.
    assert site.export() == exported


def test_a_change_keeps_a_groups_place_and_its_pause(site):
    site.apply(QUEUE)
    jobs = site.client.topic("jobs")
    jobs.put({"total": 2}, {"total": 3}, key="k")
    jobs.ack(jobs.take(group="audit.eu"), group="audit.eu").expect(204)
    site.leat("group", "pause", "jobs", "audit.eu").ok()
    changed = QUEUE.replace('"2m"', '"3m"').replace("1.5, jitter = 0.1", "3")
    assert site.run("plan", changed).ok().lines[:6] == [
        "update retry jobs",
        '    - retry = { initial = "500ms", multiplier = 1.5, max = "1m", jitter = 0.1 }',
        '    + retry = { initial = "500ms", multiplier = 3, max = "1m" }',
        "update group jobs/audit.eu",
        '    - visibility_timeout = "2m"',
        '    + visibility_timeout = "3m"']
    site.apply(changed)
    [lag] = site.leat("lag", "jobs", "-g", "audit.eu", "--json").json()["groups"]
    assert (lag["state"], lag["unacked"]) == ("paused", 1)


def test_what_is_left_out_stays_until_it_is_pruned(site):
    site.apply(QUEUE)
    bare = BARE.replace("]\n", "]\ngroups.default = false\n", 1)
    assert site.apply(bare) == []
    report = site.run("plan", bare, "--json").json()
    assert [(kept["kind"], kept["name"]) for kept in report["kept"]] == [
        ("retry", "jobs"), ("dead_letter", "jobs"), ("group", "jobs/audit.eu"),
        ("group", "jobs/default"), ("group", "spent/people")]
    site.run("apply", bare, "--prune").fails("aborted")
    assert site.apply(bare, "--prune") == [
        "remove retry jobs", "remove dead_letter jobs", "remove group jobs/default",
        "remove group jobs/audit.eu", "remove group spent/people"]
    assert site.apply(BARE + "[topics.spent.groups.default]") == ["create group spent/default"]
    assert site.get("topics/jobs")["ordered"] and groups(site, "jobs") == {}


def test_a_filter_that_was_spelled_another_way_is_no_change(site):
    site.apply(QUEUE)
    site.put("topics/spent/groups/people", b'{"when": {"value": 1e0, "op": "==", "field": "a"}}')
    assert site.changes(QUEUE.replace(
        "people = {}", 'people.when = { field = "a", op = "==", value = 1 }')) == []


def test_dead_letters_may_run_in_a_circle_and_swap_roles_with_a_delay_child(site):
    def text(target, child):
        return (f'[topics.a]\ndead_letter.topic = "{target}"\n[topics.{target}]\n'
                f'dead_letter.topic = "a"\n[topics.{child}]\nparent = "a"\nfanout_delay = "1m"\n')
    site.apply(text("b", "c"))
    site.refuses('[topics.a]\n[topics.b]\nparent = "a"\nfanout_delay = "1m"', "is a delay child")
    assert site.apply(text("c", "b"), "--prune") == [
        "remove child c", "update dead_letter a", "remove dead_letter b", "create dead_letter c",
        "create child b"]
    site.apply("[topics]", "--prune")
    assert site.export() == ""


def test_what_is_fixed_is_refused(site):
    site.apply(QUEUE)
    site.refuses(QUEUE.replace("true", "false"), "the topic is ordered, and that is fixed")
    site.refuses(BARE + "ordered = true", "the topic is not ordered")
    site.refuses("[topics.jobs]\npartitions = 3", "cannot change its partition count")


@pytest.mark.parametrize("line, problem, fix", [
    ('ordered = "true"', "must be a boolean", "without quotes"),
    ('retry = "1s"', "must be a table", 'retry = { initial = "1s" }'),
    ("retry = {}", "needs the key initial", 'initial = "1s"'),
    ('retry.inital = "1s"', "unknown key", 'did you mean "initial"'),
    ("retry.initial_ms = 0", "out of range", "1ms to 365d"),
    ('retry = { initial = "2s", max = "1s" }', "below the initial wait", "raise it"),
    ('retry = { initial = "1s", jitter = 20 }', "from 0 to 1", "0.5"),
    ('retry = { initial = "1s", multiplier = nan }', "from 1 to 1000", "1.5"),
    ("max_deliveries = 3", "unknown key", "it belongs in dead_letter"),
    ('dead_letter.topic = "a"', "its own dead letters", '"a-dead"'),
    ('dead_letter.topic = "lat"', "not declared", 'did you mean "late"'),
    ('groups.g.dead_letter.topic = "late"', "is a delay child", "ordinary topic"),
    ('groups = ["g"]', "must be a table", "[topics.NAME.groups.GROUP]"),
    ('groups."g h" = {}', "a group's name", "choose a name"),
    ("groups.g = false", "must be a table", "[header]"),
    ("groups.g.from = 2030-01-01T00:00:00Z", "a time in quotes", "write a time like"),
    ('groups.g.when = { field = "a", op = "=", value = 1 }', "when.op", "=="),
    ('groups.g.when = "a == 1"', "must be a table", "field = "),
])
def test_a_fault_is_named_with_its_line_and_its_fix(offline, line, problem, fix):
    text = f'[topics.a]\n{line}\n[topics.late]\nparent = "a"\nfanout_delay = "1m"\n'
    faults = offline("validate", "-", stdin=text.encode()).fails("1 fault").stderr.splitlines()
    assert faults[0].startswith("stdin:2:") and problem in faults[0] and fix in faults[1]

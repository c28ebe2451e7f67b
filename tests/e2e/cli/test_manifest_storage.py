"""Ceilings, cleanup, offload, encryption, standbys and remote children in a manifest."""

import pytest

STORAGE = """
[topics.log]
retention_bytes = "10GB"
when_full = "refuse"
cleanup = "acked"
segment_bytes = 65536
offload = { local_bytes = "1 MiB" }
read_only = true
encrypted = true

[topics.table]
partitions = 2
cleanup = "compact"
"""


def test_the_fields_are_made_and_exported(storage_site):
    site = storage_site
    assert site.apply(STORAGE) == ["create topic table", "create topic log"]
    assert site.get("topics/log").items() >= {
        "retention_bytes": 10**10, "when_full": "refuse", "cleanup": "acked",
        "segment_bytes": 65536, "offload": {"local_bytes": 1 << 20}, "read_only": True,
        "encrypted": True}.items()
    exported = site.export()
    assert "false" not in exported and site.changes(exported, "--prune") == []
    site.apply("[topics]", "--prune")
    site.apply(exported)
    assert site.export() == exported and site.get("topics/log")["encrypted"]


def test_what_is_left_out_stays_and_what_is_off_goes(storage_site):
    site = storage_site
    site.apply(STORAGE)
    assert site.apply("[topics.log]\n[topics.table]", "--prune") == []
    off = '[topics.log]\nretention_bytes = 0\noffload = false\nread_only = false\n'
    plan = site.run("plan", off).ok()
    assert plan.stderr == "" and [line.strip() for line in plan.lines[:7]] == [
        "update topic log", "- retention_bytes = 10000000000", "+ retention_bytes = 0",
        "- offload = { local_bytes = 1048576 }", "+ offload = false",
        "- read_only = true", "+ read_only = false"]
    assert site.apply(off + 'cleanup = "compact"') == ["update topic log"]


def test_an_export_keeps_what_overrides_a_namespace(storage_site):
    site = storage_site
    site.leat("namespace", "set", "n", "--retention-bytes=1GB", "--offload=0", "--read-only").ok()
    site.apply('[topics."n.follows"]\n[topics."n.own"]\n'
               'retention_bytes = 0\noffload = false\nread_only = false\n')
    assert site.apply('[topics."n.follows"]\ncleanup = "compact"') == ["update topic n.follows"]
    exported = site.export()
    site.apply("[topics]", "--prune")
    site.apply(exported)
    assert [[site.get(f"topics/{name}")[field]
             for field in ("retention_bytes", "offload", "read_only")]
            for name in ("n.follows", "n.own")] == [
        [10**9, {"local_bytes": 0}, True], [0, False, False]]


def test_a_clash_that_a_namespace_left_is_no_fault(site):
    site.apply('[topics."n.a"]\nretention_bytes = "1GB"')
    site.leat("namespace", "set", "n", "--cleanup=compact").ok()
    assert site.changes(site.export(), "--prune") == []


def test_what_the_server_would_refuse_is_a_fault(storage_site):
    site = storage_site
    site.apply(STORAGE)
    site.refuses("[topics.log]\nencrypted = false", "the topic is encrypted, and that is fixed")
    site.refuses("[topics.table]\nencrypted = true", "the topic is not encrypted")
    site.refuses("[topics.table]\npartitions = 3", "2:1: error: topics.table.partitions: a compac")
    site.refuses("[topics.table]\noffload.local_bytes = 1", "a compacted topic cannot have offload")
    site.refuses('[topics.log]\ncleanup = "compact"', "write retention_bytes = 0")
    site.refuses('[topics.log]\ncleanup = "compact"\nretention_bytes = 0', "write offload = false")


def test_compaction_ends_before_partitions_grow(site):
    site.apply('[topics.a]\npartitions = 1\ncleanup = "compact"')
    assert site.apply('[topics.a]\npartitions = 2\ncleanup = "delete"') == ["update topic a"] * 2
    assert site.apply('[topics.a]\npartitions = 3\ncleanup = "compact"') == ["update topic a"]


@pytest.mark.parametrize("lines, column, problem, fix", [
    ('retention_bytes = "1.5GB"', 1, "must be a whole size", '"10GB"'),
    ("retention_bytes = 1e9", 1, "must be a whole size", "without quotes"),
    ("retention_bytes = -1", 1, "must not be negative", "in range"),
    ('segment_bytes = "2GiB"', 1, "at most 1073741824", "in range"),
    ('when_full = "block"', 1, "drop_oldest or refuse", "in quotes"),
    ("cleanup = true", 1, "delete, acked or compact", "in quotes"),
    ('read_only = "true"', 1, "must be a boolean", "without quotes"),
    ("encrypted = 1", 1, "must be a boolean", "true or false"),
    ("offload = true", 1, "must be a table, or false", "local_bytes = "),
    ("offload = {}", 11, "needs the key local_bytes", "offload = false"),
    ("offload = { local_byte = 1 }", 13, "unknown key", 'did you mean "local_bytes"'),
    ("offload = { local_bytes = -2 }", 13, "out of range", "from 0"),
    ("local_bytes = 1", 1, "unknown key", "it belongs in offload"),
    ('remote = "west"', 1, "unknown key", "topic attach --remote"),
    ('retention_bytes = 1\ncleanup = "compact"', 1, "cannot have retention_bytes", "= 0"),
    ('offload.local_bytes = 0\ncleanup = "compact"', 1, "cannot have offload", "= false"),
])
def test_a_fault_is_named_with_its_place_and_its_fix(offline, lines, column, problem, fix):
    text = f"[topics.a]\n{lines}\n".encode()
    faults = offline("validate", "-", stdin=text).fails("1 fault").stderr.splitlines()
    assert faults[0].startswith(f"stdin:2:{column}:") and problem in faults[0] and fix in faults[1]


def beside_a_stub(scripted, text, *words):
    """Runs a command on a server whose topic `jobs` has a remote child, and which gets no write."""
    jobs = {"name": "jobs", "partitions": 3, "retention_ms": 7 * 86400000, "role": "parent"}
    stub = {"name": "jobs-west", "partitions": 0, "parent": "jobs", "remote": {"name": "west"}}
    scripted.answers = [(200, answer) for answer in (
        {"topics": [jobs, stub]}, jobs, {"groups": [{"name": "default"}]}, {"routes": []},
        {"mappings": {}})]
    result = scripted.leat(*words, stdin=text.encode())
    assert all(method == "GET" and "west" not in path for method, path, _ in scripted.calls())
    return result


def test_a_remote_child_is_neither_exported_nor_pruned(scripted):
    exported = beside_a_stub(scripted, "", "export").ok().stdout.decode()
    assert exported == '[topics.jobs]\npartitions = 3\nretention = "7d"\n'
    assert beside_a_stub(scripted, exported, "apply", "-", "--prune").ok().lines == ["no changes"]


@pytest.mark.parametrize("text, problem", [
    ("[topics]", 'would delete "jobs", which feeds the remote child "jobs-west"'),
    ("[topics.jobs]\n[topics.jobs-west]", "2:1: error: topics.jobs-west: the name is taken"),
    ("[topics.jobs]\n[topics.Jobs-West]", "the name is taken"),
    ('[topics.jobs]\nretention = "23h"', "too short for the remote child"),
    ('[topics.all]\n[topics.jobs]\nparent = "all"', "role conflict"),
])
def test_what_would_harm_a_remote_child_is_a_fault(scripted, text, problem):
    result = beside_a_stub(scripted, text, "apply", "-", "--prune", "--yes")
    assert problem in result.fails("1 fault").stderr

"""`publish` and `mapping`."""

import json
import re
from pathlib import Path

import pytest

MANUAL = Path(__file__).resolve().parents[3] / "docs" / "subjects.md"
THREE = "orders.$1.{{partition(3,1)}}"


@pytest.fixture
def server(own_server):
    """Mappings are the whole server's."""
    return own_server


def test_mapping_test_needs_no_server(offline):
    result = offline("mapping", "test", "orders.*", THREE, "orders.1", "orders.3", "other").ok()
    assert result.lines == ["orders.1.1", "orders.3.2", "other"]
    assert result.stderr == "other does not match orders.*, and stays as it is\n"


def test_the_manuals_table_of_functions_is_true(offline):
    rows = re.findall(r"^\| `[{$].* \| `(\S+)` \| `(\S+)` \|$", MANUAL.read_text(), re.M)
    assert len(rows) == 11
    destinations, results = (".".join(column) for column in zip(*rows))
    assert offline("mapping", "test", "in.*.*", destinations, "in.eu-west.7").lines == [results]


def test_mapping_test_names_what_is_wrong(offline):
    result = offline("mapping", "test", "a.*", "$2.{{rigt(1,1)}}.\x1b", "a.b").fails("invalid")
    first, second, third, _ = result.stderr.splitlines()
    assert '"$2"' in first and 'did you mean "right"?' in second and '"\\u001b"' in third
    offline("mapping", "test", "a.*", "$1", "a.*").fails('"a.*" is not a subject')
    offline("mapping", "test", "*", "{{split(1,-)}}", "x-y", "-").fails("gives no valid subject")
    offline("mapping", "test", "a", "b").fails("SUBJECT")


def test_ls_undoes_the_escapes_of_json(leat):
    leat("mapping", "set", stdin=json.dumps({'q"é.*': 'to"é.$1'}).encode()).ok()
    assert leat("mapping", "ls").ok().lines == ['q"é.* -> to"é.$1']
    leat("mapping", "set", stdin=b"{}").ok()


def test_what_ls_prints_set_reads(leat):
    assert (leat("mapping", "ls").ok().stdout, leat("mapping", "ls").stderr) == (b"",
                                                                                 "no mappings\n")
    rules = {"mappings": "m", "b.*": "c.$1"}
    windows = b"\xef\xbb\xbf" + json.dumps(rules, indent=1).replace("\n", "\r\n").encode()
    assert leat("mapping", "set", stdin=windows).ok().lines == ["set 2 mappings"]
    assert leat("mapping", "ls").ok().lines == ["b.* -> c.$1", "mappings -> m"]

    (leat.folder / "saved.json").write_bytes(leat("mapping", "ls", "--json").ok().stdout)
    assert leat("mapping", "set", "-", stdin=b"{}").ok().lines == ["set 0 mappings"]
    leat("mapping", "set", "saved.json").ok()
    assert leat("mapping", "ls", "--json").json() == {"mappings": rules}


def test_set_shows_every_fault_before_it_sends(offline):
    result = offline("mapping", "set", stdin=b'{"a": "$1", "b": "c", "d.>": "e"}')
    result.fails("nothing was changed")
    assert [line.split(":")[0] for line in result.stderr.splitlines()] == ["a", "d.>", "leat"]
    offline("mapping", "set", stdin=b'{"a": "b",\n}').fails("line 2, column 1")
    offline("mapping", "set").fails("not JSON")
    offline("mapping", "set", "missing.json").fails("cannot open missing.json")


def test_set_reports_uncovered_subjects_and_moving_keys(leat, client):
    client.create_topic("first", subjects=["orders.*.1"])
    rules = json.dumps({"orders.*": THREE}).encode()
    notes = "no topic claims orders.*.0\nno topic claims orders.*.2\n"
    assert leat("mapping", "set", stdin=rules).fails("http 409").stderr.startswith(notes)
    assert leat("mapping", "set", "--force", stdin=rules).ok().stderr == notes
    leat("publish", "orders.1", "x").ok()
    assert leat("mapping", "set", "--dry-run", stdin=b"{}").ok().lines == [
        "would set 0 mappings", "keys may move from first: 1 unacked"]
    assert leat("mapping", "ls").lines == [f"orders.* -> {THREE}"]


def test_publish_says_where_the_message_went(leat, client):
    topic = client.create_topic("all", partitions=1, subjects=["out.>"])
    leat("mapping", "set", stdin=b'{"in.>": "out.>"}').ok()
    result = leat("publish", "in.a/b?+é", "-H", "trace:7", stdin=b"text").ok()
    assert (result.stdout, result.stderr) == (b"", "accepted (4 bytes) as out.a/b?+é in all\n")
    leat("publish", "in.b", "more", "--key", "mine", "--count", "2").ok()
    messages = topic.take_many(3)
    assert [(m["key"], m["payload"]) for m in messages] == [("in.a/b?+é", "text"),
                                                            *2 * [("mine", "more")]]
    assert messages[0]["headers"] == {"trace": "7"}

    leat("publish", "nowhere", "x").fails("http 404")
    leat("publish", "in.*", "x").fails("is not a subject")
    leat("publish", "in.a", "x", "--partition", "0").fails("--partition")

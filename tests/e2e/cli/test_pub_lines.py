"""`pub --lines`, and the flags of `pub` for ids and schedules."""

import json
import os
import time

import pytest

NOT_CONFIRMED = (503, {"error": "the produce was not confirmed, and may or may not be stored"})
NO_LEADER = (503, {"error": "the partition has no leader; retry later"})


def stored(leat, topic):
    return leat("replay", topic.name, "--partition", "0", "--raw").ok().stdout.split(b"\n")[:-1]


def test_lines_keep_their_bytes_and_their_order(leat, topic):
    lines = [b'{"a": 1.0}', b"plain words", b' {"spaced":1} ', b"\xff\xfe", b"a\rb", b"12",
             *(b"line %d" % i for i in range(2500))]
    (leat.folder / "in").write_bytes(b"\n".join(lines))
    assert "accepted 2506 messages" in leat("pub", topic.name, "--lines", "in").ok().stderr
    messages = leat("peek", topic.name, "--limit", "3000", "--json").json()["messages"]
    assert [m["payload"] for m in messages[6:]] == [line.decode() for line in lines[6:]]
    assert leat("replay", topic.name, "--partition", "0", "--to", "6", "--raw").stdout == (
        b"\n".join(lines[:6]) + b"\n")


def test_crlf_a_byte_order_mark_and_blank_lines_are_no_part_of_a_message(leat, topic):
    text = b'\xef\xbb\xbf{"k":"a"}\r\n\r\n \t\n{"k":"b"}\r\n\xef\xbb\xbf{"k":"c"}\r'
    assert leat("pub", topic.name, "--lines", "--key-field", "k", "--json", stdin=text).json() == {
        "accepted": 3, "duplicates": 0, "resent": 0, "resume_from": None}
    assert stored(leat, topic) == [b'{"k":"a"}', b'{"k":"b"}', b'{"k":"c"}']


def test_a_whole_number_is_one_key_however_it_is_written(leat, topic):
    text = b"".join(b'{"k":%s}\n' % key for key in (b"70", b"70.00", b'"70"', b"7.50", b'"7.0"'))
    leat("pub", topic.name, "--lines", "--key-field", "k", stdin=text).ok()
    assert [m["key"] for m in topic.take_many(5)] == ["70", "70", "70", "7.50", "7.0"]


def test_keys_come_from_the_json(leat, topic):
    text = rb'{"a":[{"b":"caf\u00e9"}]}' b"\n" b'{"a":[{"b":12345678901234567890}]}\n'
    leat("pub", topic.name, "--lines", "--key-field", "a.0.b", "-H", "x:y", stdin=text).ok()
    leat("pub", topic.name, "--lines", "--key", "all", "-H", "x:y", stdin=b"one\n").ok()
    assert [(m["key"], m["headers"]) for m in topic.take_many(3)] == [
        (key, {"x": "y"}) for key in ("café", "12345678901234567890", "all")]


@pytest.mark.parametrize("line, words", [
    (b'{"j":1}', 'line 3 has no field "k"'),
    (b'{"k":null}', 'line 3 has null as "k"'),
    (b'{"k":""}', 'line 3 has "" as "k"'),
    (b'{"k":1,}', "line 3 is not JSON"),
    ('{"k":1}'.encode("utf-16-le"), "line 3 holds a zero byte, as UTF-16"),
    (b'{"k":1,"long":"' + b"x" * 100 + b'"}', "line 3: http 413"),
    (b'{"k":true}', 'line 3 has true as "k"'),
    (b'{"k":-1}', "line 3: http 400"),
    (b"x" * (9 << 20), "line 3 is over 8 MiB"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_line_is_named_and_all_before_it_are_stored(leat, client, line, words):
    topic = client.create_topic(partitions=1, max_message_bytes=100,
                                schema={"properties": {"k": {"minimum": 0}}})
    (leat.folder / "in").write_bytes(b'{"k":1}\n\n' + line + b'\n{"k":4}\n')
    command = ("pub", topic.name, "--lines", "in", "--key-field", "k")
    done = leat(*command, "--json").fails(words).fails("resume with --from-line 3")
    assert json.loads(done.stdout)["resume_from"] == 3
    assert stored(leat, topic) == [b'{"k":1}']
    (leat.folder / "in").write_bytes(b'{"k":1}\n\n{"k":3}\n{"k":4}\n')
    leat(*command, "--from-line", "3").ok()
    assert stored(leat, topic) == [b'{"k":1}', b'{"k":3}', b'{"k":4}']


@pytest.mark.parametrize("flags", [("--id", "run"), ("--id-field", "n")])
def test_lines_with_ids_are_stored_once(leat, topic, flags):
    leat("pub", topic.name, "--lines", *flags, stdin=b'{"n":1}\n{"n":2}\n').ok()
    again = leat("pub", topic.name, "--lines", *flags, stdin=b'{"n":1}\n{"n":2}\n{"n":3}\n')
    assert "2 were duplicates" in again.ok().stderr
    assert stored(leat, topic) == [b'{"n":1}', b'{"n":2}', b'{"n":3}']


def test_a_line_is_sent_without_waiting_for_the_next(leat, topic):
    os.mkfifo(leat.folder / "pipe")
    running = leat.start("pub", topic.name, "--lines", "pipe")
    with open(leat.folder / "pipe", "wb", buffering=0) as pipe:
        pipe.write(b"first\nsec")
        assert topic.take()["payload"] == "first"
        running.interrupt().fails("interrupted; resume with --from-line 2")


@pytest.mark.parametrize("failure, flags, resent", [
    (NO_LEADER, (), 0), ((429, {}), (), 0), (NOT_CONFIRMED, (), 2), ((None, None), (), 2),
    (NOT_CONFIRMED, ("--id", "run"), 0)])
def test_a_batch_is_sent_again_and_a_possible_double_is_told(scripted, failure, flags, resent):
    scripted.answers += [failure, NO_LEADER, (202, {"accepted": 2})]
    done = scripted.leat("pub", "jobs", "--lines", "--json", *flags, stdin=b"a\nb\n")
    assert (done.json()["accepted"], done.json()["resent"]) == (2, resent)
    assert ("lines 1 to 2 were sent again" in done.stderr) == bool(resent)


def test_retries_end(offline):
    done = offline("pub", "jobs", "--lines", "--retry-for", "200ms", stdin=b"a\n")
    assert done.fails("resume with --from-line 1").stderr.endswith("1\n")


def test_one_message_with_an_id_is_stored_once(leat, topic):
    assert leat("pub", topic.name, "a", "--id", "x", "--json").json() == {
        "partition": 0, "offset": 0, "duplicate": False}
    assert "as a duplicate" in leat("pub", topic.name, "b", "--id", "x").ok().stderr
    assert stored(leat, topic) == [b"a"]


@pytest.mark.parametrize("source", [("now",), ("--lines",)])
def test_a_message_can_be_scheduled(leat, topic, source):
    due = int(time.time()) + 7200
    stamp = time.strftime("%Y-%m-%dT%H:%M:%S+01:00", time.gmtime(due + 3600))
    leat("pub", topic.name, *source, "--deliver-at", stamp, stdin=b"now").ok()
    leat("pub", topic.name, *source, "--delay", "1h", stdin=b"now").ok()
    first, second = leat("peek", topic.name, "--json").json()["messages"]
    assert first["due_at_ms"] == due * 1000
    assert 3_500_000 < second["due_at_ms"] - second["timestamp_ms"] < 3_601_000
    topic.consume().expect(204)


@pytest.mark.parametrize("flags, words", [
    ("--key-field k", "--key-field needs --lines"),
    ("--lines --key a --key-field k", "give --key or --key-field, not both"),
    ("--lines --count 2", "give --lines or --count, not both"),
    ("--lines --key-field a[0]", "--key-field: a dotted path has no brackets"),
    ("--lines --id-field $.id", "--id-field is a path into each line's JSON"),
    ("--lines --deliver-at tomorrow", "want a time such as"),
    ("--lines missing", "cannot read missing"),
    ("--lines", "line 1 is the only one, but holds a CR"),
    ("--id=", "--id must be text"),
    ("--id a --count 2", "give --id or --count"),
])
def test_misuse_is_named_before_anything_is_sent(scripted, flags, words):
    scripted.leat("pub", "jobs", *flags.split(), stdin=b"a\rb\r").fails(words)
    assert scripted.requests == []

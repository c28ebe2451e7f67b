"""`pub`, `sub`, `replay` and `bench`."""

import os
import random
import re
import subprocess
import time

import pytest

from harness.client import payload_of
from harness.server import BINARY, clean_environment
from harness.waiting import PATIENCE_S, eventually

TIME = r"\d\d:\d\d:\d\d\.\d{3}"
LONG_LEASE_MS = 600000


def test_pub_sends_key_partition_and_headers(leat, client):
    topic = client.create_topic(partitions=3)
    result = leat("pub", "-k", "a&b=+ é", "--partition=2", "-H", "Trace: a:b", "-Hempty:",
                  topic.name, "--", "-x").ok()
    assert (result.stdout, result.stderr) == (b"", "accepted (2 bytes)\n")
    message = topic.take()
    assert (message["key"], message["partition"], message["payload"]) == ("a&b=+ é", 2, "-x")
    assert message["headers"] == {"trace": "a:b", "empty": ""}
    line, = leat("replay", topic.name, "--partition=2", "--headers").ok().lines
    assert ' headers={' in line and '"trace":"a:b"' in line


def test_pub_reads_a_file_or_what_follows_the_password(leat, topic):
    (leat.folder / "m").write_bytes(b"\xff\0\r\n")
    leat("pub", topic.name, "-f", "m").ok()
    leat("pub", topic.name, "-u", "a", "--password-stdin", stdin=b"secret\nrest\n").ok()
    assert [payload_of(m) for m in topic.drain()] == [b"\xff\0\r\n", b"rest\n"]


def test_pub_shows_the_servers_refusals(leat, topic):
    leat("pub", topic.name).fails("http 400: message required")
    leat("pub", topic.name, stdin=b"x" * (2 << 20)).fails("http 413: request body too large")
    assert topic.stored() == 0


def test_pub_keeps_under_its_rate(leat, topic):
    start = time.monotonic()
    result = leat("pub", topic.name, "m", "--count=6", "--rate=20").ok()
    assert time.monotonic() - start >= 0.25
    assert re.fullmatch(r"accepted 6 messages in \S+ \(\d+ msg/s\)\n", result.stderr)
    assert topic.stored() == 6


def test_an_interrupted_pub_counts_what_was_stored(leat, topic):
    pub = leat.start("pub", topic.name, "m", "--count=1000000000")
    eventually(lambda: topic.stored() > 1, "the first messages")
    assert pub.interrupt().fails("interrupted").stderr.startswith(f"accepted {topic.stored()} ")


def test_payloads_keep_their_bytes(leat, topic):
    payloads = [b' {"n": 1e999, "m": 123456789012345678901234567890}\r\n', b"a\\n \"b\"\x1b\n",
                b'"42"', b"\xef\xbb\xbf{}", b"\0", b"[" * 9997 + b"]" * 9997,
                b"[" * 9998 + b"]" * 9998, random.Random(1).randbytes(1 << 20)]
    for payload in payloads:
        leat("pub", topic.name, stdin=payload).ok()
    replayed = leat("replay", topic.name, "--partition=0", "--raw").ok().stdout
    assert replayed == b"".join(payload + b"\n" for payload in payloads)


def test_sub_prints_safely_and_acks(leat, client):
    topic = client.create_topic(partitions=1, max_in_flight_per_partition=1,
                                visibility_timeout_ms=LONG_LEASE_MS)
    topic.put('{"a": 1}', key="k\x1b")
    topic.put("two\nlines", b"\xff\x00")
    result = leat.start("sub", topic.name).await_lines(3).interrupt().ok()
    assert [re.sub(TIME, "T", line) for line in result.lines] == [
        '[p0 @0] key=k\\u001b T {"a": 1}', "[p0 @1] T two\\nlines",
        "[p0 @2] T ff00 (binary, 2 bytes)"]
    assert result.stderr == "3 message(s)\n"
    topic.put("next")
    assert topic.take()["payload"] == "next"  # The cap of one lease shows that none is left.


def test_sub_without_acks_gets_a_message_again(leat, client):
    topic = client.create_topic(partitions=2, visibility_timeout_ms=200)
    topic.put("other", partition=0)
    topic.put("m", partition=1)
    sub = leat.start("sub", topic.name, "--no-ack", "--raw", "--partition=1")
    assert set(sub.await_lines(2).interrupt().ok().lines) == {"m"}


@pytest.mark.parametrize("stdout", ["a closed pipe", "a full disk"])
def test_sub_gives_back_what_it_could_not_print(leat, client, stdout):
    topic = client.create_topic(partitions=1, visibility_timeout_ms=LONG_LEASE_MS)
    topic.put("m")
    if stdout == "a closed pipe":
        reader, writer = os.pipe()
        os.close(reader)
        assert leat.start("sub", topic.name, stdout=writer).wait().ok().stderr == ""
    else:
        writer = os.open("/dev/full", os.O_WRONLY)
        leat.start("sub", topic.name, stdout=writer).wait().fails("No space left")
    os.close(writer)
    assert topic.take()["delivery_count"] == 2


def test_a_closed_stdout_is_not_mistaken_for_a_reader(server, client):
    topic = client.create_topic(partitions=1, visibility_timeout_ms=LONG_LEASE_MS)
    topic.put("m")
    command = ["sh", "-c", 'exec "$@" <&- >&-', "sh", BINARY, "-s", server.url, "sub", topic.name]
    done = subprocess.run(command, env=clean_environment(), capture_output=True, timeout=PATIENCE_S)
    assert done.stderr == b"leat: cannot write to stdout: Bad file descriptor\n"
    assert topic.take()["delivery_count"] == 2


def test_an_interrupt_in_a_blocked_print_does_not_ack(leat, client):
    topic = client.create_topic(partitions=1, visibility_timeout_ms=LONG_LEASE_MS)
    topic.put("x" * (1 << 20))
    reader, writer = os.pipe()
    sub = leat.start("sub", topic.name, "--raw", stdout=writer)
    os.close(writer)
    assert os.read(reader, 1) == b"x"
    assert sub.interrupt().ok().stderr == "0 message(s)\n"
    os.close(reader)
    assert topic.take()["delivery_count"] == 2


def test_sub_outlasts_a_restart(offline, own_server):
    offline.url = own_server.url
    own_server.args = ["--addr", own_server.address]
    topic = own_server.client().create_topic(partitions=1)
    own_server.kill()
    sub = offline.start("sub", topic.name, "--raw").await_note("retrying: cannot connect")
    own_server.start()
    topic.put("m")
    assert sub.await_lines(1).interrupt().ok().lines == ["m"]


@pytest.mark.parametrize("words", [["sub"], ["sub", "--peek"], ["replay", "--partition=0"],
                                   ["bench"]])
def test_a_missing_topic_is_no_reason_to_wait(leat, words):
    leat(*words, "no-such-topic").fails("http 404: topic not found")


def test_peek_follows_new_messages_and_new_partitions(leat, topic):
    topic.put("old")
    peek = leat.start("sub", topic.name, "--peek", "--raw").await_note("peeking")
    topic.put_batch(list(range(300)))
    peek.await_lines(300)
    topic.patch({"partitions": 2}).expect(200)
    topic.put("wider", partition=1)
    assert peek.await_lines(301).interrupt().ok().lines == [*map(str, range(300)), "wider"]
    assert [m["delivery_count"] for m in topic.drain()] == [1] * 302


def test_peek_from_an_offset(leat, client):
    topic = client.create_topic(partitions=2)
    topic.put("x", "y", partition=0)
    topic.put("a", "b", "c", partition=1)
    peek = leat.start("sub", topic.name, "--peek", "--raw", "--partition=1", "--from=1")
    assert peek.await_lines(2).interrupt().ok().lines == ["b", "c"]
    leat("sub", topic.name, "--peek", "--partition=2").fails("partition 2 is out of range")


@pytest.mark.parametrize("words, start, end", [
    ([], 0, 5), (["--from=1", "--to=3"], 1, 3), (["--from=3", "--to=99"], 3, 5),
    (["--from=9"], 9, 9),
])
def test_replay_ranges(leat, topic, words, start, end):
    topic.put_batch(list(range(5)))
    topic.drain()
    result = leat("replay", topic.name, "--partition", "0", "--raw", *words).ok()
    assert result.lines == [str(offset) for offset in range(start, end)]
    assert result.stderr == f"{end - start} message(s) replayed from p0 [{start}, {end})\n"


def test_bench_produces_and_consumes_exactly_its_count(leat, client):
    topic = client.create_topic()
    leat("bench", topic.name, "--count=5", "--size=10").ok()
    result = leat("bench", topic.name, "--count=200", "--size=10", "--workers=16", "--consume").ok()
    produce, latency, consume = result.stderr.splitlines()
    assert produce.startswith("produce: 200 ok, 0 failed in ")
    assert re.fullmatch(r"latency: p50 \S+, p95 \S+, p99 \S+", latency)
    assert consume.startswith("consume: 200 ok, 0 failed in ")
    assert topic.stored() == 205
    assert [len(payload_of(m)) for m in topic.drain()] == [10] * 5

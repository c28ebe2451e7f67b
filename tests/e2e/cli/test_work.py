"""`work`, with shell scripts as its programs."""

import json
import resource
import signal

import pytest

from harness.waiting import eventually

AWAIT_GO = "touch started-$LEAT_OFFSET; until [ -e go ]; do sleep 0.02; done; cat >>done"


def drain(leat, topic, script, *flags):
    return leat("work", topic.name, "--until-empty", *flags, "--", "sh", "-c", script).ok()


def start(leat, topic, *flags, jobs=1):
    running = leat.start("work", topic.name, *flags, "--", "sh", "-c", AWAIT_GO)
    eventually(lambda: len(list(leat.folder.glob("started-*"))) == jobs, "the programs to start")
    return running


def lag(leat, topic):
    return leat("lag", topic.name, "--json").json()["groups"][0]


def test_the_program_gets_the_payload_and_the_facts(leat, topic):
    payload = bytes(range(256)) * 1000
    topic.produce(payload, {"X-Leat-Header-Trace-Id": "a b"}, key="$(k) é").expect(202)
    done = drain(leat, topic, "cat >payload; env | grep ^LEAT_")
    assert (leat.folder / "payload").read_bytes() == payload
    assert dict(line.split("=", 1) for line in done.lines).items() >= {
        "LEAT_TOPIC": topic.name, "LEAT_GROUP": "default", "LEAT_PARTITION": "0",
        "LEAT_OFFSET": "0", "LEAT_KEY": "$(k) é", "LEAT_DELIVERY_COUNT": "1",
        "LEAT_HEADER_TRACE_ID": "a b", "LEAT_HEADERS": '{"trace-id":"a b"}'}.items()
    assert "1 run(s) succeeded, 0 failed" in done.stderr and lag(leat, topic)["unacked"] == 0


def test_a_key_too_long_for_a_variable_is_left_out(leat, topic):
    topic.produce_batch([{"payload": 1, "key": "k" * size}
                         for size in (49_152, 65_536, 100_000, 200_000)]).expect(202)
    done = drain(leat, topic, "echo ${#LEAT_KEY} ${#LEAT_KEY_BASE64}")
    assert done.lines == ["49152 65536", "65536 0", "0 0", "0 0"]


def test_an_environment_too_large_fails_only_its_job(leat, client):
    dead = client.create_topic()
    topic = client.create_topic(partitions=1, dead_letter={"topic": dead.name, "max_deliveries": 1})
    running = leat.start("work", topic.name, "--json", "--", "true", env={"PAD": "x" * 30_000})
    topic.put(0)
    running.await_lines(1)  # Until its exec has ended, the kernel would put the old limit back.
    # An environment may take a quarter of the stack.
    resource.prlimit(running.process.pid, resource.RLIMIT_STACK, (512 * 1024,) * 2)
    topic.produce_batch([{"payload": 1, "key": "k" * 49_000}, {"payload": 2}]).expect(202)
    assert "do not fit in the program's environment" in dead.take()["headers"]["leat-dead-reason"]
    runs = running.await_lines(3).interrupt().ok().lines
    assert [json.loads(run)["ok"] for run in runs] == [True, False, True]


def test_no_header_passes_for_another(leat, client):
    dead = client.create_topic()
    topic = client.create_topic(dead_letter={"topic": dead.name})
    names = ["leat_dead_topic", "leat.x", "a_b", "a-b", "a.b", "c_d", "c.d", "e_f", "leather"]
    topic.produce("x", {f"X-Leat-Header-{name}": name for name in names}).expect(202)
    topic.ack(topic.take(), dead="true").expect(204)
    eventually(dead.stored, "the dead letter")
    seen = drain(leat, dead, "env | sed -n s/^LEAT_HEADER_//p").lines
    assert f"LEAT_DEAD_TOPIC={topic.name}" in seen
    assert sorted(line for line in seen if not line.startswith("LEAT_DEAD_")) == [
        "A_B=a-b", "E_F=e_f", "LEATHER=leather"]


def test_no_shell_reads_the_words(leat, topic):
    topic.put("x")
    done = leat("work", topic.name, "--until-empty", "--", "echo", "$HOME;", "--json")
    assert done.ok().lines == ["$HOME; --json"]


@pytest.mark.parametrize("script, reason", [
    (r"printf 'first\nthe cause\r\n\n' >&2; exit 1", "the cause"),
    (r"printf 'x\377%0300d' 0 >&2; exit 1", "x\ufffd" + "0" * 252),
    ("exit 3", "exit status 3"),
    ("kill -9 $$", "killed by signal 9")], ids=["line", "long", "status", "signal"])
def test_a_failure_is_nacked_with_its_reason(leat, client, script, reason):
    dead = client.create_topic()
    topic = client.create_topic(retry={"initial_ms": 20},
                                dead_letter={"topic": dead.name, "max_deliveries": 2})
    topic.put("x")
    runs = [json.loads(line) for line in drain(leat, topic, script, "--json").lines]
    assert [(run["delivery_count"], run["ok"], run["reason"]) for run in runs] == [
        (1, False, reason), (2, False, reason)]
    assert dead.take()["headers"]["leat-dead-reason"] == reason


def test_a_lease_lasts_while_the_program_runs(leat, topic):
    topic.put("x")
    running = start(leat, topic, "--visibility", "900ms", "--until-empty")
    topic.consume(wait="1500ms").expect(204)
    (leat.folder / "go").touch()
    assert "1 run(s) succeeded" in running.wait().ok().stderr


def test_sigterm_finishes_what_runs_and_takes_no_more(leat, topic):
    topic.put(*"abcde")
    running = start(leat, topic, "--concurrency", "3", jobs=3)
    running.process.send_signal(signal.SIGTERM)
    running.await_note("finishing 3 job(s)")
    (leat.folder / "go").touch()
    running.wait().ok()
    assert sorted((leat.folder / "done").read_text()) == list("abc")
    assert [(m["payload"], m["delivery_count"]) for m in topic.take_many(2)] == [("d", 1), ("e", 1)]
    assert lag(leat, topic)["unacked"] == 2


def test_a_second_signal_stops_the_program_and_gives_its_message_back(leat, topic):
    topic.put("x")
    running = start(leat, topic)
    running.process.send_signal(signal.SIGTERM)
    running.await_note("finishing 1 job(s)").interrupt().ok()
    assert topic.take()["delivery_count"] == 2


def start_with(number, disposition, leat, topic):
    before = signal.signal(number, disposition)
    try:
        return start(leat, topic)
    finally:
        signal.signal(number, before)


def test_hangups_let_the_program_finish(leat, topic):
    topic.put("x")
    running = start_with(signal.SIGHUP, signal.SIG_DFL, leat, topic)
    try:
        running.process.send_signal(signal.SIGHUP)
        running.await_note("finishing 1 job(s)").process.send_signal(signal.SIGHUP)
    finally:
        (leat.folder / "go").touch()
    assert "1 run(s) succeeded" in running.wait().ok().stderr and lag(leat, topic)["unacked"] == 0


def test_under_nohup_a_hangup_does_nothing(leat, topic):
    topic.put("x", "y")
    running = start_with(signal.SIGHUP, signal.SIG_IGN, leat, topic)
    running.process.send_signal(signal.SIGHUP)
    (leat.folder / "go").touch()
    eventually(lambda: lag(leat, topic)["unacked"] == 0, "both jobs")


def test_sigquit_kills_the_program_and_gives_its_message_back(leat, topic):
    topic.put("x")
    running = start_with(signal.SIGQUIT, signal.SIG_DFL, leat, topic)
    try:
        running.process.send_signal(signal.SIGQUIT)
        assert "killed by signal 9" in running.wait().ok().stderr
    finally:
        (leat.folder / "go").touch()
    assert topic.take()["delivery_count"] == 2


def test_a_restart_of_the_server_does_not_run_a_job_twice(offline, own_server):
    own_server.listen, offline.url = own_server.address, own_server.url
    topic = own_server.client().create_topic(partitions=1)
    topic.put("x")
    running = start(offline, topic, "--until-empty")
    own_server.kill()
    (offline.folder / "go").touch()
    own_server.start()
    assert "1 run(s) succeeded" in running.wait().ok().stderr
    assert (offline.folder / "done").read_text() == "x" and lag(offline, topic)["unacked"] == 0


def test_it_works_for_a_group(leat, topic):
    topic.put_group("audit").expect(201)
    topic.put("x")
    assert drain(leat, topic, "echo $LEAT_GROUP", "--group", "audit").lines == ["audit"]
    assert topic.take()["delivery_count"] == 1
    leat("work", topic.name, "--group", "nobody", "--", "true").fails("http 404")


@pytest.mark.parametrize("program, words", [
    ("no-such-program", "it is not in PATH"), ("echo hi", "there is no shell"),
    ("./plain", "Permission denied")])
def test_a_program_that_cannot_run_costs_no_delivery(leat, topic, program, words):
    (leat.folder / "plain").touch()
    topic.put("x")
    leat("work", topic.name, "--", program).fails(words)
    assert topic.take()["delivery_count"] == 1


def test_a_script_with_crlf_stops_the_worker_at_its_first_message(leat, topic):
    (leat.folder / "script").write_bytes(b"#!/bin/sh\r\ntrue\r\n")
    (leat.folder / "script").chmod(0o755)
    topic.put("x", "y")
    leat("work", topic.name, "--", "./script").fails("must not end in CRLF")
    assert sorted(m["delivery_count"] for m in topic.take_many(2)) == [1, 2]

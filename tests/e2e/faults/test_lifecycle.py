"""Starts that must be refused, and the graceful stop."""

import fcntl
import resource
import signal
import struct
from pathlib import Path

import pytest

from harness.client import Client
from harness.files import JOURNALS, SEGMENTS, fingerprint, set_format_version
from harness.polls import waiting_polls
from harness.raw import RawConnection, encode_head, encode_request
from harness.waiting import eventually


@pytest.fixture
def used_server(own_server):
    """A stopped server, with a message in the topic "jobs"."""
    own_server.client().create_topic("jobs").put("kept")
    own_server.client().create_topic("indexed").put("x" * 100_000)
    own_server.restart()
    own_server.stop()
    return own_server


def test_security_is_on_by_default(new_server):
    server = new_server(env={"LEAT_SECURITY_ENABLED": None}).start()
    server.client().get("/v1/topics").expect(401)


def test_a_port_in_use_is_named(own_server, new_server):
    assert own_server.address in new_server(args=["--addr", own_server.address]).refusal()


def test_a_data_directory_that_is_a_file_is_named(new_server):
    server = new_server()
    server.data_dir.write_text("precious")
    assert str(server.data_dir) in server.refusal()
    assert server.data_dir.read_text() == "precious"


def test_a_second_process_on_one_directory(own_server, new_server):
    topic = own_server.client().create_topic()
    topic.put("kept")
    own_server.restart()
    own_server.process.send_signal(signal.SIGSTOP)  # So that any change is the second's.
    try:
        before = fingerprint(own_server.data_dir)
        assert str(own_server.data_dir) in new_server(data_dir=own_server.data_dir).refusal()
        assert fingerprint(own_server.data_dir) == before
    finally:
        own_server.process.send_signal(signal.SIGCONT)
    assert topic.take()["payload"] == "kept"


def test_a_start_waits_for_a_write_that_outlives_its_process(new_server, journal_io):
    server = new_server(env=journal_io).start()
    topic = server.client().create_topic()
    topic.put("kept")
    with min(server.data_dir.glob(JOURNALS)).open("rb") as journal:
        with pytest.raises(BlockingIOError):
            fcntl.flock(journal, fcntl.LOCK_EX | fcntl.LOCK_NB)
        server.kill()
        fcntl.flock(journal, fcntl.LOCK_EX)  # As the kernel holds it for a write on a slow disk.
        before = fingerprint(server.data_dir / "journal")
        server.launch()
        eventually(lambda: f"-> FLOCK ADVISORY WRITE {server.pid} " in
                   " ".join(Path("/proc/locks").read_text().split()), "the server to wait")
        assert fingerprint(server.data_dir / "journal") == before
    server.await_listening().await_ready()
    assert "waiting for the last write" in server.log()
    assert topic.take()["payload"] == "kept"


def test_every_file_starts_with_magic_and_version(used_server):
    magics = set()
    for pattern in ["node", JOURNALS, "checkpoints/*", "metastore/log", SEGMENTS, "*/*/*.index"]:
        [(magic, version)] = {struct.unpack_from("<8sI", path.read_bytes())
                              for path in used_server.data_dir.glob(pattern)}
        assert version == 1 and magic not in magics, pattern
        magics.add(magic)


@pytest.mark.parametrize("pattern", ["node", JOURNALS, "checkpoints/a", "checkpoints/b",
                                     "metastore/log"])
def test_a_newer_format_is_refused_by_name(used_server, pattern):
    paths = list(used_server.data_dir.glob(pattern))
    for path in paths:
        set_format_version(path, 77)
    before = fingerprint(used_server.data_dir)
    said = used_server.refusal()
    assert any(str(path.relative_to(used_server.data_dir)) in said for path in paths), said
    assert "version 77" in said or "format 77" in said
    assert fingerprint(used_server.data_dir) == before

    for path in paths:
        set_format_version(path, 1)
    assert used_server.start().client().topic("jobs").take()["payload"] == "kept"


@pytest.mark.parametrize("stop_signal", [signal.SIGTERM, signal.SIGINT], ids=["TERM", "INT"])
def test_a_stop_answers_waiting_polls(new_server, stop_signal):
    server = new_server().start()
    topic = server.client().create_topic()
    with waiting_polls(server, topic, count=10, query="wait=10s") as polls:
        server.process.send_signal(stop_signal)
        assert [poll.response().status for poll in polls] == [204] * 10
        for poll in polls:
            poll.close()
        assert server.wait() == 0


def test_a_stop_lets_a_running_request_finish(new_server):
    server = new_server(env={"LEAT_HTTP_METRICS_ADDR": "127.0.0.1:0",
                             "LEAT_HTTP_SHUTDOWN_GRACE": "5m"}).start()
    topic = server.client().create_topic()
    probes = Client(server.listening_address("metrics"))
    head = encode_head("POST", f"{topic.path}/produce",
                       ["Content-Length: 4", "Expect: 100-continue"])
    with RawConnection(server.address) as running:
        running.send(head).response().expect(100)
        server.process.terminate()
        eventually(lambda: probes.get("/healthz").status == 503, "the stop to begin")
        assert probes.get("/healthz").json() == {"status": "shutting down"}
        assert probes.get("/readyz").expect(503).error
        running.send(b"late").response().expect(202)
    assert server.wait() == 0
    probes.close()
    server.start()
    assert topic.take()["payload"] == "late"


def test_a_stop_does_not_wait_for_idle_connections(new_server):
    server = new_server(env={"LEAT_HTTP_SHUTDOWN_GRACE": "5m"}).start()
    with RawConnection(server.address) as used, RawConnection(server.address):
        used.send(encode_request("GET", "/healthz")).response().expect(200)
        server.stop()
        assert used.read_to_end() == b""


def test_a_stop_waits_no_longer_than_its_grace(new_server):
    server = new_server(env={"LEAT_HTTP_SHUTDOWN_GRACE": "300ms", "LEAT_HTTP_READ_TIMEOUT": "5m",
                             "LEAT_HTTP_MAX_CONSUME_WAIT": "300ms"}).start()
    head = encode_head("POST", "/v1/topics", ["Content-Length: 4", "Expect: 100-continue"])
    with RawConnection(server.address) as stalled:
        stalled.send(head).response().expect(100)
        server.stop()


@pytest.mark.parametrize("query", ["", "partition=0&offset=0"], ids=["consume", "replay"])
def test_a_read_after_the_disk_failed_does_not_hold_up_the_exit(own_server, query):
    topic = own_server.client().create_topic(partitions=1)
    topic.put("cold")
    own_server.restart()
    head = encode_head("GET", f"{topic.path}/consume?{query}",
                       ["Content-Length: 1", "Expect: 100-continue"])
    with RawConnection(own_server.address) as late:
        late.send(head).response().expect(100)
        resource.prlimit(own_server.pid, resource.RLIMIT_FSIZE, (4096, 4096))
        topic.produce("unpromised").expect(500)
        late.send(b"x")
        assert b" 200 " not in late.read_to_end()
    assert own_server.wait() == 1

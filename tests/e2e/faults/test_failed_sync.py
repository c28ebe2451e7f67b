"""A sync that fails, through libfiu: no promise is made, and the node stops."""

import errno
import http.client
import subprocess

import pytest

from harness.files import JOURNALS
from harness.system import require_preloading, require_program
from harness.waiting import PATIENCE_S, eventually


@pytest.fixture
def server(new_server):
    require_preloading()
    require_program("fiu-run")
    # A sync through io_uring is no library call, so libfiu would not see it.
    server = new_server(env={"LEAT_STORAGE_JOURNAL_IO": "thread"})
    server.wrapper = ["fiu-run", "-x", "-f", server.folder / "fiu"]
    server.start()
    server.wrapper = []
    # Or the sync of one of those could take a failure that is meant for a request.
    eventually(lambda: len(list(server.data_dir.glob(JOURNALS))) == 3, "two spare journal files")
    return server


def fail_syncs(server, options=""):
    command = f"enable name=posix/io/sync/fdatasync,failinfo={errno.EIO}{options}"
    result = subprocess.run(["fiu-ctrl", "-f", server.folder / "fiu", "-c", command,
                             str(server.pid)], capture_output=True, check=True, timeout=PATIENCE_S)
    assert result.stdout == b""


def assert_stops_without_promising(server, request):
    try:
        assert request().status >= 500
    except (ConnectionError, http.client.HTTPException):
        pass
    assert server.wait() == 1
    errors = [str(event) for event in server.events() if event["level"].lower() == "error"]
    assert any("sync" in line and "Input/output error" in line for line in errors), server.log()


# A sync that fails once would succeed if it were tried again, although the data is lost.
@pytest.mark.parametrize("options", ["", ",onetime"], ids=["always", "once"])
def test_a_failed_sync_of_a_message(server, topic, options):
    topic.put("before")
    fail_syncs(server, options)
    assert_stops_without_promising(server, lambda: topic.produce("unpromised"))
    server.start()
    topic.put("after")
    assert [message["payload"] for message in topic.drain()] in (
        ["before", "after"], ["before", "unpromised", "after"])


def test_a_failed_sync_of_the_metadata(server, client, topic):
    fail_syncs(server)
    assert_stops_without_promising(server, lambda: client.post("/v1/topics", {"name": "new"}))
    server.start()
    assert topic.name in client.topic_names()

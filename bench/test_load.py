"""The read-back check passes what is whole, and fails each way in which it can be wrong.

Run as: LEAT_BUILD=build /usr/bin/python3 -m pytest bench
"""

import os
import socket
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import BenchError, load
from harness.servers import FIRST_TOPIC, HOST, Leat, Redis, Server, running

BUILD = Path(os.environ.get("LEAT_BUILD", Path(__file__).parents[1] / "build")).resolve()


@pytest.fixture(params=[Leat(), Redis()], ids=str)
def server(request: pytest.FixtureRequest, tmp_path: Path) -> Iterator[Server]:
    """Holds messages 0 to 2499, which take three batches to read back."""
    with running(request.param, BUILD, tmp_path) as started:
        load.run(started, "create")
        load.run(started, "produce", messages=2400, batch=100)
        load.run(started, "produce", messages=100, first=2400)
        yield started


def produce_by_hand(server: Server, payload: str) -> None:
    if server.broker.protocol == "redis":
        request = f"XADD {FIRST_TOPIC} * m '{payload}'\r\n"
    else:
        request = (f"POST /v1/topics/{FIRST_TOPIC}/produce HTTP/1.1\r\nHost: localhost\r\n"
                   f"Content-Length: {len(payload)}\r\n\r\n{payload}")
    with socket.create_connection((HOST, server.port)) as connection:
        connection.sendall(request.encode())
        assert connection.recv(4096).startswith((b"$", b"HTTP/1.1 202"))


@pytest.mark.parametrize("workload", ["check", "consume"])
class TestReadBack:
    def test_whole(self, server: Server, workload: str) -> None:
        assert load.run(server, workload, messages=2500)["messages"] == 2500

    def test_missing(self, server: Server, workload: str) -> None:
        load.run(server, "produce", messages=1, first=2501)
        with pytest.raises(BenchError, match="1 of 2502 messages missing, the first is 2500"):
            load.run(server, workload, messages=2502)

    def test_twice(self, server: Server, workload: str) -> None:
        load.run(server, "produce", messages=1, first=7)
        with pytest.raises(BenchError, match="message 7 came back twice"):
            load.run(server, workload, messages=2500)

    def test_never_sent(self, server: Server, workload: str) -> None:
        with pytest.raises(BenchError, match="message 2499 came back, but was never sent"):
            load.run(server, workload, messages=2499)

    def test_damaged(self, server: Server, workload: str) -> None:
        text = 4 * "The quick brown fox jumps over the lazy dog. " + "abcdefghijklmnopqrstuv"
        whole = f'{{"number":"0000002500","text":"{text}","again":"0000002500"}}'
        produce_by_hand(server, whole)
        assert load.run(server, workload, messages=2501)["messages"] == 2501
        produce_by_hand(server, whole.replace("fox", "fix", 1))
        with pytest.raises(BenchError, match="damaged"):
            load.run(server, workload, messages=2501, connections=1, batch=1000)


def test_a_refusal_fails_the_run(server: Server) -> None:
    with pytest.raises(BenchError, match="unexpected reply: (HTTP/1.1 409|-BUSYGROUP)"):
        load.run(server, "create")

"""scripts/cluster.sh, which runs three nodes on one machine."""

import os
import signal
import socket
import subprocess
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from harness.client import Client
from harness.cluster import PatientClient, until_not
from harness.cluster_topics import LONG_LEASES, fill, take_payloads
from harness.server import BINARY, assert_no_sanitizer_report, clean_environment
from harness.waiting import PATIENCE_S, eventually

ROOT = Path(__file__).resolve().parents[3]
API_STEPS = 0, 10, 20


def are_free(first_port):
    """Whether nothing listens on any port that the script would use."""
    def is_free(port):
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                return False
            return True
    return all(is_free(first_port + step + extra) for step in API_STEPS for extra in (0, 1))


def is_ready(address):
    with closing(Client(address)) as client, suppress(ConnectionError):
        return client.get("/readyz").status == 200


@contextmanager
def running_script(folder, port):
    """Gives a client of each node. At the end, SIGTERM to the script alone must stop all."""
    env = {**clean_environment(), "PORT": str(port), "DATA": str(folder / "data"),
           "LEAT_BINARY": str(BINARY)}
    output = folder / "output"
    with output.open("wb") as log:
        script = subprocess.Popen(["sh", "scripts/cluster.sh"], cwd=ROOT, env=env, stdout=log,
                                  stderr=log, stdin=subprocess.DEVNULL, start_new_session=True)
    try:
        addresses = [f"127.0.0.1:{port + step}" for step in API_STEPS]
        eventually(lambda: script.poll() is not None or all(map(is_ready, addresses)), "the nodes")
        assert script.poll() is None
        with ExitStack() as clients:
            yield [clients.enter_context(closing(PatientClient(address))) for address in addresses]
        script.terminate()
        script.wait(PATIENCE_S)
        eventually(lambda: are_free(port), "the nodes to stop")
    finally:
        with suppress(ProcessLookupError):
            os.killpg(script.pid, signal.SIGKILL)
        script.wait()
        said = "".join(path.read_text(errors="replace")
                       for path in [output, *sorted(folder.rglob("*.log"))])
        print(said[-12000:])
    assert_no_sanitizer_report(said)


def test_it_runs_three_nodes_that_keep_their_data_until_the_next_run(tmp_path):
    port = next(filter(are_free, range(10000 + os.getpid() % 300 * 30, 20000, 30)))
    with running_script(tmp_path, port) as clients:
        urls = {f"http://{client.address}" for client in clients}
        eventually(lambda: urls == {node["url"] for node in clients[0].get("/v1/cluster/nodes")
                                    .expect(200).json()["nodes"]}, "three members")
        topic = clients[0].create_topic(partitions=3, **LONG_LEASES)
        assert len({partition["owner_node"] for partition in topic.stats()}) == 3
        payloads = fill(topic, 2)

    with running_script(tmp_path, port) as clients:
        topic = clients[2].topic(topic.name)
        until_not(404, topic.get).expect(200)
        assert take_payloads(topic, len(payloads)) == payloads

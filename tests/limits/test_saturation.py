"""Limits on what waits in a node: for a check, for an owner, or for its turn to connect."""

import resource
import select
import subprocess
from contextlib import ExitStack

import pytest
from caps import GIB, MIB, assert_serving, cap, quickly
from harness.cluster import Cluster
from harness.raw import RawConnection, encode_request
from harness.replicas import replicated_topic
from harness.scratch import scratch_folders
from harness.server import BINARY
from harness.system import open_sockets, resident_bytes
from harness.waiting import eventually

CONNECTIONS_MAX = 65_536
CONNECTIONS_OVER = 2000
SPARE_FILES = 1000
# So that the budget for bodies is not what refuses.
ANY_BODIES = {"LEAT_HTTP_MAX_BATCH_BODY_BYTES_IN_FLIGHT": 0}


def send_each(stack, server, request, count):
    return [stack.enter_context(RawConnection(server.address)).send(request) for _ in range(count)]


def is_answered(connection):
    poll = select.poll()
    poll.register(connection.socket, select.POLLIN)
    return bool(poll.poll(0))


def test_128_mib_wait_for_a_schema_check(start_server):
    server = start_server(ANY_BODIES, memory_bytes=2 * GIB)
    branches = [{"pattern": f"^[a-z]*{number}?$"} for number in range(3)]
    topic = server.client().create_topic(partitions=1, max_message_bytes=16 * MIB,
                                         schema={"allOf": branches})
    request = encode_request("POST", f"{topic.path}/produce", b'"%s"' % (b"x" * (8 * MIB - 2)))

    def produce_at_once(count):
        with ExitStack() as stack:
            pipes = send_each(stack, server, request[:-1], count)
            for pipe in pipes:
                pipe.wait_until_read()
            for pipe in pipes:
                pipe.send(request[-1:])
            return [pipe.response() for pipe in pipes]

    def count_refused(answers):
        assert {answer.status for answer in answers} <= {202, 503}, answers
        return sum(b"128 MiB of payloads wait" in answer.body for answer in answers)

    under, over = produce_at_once(16), produce_at_once(64)
    assert count_refused(under) == 0
    assert 32 <= count_refused(over) < 48
    assert topic.stored() == sum(answer.status == 202 for answer in under + over)
    assert_serving(server)


@pytest.fixture
def cluster(request, tmp_path_factory):
    with scratch_folders(request, tmp_path_factory, "cluster") as folder:
        with Cluster(folder(), 3, ANY_BODIES) as cluster:
            for node in cluster:
                cap(node, 2 * GIB)
            yield cluster.start()


def test_256_mib_wait_for_their_owner(cluster):
    topic = replicated_topic(cluster, partitions=1, max_message_bytes=16 * MIB)
    owner = cluster.owners(topic)[0]
    gateway, third = cluster.others(owner)
    request = encode_request("POST", f"{topic.path}/produce?timeout=29s", b"x" * (8 * MIB))
    with ExitStack() as stack:
        with owner.paused(), third.paused():  # So that no other copy can be elected.
            waiting = [pipe.wait_until_read() for pipe in send_each(stack, gateway, request, 32)]
            with quickly(gateway):
                for _ in range(32):
                    with RawConnection(gateway.address) as pipe:
                        refusal = pipe.send(request).response().expect(503)
                        assert "256 MiB of produces wait" in refusal.json()["detail"]
            assert not any(map(is_answered, waiting))
        answers = [pipe.response() for pipe in waiting]
    accepted = sum(answer.status == 202 for answer in answers)
    in_doubt = sum(b"may or may not" in answer.body for answer in answers)
    through = gateway.topic(topic)
    assert 0 < accepted <= through.stored() <= accepted + in_doubt
    through.put("there is room again")


@pytest.mark.huge
def test_a_frame_of_1_gib_and_256_mib_behind_it():
    subprocess.run(["prlimit", f"--data={6 * GIB}", "--cpu=60",
                    BINARY.parent / "check/tests/channel_limits"], check=True)


@pytest.mark.huge
def test_65536_connections(start_server):
    files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if files < CONNECTIONS_MAX + CONNECTIONS_OVER + SPARE_FILES:
        pytest.skip(f"the hard limit on open files is only {files}")
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))
    server = start_server()
    server.close_clients()
    probe = encode_request("GET", "/healthz")
    with ExitStack() as stack:
        def connect(number):  # One address has too few ports.
            source = f"127.0.0.{2 + number // 5000}"
            return stack.enter_context(RawConnection(server.address, source=source)).send(probe)

        served = []
        for number in range(CONNECTIONS_MAX):
            served.append(connect(number))
            served[-1].response().expect(200)
        sockets = open_sockets(server.pid)
        with quickly(server):
            waiting = [connect(CONNECTIONS_MAX + number) for number in range(CONNECTIONS_OVER)]
            served[0].send(probe).response().expect(200)
        assert not any(map(is_answered, waiting))
        assert open_sockets(server.pid) == sockets
        assert resident_bytes(server.pid) < 64 * MIB

        for pipe in served[:CONNECTIONS_OVER]:
            pipe.close()
        for pipe in waiting:
            pipe.response().expect(200)
    eventually(lambda: open_sockets(server.pid) < 10, "the connections to close")
    assert_serving(server)

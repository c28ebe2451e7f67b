"""A low limit on open files."""

import resource
import time
from contextlib import ExitStack

import pytest

from harness.files import await_in_segment
from harness.raw import RawConnection, encode_request
from harness.server import SANITIZER
from harness.system import cpu_time_s, require_program

LIMIT = 256


@pytest.fixture
def limited_server(new_server):
    require_program("prlimit")
    return lambda limits, **env: new_server(wrapper=["prlimit", f"--nofile={limits}"], env=env)


@pytest.mark.parametrize("socket_threads", [0, 2])
def test_a_crowd_of_connections_starves_no_storage(limited_server, socket_threads):
    server = limited_server(f"{LIMIT}:{LIMIT}", LEAT_HTTP_SOCKET_THREADS=socket_threads).start()
    client = server.client()
    cold = client.create_topic(partitions=50)
    cold.put_batch(range(100))
    server.restart()
    client.get("/healthz").expect(200)  # This connection gets in before the crowd.

    with ExitStack() as crowd:
        for _ in range(LIMIT + 100):
            crowd.enter_context(RawConnection(server.address))
        before_s = cpu_time_s(server.pid)
        time.sleep(1)
        assert cpu_time_s(server.pid) - before_s < 0.4, "a busy loop"

        fresh = client.create_topic(partitions=50)
        fresh.put_batch([f"crowded-{number}" for number in range(50)])
        await_in_segment(server, "crowded-49")
        assert sorted(message["payload"] for message in cold.take_many(100)) == list(range(100))

    server.client().get("/readyz").expect(200)
    server.crash_and_restart()
    assert len(fresh.drain()) == 50


def test_more_partitions_than_descriptors(limited_server, end):
    server = limited_server(f"{LIMIT}:{LIMIT}").start()
    topics = [server.client().create_topic(partitions=108) for _ in range(4)]
    for topic in topics:
        topic.put_batch(range(216))
    end(server)
    server.start()
    for topic in topics:
        assert sorted(message["payload"] for message in topic.take_many(216)) == list(range(216))


def test_a_limit_that_leaves_few_connections_is_logged(limited_server):
    for limit, is_logged in (LIMIT, True), (4096, False):
        log = limited_server(f"{limit}:{limit}").start().log()
        assert ("leaves few connections" in log) == is_logged


def test_the_server_raises_its_soft_limit(limited_server):
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    server = limited_server(f"{LIMIT}:{hard_limit}").start()
    with ExitStack() as crowd:
        for _ in range(LIMIT + 100):
            connection = crowd.enter_context(RawConnection(server.address))
            connection.send(encode_request("GET", "/healthz")).response().expect(200)


@pytest.mark.skipif(bool(SANITIZER), reason="a sanitizer needs descriptors of its own")
def test_a_stop_ends_although_storage_is_held_up_for_good(new_server):
    server = new_server(env={"LEAT_HTTP_SHUTDOWN_GRACE": "300ms",
                             "LEAT_HTTP_MAX_CONSUME_WAIT": "300ms"}).start()
    topic = server.client().create_topic(partitions=1)
    payload, accepted = "x" * 1_000_000, 0
    with RawConnection(server.address) as producer:
        producer.send(encode_request("GET", "/healthz")).response().expect(200)
        resource.prlimit(server.pid, resource.RLIMIT_NOFILE, (3, 3))
        producer.socket.settimeout(1)
        with pytest.raises(TimeoutError):
            for accepted in range(100):
                producer.send(encode_request("POST", f"{topic.path}/produce", payload.encode()))
                producer.response().expect(202)
        server.process.terminate()
        assert server.wait() == 1
    assert "Too many open files" in server.log().splitlines()[-1]
    server.start()
    assert len(topic.drain()) >= accepted

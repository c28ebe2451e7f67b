"""Clients that send slowly, never read, or hang up."""

import fcntl
import select
import signal
import socket
import struct
import time
from contextlib import ExitStack, contextmanager, suppress

import pytest

from harness.files import SEGMENTS
from harness.polls import ENDLESS_POLLS, waiting_polls
from harness.raw import RawConnection, encode_head, encode_request
from harness.server import SANITIZER
from harness.system import open_sockets, peak_resident_bytes, resident_bytes
from harness.waiting import eventually

MIB = 1 << 20

measures_memory = pytest.mark.skipif(bool(SANITIZER), reason="a sanitizer holds freed memory")


@pytest.fixture(params=[0, 2], ids=lambda count: f"{count}-socket-threads")
def start(request, new_server):
    """Starts a server with these settings."""
    threads = {"LEAT_HTTP_SOCKET_THREADS": request.param}
    return lambda **env: new_server(env={**threads, **env}).start()


def has_ended(connection):
    """Whether the server has answered or closed, without taking what it sent."""
    return bool(select.select([connection.socket], [], [], 0)[0])


def replay_request(topic):
    return encode_request("GET", f"{topic.path}/consume?partition=0&offset=0")


def test_a_trickle_does_not_renew_the_read_timeout(start):
    server = start(LEAT_HTTP_READ_TIMEOUT="1s")
    topic = server.client().create_topic()
    head = encode_head("POST", f"{topic.path}/produce", ["Content-Length: 100000"])
    with RawConnection(server.address) as in_head, RawConnection(server.address) as in_body:
        in_head.send(head[:-2] + b"X-Slow: ")
        in_body.send(head)

        def trickle():
            running = [slow for slow in (in_head, in_body) if not has_ended(slow)]
            for slow in running:
                with suppress(ConnectionError):
                    slow.send(b"x")
            topic.consume().expect(204)
            return not running

        eventually(trickle, "the slow senders to be cut off")
        assert b" 202 " not in in_head.read_to_end() + in_body.read_to_end()
    assert topic.stored() == 0


def test_silent_connections_are_closed_but_a_waiting_poll_is_not(start):
    server = start(LEAT_HTTP_READ_TIMEOUT="1s", LEAT_HTTP_IDLE_TIMEOUT="1s")
    topic = server.client().create_topic()
    with ExitStack() as stack:
        mute, idle, poll = (stack.enter_context(RawConnection(server.address)) for _ in range(3))
        poll.send(encode_request("GET", f"{topic.path}/consume?wait=2s"))
        idle.send(encode_request("GET", "/healthz")).response().expect(200)
        assert idle.read_to_end() == b""
        assert b" 200 " not in mute.read_to_end()
        poll.response().expect(204)


def test_a_client_that_never_reads_is_dropped_and_swallows_nothing(start):
    server = start(LEAT_HTTP_WRITE_TIMEOUT="1s", LEAT_HTTP_MAX_CONSUME_WAIT="500ms")
    topic = server.client().create_topic(partitions=1, visibility_timeout_ms=500)
    topic.put(*["x" * MIB] * 12)
    with RawConnection(server.address, receive_buffer_bytes=4096) as deaf:
        deaf.send(encode_request("GET", f"{topic.path}/consume?max=12"))
        eventually(lambda: has_ended(deaf), "the answer to begin")

        def is_dropped():
            try:
                deaf.send(b"\r\n")
            except ConnectionError:
                return True
            return False

        eventually(is_dropped, "the connection to be dropped")
    topic.patch({"visibility_timeout_ms": 600_000}).expect(200)
    offsets = []
    eventually(lambda: offsets.extend(m["offset"] for m in topic.drain()) or len(offsets) >= 12,
               "every message to return")
    assert sorted(offsets) == list(range(12))


@measures_memory
def test_unread_answers_cost_bounded_memory(start):
    server = start()
    topic = server.client().create_topic(partitions=1)
    topic.put("x" * MIB)
    before = resident_bytes(server.pid)
    with RawConnection(server.address, receive_buffer_bytes=4096) as deaf:
        deaf.socket.settimeout(1)
        with pytest.raises(TimeoutError):  # The server stops reading, so the sending stalls.
            for _ in range(200):
                deaf.send(replay_request(topic) * 10_000)
        topic.put("others go on")
        assert resident_bytes(server.pid) - before < 64 * MIB


@measures_memory
def test_compiled_schemas_cost_bounded_memory(own_server):
    client = own_server.client()
    # Its patterns count as nearly a quarter of what all compiled schemas may take.
    heavy = {"properties": {f"p{n}": {"pattern": f"^a+{n}$"} for n in range(3900)}}

    def growth_for(count):
        before = resident_bytes(own_server.pid)
        for _ in range(count):
            topics.append(client.create_topic(schema=heavy, partitions=1))
            topics[-1].put({"p7": "aa7"})
        return resident_bytes(own_server.pid) - before

    topics = []
    filling = growth_for(5)
    assert growth_for(25) < 2 * filling  # Without the bound it is five times as much.
    topics[0].produce({"p7": "aa8"}).expect(400)
    topics[0].put({"p8": "aa8"})


@contextmanager
def reads_held_up(server):
    """A lease on the first segment makes the server's open() wait."""
    segment = min(server.data_dir.glob(SEGMENTS))
    before = signal.signal(signal.SIGIO, signal.SIG_IGN)
    try:
        with segment.open("rb") as file:
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            yield
    finally:
        signal.signal(signal.SIGIO, before)


@pytest.mark.parametrize("query", ["", "partition=0&offset=0"], ids=["consume", "replay"])
def test_requests_that_waited_together_share_the_budget_for_answers(start, query):
    server = start(**ENDLESS_POLLS)
    topic = server.client().create_topic(partitions=1, visibility_timeout_ms=3_600_000)
    topic.put(*[b"\1" * 1_000_000] * 80)  # Each is six times as large in JSON.
    server.restart()
    with ExitStack() as crowd:
        with reads_held_up(server):
            polls = crowd.enter_context(waiting_polls(server, topic, count=80, query=query))
        assert all(eventually(lambda: has_ended(poll), "an answer") for poll in polls)
        if not SANITIZER:
            assert peak_resident_bytes(server.pid) < (256 + 64) * MIB
        statuses = [poll.response().status for poll in polls]
    assert set(statuses) == {200, 503}
    if not query:
        assert topic.take()["delivery_count"] == 1
        assert server.metrics().total("leat_messages_consumed_total") == statuses.count(200) + 1


@measures_memory
def test_promised_bodies_cost_no_memory_until_they_come(start):
    server = start()
    topic = server.client().create_topic()
    head = encode_head("POST", f"{topic.path}/produce", [f"Content-Length: {MIB}"])
    before = resident_bytes(server.pid)
    with ExitStack() as crowd:
        for _ in range(300):
            crowd.enter_context(RawConnection(server.address)).send(head + b"x")
        server.client().topic(topic.name).put("others go on")
        assert resident_bytes(server.pid) - before < 64 * MIB


def reset(connection):
    connection.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


@pytest.mark.parametrize("hang_up", [RawConnection.close, reset])
def test_polls_that_hang_up_take_nothing_and_leave_nothing(start, hang_up):
    server = start(**ENDLESS_POLLS)
    topic = server.client().create_topic()
    before = open_sockets(server.pid)
    with waiting_polls(server, topic, count=200) as polls:
        for poll in polls:
            hang_up(poll)
    eventually(lambda: open_sockets(server.pid) <= before, "the connections to be closed")
    topic.put_batch(range(10))
    assert [message["delivery_count"] for message in topic.drain()] == [1] * 10


@pytest.mark.parametrize("half_closes_first", [False, True])
def test_a_reset_during_a_read_takes_nothing(start, half_closes_first):
    server = start()
    topic = server.client().create_topic(partitions=1)
    topic.put("cold")
    server.restart()
    with reads_held_up(server), waiting_polls(server, topic, query="") as [consumer]:
        if half_closes_first:
            consumer.socket.shutdown(socket.SHUT_WR)
            topic.get().expect(200)
        reset(consumer)
    assert topic.take()["delivery_count"] == 1


def test_a_reset_during_the_recovery_takes_nothing(new_server):
    server = new_server(env={"LEAT_HTTP_SOCKET_THREADS": 0}).start()
    topic = server.client().create_topic(partitions=1)
    topic.put("cold")
    server.stop()
    server.args = ["--addr", server.address]

    def is_alive():
        with suppress(ConnectionError):
            return server.client().get("/healthz").status == 200

    with reads_held_up(server):
        server.launch()
        eventually(is_alive, "the port to open")
        consumer = RawConnection(server.address)
        consumer.send(encode_request("GET", f"{topic.path}/consume"))
        assert is_alive()
        reset(consumer)
        assert is_alive()
    topic.client.close()
    assert topic.take()["delivery_count"] == 1


def test_a_half_close_during_a_read_still_gets_the_message(start):
    server = start()
    topic = server.client().create_topic(partitions=1)
    topic.put("cold")
    server.restart()
    with ExitStack() as stack:
        with reads_held_up(server):
            [consumer] = stack.enter_context(waiting_polls(server, topic, query=""))
            consumer.socket.shutdown(socket.SHUT_WR)
            topic.get().expect(200)
        assert consumer.response().expect(200).json()["payload"] == "cold"


def test_hanging_up_at_any_moment_loses_no_message(start):
    server = start()
    topic = server.client().create_topic(visibility_timeout_ms=200)
    consume = encode_request("GET", f"{topic.path}/consume?wait=5s")
    for number in range(100):
        consumer = RawConnection(server.address).send(consume)
        producer = RawConnection(server.address).send(
            encode_request("POST", f"{topic.path}/produce", b"abandoned"))
        time.sleep(number % 4 / 2000)
        reset(producer)
        reset(consumer)
        topic.put(number)
    topic.patch({"visibility_timeout_ms": 600_000}).expect(200)
    seen = set()
    eventually(lambda: seen.update(m["payload"] for m in topic.drain()) or seen >= {*range(100)},
               "every message to come")
    assert seen - {"abandoned"} == set(range(100))

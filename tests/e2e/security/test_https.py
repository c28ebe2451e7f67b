"""HTTP inside TLS, with the sockets on the core's thread and on threads of their own."""

import random
import select
import socket
import ssl
import subprocess
from contextlib import ExitStack, suppress

import pytest

from harness.client import payload_of
from harness.log import logs
from harness.polls import ENDLESS_POLLS, requests_in_flight, waiting_polls
from harness.raw import RawConnection, encode_chunks, encode_head, encode_request
from harness.system import open_sockets, require_program
from harness.tls_peer import TlsPeer
from harness.waiting import PATIENCE_S, eventually

MIB = 1 << 20
HEALTH = encode_request("GET", "/healthz")
FAILED = "tls handshake failed"


@pytest.fixture(scope="module", params=[0, 2], ids=lambda count: f"{count}-socket-threads")
def threads(request):
    return {"LEAT_HTTP_SOCKET_THREADS": request.param}


@pytest.fixture
def server_env(threads, server_certificate):
    return {**threads, **ENDLESS_POLLS, **server_certificate.env}


@pytest.fixture
def server_tls(trust):
    return trust


@pytest.fixture(params=[ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], ids=lambda v: v.name)
def tls(request, authority):
    return authority.trust(version=request.param)


def produce_request(topic, body):
    return encode_request("POST", f"{topic.path}/produce", body)


def test_one_connection_serves_many_requests(server, topic, tls):
    with RawConnection(server.address, tls=tls) as raw:
        assert raw.socket.version() == tls.maximum_version.name.replace("_", ".")
        for number in range(20):
            raw.send(produce_request(topic, b"%d" % number)).response().expect(202)
    assert [message["payload"] for message in topic.take_many(20)] == list(range(20))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("version, ciphers, alert, cause", [
    (ssl.TLSVersion.TLSv1, "ALL", "PROTOCOL_VERSION", "unsupported protocol"),
    (ssl.TLSVersion.TLSv1_1, "ALL", "PROTOCOL_VERSION", "unsupported protocol"),
    (ssl.TLSVersion.TLSv1_2, "ECDHE-ECDSA-AES128-SHA256", "HANDSHAKE_FAILURE", "no shared cipher"),
])
def test_old_protocols_and_ciphers_are_refused(server, authority, version, ciphers, alert, cause):
    old = authority.trust(version=version)
    old.set_ciphers(f"{ciphers}:@SECLEVEL=0")
    with logs(server, FAILED, peer="127.0.0.1", error=cause):
        with pytest.raises(ssl.SSLError, match=f"ALERT_{alert}"):
            RawConnection(server.address, tls=old)


def test_it_chooses_http_1_1_and_resumes_no_session(server, tls):
    tls.set_alpn_protocols(["h2", "http/1.1"])
    with RawConnection(server.address, tls=tls) as first:
        first.send(HEALTH).response().expect(200)
        assert first.socket.selected_alpn_protocol() == "http/1.1"
        assert not first.socket.session.has_ticket and not first.socket.session.id


def test_curl(server, topic, authority):
    require_program("curl")
    command = ["curl", "-fsS", "--noproxy", "*", "--cacert", authority.cert_file, "-d", "hello",
               f"{server.url}{topic.path}/produce"]
    subprocess.run(command, check=True, timeout=PATIENCE_S)
    assert topic.take()["payload"] == "hello"


def test_a_long_pipeline_is_answered_in_order(server, topic, tls):
    topic.put(*map(str, range(10)))
    padding = [f"X-Padding: {'x' * 700}"]
    requests = [encode_request("GET", f"{topic.path}/consume?partition=0&offset={number % 10}",
                               headers=padding) for number in range(200)]
    with RawConnection(server.address, tls=tls) as raw:
        raw.send(b"".join(requests))
        assert [raw.response().json()["payload"] for _ in requests] == list(range(10)) * 20


@pytest.mark.parametrize("seed", range(3))
def test_records_of_any_size_may_be_cut_anywhere(server, topic, tls, seed):
    dice = random.Random(seed)
    bodies = [b"\xff" + dice.randbytes(dice.choice([1, 16_384, 70_000])) for _ in range(8)]
    text = b"".join(produce_request(topic, body) for body in bodies)
    with TlsPeer(server.address, tls) as peer:
        sealed = b""
        while text:
            size = dice.choice([1, 100, 16_383, 16_384])
            sealed, text = sealed + peer.seal(text[:size]), text[size:]
        while sealed:
            size = dice.choice([1, 4, 5, 1000, 49_152, 65_536])
            peer.socket.sendall(sealed[:size])
            sealed = sealed[size:]
        peer.socket.sendall(peer.seal_end())
        assert peer.read_to_end().count(b"HTTP/1.1 202 ") == len(bodies)
    assert [payload_of(message) for message in topic.take_many(len(bodies))] == bodies


def test_a_large_body_and_a_large_answer_to_a_slow_reader(server, client, tls):
    topic = client.create_topic(partitions=1, max_message_bytes=16 * MIB)
    payload = b"\xff" + random.randbytes(6 * MIB)
    with RawConnection(server.address, receive_buffer_bytes=16_384, tls=tls) as slow:
        slow.send(encode_head("POST", f"{topic.path}/produce",
                              ["Transfer-Encoding: chunked", "Expect: 100-continue"]))
        slow.response().expect(100)
        slow.send(encode_chunks(payload[:MIB], payload[MIB:])).response().expect(202)
        slow.send(encode_request("GET", f"{topic.path}/consume") + HEALTH)
        assert select.select([slow.socket], [], [], PATIENCE_S)[0]
        topic.put("others are served meanwhile")
        assert payload_of(slow.response().expect(200).json()) == payload
        slow.response().expect(200)


def test_a_reader_that_leaves_in_the_middle_of_an_answer(server, client):
    topic = client.create_topic(partitions=1, max_message_bytes=16 * MIB)
    topic.put("x" * 6 * MIB)
    with RawConnection(server.address, receive_buffer_bytes=4096, tls=server.tls) as reader:
        reader.send(encode_request("GET", f"{topic.path}/consume?partition=0&offset=0"))
        assert reader.socket.recv(12) == b"HTTP/1.1 200"
    assert len(topic.take()["payload"]) == 6 * MIB


def test_a_refused_body_keeps_the_connection_or_ends_it_cleanly(server, topic, tls):
    too_large = b"x" * 2 * MIB
    with RawConnection(server.address, tls=tls) as raw:
        raw.send(produce_request(topic, too_large)).response().expect(413)
        raw.send(encode_request("POST", f"{topic.path}/produce", too_large, ["Connection: close"]))
        raw.response().expect(413)
        assert raw.read_to_end() == b""


def test_a_poll_is_woken(server, topic):
    with waiting_polls(server, topic) as [poll]:
        topic.put("awaited")
        assert poll.response().expect(200).json()["payload"] == "awaited"


def test_polls_that_hang_up_lease_nothing(server, topic):
    with waiting_polls(server, topic, count=3):
        pass
    topic.put("x")
    assert topic.take()["delivery_count"] == 1


@pytest.mark.parametrize("waits_first", [False, True], ids=["with-the-request", "later"])
def test_a_close_notify_ends_a_poll_although_the_socket_stays_open(server, topic, tls, waits_first):
    idle = min(requests_in_flight(server) for _ in range(3))
    with TlsPeer(server.address, tls) as peer:
        sealed = peer.seal(encode_request("GET", f"{topic.path}/consume?wait=5m"))
        if waits_first:
            peer.socket.sendall(sealed)
            eventually(lambda: requests_in_flight(server) > idle, "the poll to wait")
        peer.socket.sendall((b"" if waits_first else sealed) + peer.seal_end())
        assert peer.read_to_end().startswith(b"HTTP/1.1 204 ")


def test_a_damaged_record_ends_the_connection(server, topic, tls):
    with TlsPeer(server.address, tls) as peer:
        sealed = peer.seal(produce_request(topic, b"x"))
        peer.socket.sendall(sealed[:-1] + bytes([sealed[-1] ^ 1]))
        with pytest.raises(ssl.SSLError, match="BAD_RECORD_MAC"):
            peer.read_to_end()
    assert topic.stored() == 0


@pytest.mark.parametrize("size", [1, 8 * MIB], ids=["small", "large"])
def test_plain_http_is_told_to_use_https(server, topic, size):
    with logs(server, FAILED, error="does not speak TLS"), RawConnection(server.address) as plain:
        answer = plain.send(produce_request(topic, b"x" * size)).response().expect(400)
        assert b"https://" in answer.body
        assert plain.read_to_end() == b""
    assert topic.stored() == 0


def test_stalled_handshakes_time_out(new_server, server_env, trust):
    server = new_server(env={**server_env, "LEAT_HTTP_READ_TIMEOUT": "2s"}, tls=trust).start()
    hello = TlsPeer.hello(trust)
    with ExitStack() as stack:
        mute, halfway, unfinished, trickling = [
            stack.enter_context(RawConnection(server.address)) for _ in range(4)]
        halfway.send(hello[:100])
        unfinished.send(hello)
        trickling.send(b"\x16\x03\x01\x3f\xff")

        def trickle():
            with suppress(ConnectionError):
                trickling.send(b"\x01")
            return select.select([trickling.socket], [], [], 0)[0]

        eventually(trickle, "the trickle to be cut off")
        assert mute.read_to_end() == halfway.read_to_end() == trickling.read_to_end() == b""
        assert b"HTTP" not in unfinished.read_to_end()


def test_a_stop_waits_for_no_handshake_and_answers_a_poll(new_server, server_env, trust):
    server = new_server(env={**server_env, "LEAT_HTTP_READ_TIMEOUT": "5m"}, tls=trust).start()
    topic = server.client().create_topic()
    with waiting_polls(server, topic) as [poll], RawConnection(server.address) as stalled:
        stalled.send(TlsPeer.hello(trust)).wait_until_read()
        server.stop()
        poll.response().expect(204)


def test_failed_handshakes_leave_no_socket_and_do_not_flood_the_log(new_server, server_env, trust):
    server = new_server(env=server_env, tls=trust).start()
    sockets = open_sockets(server.pid)
    host, port = server.address.split(":")
    for number in range(500):
        with socket.create_connection((host, port), PATIENCE_S) as connection:
            connection.sendall(b"\x16\x03\x01\x00\x04\x02\x00\x00\x00" if number % 2 else b"?")
            assert connection.recv(1)
    eventually(lambda: open_sockets(server.pid) <= sockets, "the sockets to close")
    assert 100 <= server.log().count(FAILED) < 500
    server.client().get("/healthz").expect(200)

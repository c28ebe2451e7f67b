"""The server's certificate and key: at the start, and at a SIGHUP."""

import shutil
import ssl

import pytest
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption

from harness.certificates import rsa_key
from harness.client import Client
from harness.log import send_sighup
from harness.polls import ENDLESS_POLLS, waiting_polls
from harness.raw import RawConnection, encode_request
from harness.server import SECURED


def shown_serial(server):
    with RawConnection(server.address, tls=server.tls) as raw:
        return int(raw.socket.getpeercert()["serialNumber"], 16)


def test_faulty_files_stop_the_start_and_fail_the_check(new_server, authority, tmp_path):
    good, other = authority.for_server(), authority.for_server()
    text = tmp_path / "text"
    text.write_text("no PEM here\n")
    locked = good.save_key(BestAvailableEncryption(b"passphrase"))
    weak = authority.for_server(key=rsa_key(1024))
    for changes, words in [
        ({"LEAT_TLS_KEY": None}, ["both or neither of tls.cert and tls.key"]),
        ({"LEAT_TLS_CERT": tmp_path / "none"}, ["tls.cert", f"{tmp_path}/none", "No such file"]),
        ({"LEAT_TLS_KEY": tmp_path / "none"}, ["tls.key", f"{tmp_path}/none", "No such file"]),
        ({"LEAT_TLS_CERT": text}, ["tls.cert", str(text), "not a certificate"]),
        ({"LEAT_TLS_KEY": text}, ["tls.key", str(text), "in PEM"]),
        ({"LEAT_TLS_KEY": other.key_file}, ["tls.key", "not the certificate's key"]),
        ({"LEAT_TLS_KEY": weak.key_file}, ["tls.key", "not the certificate's key"]),
        ({"LEAT_TLS_KEY": locked}, ["tls.key", "passphrase"]),
        (weak.env, ["tls.cert", "key too small"]),
        ({"LEAT_TLS_CLIENT_CA": text}, ["tls.client_ca", str(text)]),
        ({"LEAT_TLS_CLIENT_CA": tmp_path / "none"}, ["tls.client_ca", "No such file"]),
        ({"LEAT_TLS_CLIENT_CA": authority.cert_file, "LEAT_SECURITY_ENABLED": "false"},
         ["tls.client_ca", "security.enabled"]),
    ]:
        for args in ([], ["--check"]):
            server = new_server(env={**SECURED, **good.env, **changes}, args=args)
            said = server.refusal()
            assert all(word in said for word in words), said
            assert not server.data_dir.exists()
    assert new_server(env=good.env, args=["--check"]).launch().wait() == 0


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_an_rsa_key_with_its_chain_in_one_file(new_server, authority, tmp_path, version):
    leaf = authority.intermediate().for_server(key=rsa_key())
    both = tmp_path / "both.pem"
    both.write_bytes((leaf.key_file.read_bytes() + leaf.chain).replace(b"\n", b"\r\n"))
    server = new_server(env={"LEAT_TLS_CERT": both, "LEAT_TLS_KEY": both},
                        tls=authority.trust(version=version)).start()
    assert shown_serial(server) == leaf.serial


def test_the_metrics_port_stays_plain(new_server, server_certificate, trust):
    env = {**server_certificate.env, "LEAT_HTTP_METRICS_ADDR": "127.0.0.1:0"}
    server = new_server(env=env, tls=trust).start()
    scraper = Client(server.listening_address("metrics"))
    scraper.get("/metrics").expect(200)
    scraper.close()


@pytest.mark.parametrize("threads", [0, 2])
def test_sighup_reads_a_new_pair_and_drops_no_connection(new_server, authority, trust, threads):
    first, second = authority.for_server(), authority.for_server()
    env = {**first.env, **ENDLESS_POLLS, "LEAT_HTTP_SOCKET_THREADS": threads}
    server = new_server(env=env, tls=trust).start()
    topic = server.client().create_topic()
    with waiting_polls(server, topic) as [poll], RawConnection(server.address, tls=trust) as idle:
        shutil.copy(second.cert_file, first.cert_file)
        send_sighup(server, "cannot reload tls; keeping the old certificate", error="tls.key")
        assert shown_serial(server) == first.serial

        shutil.copy(second.key_file, first.key_file)
        send_sighup(server, "tls reloaded")
        assert shown_serial(server) == second.serial

        idle.send(encode_request("POST", f"{topic.path}/produce", b"x")).response().expect(202)
        assert poll.response().expect(200).json()["payload"] == "x"


def test_reloads_while_clients_connect(new_server, server_certificate, trust, background):
    env = {**server_certificate.env, "LEAT_HTTP_SOCKET_THREADS": 2}
    server = new_server(env=env, tls=trust).start()
    serials = background.map(lambda _: shown_serial(server), range(100))
    for _ in range(10):
        send_sighup(server, "tls reloaded")
    assert set(serials) == {server_certificate.serial}

"""HTTPS and client certificates, and what each failure of them is told."""

import subprocess

import pytest

from harness.server import ADMIN_PASSWORD, SECURED, Server
from harness.waiting import eventually

ROOT = {"LEAT_USER": "admin", "LEAT_PASS": ADMIN_PASSWORD}


def certify(folder, name, *options):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-days", "2",
                    "-keyout", f"{name}.key", "-out", f"{name}.pem", *options],
                   cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def tls_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    signed = ["-CA", "ca.pem", "-CAkey", "ca.key"]
    certify(folder, "ca", "-subj", "/CN=ca")
    certify(folder, "server", "-subj", "/CN=s", "-addext", "subjectAltName=IP:127.0.0.1", *signed)
    certify(folder, "admin", "-subj", "/CN=admin", *signed)
    certify(folder, "nobody", "-subj", "/CN=nobody", *signed)
    certify(folder, "foreign", "-subj", "/CN=admin")
    server = Server(folder, {**SECURED, "LEAT_TLS_CERT": "server.pem", "LEAT_TLS_KEY": "server.key",
                             "LEAT_TLS_CLIENT_CA": "ca.pem"}).launch()
    yield server
    server.close()


@pytest.fixture
def secure(offline, tls_server):
    """The program, which has the certificates in its directory, and trusts their issuer."""
    for file in [*tls_server.folder.glob("*.pem"), *tls_server.folder.glob("*.key")]:
        (offline.folder / file.name).symlink_to(file)
    offline.url = f"https://{tls_server.listening_address('http')}"
    offline.env = {"LEAT_CA_FILE": "ca.pem"}
    eventually(lambda: offline("whoami", env=ROOT).status == 0, "the server to be ready")
    return offline


def test_a_certificate_logs_in_for_every_connection(secure):
    me = ["--cert", "admin.pem", "--cert-key", "admin.key"]
    assert secure("whoami", *me).json() == {"username": "admin", "root": True, "via": "certificate"}
    secure("topic", "add", "t", *me).ok()
    secure("pub", "t", "m", "--key", "k", *me).ok()
    assert "consume: 40 ok" in secure("bench", "t", "--count=40", "--consume", *me).ok().stderr


def test_a_context_finds_its_files_from_any_directory(secure):
    both = (secure.folder / "admin.pem").read_text() + (secure.folder / "admin.key").read_text()
    (secure.folder / "both.pem").write_text(both)
    secure.env = {"LEAT_CONFIG_DIR": secure.folder, "LEAT_ADDR": None}
    secure("ctx", "add", "a", "-s", secure.url, "--ca-file=ca.pem", "--cert=both.pem").ok()
    secure.folder /= "elsewhere"
    secure.folder.mkdir()
    assert secure("whoami").json()["via"] == "certificate"


@pytest.mark.parametrize("words, advice", [
    (["--ca-file=foreign.pem"], "give its issuer's certificate with --ca-file"),
    (["--ca-file=admin.key"], "--ca-file must name a PEM file of certificates"),
    (["--ca-file=missing.pem"], "--ca-file: cannot read missing.pem: No such file"),
    (["--cert=admin.pem"], "a certificate and its own key"),
    (["--cert=admin.pem", "--cert-key=nobody.key"], "a certificate and its own key"),
    (["--cert=foreign.pem", "--cert-key=foreign.key"], "client certificate"),
    (["--cert=nobody.pem", "--cert-key=nobody.key"], "no user of its common name"),
])
def test_a_failure_says_what_to_do_and_is_not_retried(secure, words, advice):
    secure("sub", "t", *words).fails(advice)


def test_a_wrong_name_or_scheme_is_told(secure, server):
    secure("whoami", "-s", secure.url.replace("127.0.0.1", "localhost")).fails(
        "a name that its certificate holds")
    secure("whoami", "-s", secure.url.replace("https", "http")).fails("https://")
    secure("whoami", "-s", server.url.replace("http", "https")).fails("use http://")

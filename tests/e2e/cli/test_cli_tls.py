"""HTTPS and client certificates, and what each failure of them is told."""

import pytest

from harness.certificates import LOOPBACK_ADDRESS, Authority, Certificate
from harness.server import SECURED, Server


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def tls_server(authority):
    shown = authority.for_server(hosts=[LOOPBACK_ADDRESS])
    env = {**SECURED, **shown.env, "LEAT_TLS_CLIENT_CA": authority.cert_file}
    server = Server(authority.folder, env, tls=authority.trust()).start()
    yield server
    server.close()


@pytest.fixture
def secure(offline, authority, tls_server):
    """The program, which has the certificates in its directory, and trusts their issuer."""
    certificates = {"ca": authority, "admin": authority.for_client("admin"),
                    "nobody": authority.for_client("nobody"),
                    "foreign": Certificate(authority.folder, None, ["admin"], [])}
    for name, certificate in certificates.items():
        (offline.folder / f"{name}.pem").symlink_to(certificate.cert_file)
        (offline.folder / f"{name}.key").symlink_to(certificate.key_file)
    offline.url = tls_server.url
    offline.env = {"LEAT_CA_FILE": "ca.pem"}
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

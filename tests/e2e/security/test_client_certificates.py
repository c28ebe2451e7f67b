"""Logging in with a client certificate."""

import shutil
import ssl
from contextlib import suppress

import pytest

from harness.certificates import DAY_S, Authority
from harness.client import basic, fresh_name
from harness.log import logs, send_sighup
from harness.polls import ENDLESS_POLLS, waiting_polls
from harness.server import SECURED
from harness.users import allow, new_user
from harness.waiting import eventually


@pytest.fixture(scope="module")
def client_ca(authority):
    return Authority(authority.folder)


@pytest.fixture
def server_env(server_certificate, client_ca):
    return {**SECURED, **ENDLESS_POLLS, **server_certificate.env,
            "LEAT_TLS_CLIENT_CA": client_ca.cert_file}


@pytest.fixture
def server_tls(trust):
    return trust


@pytest.fixture(params=[ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], ids=lambda v: v.name)
def version(request):
    return request.param


@pytest.fixture
def showing(server, authority):
    """Makes a client that shows a certificate."""
    def connect(certificate, credentials=None, version=None):
        return server.client_as(credentials, authority.trust(certificate, version))
    return connect


def whoami(client):
    answer = client.get("/v1/whoami").expect(200).json()
    return answer["username"], answer["via"]


def test_it_logs_in_as_its_common_name(client, topic, user_with, client_ca, showing, version):
    user = user_with(allow("produce", topic.name))
    holder = showing(client_ca.for_client(user.name), version=version)
    assert whoami(holder) == (user.name, "certificate")
    holder.topic(topic.name).put("x")
    holder.topic(topic.name).consume().expect(403)


def test_it_may_come_with_intermediates(client_ca, showing):
    assert whoami(showing(client_ca.intermediate().for_client("admin")))[0] == "admin"


def test_it_is_optional(server, client):
    assert whoami(client) == ("admin", "password")
    server.client_as(None).get("/v1/whoami").expect(401)


def test_a_header_comes_first_even_if_it_is_wrong(user_with, client_ca, showing):
    user = user_with()
    holder = showing(client_ca.for_client("admin"), user.credentials)
    assert whoami(holder) == (user.name, "password")
    holder.credentials = basic("nobody", "wrong")
    holder.get("/v1/whoami").expect(401)
    holder.credentials = None
    assert whoami(holder) == ("admin", "certificate")


def test_one_that_does_not_verify_fails_the_handshake(server, client_ca, showing, version,
                                                      tmp_path):
    for certificate, alert, cause in [
        (Authority(tmp_path).for_client("admin"), "UNKNOWN_CA", "unable to get local issuer"),
        (client_ca.for_client("admin", valid_s=(-DAY_S, -60)), "EXPIRED", "has expired"),
        (client_ca.for_client("admin", valid_s=(3600, DAY_S)), "BAD_CERT", "not yet valid"),
        (client_ca.for_server("admin"), "UNSUPPORTED_CERT", "purpose"),
    ]:
        holder = showing(certificate, server.root_credentials, version)
        with logs(server, "tls handshake failed", error=cause):
            with pytest.raises(ssl.SSLError, match=alert):
                holder.post("/v1/topics", b" " * 500_000)


@pytest.mark.parametrize("names", [
    ["nobody"], ["ADMIN"], ["admin\0.example"], ["admin", "admin"], []], ids=repr)
def test_a_name_that_is_no_user(server, client_ca, showing, names):
    with logs(server, "audit", event="auth.failed", detail="common name is no user"):
        showing(client_ca.for_client(*names)).get("/v1/whoami").expect(401)


def test_a_deleted_user_is_out_at_once(server, topic, client_ca, showing):
    user = new_user(server, allow("consume", topic.name))
    mine = showing(client_ca.for_client(user.name)).topic(topic.name)
    mine.consume().expect(204)
    with waiting_polls(server, mine) as [poll]:
        user.delete()
        poll.response().expect(401)
    mine.consume().expect(401)


def test_its_login_ends_when_it_expires(topic, client_ca, showing):
    def log_in_before_it_expires():
        holder = showing(client_ca.for_client("admin", valid_s=(-DAY_S, 2)))
        with suppress(ssl.SSLError):
            return holder.get("/v1/whoami").status == 200 and holder
        return None

    holder = eventually(log_in_before_it_expires, "a login")
    holder.topic(topic.name).consume(wait="5m").expect(401)
    holder.post("/v1/topics", {"name": fresh_name()}).expect(401)


def test_an_intermediate_may_be_the_ca_and_sighup_reads_a_new_one(new_server, server_env, authority,
                                                                  trust):
    root = Authority(authority.folder)
    first, second = root.intermediate(), root.intermediate()
    env = {**server_env, "LEAT_TLS_CLIENT_CA": first.cert_file}
    server = new_server(env=env, tls=trust).start()

    def client_of(ca):
        return server.client_as(None, authority.trust(ca.for_client("admin")))

    connected = client_of(first)
    assert whoami(connected)[0] == "admin"
    with pytest.raises(ssl.SSLError, match="UNKNOWN_CA"):
        whoami(client_of(second))

    shutil.copy(second.cert_file, first.cert_file)
    send_sighup(server, "tls reloaded")
    assert whoami(client_of(second))[0] == whoami(connected)[0] == "admin"
    with pytest.raises(ssl.SSLError, match="UNKNOWN_CA"):
        whoami(client_of(first))

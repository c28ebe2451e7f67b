"""HTTP Basic, and the limit on guessing. tests/unit/auth has the throttle's timing."""

import base64
import time

import pytest

from harness.client import basic, bearer
from harness.raw import RawConnection, encode_head, encode_request
from harness.server import ADMIN_PASSWORD, SECURED
from harness.users import new_user

THROTTLED = "too many failed authentication attempts"
GUESSES, GUESS_INTERVAL_S = 5, 12


def whoami(server, credentials):
    return server.client_as(credentials).get("/v1/whoami")


def guess_until_throttled(guess, wrong_status=401):
    started_s, count = time.monotonic(), 0
    while (answer := guess(f"guess-{count}")).status == wrong_status:
        count += 1
        assert count <= GUESSES + (time.monotonic() - started_s) / GUESS_INTERVAL_S
    assert count >= GUESSES
    return answer.expect(429, THROTTLED)


def test_no_failure_tells_its_cause(server):
    user = new_user(server)
    failures = [
        None, basic("nobody", "x"), basic(user.name, "wrong"), basic(user.name, ""),
        basic(user.name, user.password + "x" * 100), basic(user.name.upper(), user.password),
        basic("", user.password), f"{user.credentials}!", "Basic", "Basic !!!", "Digest abc",
        "Basic " + base64.b64encode(b"\xff\x00:\x00").decode(), "Bearer", bearer("leat_"),
        bearer("leat_" + "1" * 64), bearer("a.b.c"), bearer(user.password),
    ]
    answers = [whoami(server, credentials).expect(401, "authentication required")
               for credentials in failures]
    assert {answer.headers["WWW-Authenticate"] for answer in answers} == {'Basic realm="narad"'}
    assert len({answer.body for answer in answers}) == 1


@pytest.mark.parametrize("password", ["x", "with:colons:", "pässwörd \"✓\"", "a\0b", "p" * 72])
def test_a_password_is_any_bytes_and_only_those(server, password):
    user = new_user(server, password=password)
    for near_miss in password[:-1], password + "p", password + "\0":
        whoami(server, basic(user.name, near_miss)).expect(401)
    assert whoami(server, user.credentials).expect(200).json() == {"username": user.name,
                                                                   "via": "password"}


def test_the_scheme_has_any_letter_case(server):
    whoami(server, server.root_credentials.replace("Basic ", "bASIC  ")).expect(200)


@pytest.mark.parametrize("method, path, headers, status", [
    ("GET", "/no/such/path", {}, 404),
    ("PUT", "/v1/topics", {}, 405),
    ("POST", "/v1/topics", {"Origin": "http://other.example"}, 415),
    ("GET", "/v1/topics?limt=1", {}, 400),
    ("HEAD", "/v1/topics", {}, 200),
])
def test_the_login_comes_before_all_else(server, client, method, path, headers, status):
    server.client_as(None).request(method, path, headers=headers).expect(401)
    client.request(method, path, headers=headers).expect(status)


def test_the_probes_ignore_credentials(server):
    stranger = server.client_as(basic("nobody", "x"))
    stranger.get("/readyz").expect(200)
    stranger.post("/healthz").expect(405)


def test_a_stranger_is_refused_before_its_body_is_read(server, topic):
    head = encode_head("POST", f"{topic.path}/produce/batch", ["Content-Length: 16000000"])
    with RawConnection(server.address) as connection:
        connection.send(head).response().expect(401)


def test_a_connection_does_not_lend_its_login_to_the_next_request(server, user_with):
    logins = [server.root_credentials, None, user_with().credentials, basic("nobody", "x"),
              server.root_credentials]
    with RawConnection(server.address) as connection:
        connection.send(b"".join(
            encode_request("GET", "/v1/users", headers=[f"Authorization: {login}"] * bool(login))
            for login in logins))
        assert [connection.response().status for _ in logins] == [200, 401, 403, 401, 200]


def test_guessing_is_throttled_but_a_verified_password_goes_on_working(server):
    user = new_user(server)
    whoami(server, user.credentials).expect(200)
    answer = guess_until_throttled(lambda password: whoami(server, basic(user.name, password)))
    assert answer.headers["Retry-After"] == str(GUESS_INTERVAL_S)
    whoami(server, user.credentials).expect(200)
    whoami(server, user.new_token().credentials).expect(200)
    whoami(server, new_user(server).credentials).expect(200)


def test_a_repeated_mistake_or_an_unknown_name_is_never_throttled(server):
    user = new_user(server)
    for count in range(3 * GUESSES):
        whoami(server, basic(user.name, "the same mistake")).expect(401)
        whoami(server, basic("nobody", f"guess-{count}")).expect(401)
    whoami(server, user.credentials).expect(200)


def test_the_password_route_is_no_way_round_the_throttle(server):
    user = new_user(server)
    own = user.client()
    guess_until_throttled(lambda password: own.put(
        f"{user.path}/password", {"current_password": password, "new_password": "x"}), 403)


def test_many_first_requests_at_once_all_get_in(server, background):
    user = new_user(server)
    answers = background.map(lambda _: whoami(server, user.credentials).status, range(40))
    assert set(answers) == {200}


def test_clients_that_leave_during_their_check_harm_nobody(server):
    user = new_user(server)
    for credentials in basic(user.name, "wrong"), user.credentials, user.credentials:
        with RawConnection(server.address) as connection:
            connection.send(encode_request("GET", "/v1/whoami",
                                           headers=[f"Authorization: {credentials}"]))
    whoami(server, user.credentials).expect(200)


def test_with_security_off_credentials_are_ignored(shared_servers):
    anyone = shared_servers().client_as(basic("nobody", "x"))
    assert anyone.get("/v1/whoami").expect(200).json() == {"via": "none"}
    assert "owner" not in anyone.create_topic().created


def test_metrics_can_be_opened(new_server):
    server = new_server(env={**SECURED, "LEAT_HTTP_METRICS_UNAUTHENTICATED": "true"}).start()
    server.client_as(None).get("/metrics").expect(200)
    server.client_as(None).get("/v1/topics").expect(401)


def test_the_metrics_port_needs_no_login_and_has_no_api(new_server):
    server = new_server(env={**SECURED, "LEAT_HTTP_METRICS_ADDR": "127.0.0.1:0"}).start()
    server.client().get("/metrics").expect(404)
    for credentials in None, basic("admin", ADMIN_PASSWORD):
        scraper = server.client_as(credentials)
        scraper.move_to(server.listening_address("metrics"))
        scraper.get("/metrics").expect(200)
        scraper.get("/v1/users").expect(404)

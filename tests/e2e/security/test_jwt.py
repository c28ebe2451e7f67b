"""Logging in with an outside issuer's JWTs."""

import json
import time

import jwt
import pytest

from harness.certificates import Authority
from harness.client import bearer
from harness.issuer import AUDIENCE, SigningKey, claims_for, issuer_env, key_set, key_site, publish
from harness.log import logs, send_sighup
from harness.polls import ENDLESS_POLLS, waiting_polls
from harness.server import SECURED
from harness.users import allow, new_user
from harness.waiting import eventually

LEEWAY_S = 5
CANNOT_REFRESH = "cannot refresh the JWT keys"

RSA, CURVE, STRANGER = SigningKey("RS256"), SigningKey("ES256"), SigningKey("ES256")


@pytest.fixture(scope="module")
def keys_file(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("issuer") / "keys.json", key_set(RSA, CURVE))


@pytest.fixture
def server_env(keys_file):
    return {**SECURED, **ENDLESS_POLLS, **issuer_env(keys_file)}


@pytest.fixture
def site(server_certificate):
    with key_site(server_certificate, key_set(CURVE)) as running:
        yield running


@pytest.fixture
def site_env(site, authority):
    return {**SECURED, **issuer_env(site.url), "LEAT_JWT_CA_FILE": authority.cert_file,
            "no_proxy": "*"}


def whoami(server, credentials):
    return server.client_as(credentials).get("/v1/whoami")


def assert_refused(server, credentials, cause):
    with logs(server, "audit", event="auth.failed", detail=cause):
        whoami(server, credentials).expect(401, "authentication required")


@pytest.mark.parametrize("key", [RSA, CURVE], ids=lambda key: key.algorithm)
def test_it_logs_in_as_its_subject(server, topic, user_with, key):
    user = user_with(allow("produce", topic.name))
    credentials = key.sign(user.name)
    for _ in range(2):
        answer = whoami(server, credentials).expect(200).json()
        assert (answer["username"], answer["via"]) == (user.name, "jwt")
    mine = server.client_as(credentials).topic(topic.name)
    mine.put("x")
    mine.consume().expect(403)
    assert credentials.rsplit(".", 1)[1] not in server.log()


def test_forms_that_issuers_use(server):
    now = time.time()
    for credentials in [CURVE.sign("admin", aud=["other", AUDIENCE]),
                        RSA.sign("admin", header={}),
                        CURVE.sign("admin", nbf=now + LEEWAY_S - 1, exp=now + 600.5),
                        CURVE.sign("admin", groups=["g" * 100] * 100)]:
        whoami(server, credentials).expect(200)


@pytest.mark.parametrize("changes, cause", [
    ({"iss": "https://issuer.test/"}, "another issuer"),
    ({"iss": None}, "another issuer"),
    ({"aud": ["other"]}, "another audience"),
    ({"aud": None}, "another audience"),
    ({"exp": int(time.time()) - LEEWAY_S}, "has expired"),
    ({"exp": None}, "no expiry"),
    ({"nbf": int(time.time()) + 86_400}, "not valid yet"),
    ({"sub": "nobody"}, "subject is no user"),
    ({"sub": None}, "subject is no user"),
], ids=lambda value: next(iter(value)) if isinstance(value, dict) else value)
def test_claims_that_do_not_hold(server, changes, cause):
    assert_refused(server, RSA.sign("admin", **changes), cause)


def test_signatures_that_do_not_hold(server):
    claims, header = claims_for("admin"), {"kid": RSA.id}
    for key, algorithm in [(None, "none"), (RSA.jwk["n"], "HS256"), (RSA.private, "RS512"),
                           (RSA.private, "PS256")]:
        assert_refused(server, bearer(jwt.encode(claims, key, algorithm, header)),
                       "not signed with RS256 or ES256")
    assert_refused(server, STRANGER.sign("admin"), "key is not the issuer's")
    assert_refused(server, STRANGER.sign("admin", {"kid": CURVE.id}), "signature is wrong")
    assert_refused(server, STRANGER.sign("admin", {"jwk": STRANGER.jwk}), "signature is wrong")
    assert_refused(server, bearer("a.b.c"), "neither a token nor a JWT")
    assert_refused(server, CURVE.sign("admin", padding="x" * 16_384), "longer than")


def test_it_expires_in_a_poll_and_on_an_open_connection(server, topic):
    def log_in_before_it_expires():
        holder = server.client_as(CURVE.sign("admin", exp=time.time() - LEEWAY_S + 1))
        return holder.get("/v1/whoami").status == 200 and holder

    holder = eventually(log_in_before_it_expires, "a login")
    server.client_as(holder.credentials).topic(topic.name).consume(wait="5m").expect(401)
    holder.get("/v1/whoami").expect(401)
    whoami(server, holder.credentials).expect(401)


def test_a_deleted_user_is_out_at_once(server, topic):
    user = new_user(server, allow("consume", topic.name))
    mine = server.client_as(CURVE.sign(user.name)).topic(topic.name)
    mine.consume().expect(204)
    with waiting_polls(server, mine) as [poll]:
        user.delete()
        poll.response().expect(401)
    mine.consume().expect(401)


def test_rotation_ends_only_the_logins_of_a_key_that_is_gone(new_server, server_env, tmp_path):
    path = publish(tmp_path / "keys.json", key_set(RSA, CURVE))
    server = new_server(env={**server_env, "LEAT_JWT_JWKS": path}).start()
    topic = server.client().create_topic()
    kept, withdrawn = (server.client_as(key.sign("admin")).topic(topic.name)
                       for key in (RSA, CURVE))
    withdrawn.consume().expect(204)
    with waiting_polls(server, kept) as [lasting], waiting_polls(server, withdrawn) as [ending]:
        publish(path, key_set(STRANGER, RSA))
        send_sighup(server, "JWT keys loaded")
        ending.response().expect(401)
        server.client_as(STRANGER.sign("admin")).topic(topic.name).put("x")
        lasting.response().expect(200)
    withdrawn.consume().expect(401)

    publish(path, '{"keys": [')
    send_sighup(server, CANNOT_REFRESH, error="line 1")
    whoami(server, RSA.sign("admin", jti="new")).expect(200)
    publish(path, key_set())
    send_sighup(server, "JWT keys loaded")
    kept.consume().expect(401)


def test_a_new_key_works_at_its_first_use(new_server, site, site_env):
    server = new_server(env=site_env).start()
    eventually(lambda: "JWT keys loaded" in server.log(), "the first fetch")
    whoami(server, CURVE.sign("admin")).expect(200)
    site.text = key_set(RSA)
    whoami(server, RSA.sign("admin")).expect(200)
    assert site.fetches == 2
    whoami(server, CURVE.sign("admin")).expect(401)


def test_unknown_keys_do_not_flood_the_issuer(new_server, site, site_env):
    started = time.monotonic()
    stranger = new_server(env=site_env).start().client_as(STRANGER.sign("admin"))
    for _ in range(100):
        stranger.get("/v1/whoami").expect(401)
    assert site.fetches <= 3 + 2 * (time.monotonic() - started) / 5


def test_a_login_waits_for_the_first_fetch_and_others_do_not(new_server, site, site_env):
    site.is_up.clear()
    server = new_server(env=site_env).start()
    topic = server.client().create_topic()
    early = server.client_as(CURVE.sign("admin")).topic(topic.name)
    with waiting_polls(server, early, query="wait=10s") as [poll]:
        topic.put("x")
        site.is_up.set()
        poll.response().expect(200)


def test_an_issuer_that_fails_leaves_the_last_keys(new_server, site, site_env):
    server = new_server(env=site_env).start()
    whoami(server, CURVE.sign("admin")).expect(200)
    for status, text, cause in [(500, key_set(), "500"), (302, "", "302"),
                                (200, "<html>", "line 1"), (200, " " * (2 << 20), "larger than")]:
        site.status, site.text = status, text
        send_sighup(server, CANNOT_REFRESH, error=cause)
        whoami(server, CURVE.sign("admin")).expect(200)


def test_an_issuer_that_hangs_does_not_hold_up_a_stop(new_server, site, site_env):
    site.is_up.clear()
    server = new_server(env=site_env).start()
    eventually(lambda: site.fetches, "the fetch to begin")
    server.stop()
    assert CANNOT_REFRESH not in server.log()


def test_an_issuer_with_an_untrusted_certificate(new_server, site, site_env, tmp_path):
    server = new_server(env={**site_env, "LEAT_JWT_CA_FILE": Authority(tmp_path).cert_file}).start()
    assert_refused(server, CURVE.sign("admin"), "keys could not be fetched")
    assert any(event["msg"] == CANNOT_REFRESH and "certificate" in event["error"]
               for event in server.events())
    assert site.fetches == 0


def test_faulty_settings_stop_the_start_and_fail_the_check(new_server, server_env, tmp_path):
    def file_with(name, text):
        return {"LEAT_JWT_JWKS": publish(tmp_path / name, text)}

    for changes, words in [
        ({"LEAT_JWT_AUDIENCE": None}, "all or none of jwt.jwks, jwt.issuer and jwt.audience"),
        ({"LEAT_JWT_JWKS": "http://127.0.0.1:1/keys"}, "a file or an https:// URL"),
        ({"LEAT_SECURITY_ENABLED": "false"}, "jwt.jwks is set, but with security.enabled off"),
        ({"LEAT_JWT_JWKS": tmp_path / "none"}, "No such file"),
        (file_with("torn", '{\n  "keys": [}'), "line 2, column 12"),
        (file_with("bare", json.dumps(RSA.jwk)), 'no "keys" list'),
        (file_with("secret", '{"keys": [{"kty": "oct", "k": "AA"}]}'), "none of its keys"),
    ]:
        for args in ([], ["--check"]):
            assert words in new_server(env={**server_env, **changes}, args=args).refusal()

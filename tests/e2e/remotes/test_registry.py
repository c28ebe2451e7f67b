"""Creating, reading, changing and deleting remotes, and what becomes of their passwords."""

import hashlib
import re

import pytest

from harness.client import basic
from harness.sites import PASSWORD, SECRET
from harness.users import allow, new_user

NEW_SECRET = hashlib.sha256(b"the second secret").hexdigest()
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
REENCRYPT = "/v1/cluster/reencrypt-remotes"
CHILD = "/v1/topics/p/children/c"
ROUTES = [("GET", "/v1/remotes"), ("POST", "/v1/remotes"), ("GET", "/v1/remotes/r"),
          ("PATCH", "/v1/remotes/r"), ("DELETE", "/v1/remotes/r"), ("POST", "/v1/remotes/r/test"),
          ("POST", REENCRYPT), ("POST", "/v1/topics/p/children"), ("POST", f"{CHILD}/pause"),
          ("POST", f"{CHILD}/resume"), ("POST", f"{CHILD}/skip")]


def assert_all_refused(client, words):
    for method, path in ROUTES:
        body = {"child": "c", "remote": "r"} if method in ("POST", "PATCH") else None
        answer = client.request(method, path, body).expect(403, words)
        assert answer.headers["Cache-Control"] == "no-store", answer


def test_remotes_need_security(own_server):
    own_server.client().create_topic("p")
    assert_all_refused(own_server.client(), "remotes require security")


def test_remotes_need_an_admin(west):
    owner = new_user(west.node, allow("create", "p")).client()
    owner.create_topic("p")
    assert_all_refused(owner, "...admin...")


def test_the_life_of_a_remote(east, mock):
    client = east.client()
    body = east.remote_body(mock, name="far", url=f"{mock.url.upper()}/Api/")
    answer = client.post("/v1/remotes", body).expect(201)
    made = answer.json()
    assert answer.headers["Cache-Control"] == "no-store"
    password = made["password"]
    assert made == {
        "name": "far", "id": made["id"], "url": f"{mock.url}/Api", "username": "copier",
        "password": {**password, "set_by": "admin"}, "credential_version": 1, "revision": 1,
        "ca_pem_sha512": hashlib.sha512(east.ca_pem.encode()).hexdigest(),
        "limits": {"max_in_flight": 16, "request_timeout_ms": 30000, "idle_conn_timeout_ms": 30000,
                   "conn_max_age_ms": 300000, "check_interval_ms": 60000, "compression": "none"},
        "created_at": made["created_at"], "created_by": "admin"}
    assert TIME.fullmatch(made["created_at"]) and TIME.fullmatch(password["set_at"])
    assert re.fullmatch("[0-9a-f]{12}", password["fingerprint"])
    client.post("/v1/remotes", body).expect(409, "remote already exists")

    east.node.crash_and_restart()
    assert client.get("/v1/remotes/far", nodes="false").json() == {**made, "links": []}
    listing = client.get("/v1/remotes").expect(200).json()
    assert listing["remotes"][0]["nodes"] == [{
        "node": "n1", "state": "ready", "credential_version": 1, "last_error": "none",
        "key_version": password["key_version"], "fingerprint": password["fingerprint"],
        "last_ok_at": None}]
    assert (listing["allowlist"], listing["lingering"], listing["not_answering"]) == (
        "none", [], [])
    assert listing["key"]["first_sealed_at"] == password["set_at"]

    east.change_remote("far").expect(400)
    for field, value in ("url", mock.url), ("username", "other"), ("ca_pem", ""):
        east.change_remote("far", **{field: value}).expect(400, "...needs the password too")
    tuned = east.change_remote("far", limits={"compression": "zstd"}).expect(200).json()
    assert tuned == {**made, "revision": 2, "limits": {**made["limits"], "compression": "zstd"}}
    renewed = east.change_remote("far", password=PASSWORD * 2, ca_pem="").expect(200).json()
    assert (renewed["revision"], renewed["credential_version"]) == (3, 2)
    assert "ca_pem_sha512" not in renewed
    assert renewed["password"]["fingerprint"] != password["fingerprint"]

    client.delete("/v1/remotes/far").expect(204)
    client.get("/v1/remotes/far").expect(404)
    client.get("/v1/remotes/Far").expect(400)
    client.delete("/v1/remotes/far").expect(404)
    assert mock.steps == []
    audited = [(e["event"], e["target"], e["status"]) for e in east.node.events()
               if e["msg"] == "audit" and e["actor"] == "admin"]
    assert {("remote.get", "far", 200), ("remote.update", "far", 200),
            ("remote.delete", "far", 204)} <= set(audited)


def test_bad_fields_are_named(east, mock, certificate):
    client = east.client()
    cases = [
        ({"name": "West"}, "name must match"), ({"name": "a" * 64}, "name must match"),
        ({"name": None}, "name must match"), ({"url": None}, "url must start with https://"),
        ({"url": "http://127.0.0.1"}, "url must start with https://"),
        ({"url": f"{mock.url}/?a"}, "no user, query or fragment"),
        ({"url": f"{mock.url}/{'a' * 2048}"}, "url is longer"),
        ({"url": "https://127.0.0.1"}, "port 443 is not in remotes.allowed_ports"),
        ({"username": "a:b"}, "username"), ({"username": None}, "username"),
        ({"password": "p" * 23}, "24 to 72 bytes"), ({"password": "p" * 73}, "24 to 72 bytes"),
        ({"password": None}, "24 to 72 bytes"), ({"password": 7}, "password"),
        ({"ca_pem": "text"}, "ca_pem must hold"), ({"ca_pem": east.ca_pem * 17}, "ca_pem must"),
        ({"ca_pem": east.ca_pem + certificate.key_file.read_text()}, "ca_pem must hold"),
        ({"limits": {"max_in_flight": 257}}, "max_in_flight"),
        ({"limits": {"request_timeout_ms": 4999}}, "request_timeout_ms"),
        ({"limits": {"compression": "gzip"}}, "compression"), ({"colour": 1}, "colour"),
    ]
    for count, (fields, words) in enumerate(cases, 1):
        client.post("/v1/remotes", east.remote_body(mock, **fields)).expect(400, f"...{words}...")
        if count % 10 == 0:
            east.node.restart()
    client.post("/v1/remotes", east.remote_body(mock, ca_pem="a" * 131072)).expect(413)
    client.post(REENCRYPT, {"a": 1}).expect(400)


def test_a_node_takes_ten_changes_of_remotes_a_minute(east, mock):
    client = east.client()
    for _ in range(10):
        name = east.add_remote(mock)
    refused = client.delete(f"/v1/remotes/{name}").expect(429)
    assert 1 <= int(refused.headers["Retry-After"]) <= 60
    client.get(f"/v1/remotes/{name}").expect(200)


def test_a_password_is_nowhere_to_be_read(east, mock):
    parent = east.create_topic()
    link = east.link(parent, mock)
    parent.put("1")
    link.await_sent()
    client = east.client()
    texts = [client.get(path).expect(200).body
             for path in ("/v1/remotes", "/metrics", "/v1/settings", f"{parent.path}/children")]
    texts += [client.post("/v1/remotes", body).expect(400).body for body in (
        f'{{"password":"{PASSWORD}" x}}', f'{{"password":{PASSWORD}}}', {"password": [PASSWORD]},
        east.remote_body(mock, url=f"https://copier:{PASSWORD}@127.0.0.1"))]
    east.node.stop()
    texts += [path.read_bytes() for path in east.nodes[0].folder.rglob("*")
              if path.is_file() and "journal" not in str(path)]
    for secret in PASSWORD, basic("copier", PASSWORD).split()[1], SECRET:
        assert not any(secret.encode() in text for text in texts)


@pytest.mark.parametrize("env, words", [
    ({"LEAT_REMOTES_API_HOP_ENCRYPTED": None}, "...remotes.api_hop_encrypted"),
    ({"LEAT_CLUSTER_SECRET": "a-secret-that-somebody-thought-up"}, "...strong cluster secret"),
    ({"LEAT_SECURITY_ALLOW_LEGACY_CLUSTER_AUTH": "true"}, "every member must answer..."),
])
def test_a_password_needs_a_safe_home(new_site, mock, env, words):
    east = new_site(env=env).allow_ports_of(mock).start()
    east.client().post("/v1/remotes", east.remote_body(mock)).expect(412, words)


def test_the_cluster_secret_is_rotated(east, mock):
    parent = east.create_topic()
    link = east.link(parent, mock)
    node, client = east.node, east.client()
    node.stop()
    east.set_env(LEAT_CLUSTER_SECRET=None)
    assert "this node holds remotes" in node.refusal()

    east.set_env(LEAT_CLUSTER_SECRET=NEW_SECRET).start()
    parent.put("1")
    link.await_status(state="credential_unreadable", lag_messages=1)
    assert link.post("resume").expect(412).json()["class"] == "credential_unreadable"
    assert client.post(REENCRYPT).expect(200).json()["failed"] == [
        {"name": link.remote, "reason": "credential_unreadable"}]

    east.set_env(LEAT_CLUSTER_SECRET_PREVIOUS=SECRET).node.restart()
    link.await_sent()
    east.add_remote(mock)
    resealed = client.post(REENCRYPT, {}).expect(200).json()
    assert (resealed["reencrypted"], resealed["already_current"], resealed["failed"]) == (1, 1, [])

    east.set_env(LEAT_CLUSTER_SECRET_PREVIOUS=None).node.restart()
    parent.put("2")
    link.await_sent()
    assert mock.payloads() == [b"1", b"2"]


def test_the_address_rules_hold_at_registration_and_at_each_dial(east, mock):
    parent = east.create_topic()
    link = east.link(parent, mock)
    for env, hosts, words in [
        ({"LEAT_REMOTES_ALLOW_ADDRESSES": "127.0.0.2/32"},
         ["127.0.0.1", "localhost", "[::1]", "[::ffff:127.0.0.1]", "2130706433", "0x7f.1"],
         "...not in remotes.allow_addresses"),
        ({"LEAT_REMOTES_ALLOW_ADDRESSES": "127.0.0.0/8", "LEAT_REMOTES_ALLOWED_HOSTS": "localhost"},
         ["127.0.0.1"], "...not in remotes.allowed_hosts"),
        ({"LEAT_REMOTES_ALLOWED_HOSTS": None, "LEAT_REMOTES_ALLOWED_PORTS": None},
         ["127.0.0.1"], "...not in remotes.allowed_ports"),
    ]:
        east.node.stop()
        mock.steps.clear()
        east.set_env(**env).start()
        for host in hosts:
            body = east.remote_body(mock, url=f"https://{host}:{mock.server_port}")
            east.client().post("/v1/remotes", body).expect(400, words)
        parent.put("1")
        link.await_status(state="destination_refused")
        assert link.post("resume").expect(409).json()["class"] == "destination_refused"
        assert mock.steps == []


def test_proxy_variables_are_ignored(new_site, mock):
    env = {"https_proxy": "http://127.0.0.1:1", "ALL_PROXY": "http://127.0.0.1:1",
           "no_proxy": None, "NO_PROXY": None}
    east = new_site(env=env).allow_ports_of(mock).start()
    east.link(east.create_topic(), mock).await_sent()

"""What one user, a reader of the log or another account on the machine can learn."""

import stat

import pytest

from harness.client import basic, fresh_name
from harness.links import Route, new_route, to
from harness.metrics import Metrics
from harness.server import ADMIN_PASSWORD, SECURED
from harness.users import allow, deny, new_user
from harness.waiting import eventually

LAX_UMASK = ["sh", "-c", 'umask 0; exec "$@"', "sh"]


def pages(client, things, limit):
    """The names on each page, and the token that it came with."""
    found, after = [], ""
    while not found or after:
        page = client.get(f"/v1/{things}", limit=limit, page_token=after).expect(200).json()
        after = page["next_page_token"]
        found.append(([thing["name"] for thing in page[things]], after))
    return found


def test_unreadable_topics_are_dropped_after_the_page_is_cut(client, user_with):
    space = fresh_name()
    user = user_with(allow("create", "*"))
    a, b, c, d = (f"{space}.{letter}" for letter in "abcd")
    for name, creator in (a, client), (b, client), (c, user.client()), (d, client):
        creator.create_topic(name)
    user.set_grants(allow("produce", a))
    page = user.client().get("/v1/topics", limit=3, page_token=space).json()
    assert ([topic["name"] for topic in page["topics"]], page["next_page_token"]) == ([a, c], c)


@pytest.mark.parametrize("things", ["routes", "namespaces"])
def test_other_lists_name_nothing_hidden_even_in_a_token(server, client, topic, things):
    names = [f"{topic.name}-{letter}" for letter in "abcdefg"]
    for name in names:
        client.put(f"/v1/namespaces/{name}", {}).expect(201)
        Route(client.create_topic(f"{name}.in"), name).put({"out": to(topic)}).expect(201)
    b, d, f = names[1::2]
    viewer = new_user(server, allow("describe", f"{b}.*", f"{d}.*", f"{f}.*")).client()
    assert pages(viewer, things, 1) == [([b], b), ([d], d), ([f], "")]
    assert pages(viewer, things, 2) == [([b, d], d), ([f], "")]
    assert pages(viewer, things, 3) == [([b, d, f], "")]
    assert pages(new_user(server).client(), things, 1) == [([], "")]


def test_a_namespace_that_is_denied_whole_is_hidden(client, user_with):
    name = fresh_name()
    client.put(f"/v1/namespaces/{name}", {}).expect(201)
    user = user_with(allow("consume", "*"), deny("consume", f"{name}.some*"))
    user.client().get(f"/v1/namespaces/{name}").expect(200)
    user.set_grants(allow("consume", "*"), deny("consume", f"{name}.*"))
    user.client().get(f"/v1/namespaces/{name}").expect(403)


def test_only_a_consumer_reads_why_a_port_is_blocked(client, topic, user_with):
    strict = client.create_topic(schema={"additionalProperties": False})
    route = new_route(topic, {"out": to(strict)})
    topic.put({"from-the-payload": 1})
    eventually(lambda: "blocked" in route.accounts()["ports"]["out"], "the port to stop")
    for action, may_read in ("consume", True), ("produce", False):
        viewer = user_with(allow(action, topic.name)).client()
        for path in route.path, "/v1/routes":
            body = viewer.get(path).expect(200).body
            assert b'"blocked"' in body and (b"from-the-payload" in body) == may_read


def test_a_refusal_does_not_tell_whether_a_user_exists(user_with):
    caller, other = user_with().client(), user_with()
    for method, tail in ("GET", ""), ("DELETE", ""), ("PUT", "/password"), ("GET", "/tokens"):
        real, missing = (caller.request(method, f"{path}{tail}").expect(403)
                         for path in (other.path, "/v1/users/nobody"))
        assert real.body == missing.body


def test_metrics_name_only_the_users_namespaces_and_routes_in_sight(server, client, user_with):
    space = fresh_name()
    tiny = {"produce_bytes_per_second": 1}
    client.put(f"/v1/namespaces/{space}", {"quota": tiny}).expect(201)
    source, sink = client.create_topic(f"{space}.in"), client.create_topic()
    route = new_route(source, {"out": to(sink)})
    user = new_user(server, allow("produce", source.name, sink.name))
    eventually(lambda: source.produce("m" * 100).status == 429, "the namespace's quota")
    client.put(f"{user.path}/quota", tiny).expect(200)
    eventually(lambda: user.topic(sink).produce("m" * 100).status == 429, "the user's quota")

    def seen_by(viewer):
        metrics = Metrics(viewer.get("/metrics").expect(200).body.decode())
        return [bool(series) for series in (
            metrics.select("leat_messages_produced_total", topic=source.name),
            metrics.select("leat_quota_refusals_total", user=user.name),
            metrics.select("leat_namespace_refusals_total", namespace=space),
            metrics.select("leat_link_lag_messages", link=route.name))]
    assert seen_by(client) == seen_by(user.client()) == [True] * 4
    assert seen_by(user_with().client()) == [True, False, False, False]


def test_no_secret_reaches_a_log_an_answer_or_the_disk(new_server):
    server = new_server(env={**SECURED, "LEAT_LOG_LEVEL": "debug"}).start()
    root, user = server.client(), new_user(server, password="secret-1")
    token, path = user.new_token(), f"{user.path}/password"
    answers = [
        token.client().get("/v1/whoami"), root.get("/v1/users"), root.get(f"{user.path}/tokens"),
        user.client().put(path, {"current_password": "secret-2", "new_password": "secret-3"}),
        user.client().put(path, {"current_password": "secret-1", "new_password": "secret-4"}),
        root.put(path, {"new_password": "secret-5" * 10}),
        root.put(path, '{"new_password":secret-6'), root.put(path, {"new_password": ["secret-7"]}),
        root.post("/v1/users", {"username": user.name, "password": "secret-8"}),
        server.client_as(basic("secret-9", user.name)).get("/v1/topics"),
        server.client_as(basic(user.name, "secret-0")).get("/v1/topics"),
        server.client_as(token.secret).get("/v1/topics"),
        root.delete(f"{user.path}/tokens/{token.secret}"), root.get("/metrics"),
    ]
    server.stop()
    told = server.log().encode() + b"".join(answer.body for answer in answers)
    stored = b"".join(path.read_bytes() for path in server.data_dir.rglob("*") if path.is_file())
    for secret in ("secret-", ADMIN_PASSWORD, token.secret[-32:], user.credentials.split()[1],
                   server.root_credentials.split()[1]):
        assert secret.encode() not in told and secret.encode() not in stored
    assert b"$argon2id$" in stored and b"argon2" not in told


def test_all_in_the_data_directory_is_private_whatever_the_umask(new_server):
    server = new_server(env={"LEAT_SECURITY_ENABLED": None}, wrapper=LAX_UMASK).start()
    password = (server.data_dir / "admin-password").read_text().strip()
    server.client_as(basic("admin", password)).create_topic().put("m")
    server.stop()
    paths = [server.data_dir, *server.data_dir.rglob("*")]
    assert any(path.suffix == ".segment" for path in paths)
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("before, after, message", [
    (0o755, 0o700, "made the data directory private"),
    (0o1777, 0o1777, "other users can enter the data directory"),
])
def test_an_open_data_directory_is_closed_unless_it_is_for_sharing(new_server, before, after,
                                                                   message):
    server = new_server(env=SECURED)
    server.data_dir.mkdir()
    server.data_dir.chmod(before)
    server.start()
    assert stat.S_IMODE(server.data_dir.stat().st_mode) == after
    assert message in [event["msg"] for event in server.events()]

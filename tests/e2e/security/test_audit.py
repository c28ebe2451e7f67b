"""The log's record of changes and refusals. A line is written before its answer is sent."""

import pytest

from harness.client import basic, fresh_name
from harness.server import SECURED
from harness.users import allow, new_user
from harness.waiting import eventually

LINES_BURST = 1000


def audit_lines(server):
    return [event for event in server.events() if event["msg"] == "audit"]


@pytest.fixture
def server_env():
    """A server that no other file spends the ration of refusals on."""
    return {**SECURED, "LEAT_NODE_ID": "audited"}


@pytest.fixture
def lines_of(server):
    """Makes a request, and gives (event, actor, target, outcome) for each line that it caused."""
    def call(request, *arguments, **query):
        count = len(audit_lines(server))
        status = request(*arguments, **query).status
        lines = audit_lines(server)[count:]
        for line in lines:
            assert (line["component"], line["status"], line["peer"]) == ("audit", status,
                                                                         "127.0.0.1")
            assert line["level"].lower() == ("warn" if line["outcome"] == "denied" else "info")
        return [(line["event"], line["actor"], line["target"], line["outcome"]) for line in lines]
    return call


def test_a_promotion_and_a_version_are_recorded(server, client, topic, lines_of):
    assert lines_of(client.post, f"/v1/cluster/partitions/{topic.name}/0/promote",
                    {"node": "audited", "accept_loss": True})[0][:3] == (
        "cluster.promote", "admin", topic.name)
    assert audit_lines(server)[-1]["detail"] == "partition 0 on audited"
    assert lines_of(client.post, "/v1/cluster/version", {"version": 1})[0][0] == "cluster.version"
    assert audit_lines(server)[-1]["detail"] == "1"


def test_each_change_has_one_line(client, user_with, lines_of):
    name, child = fresh_name(), client.create_topic().name
    user, topic, route = f"/v1/users/{name}", f"/v1/topics/{name}", f"/v1/routes/{name}"
    rules = {"from": name, "mode": "clone", "ports": {"out": {"to": child}}}
    admin = user_with(allow("admin"))
    for event, method, path, body in [
        ("user.create", "POST", "/v1/users", {"username": name, "password": "p"}),
        ("user.password", "PUT", f"{user}/password", {"new_password": "q"}),
        ("user.grants", "PUT", f"{user}/grants", {"grants": []}),
        ("user.quota", "PUT", f"{user}/quota", {}),
        ("token.create", "POST", f"{user}/tokens", {"name": "t"}),
        ("user.delete", "DELETE", user, None),
        ("topic.create", "POST", "/v1/topics", {"name": name}),
        ("topic.update", "PATCH", topic, {"partitions": 4}),
        ("topic.attach", "POST", f"{topic}/children", {"child": child}),
        ("topic.detach", "DELETE", f"{topic}/children/{child}", None),
        ("route.put", "PUT", route, rules),
        ("route.pause", "POST", f"{route}/pause", None),
        ("route.resume", "POST", f"{route}/resume", None),
        ("route.delete", "DELETE", route, None),
        ("topic.delete", "DELETE", topic, None),
        ("namespace.put", "PUT", f"/v1/namespaces/{name}", {}),
        ("namespace.delete", "DELETE", f"/v1/namespaces/{name}", None),
    ]:
        assert lines_of(admin.client().request, method, path, body) == [
            (event, admin.name, name, "ok")]
    assert lines_of(client.put, "/v1/mappings", {"mappings": {}}) == [
        ("mappings.put", "admin", "", "ok")]


def test_a_tokens_lines_give_its_id(server, user_with):
    user = user_with()
    token = user.new_token()
    token.revoke()
    assert [(line["event"], line["target"], line["detail"]) for line in audit_lines(server)[-2:]
            ] == [(event, user.name, token.created["id"])
                  for event in ("token.create", "token.revoke")]


def test_a_change_that_is_refused_has_its_line_too(client, lines_of):
    bad = {"username": "u", "password": "p", "grants": [allow("produce")]}
    assert [lines_of(client.delete, "/v1/users/admin"), lines_of(client.delete, "/v1/users/nobody"),
            lines_of(client.post, "/v1/users", bad)] == [
        [("user.delete", "admin", "admin", "denied")],
        [("user.delete", "admin", "nobody", "rejected")],
        [("user.create", "admin", "u", "rejected")]]


def test_a_failed_login_and_a_missing_right_have_lines(server, topic, lines_of):
    user = new_user(server)
    counted = server.metrics()
    assert [lines_of(server.client_as(basic(user.name, "wrong")).get, "/v1/topics"),
            lines_of(server.client_as(basic("mistyped-password", "")).get, "/v1/topics"),
            lines_of(user.topic(topic).produce, "m"), lines_of(user.topic(topic).delete),
            lines_of(user.client().delete, "/v1/users/admin")] == [
        [("auth.failed", "", user.name, "denied")], [("auth.failed", "", "", "denied")],
        [("access.denied", user.name, topic.name, "denied")],
        [("access.denied", user.name, topic.name, "denied")],
        [("access.denied", user.name, "admin", "denied")]]
    assert [server.metrics().total("leat_refusals_total", event=event)
            - counted.total("leat_refusals_total", event=event)
            for event in ("auth.failed", "access.denied")] == [2, 3]


def test_reads_messages_dry_runs_and_malformed_bodies_have_none(client, topic, lines_of):
    assert [lines_of(client.get, "/v1/users"), lines_of(topic.produce, "m"),
            lines_of(topic.consume), lines_of(client.post, "/v1/users", "{"),
            lines_of(client.post, "/v1/users", {"name": "u"}),
            lines_of(client.put, "/v1/mappings", {"mappings": {}}, dry_run="true")] == [[]] * 6


def test_with_security_off_there_is_no_actor_and_a_target_stays_text(own_server):
    forged = '"}\n{"msg":"audit"}'
    own_server.client().post("/v1/users", {"username": forged, "password": "p"}).expect(400)
    own_server.client().delete("/v1/users/" + "%C3%A9" * 200).expect(404)
    first, second = audit_lines(own_server)
    assert (first["actor"], first["target"]) == ("", forged)
    assert second["target"].startswith("é" * 100)


@pytest.mark.parametrize("is_known, status", [(False, 401), (True, 404)])
def test_a_flood_of_refusals_is_counted_but_not_all_logged(own_secured_server, is_known, status):
    server = own_secured_server
    flooder = new_user(server).client() if is_known else server.client_as(None)
    sent = 0

    def flood():
        nonlocal sent
        for _ in range(100 if sent else LINES_BURST):
            flooder.delete("/v1/topics/missing").expect(status)
            sent += 1
        return any("unlogged" in line for line in audit_lines(server))

    eventually(flood, "lines to be left out", patience_s=120)
    lines = [line for line in audit_lines(server) if line["status"] == status]
    unlogged = sum(line.get("unlogged", 0) for line in lines)
    assert LINES_BURST <= len(lines) <= sent - unlogged
    server.client().create_topic("wanted")
    assert audit_lines(server)[-1]["target"] == "wanted"

"""Users, quotas and the audit log of a cluster with security on."""

import time
from contextlib import closing

import pytest

from harness.client import basic, bearer
from harness.cluster import SECRET, until_not
from harness.cluster_topics import await_stored
from harness.namespaces import new_namespace
from harness.server import ADMIN_PASSWORD, SECURED
from harness.users import allow, new_user
from harness.waiting import eventually

RATE = 10
DEBT_S = 900
OVERDRAFT = "x" * (RATE * DEBT_S)


@pytest.fixture(scope="module")
def cluster_env():
    return SECURED


@pytest.fixture
def user(cluster):
    user = new_user(cluster["n1"], allow("produce", "*"), allow("consume", "*"))
    cluster.await_all(lambda node: node.client().get(user.path).status == 200, "the user")
    return user


def views(cluster, principal, topic):
    return [node.client_as(principal.credentials).topic(topic.name) for node in cluster]


def set_quota(cluster, user, **quota):
    cluster["n2"].client().put(f"{user.path}/quota", quota).expect(200)
    cluster.await_all(lambda node: node.read(f"{user.path}/quota") == quota, "the quota")


def await_debt(request):
    """The probes spend a little themselves, so only a long wait shows the other node's debt."""
    eventually(lambda: (answer := request()).status == 429
               and int(answer.headers["Retry-After"]) > DEBT_S / 10, "the debt to be known")


def test_there_is_one_root_admin_and_no_secret_in_a_log(cluster):
    roots = [node.read("/v1/users/admin") for node in cluster]
    assert roots[0]["root"] and roots == [roots[0]] * 3
    for node in cluster:
        node.client_as(None).get("/v1/topics").expect(401)
        assert SECRET not in node.log() and ADMIN_PASSWORD not in node.log()


def test_a_generated_password_is_left_on_one_node_and_works_on_all(new_cluster):
    cluster = new_cluster(env={"LEAT_SECURITY_ENABLED": None})
    for node in cluster:
        node.launch().await_listening()
    cluster.await_all(lambda node: node.is_ready(), "/readyz to answer 200")

    def seeded():
        return [(node, event) for node in cluster for event in node.events()
                if event["msg"] == "seeded root admin with a generated password"]
    [(seeder, event)] = eventually(seeded, "the root admin")
    file = seeder.data_dir / "admin-password"
    assert (event["node"], event["path"]) == (seeder.id, str(file))
    for node in cluster:
        root = node.client_as(basic("admin", file.read_text().strip()))
        assert len(until_not(401, lambda: root.get("/v1/users")).expect(200).json()) == 1


@pytest.mark.parametrize("revoke, status", [
    pytest.param(lambda user: user.set_grants(), 403, id="grants"),
    pytest.param(lambda user: user.set_password("another"), 401, id="password"),
    pytest.param(lambda user: user.delete(), 401, id="user"),
])
def test_a_revocation_reaches_open_connections_on_every_node(cluster, user, revoke, status):
    connections = views(cluster, user, cluster.create_topic())
    for topic in connections:
        topic.put("x")
    revoke(user)
    for topic in connections:
        until_not(202, lambda: topic.produce("x")).expect(status)


def test_a_token_works_on_every_node_until_it_is_revoked(cluster, user):
    token = user.new_token()
    connections = views(cluster, token, cluster.create_topic())
    for topic in connections:
        until_not(401, lambda: topic.produce("x")).expect(202)
    cluster["n3"].client().delete(token.path).expect(204)
    for topic in connections:
        until_not(202, lambda: topic.produce("x")).expect(401)


def test_a_change_is_judged_as_its_callers_through_every_node(cluster, user):
    foreign = cluster.create_topic()
    user.set_grants(allow("create", "*"))
    cluster.await_all(lambda node: node.read(user.path)["grants"] == [allow("create", "*")],
                      "the grant")
    for node in cluster:
        client = node.client()
        client.credentials = user.credentials
        mine = client.create_topic()
        assert mine.created["owner"] == user.name
        client.topic(foreign.name).delete().expect(403)
        mine.delete().expect(204)


def test_a_produce_quota_is_shared_by_all_nodes(cluster, user):
    first, *others = views(cluster, user, cluster.create_topic())
    set_quota(cluster, user, produce_bytes_per_second=RATE)
    first.put(OVERDRAFT)
    for topic in others:
        await_debt(lambda: topic.produce("x"))
    cluster["n2"].topic(first).put("root is not held up")


def test_a_consume_quota_is_shared_by_all_nodes(cluster, user):
    topic = cluster.create_topic(partitions=1)
    owner, gateway, third = views(cluster, user, topic)
    set_quota(cluster, user, consume_bytes_per_second=RATE)
    topic.put(OVERDRAFT)
    message = gateway.take()
    for view in (gateway, owner, third):
        await_debt(view.consume)
    third.ack(message).expect(204)


def test_connections_are_counted_over_all_nodes(cluster, user):
    set_quota(cluster, user, max_connections=2)
    first, second, _ = views(cluster, user, cluster.create_topic())
    first.put("x")
    second.put("x")

    def one_more():
        with closing(cluster["n3"].client_as(user.credentials)) as client:
            return client.topic(first.name).produce("x")
    until_not(202, one_more).expect(429, "...max_connections 2")
    first.client.close()
    until_not(429, one_more).expect(202)


def test_a_namespaces_quota_is_shared_by_all_nodes(cluster):
    space = new_namespace(cluster["n1"].client(), quota={"produce_bytes_per_second": RATE})
    topic = cluster.create_topic(f"{space.name}.topic")
    topic.put(OVERDRAFT)
    for node in cluster:
        view = node.topic(topic)
        await_debt(lambda: view.produce("x"))


def test_a_namespaces_stored_bytes_add_up_over_the_owners(cluster):
    space = new_namespace(cluster["n1"].client())
    topic = cluster.create_topic(f"{space.name}.topic", partitions=3)
    for partition in range(3):
        topic.put("x" * 100_000, partition=partition)
    await_stored(topic, 3)
    cluster.await_all(lambda node: 300_000 <= node.read(space.path)["usage"]["stored_bytes"]
                      < 400_000, "the bytes of all three partitions")


def test_only_the_node_that_was_called_writes_the_audit_line(cluster):
    topic = cluster.create_topic(partitions=1)
    called = cluster.follower()
    client, member = called.client(), cluster["n3"].path
    seen = {node: len(node.events()) for node in cluster}

    client.topic(topic.name).patch({"retention_ms": 0}).expect(200)
    client.post(f"/v1/cluster/moves/{topic.name}/0/abort").expect(409)
    client.post("/v1/cluster/moves", {"topic": topic.name, "partition": 0, "to": "n2"}).expect(202)
    client.post(f"{member}/decommission", dry_run="true").expect(200)
    client.post(f"{member}/decommission").expect(409)
    client.delete(f"{member}/decommission").expect(204)
    client.post("/v1/cluster/members/n9/forget").expect(404)

    lines = {node: [(line["event"], line["actor"], line["outcome"])
                    for line in node.events()[count:]
                    if line["msg"] == "audit" and line["status"] != 503]
             for node, count in seen.items()}
    assert lines.pop(called) == [
        ("topic.update", "admin", "ok"), ("cluster.move.abort", "admin", "rejected"),
        ("cluster.move", "admin", "ok"), ("cluster.decommission", "admin", "rejected"),
        ("cluster.decommission.cancel", "admin", "ok"), ("cluster.forget", "admin", "rejected")]
    assert list(lines.values()) == [[], []]


def test_a_login_that_ends_while_members_are_asked_gets_no_answer(cluster):
    asked, silent = cluster.others(cluster.leader())
    admin = new_user(asked, allow("admin"))
    began = time.monotonic()
    token = admin.new_token(ttl_ms=1000)
    with silent.paused():
        asked.client_as(bearer(token.secret)).get("/v1/cluster/members", detail="true").expect(401)
    if time.monotonic() - began < 2:
        pytest.skip("the token had expired before the members were asked")


def test_a_node_without_a_majority_refuses_what_must_be_fresh(cluster, user):
    asked, second, third = cluster
    admin = asked.plain_client()
    reads = [user.path, f"{user.path}/quota", "/v1/namespaces/none", "/v1/cluster/members"]
    unknown = ["/v1/users/nobody", f"{user.path}/tokens/0123456789abcdef"]
    assert [admin.get(path, fresh="true").status for path in reads] == [200, 200, 404, 200]
    assert [admin.delete(path).status for path in unknown] == [404, 404]
    with second.paused(), third.paused():
        for answer in ([admin.get(path, fresh="true") for path in reads]
                       + [admin.delete(path) for path in unknown]):
            answer.expect(503, "this node has not caught up with its cluster")
        admin.get(user.path).expect(200)
    cluster.await_whole()

"""A namespace's rules, its usage, and the defaults that it lends to its topics."""

import pytest

from harness.client import fresh_name
from harness.links import HOUR_MS, await_children
from harness.namespaces import Namespace, new_namespace
from harness.server import Server
from harness.waiting import eventually

DAY_MS = 24 * HOUR_MS
SERVER_RETENTION_MS = 7 * DAY_MS
NO_USAGE = {"topics": 0, "partitions": 0, "stored_bytes": 0, "bytes_in": 0, "bytes_out": 0}
DEFAULTS = {"partitions": 2, "retention_ms": 2 * DAY_MS, "visibility_timeout_ms": 5000,
            "max_in_flight_per_partition": 7, "max_acked_ahead_per_partition": 8,
            "max_message_bytes": 900}
RULES = {"team": 'Zoë\'s "team"\n', "name_pattern": r".*\.[a-z]+", "max_topics": 3,
         "max_partitions": 12, "max_bytes": 1 << 40, "min_retention_ms": DAY_MS,
         "defaults": DEFAULTS,
         "quota": {"produce_bytes_per_second": 10**6, "consume_bytes_per_second": 2 * 10**6,
                   "max_connections": 50}}


def effective(topic, setting):
    answer = topic.get(view="effective").expect(200).json()
    assert answer[setting] == answer["effective"][setting]["value"]
    return answer[setting], answer["effective"][setting]["source"]


def size_of(*topics):
    return sum(partition["size_bytes"] for topic in topics for partition in topic.stats())


def test_put_replaces_all_rules_and_delete_keeps_the_topics(client):
    space = Namespace(client)
    topic = space.create_topic("old", partitions=1)
    space.get().expect(404, "namespace not found")
    usage = {**NO_USAGE, "topics": 1, "partitions": 1}
    assert space.put(**RULES).expect(201).json() == {"name": space.name, **RULES, "usage": usage}
    assert space.get().json() == {"name": space.name, **RULES, "usage": usage}
    assert space.put(team="b").expect(200).json() == {"name": space.name, "team": "b",
                                                      "usage": usage}
    space.delete().expect(204)
    space.delete().expect(404)
    topic.put("still there")


@pytest.mark.parametrize("rules, words", [
    ({"max_topic": 1}, "max_topic"),
    ({"max_bytes": -1}, "max_bytes must not be negative"),
    ({"max_topics": "3"}, "max_topics"),
    ({"team": "x" * 257}, "team is longer than 256"),
    ({"name_pattern": "(a"}, "name_pattern"),
    ({"name_pattern": "(a{1000}){1000}"}, "name_pattern"),
    ({"quota": {"max_conns": 1}}, "max_conns"),
    ({"quota": 5}, "quota"),
    ({"defaults": {"name": "x"}}, "name"),
    ({"defaults": {"retention_ms": 5}}, "retention_ms must be at least"),
    ({"defaults": {"partitions": 109}}, "partitions must be at most 108"),
    ({"defaults": {"max_message_bytes": (16 << 20) + 1}}, "max_message_bytes must be at most"),
    ({"defaults": {"retention_ms": HOUR_MS}, "min_retention_ms": DAY_MS}, "below min_retention_ms"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_faulty_rules(client, rules, words):
    space = Namespace(client)
    space.put(**rules).expect(400, f"...{words}...")
    space.get().expect(404)


@pytest.mark.parametrize("name", ["a.b", "a%20b", "x" * 200], ids=["dot", "space", "long"])
def test_faulty_names(client, name):
    Namespace(client, name).put().expect(400, "...a namespace's name...")


def test_the_list_comes_in_pages(own_server):
    client = own_server.client()
    for name in "cab":
        Namespace(client, name).put().expect(201)
    first = client.get("/v1/namespaces", limit=2).expect(200).json()
    rest = client.get("/v1/namespaces", page_token=first["next_page_token"]).expect(200).json()
    assert first["namespaces"] + rest["namespaces"] == [
        {"name": name, "usage": NO_USAGE} for name in "abc"]
    assert rest["next_page_token"] == ""


def test_a_topic_is_in_the_namespace_before_its_first_dot(own_server):
    client = own_server.client()
    for name in ["a", "ab", "default.x", "a.x", "a.x.y", "a-b.x", "ab.x"]:
        client.create_topic(name)
    topics = {name: Namespace(client, name).put().json()["usage"]["topics"]
              for name in ["default", "a", "ab", "A"]}
    assert topics == {"default": 3, "a": 2, "ab": 1, "A": 0}
    Namespace(client, "default").put(max_topics=3).expect(200)
    client.post("/v1/topics", {"name": "plain"}).expect(409)
    client.create_topic("other.x")


@pytest.mark.parametrize("pattern, good, bad", [
    ("{}.eu-*", "eu-1", "us-1"),
    ("{}.only", "only", "only2"),
    (r"{}\.[a-z]+\.v\d", "orders.v1", "orders.v12"),
], ids=["glob", "exact", "expression"])
def test_name_pattern(client, pattern, good, bad):
    space = Namespace(client)
    space.put(name_pattern=pattern.format(space.name)).expect(201)
    space.post_topic(bad).expect(400, f"...name_pattern {pattern.format(space.name)}")
    space.create_topic(good)


def test_max_topics(client):
    space = new_namespace(client, max_topics=2)
    first, _ = space.create_topic(), space.create_topic()
    space.post_topic().expect(409, "...has max_topics 2, and this would make 3")
    space.post_topic(parent=first.name).expect(409, "...max_topics...")
    first.delete().expect(204)
    space.create_topic()


def test_creates_that_race_cannot_pass_a_limit(server, client, background):
    space = new_namespace(client, max_topics=3)
    racers = [Namespace(server.client(), space.name) for _ in range(12)]
    statuses = sorted(background.map(lambda racer: racer.post_topic().status, racers))
    assert statuses == [201] * 3 + [409] * 9


def test_max_partitions(client):
    space = new_namespace(client, max_partitions=5)
    topic = space.create_topic()
    space.post_topic().expect(409, "...has max_partitions 5, and this would make 6")
    topic.patch({"partitions": 6}).expect(409, "...max_partitions...")
    topic.patch({"partitions": 5}).expect(200)
    space.put(max_partitions=1).expect(200)
    topic.patch({"visibility_timeout_ms": 1000}).expect(200)
    assert space.usage()["partitions"] == 5


def test_min_retention(client):
    space = new_namespace(client, min_retention_ms=30 * DAY_MS)
    too_short = f"...has min_retention_ms {30 * DAY_MS}"
    space.post_topic().expect(400, too_short)
    topic = space.create_topic(retention_ms=30 * DAY_MS)
    topic.patch({"retention_ms": 30 * DAY_MS - 1}).expect(400, too_short)
    topic.patch({"retention_ms": 0}).expect(200)


def test_dropping_a_default_cannot_take_a_topic_below_min_retention(client):
    space = new_namespace(client, defaults={"retention_ms": 60 * DAY_MS})
    topic = space.create_topic()
    space.put(min_retention_ms=30 * DAY_MS).expect(400, f'..."{topic.name}" would get...')
    assert effective(topic, "retention_ms") == (60 * DAY_MS, "namespace")


def test_a_default_cannot_cut_a_retention_below_a_childs_delay(client):
    space = new_namespace(client)
    parent = space.create_topic()
    client.create_topic(parent=parent.name, fanout_delay_ms=DAY_MS)
    assert space.put(defaults={"retention_ms": HOUR_MS}).status in (400, 409)
    assert effective(parent, "retention_ms") == (SERVER_RETENTION_MS, "server")


def test_max_bytes(client, topic):
    space = new_namespace(client, max_bytes=25_000)
    first, second = space.create_topic(), space.create_topic(subjects=[subject := fresh_name()])
    first.put("x" * 10_000, "x" * 10_000)
    for answer in [second.produce("x" * 10_000),
                   second.produce_batch([{"payload": "x" * 3000}] * 2),
                   client.post(f"/v1/publish/{subject}", "x" * 10_000)]:
        answer.expect(507, "...has max_bytes 25000...")
        assert answer.headers["Retry-After"] == "1"
    assert second.stored() == 0
    second.put("a small one fits")
    topic.put("x" * 30_000)
    first.settle(first.take_many(2))
    first.delete().expect(204)
    eventually(lambda: second.produce("x" * 10_000).status == 202, "the room to be seen")


def test_usage(client):
    space = new_namespace(client)
    parent = space.create_topic(partitions=2)
    child = space.create_topic(parent=parent.name)
    parent.put("x" * 1000, "y" * 1000, key="key")
    parent.take()
    await_children(parent)
    assert size_of(parent, child) > 4000
    assert space.usage() == {"topics": 2, "partitions": 4, "stored_bytes": size_of(parent, child),
                             "bytes_in": 2006, "bytes_out": 1003}


@pytest.mark.parametrize("setting", DEFAULTS)
def test_a_topic_beats_its_namespace_which_beats_the_server(client, setting):
    space = new_namespace(client, defaults={setting: DEFAULTS[setting]})
    own = DEFAULTS[setting] + 1
    assert effective(space.create_topic(**{setting: own}), setting) == (own, "topic")
    assert effective(space.create_topic(), setting) == (DEFAULTS[setting], "namespace")
    assert effective(client.create_topic(), setting)[1] == "server"


def test_defaults_are_live_but_for_partitions(client):
    space = Namespace(client)
    topic = space.create_topic()
    space.put(defaults={"max_message_bytes": 10, "partitions": 5, "retention_ms": 0}).expect(201)
    assert effective(topic, "partitions") == (3, "server")
    assert effective(topic, "retention_ms") == (0, "namespace")
    topic.produce("x" * 11).expect(413)

    topic.patch({"max_message_bytes": 20}).expect(200)
    space.put(defaults={"max_message_bytes": 5, "visibility_timeout_ms": 1}).expect(200)
    assert effective(topic, "retention_ms") == (SERVER_RETENTION_MS, "server")
    topic.put("x" * 20)
    assert [topic.take()["delivery_count"] for _ in range(2)] == [1, 2]

    topic.patch({"max_message_bytes": 0}).expect(200)
    assert effective(topic, "max_message_bytes") == (5, "namespace")
    space.delete().expect(204)
    assert effective(topic, "max_message_bytes") == (1 << 20, "server")


def test_the_effective_view_is_the_only_one(topic):
    assert "effective" not in topic.get().json()
    topic.get(view="efective").expect(400, "invalid view...")


@pytest.mark.parametrize("end", [Server.stop, Server.kill], ids=["stop", "kill"])
@pytest.mark.parametrize("snapshots", [False, True], ids=["log", "snapshots"])
def test_all_of_it_outlives_the_process(new_server, end, snapshots):
    often = {"LEAT_CLUSTER_RAFT_SNAPSHOT_THRESHOLD": 1, "LEAT_CLUSTER_RAFT_TRAILING_LOGS": 1,
             "LEAT_CLUSTER_RAFT_SNAPSHOT_INTERVAL": "5ms"}
    server = new_server(env=often if snapshots else {}).start()
    client = server.client()
    space, gone = Namespace(client), new_namespace(client)
    older = space.create_topic("Breaks-The-Rules", retention_ms=HOUR_MS)
    space.put(**RULES).expect(201)
    topics = [older, space.create_topic("lent"), space.create_topic("own", max_message_bytes=5)]
    older.put("x" * 100)
    gone.delete().expect(204)

    def state():
        return space.get().json(), [topic.get(view="effective").json() for topic in topics]

    before = state()
    end(server)
    server.start()
    before[0]["usage"]["bytes_in"] = 0
    assert state() == before
    gone.get().expect(404)
    space.post_topic("fourth").expect(409)
    space.put().expect(200)
    assert [effective(topic, "max_message_bytes")[0] for topic in topics] == [1 << 20, 1 << 20, 5]

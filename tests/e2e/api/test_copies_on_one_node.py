"""The fields and routes of replication, as far as a lone node can show them."""

import pytest

from harness.client import fresh_name
from harness.namespaces import Namespace, new_namespace

FIELDS = "replicas", "min_in_sync", "acks"


@pytest.fixture
def server_env():
    return {"LEAT_NODE_ID": "lone", "LEAT_RACK": "eu-1/a"}


def fields_of(topic_object):
    return tuple(topic_object[field] for field in FIELDS)


def sources_of(topic):
    effective = topic.get(view="effective").expect(200).json()["effective"]
    return [(effective[field]["value"], effective[field]["source"]) for field in FIELDS]


def test_a_topic_has_one_copy_unless_it_asks(client, topic):
    [listed] = [entry for entry in client.get("/v1/topics", limit=1000).json()["topics"]
                if entry["name"] == topic.name]
    assert {fields_of(t) for t in (topic.created, topic.get().json(), listed)} == {(1, 1, "all")}
    assert sources_of(topic) == [(1, "server"), (1, "server"), ("all", "server")]
    assert topic.stats()[0].items() >= {
        "owner_node": "lone", "replicas": ["lone"], "in_sync": ["lone"], "racks": ["eu-1/a"],
        "leader_epoch": 0}.items()
    assert "warnings" not in client.create_topic(replicas=1, min_in_sync=1).created


@pytest.mark.parametrize("fields, status, error", [
    ({"replicas": 2}, 409, "not enough nodes: ..."),
    ({"replicas": 6}, 400, "invalid argument: replicas must be at most 5"),
    ({"replicas": -1}, 400, "invalid argument: replicas must not be negative"),
    ({"min_in_sync": 2}, 400, "invalid argument: min_in_sync is 2, which is above replicas, 1"),
    ({"acks": 4}, 400, "invalid json: acks must be a string, not a number"),
    ({"acks": "1"}, 400, 'invalid argument: acks must be none, leader, majority or all, not "1"'),
])
def test_bad_fields_are_refused_on_create_and_patch(client, topic, fields, status, error):
    client.post("/v1/topics", {"name": fresh_name(), **fields}).expect(status, error)
    topic.patch(fields).expect(status, error)
    assert fields_of(topic.get().json()) == (1, 1, "all")


def test_the_level_follows_the_namespace_until_the_topic_has_its_own(client):
    space = new_namespace(client, defaults={"acks": "leader"})
    topic = space.create_topic()
    assert space.put(defaults={"acks": "none"}).expect(200).json()["defaults"] == {"acks": "none"}
    assert sources_of(topic)[2] == ("none", "namespace")
    topic.patch({"acks": "majority"}).expect(200)
    assert sources_of(topic)[2] == ("majority", "topic")
    assert topic.patch({"acks": ""}).expect(200).json()["acks"] == "none"


def test_copies_are_lent_only_to_new_topics(client):
    space = new_namespace(client)
    old = space.create_topic()
    space.put(defaults={"replicas": 3, "min_in_sync": 3}).expect(200)
    assert fields_of(old.get().json()) == (1, 1, "all")
    space.post_topic().expect(409, "not enough nodes: ...")
    space.post_topic(replicas=1).expect(400, "...min_in_sync is 3...")
    assert sources_of(space.create_topic(replicas=1, min_in_sync=0))[:2] == [
        (1, "topic"), (1, "server")]


@pytest.mark.parametrize("defaults", [{"acks": 1}, {"acks": "most"}, {"replicas": 6},
                                      {"replicas": 2, "min_in_sync": 3}, {"min_in_sync": 2}])
def test_bad_defaults_are_refused(client, defaults):
    Namespace(client).put(defaults=defaults).expect(400, f"...{list(defaults)[-1]}...")


def test_a_lone_node_is_healthy_but_cannot_be_spared(server, client, topic):
    assert client.get("/v1/cluster/health").expect(200).json() == {
        "leaderless": 0, "under_replicated": 0, "below_min_in_sync": 0, "safe_to_stop": []}
    for name in "leat_partitions_leaderless", "leat_partitions_under_replicated":
        assert server.metrics().select(name) == [({}, 0)]


def test_a_promotion_needs_consent_and_a_copy(client, topic):
    def promote(body, partition=0):
        return client.post(f"/v1/cluster/partitions/{topic.name}/{partition}/promote", body)
    for body in {"node": "lone"}, {"node": "lone", "accept_loss": False}:
        refusal = promote(body).expect(400, "invalid argument: accept_loss must be true")
        assert "lost for good" in refusal.json()["detail"]
    promote({"node": "lone", "accept_loss": "true"}).expect(400, "...must be a boolean...")
    promote({"accept_loss": True}).expect(400, "invalid argument: node is required")
    promote({"node": "other", "accept_loss": True}).expect(404, "member not found")
    promote({"node": "lone", "accept_loss": True}, 1).expect(404, "partition is not assigned")
    promote({"node": "lone", "accept_loss": True}).expect(409, "topic is not replicated")


def test_the_version_is_one_that_every_member_speaks(client):
    path = "/v1/cluster/version"
    shown = client.get(path).expect(200).json()
    [member] = shown["members"]
    assert member["id"] == "lone" and member["max_version"] >= shown["version"] >= 1
    assert client.post(path, {"version": shown["version"]}).expect(200).json() == shown
    client.post(path, {"version": member["max_version"] + 1}).expect(409, '"lone" cannot speak...')
    for body in {}, {"version": 0}, {"version": 2**32 + 1}, {"version": "1"}:
        client.post(path, body).expect(400, "...version...")
    assert client.get(path).json() == shown

"""What each action, a denial and ownership mean for a topic."""

import pytest

from harness.client import fresh_name
from harness.users import TOPIC_ACTIONS, allow, deny, new_user

NOT_THE_OWNER = "only the topic owner or an admin may modify this topic"
STALE_HANDLE = "0:0:1"

# The requests that each right opens. Deleting comes last.
REQUESTS = {
    "produce": [lambda t: t.produce("m"), lambda t: t.produce_batch([{"payload": 1}])],
    "consume": [lambda t: t.consume(), lambda t: t.consume(max=2), lambda t: t.replay(0),
                lambda t: t.client.request("HEAD", f"{t.path}/consume"),
                lambda t: t.ack(STALE_HANDLE), lambda t: t.ack(STALE_HANDLE, extend="true"),
                lambda t: t.nack(STALE_HANDLE), lambda t: t.ack_batch([STALE_HANDLE])],
    "create": [lambda t: t.client.post("/v1/topics", {"name": t.name})],
    "describe": [lambda t: t.get(), lambda t: t.client.get(f"{t.path}/schema"),
                 lambda t: t.client.get(f"{t.path}/children")],
    "alter": [lambda t: t.patch({"retention_ms": 0})],
    "delete": [lambda t: t.delete()],
}
OWNERS_RIGHTS = {"describe", "alter", "delete"}


def rights_on(topic):
    """Found by trying them all."""
    rights = set()
    for right, requests in REQUESTS.items():
        statuses = [request(topic).status for request in requests]
        assert set(statuses) == {403} or set(statuses) <= {200, 202, 204, 409, 410}, statuses
        rights |= {right} if 403 not in statuses else set()
    return rights


@pytest.mark.parametrize("action", TOPIC_ACTIONS)
def test_a_grant_gives_its_action_and_describe(topic, user_with, action):
    user = user_with(allow(action, topic.name))
    assert rights_on(user.topic(topic)) == {action, "describe"} & REQUESTS.keys()


@pytest.mark.parametrize("action", REQUESTS)
@pytest.mark.parametrize("allowed", [[allow("admin")], [allow(a, "*") for a in TOPIC_ACTIONS]],
                         ids=["admin", "all"])
def test_a_denial_beats_any_allow(client, user_with, allowed, action):
    denied, other = client.create_topic(), client.create_topic()
    user = user_with(deny(action, f"{denied.name}*"), *allowed)
    assert rights_on(user.topic(denied)) == REQUESTS.keys() - {action}
    assert rights_on(user.topic(other)) == REQUESTS.keys()


def test_a_denial_gives_no_sight_of_a_topic(topic, user_with):
    user = user_with(allow("consume", "*"), deny("consume", topic.name), deny("produce", "*"))
    assert rights_on(user.topic(topic)) == set()


@pytest.mark.parametrize("pattern, matches", [
    ("{}.logs", {"logs"}), ("{}.logs.*", {"logs.", "logs.web"}), ("{}.Logs*", set()),
    ("{}.logs*", {"logs", "logs.", "logs.web"}), ("*", {"log", "logs", "logs.", "logs.web"}),
])
def test_a_pattern_is_a_name_or_a_prefix(user_with, pattern, matches):
    space = fresh_name()
    creator = user_with(allow("create", pattern.format(space))).client()
    statuses = {name: creator.post("/v1/topics", {"name": f"{space}.{name}"}).status
                for name in ("log", "logs", "logs.", "logs.web")}
    assert statuses == {name: 201 if name in matches else 403 for name in statuses}


def test_a_refusal_names_the_missing_right(topic, user_with):
    user = user_with(allow("consume", "*"), deny("alter", "*"))
    narrow = user.new_token(grants=[])
    on = f'on "{topic.name}"'
    assert [answer.expect(403).json()["detail"] for answer in (
        user.topic(topic).produce("m"), user.topic(topic).patch({}), narrow.topic(topic).consume(),
        user.client().get("/v1/users"),
    )] == [
        f'the user "{user.name}" lacks the right "produce" {on}',
        f'the user "{user.name}" has a grant that denies "alter" {on}',
        f'this token of "{user.name}" lacks the right "consume" {on}',
        f'the user "{user.name}" lacks the right "admin"',
    ]


def test_a_missing_topic_is_404_unless_a_grant_by_name_is_lacking(user_with):
    missing = user_with().client().topic(fresh_name())
    for answer in missing.get(), missing.patch({"partitions": 9}), missing.delete():
        answer.expect(404, "topic not found")
    missing.produce("m").expect(403)
    missing.consume().expect(403)
    user_with(allow("produce", "*")).topic(missing).produce("m").expect(404)


def test_a_name_is_judged_as_it_is_decoded(topic, user_with):
    user = user_with(allow("produce", "*"), deny("produce", topic.name))
    user.client().topic(f"%74{topic.name[1:]}").produce("m").expect(403)


def test_the_creator_owns_a_topic_but_has_no_right_to_its_messages(user_with):
    owner, other = user_with(allow("create", "*")), user_with()
    topic = owner.client().create_topic(owner=other.name)
    assert topic.created["owner"] == owner.name
    topic.patch({"owner": other.name}).expect(400)
    owner.set_grants()
    assert rights_on(other.topic(topic)) == set()
    assert rights_on(topic) == OWNERS_RIGHTS


@pytest.mark.parametrize("action", sorted(OWNERS_RIGHTS))
def test_a_denial_beats_ownership(user_with, action):
    owner = user_with(allow("create", "*"))
    topic = owner.client().create_topic()
    owner.set_grants(deny(action, "*"))
    assert rights_on(topic) == OWNERS_RIGHTS - {action}


def test_a_later_user_of_the_same_name_inherits_nothing(server, client):
    first = new_user(server, allow("create", "*"))
    topic, token = first.client().create_topic(), first.new_token()
    first.delete()
    assert "owner" not in client.get(topic.path).expect(200).json()
    second = new_user(server, name=first.name)
    assert "owner" not in client.get(topic.path).expect(200).json()
    assert rights_on(second.topic(topic)) == set()
    assert second.client().get(f"{second.path}/tokens").json() == []
    topic.get().expect(401)
    token.topic(topic).get().expect(401)


def test_a_later_topic_of_the_same_name_has_its_own_owner(client, user_with):
    topic = user_with(allow("create", "*")).client().create_topic()
    topic.delete().expect(204)
    client.create_topic(topic.name)
    topic.delete().expect(403, NOT_THE_OWNER)


def test_only_a_grant_of_replicate_lets_a_producer_set_the_servers_headers(topic, user_with):
    stamp = {"X-Leat-Header-Leat-Origin": "elsewhere"}
    batch = [{"payload": 1, "headers": {"leat-origin": "elsewhere"}}]
    for refused in topic, user_with(allow("admin")).topic(topic):
        refused.produce("m", stamp).expect(400, "...is reserved")
        refused.produce_batch(batch).expect(400, "...is reserved")
    copier = user_with(allow("produce", topic.name), allow("replicate", topic.name))
    copier.new_token(grants=[allow("produce", "*")]).topic(topic).produce("m", stamp).expect(400)
    copier.topic(topic).produce("m", stamp).expect(202)
    copier.topic(topic).produce_batch(batch).expect(202)
    assert [message["headers"] for message in topic.drain()] == [{"leat-origin": "elsewhere"}] * 2

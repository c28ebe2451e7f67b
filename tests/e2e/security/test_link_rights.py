"""Children, routes and subjects move messages, and must be no way round a right."""

import pytest

from harness.client import as_body, fresh_name
from harness.links import Route, attach, detach, new_route, payloads, to
from harness.raw import RawConnection, encode_request
from harness.users import allow, deny

NOT_THE_OWNER = "only the topic owner or an admin may modify this topic"
NO_PRODUCE = "produce not allowed on this topic"
NO_CONSUME = "consume not allowed on this topic"
CREATE = allow("create", "*")


@pytest.fixture
def user(user_with):
    return user_with(CREATE)


@pytest.fixture
def own(user):
    """A topic of `user`, as `topic` is root's."""
    return user.client().create_topic(partitions=1)


def create_child(parent):
    return parent.client.post("/v1/topics", {"name": fresh_name(), "parent": parent.name})


def test_attaching_takes_owning_both(user, own, topic):
    user.set_grants(CREATE, allow("consume", "*"), allow("produce", "*"))
    for answer in (attach(own, topic), attach(user.topic(topic), own),
                   create_child(user.topic(topic))):
        answer.expect(403, NOT_THE_OWNER)
    user.set_grants(CREATE)
    assert create_child(own).expect(201).json()["owner"] == user.name
    user.set_grants()
    create_child(own).expect(403, "create not allowed on this topic")


def test_detaching_takes_owning_either(user, own, topic, user_with):
    for parent, child in (own, topic), (topic, own):
        attach(topic.client.topic(parent.name), child).expect(200)
        detach(user_with(CREATE).topic(parent), child).expect(403, NOT_THE_OWNER)
        detach(user.topic(parent), child).expect(204)


def test_owning_a_child_gives_nothing_on_its_parent(user, own, topic):
    attach(topic, own).expect(200)
    sibling = topic.client.create_topic(parent=topic.name)
    user.set_grants()
    user.client().get(f"{topic.path}/children").expect(403, "no grant on this topic")
    detach(user.topic(topic), sibling).expect(403, NOT_THE_OWNER)


def test_a_grant_of_alter_neither_reads_nor_writes_through_a_child(user, own, topic):
    user.set_grants(CREATE, allow("alter", topic.name))
    attach(user.topic(topic), own).expect(403, NO_CONSUME)
    create_child(user.topic(topic)).expect(403, NO_CONSUME)
    attach(own, topic).expect(403, NO_PRODUCE)
    user.set_grants(allow("alter", topic.name), allow("consume", topic.name))
    attach(user.topic(topic), own).expect(200)


def test_a_child_is_no_way_round_a_denial_or_a_narrow_token(user, own):
    other = user.client().create_topic()
    narrow = user.new_token(grants=[allow("alter", "*")])
    attach(narrow.topic(own), other).expect(403, NO_CONSUME)
    user.set_grants(CREATE, deny("consume", own.name), deny("produce", own.name))
    attach(own, other).expect(403, NO_CONSUME)
    create_child(own).expect(403, NO_CONSUME)
    attach(other, own).expect(403, NO_PRODUCE)


@pytest.mark.parametrize("query", [{}, {"dry_run": "true"}])
def test_a_new_route_takes_consume_on_its_source_and_produce_on_each_port(user, own, topic, query):
    second = topic.client.create_topic()
    route, ports = Route(user.topic(topic)), {"a": to(own), "b": to(second)}
    user.set_grants(allow("produce", "*"))
    route.put(ports, query=query).expect(403, NO_CONSUME)
    user.set_grants(allow("consume", "*"), allow("produce", own.name))
    assert second.name in route.put(ports, query=query).expect(403, NO_PRODUCE).json()["detail"]
    route.get().expect(404)
    user.set_grants(allow("consume", topic.name), allow("produce", own.name, second.name))
    route.put(ports, query=query).expect(201)


def test_changing_a_route_takes_the_rights_to_it_as_it_is_and_as_it_would_be(user, own, topic):
    sink = topic.client.create_topic()
    name = new_route(topic, {"out": to(sink)}).name
    user.set_grants(allow("consume", topic.name), allow("produce", own.name))
    route = Route(user.topic(topic), name)
    for answer in route.put({"out": to(own)}), route.pause(), route.resume(), route.delete():
        answer.expect(403, NO_PRODUCE)
    user.set_grants(allow("consume", topic.name), allow("produce", sink.name))
    route.put({"out": to(own)}).expect(403, NO_PRODUCE)
    assert route.get().expect(200).json()["ports"] == {"out": to(sink)}


def test_of_two_teams_that_make_one_route_at_once_the_second_is_refused(server, client, user_with):
    teams = []
    for _ in range(2):
        source, sink = client.create_topic(), client.create_topic()
        user = user_with(allow("consume", source.name), allow("produce", sink.name))
        rules = {"from": source.name, "mode": "clone", "ports": {"out": to(sink)}}
        teams.append((as_body(rules), [f"Authorization: {user.credentials}"]))
    with RawConnection(server.address) as first, RawConnection(server.address) as second:
        for _ in range(30):
            path = f"/v1/routes/{fresh_name()}"
            for connection, team in zip((first, second), teams):
                connection.send(encode_request("PUT", path, *team))
            assert sorted([first.response().status, second.response().status]) == [201, 403]


def test_a_route_runs_on_after_its_creator_has_lost_the_rights(user, own, topic):
    user.set_grants(allow("consume", topic.name), allow("produce", own.name))
    route = new_route(user.topic(topic), {"out": to(own)})
    user.set_grants()
    topic.put(b"1")
    Route(topic, route.name).settled()
    assert payloads(topic.client.topic(own.name)) == [1]
    route.delete().expect(403, NO_CONSUME)


def test_a_publish_is_judged_by_the_topic_that_it_is_mapped_to(client, user_with):
    space = fresh_name()
    mine, theirs = (client.create_topic(subjects=[f"{space}.{word}.*"]) for word in ("my", "their"))
    client.put("/v1/mappings", {"mappings": {f"{space}.my.moved": f"{space}.their.1",
                                             f"{space}.their.moved": f"{space}.my.1"}}).expect(200)
    publisher = user_with(allow("produce", mine.name)).client()
    publisher.post(f"/v1/publish/{space}.my.moved", "m").expect(403, NO_PRODUCE)
    publisher.post(f"/v1/publish/{space}.their.moved", "m").expect(202)
    batch = [{"subject": f"{space}.{word}.1", "payload": 1} for word in ("my", "their", "my")]
    publisher.post("/v1/publish", {"messages": batch}).expect(403, NO_PRODUCE)
    assert (mine.stored(), theirs.stored()) == (1, 0)

"""The rights of the queue features that one row of the access matrix cannot show."""

import pytest

from harness.client import fresh_name
from harness.namespaces import new_namespace
from harness.queues import bury, payloads, with_dead_letters
from harness.users import allow, deny

NO_PRODUCE = "produce not allowed on this topic"


def test_naming_a_dead_letter_topic_needs_produce_there(client, topic, user_with):
    dead = client.create_topic()
    rights = allow("create", "*"), allow("alter", "*"), allow("consume", topic.name)
    user, policy = user_with(*rights), {"dead_letter": {"topic": dead.name}}
    requests = [(201, lambda: user.client().post("/v1/topics", {"name": fresh_name(), **policy})),
                (200, lambda: user.topic(topic).patch(policy)),
                (201, lambda: user.topic(topic).put_group("g", policy))]
    for _, request in requests:
        request().expect(403, NO_PRODUCE)
    user.set_grants(*rights, allow("produce", dead.name))
    for status, request in requests:
        request().expect(status)


def test_dead_letters_give_nobody_messages_that_they_may_not_consume(client, topic, user_with):
    mine = client.create_topic()
    user = user_with(allow("create", "*"), allow("alter", "*"), allow("produce", mine.name),
                     deny("consume", "secret"))
    policy = {"dead_letter": {"topic": mine.name}}
    for answer in (user.topic(topic).patch(policy), user.topic(topic).put_group("g", policy),
                   user.client().post("/v1/topics", {"name": "secret", **policy})):
        answer.expect(403, "consume not allowed on this topic")


@pytest.mark.parametrize("rules, status", [
    ({"max_bytes": 5000}, 507), ({"quota": {"produce_bytes_per_second": 10}}, 429)])
def test_a_redrive_into_a_namespace_keeps_to_its_limits(client, rules, status):
    space = new_namespace(client, **rules)
    source, target = client.create_topic(partitions=1), space.create_topic()
    source.put_batch(["." * 998] * 100)
    answer = source.redrive({"to": target.name}).expect(200).json()
    assert answer["more"] and 1 <= answer["redriven"] == target.stored() <= 6
    assert space.usage()["bytes_in"] == 1000 * answer["redriven"]
    source.redrive({"to": target.name}).expect(status)


def test_a_redrive_goes_only_where_its_caller_may_produce(client, user_with):
    mine, dead = with_dead_letters(client)
    theirs = client.create_topic(dead_letter={"topic": dead.name})
    for topic in theirs, mine:
        topic.put(topic.name)
        bury(topic, 1)
    routes = user_with(allow("consume", dead.name), allow("seek", dead.name),
                       allow("produce", mine.name)).topic(dead)
    routes.redrive({"to": theirs.name}).expect(403, NO_PRODUCE)
    routes.mend(0, "redrive").expect(409)
    assert routes.redrive().expect(200).json() == {"redriven": 1, "refused": 1}
    assert [payloads(t.unacked()) for t in (mine, theirs, dead)] == [[mine.name], [], [theirs.name]]
    assert dead.redrive().expect(200).json() == {"redriven": 1}


def test_alter_will_do_for_a_seek_unless_that_is_denied(topic, user_with):
    target = {"to": "latest"}
    user_with(allow("alter", topic.name)).topic(topic).seek(target).expect(200)
    user_with(allow("consume", topic.name)).topic(topic).seek(target).expect(403)
    user_with(allow("admin"), deny("seek", topic.name)).topic(topic).seek(target).expect(403)
    user_with(allow("seek", topic.name)).topic(topic).put_group("g").expect(403)


def test_metrics_name_no_group_of_a_hidden_topic(topic, user_with):
    group = fresh_name()
    topic.put_group(group).expect(201)
    assert group.encode() not in user_with().client().get("/metrics").body
    assert group.encode() in user_with(allow("describe", topic.name)).client().get("/metrics").body


def test_each_change_but_a_dry_run_is_recorded(server, client, topic):
    topic.put("m")
    topic.put_group("g", {"from": "earliest"}).expect(201)
    topic.mend(0, "ack", group="g").expect(204)
    for is_dry in True, False:
        topic.seek({"to": "latest", "dry_run": is_dry}, group="g").expect(200)
    client.post(f"{topic.path}/pause", group="g").expect(200)
    topic.redrive().expect(200)
    client.delete(f"{topic.path}/groups/g").expect(204)
    lines = [e for e in server.events() if e["msg"] == "audit" and e["target"] == topic.name]
    assert [(line["event"], line.get("detail")) for line in lines[1:]] == [
        ("group.put", "g"), ("message.mend", "ack 0/0 for g"), ("group.seek", "g"),
        ("group.pause", "g"), ("topic.redrive", None), ("group.delete", "g")]

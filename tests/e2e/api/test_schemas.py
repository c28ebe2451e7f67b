"""A topic's schema: its history, what it does to produces, and how children share it."""

import json

import pytest

from harness.client import fresh_name
from harness.links import attach, detach, new_child, payloads

METER = {"type": "object", "properties": {"lux": {"type": "integer"}}, "required": ["lux"]}
OBJECT = {"type": "object"}
WIDER = {"type": ["object", "array"]}
INCOMPATIBLE = "invalid argument: schema incompatible with previous version: ..."
REFUSED = "invalid argument: schema: ..."


def history(topic):
    answer = topic.client.get(f"{topic.path}/schema").expect(200).json()
    assert answer["topic"] == topic.name
    assert [entry["version"] for entry in answer["versions"]] == \
        list(range(1, answer["version"] + 1))
    return [entry["schema"] for entry in answer["versions"]]


def costly(last):
    """Too large to be checked on the serving thread."""
    return [1] * 200_000 + [last]


def test_a_topic_without_a_schema(topic):
    assert topic.get().json()["schema_version"] == 0
    assert "schema" not in topic.get().json()
    assert history(topic) == []
    topic.client.get("/v1/topics/missing/schema").expect(404)


def test_the_history_grows_by_widening(client):
    topic = client.create_topic(schema=OBJECT)
    topic.produce([1]).expect(400, REFUSED)
    topic.patch({"schema_base_version": 1, "schema": WIDER}).expect(200)
    topic.produce([1]).expect(202)
    assert history(topic) == [OBJECT, WIDER]
    described = topic.get().json()
    assert (described["schema_version"], described["schema"]) == (2, WIDER)


def test_a_first_schema_may_come_later(topic):
    topic.put(b"not JSON")
    topic.patch({"schema_base_version": 0, "schema": True}).expect(200)
    topic.produce(b"not JSON").expect(400, REFUSED)
    topic.put(b"1")
    assert history(topic) == [True]


def test_a_document_is_kept_without_white_space(topic):
    topic.patch(b'{"schema": { "title" : "a  b",\r\n "maximum": 1e1 }}').expect(200)
    assert b'{"title":"a  b","maximum":1e1}' in topic.client.get(f"{topic.path}/schema").body


@pytest.mark.parametrize("same", [
    b'{"maximum":1e1,"properties":{"a":{"type":"string"}}}',
    b'{"properties":{"a":{"type":"string","description":"new"}},"maximum":10,"title":"t"}',
])
def test_what_changes_nothing_makes_no_version(client, same):
    first = {"properties": {"a": {"type": "string"}}, "maximum": 10}
    topic = client.create_topic(schema=first)
    topic.patch(b'{"schema":%s}' % same).expect(200)
    assert history(topic) == [first]


@pytest.mark.parametrize("fields, status, error", [
    ({"schema": WIDER, "schema_base_version": 2}, 409, "schema version conflict: ..."),
    ({"schema": WIDER, "schema_base_version": 0}, 409, "schema version conflict: ..."),
    ({"schema": OBJECT, "schema_base_version": 7}, 409, "schema version conflict: ..."),
    ({"schema": WIDER, "schema_base_version": -1}, 400, None),
    ({"schema": METER}, 400, INCOMPATIBLE),
    ({"schema": None}, 400, None),
    ({"schema": False}, 400, REFUSED),
    ({"schema": "object"}, 400, REFUSED),
    ({"schema": {"type": "thing"}}, 400, REFUSED),
    ({"schema": {"$ref": "http://127.0.0.1:1/other"}}, 400, REFUSED),
    ({"schema": {"description": "x" * 256 * 1024}}, 400, REFUSED),
])
def test_a_refused_change_changes_nothing(client, fields, status, error):
    topic = client.create_topic(schema=OBJECT)
    before = topic.get().json()
    topic.patch({"visibility_timeout_ms": 4321, **fields}).expect(status, error)
    assert topic.get().json() == before


def test_a_refused_document_makes_no_topic(client):
    name = fresh_name()
    client.post("/v1/topics", {"name": name, "schema": {"pattern": "(?=a)"}}).expect(400, REFUSED)
    client.topic(name).get().expect(404)


def test_each_of_many_concurrent_changes_widens_the_one_before(server, background):
    topic = server.client().create_topic(schema={"maximum": 0})

    def widen(maximum):
        return server.client().topic(topic.name).patch({"schema": {"maximum": maximum}})

    statuses = [answer.status for answer in background.map(widen, range(1, 33))]
    maxima = [schema["maximum"] for schema in history(topic)]
    assert maxima == sorted(set(maxima))
    assert maxima[1:] == [i + 1 for i, status in enumerate(statuses) if status == 200]
    assert set(statuses) <= {200, 400} and statuses[-1] == 200


def test_a_history_has_a_size_limit(topic):
    def version(number):
        return {"schema": {"maximum": number, "description": "x" * 250_000}}

    for number in range(16):
        topic.patch(version(number)).expect(200)
    topic.patch(version(16)).expect(409, "...4 MiB...")
    assert topic.get().json()["schema_version"] == 16


def test_a_refusal_names_the_place_and_the_version(server, client):
    topic = client.create_topic(schema=METER)
    topic.produce({"lux": "dim"}).expect(
        400, "invalid argument: schema: jsonschema validation failed with "
             f"'narad://schema/{topic.name}/1#'\n- at '/lux': got string, want integer")
    assert topic.stored() == 0
    assert server.metrics().total("leat_produce_rejections_total", topic=topic.name,
                                  reason="schema") == 1


@pytest.mark.parametrize("payload, error", [
    (b"\xef\xbb\xbf{}", REFUSED), (b"{} {}", REFUSED), (b'"\x01"', REFUSED), (b'"\xff"', REFUSED),
    (b"1e1001", REFUSED), (b"[" * 257 + b"]" * 257, "...payload nests deeper than 256 levels..."),
])
def test_any_json_means_exactly_json(client, payload, error):
    topic = client.create_topic(schema=True)
    topic.put(b"[" * 256 + b"]" * 256, b"1e1000", b" null\n")
    topic.produce(payload).expect(400, error)
    assert topic.stored() == 3


def test_a_long_refusal_is_cut(client):
    topic = client.create_topic(schema={"items": {"type": "string"}})
    assert len(topic.produce([0] * 5000).expect(400, REFUSED).error.encode()) <= 2048


@pytest.mark.parametrize("good", [[1], costly(1)], ids=["cheap", "costly"])
def test_one_bad_message_refuses_its_whole_batch(client, good):
    topic = client.create_topic(schema={"items": {"type": "integer"}}, partitions=1)
    topic.produce_batch([{"payload": good}, {"payload": [2]}, {"payload": ["x"]}]).expect(
        400, "message 2: invalid argument: schema: ...")
    assert topic.stored() == 0
    topic.put_batch([good, [2]])
    assert payloads(topic) == [good, [2]]


def test_a_costly_check_gives_the_same_answers(client):
    topic = client.create_topic(schema={"items": {"type": "integer"}}, partitions=1)
    topic.produce(costly("x")).expect(400, "...- at '/200000': got string, want integer")
    assert topic.produce(costly(2), receipt="true").expect(202).json()["offset"] == 0
    assert payloads(topic) == [costly(2)]


def test_a_topic_may_be_deleted_during_costly_checks(server, background):
    topic = server.client().create_topic(schema={"items": {"type": "integer"}})
    body = json.dumps(costly(1)).encode()
    answers = [background.submit(server.client().topic(topic.name).produce, body)
               for _ in range(8)]
    answers[0].result()
    topic.delete(force="true").expect(204)
    assert {answer.result().status for answer in answers} <= {202, 404, 503}


def test_a_publish_is_checked_by_the_topic_that_gets_it(client):
    subject = fresh_name()
    topic = client.create_topic(schema=METER, subjects=[subject])
    client.post(f"/v1/publish/{subject}", {}).expect(400, REFUSED)
    client.post("/v1/publish", {"messages": [{"subject": subject, "payload": {}}]}).expect(400)
    client.post(f"/v1/publish/{subject}", {"lux": 3}).expect(202)
    assert payloads(topic) == [{"lux": 3}]


def test_a_child_shares_its_parents_history_until_it_is_detached(client):
    parent = client.create_topic(schema=OBJECT)
    parent.patch({"schema": WIDER}).expect(200)
    made, attached = new_child(parent), client.create_topic()
    attach(parent, attached).expect(200)
    parent.patch({"schema": True}).expect(200)
    for child in made, attached:
        assert history(child) == [OBJECT, WIDER, True]
        child.produce(b"not JSON").expect(400, REFUSED)
        child.patch({"schema": {}}).expect(
            409, "schema is parent-managed while attached to a fan-out parent: ...")
    detach(parent, attached).expect(204)
    attached.patch({"schema": {"$defs": {"a": {}}}}).expect(200)
    assert len(history(attached)) == 4 and len(history(parent)) == 3


@pytest.mark.parametrize("of_parent, of_child, status", [
    ({"minimum": 10, "type": "number"}, {"type": "number", "minimum": 1e1}, 200),
    (OBJECT, WIDER, 409),
    (None, OBJECT, 409),
])
def test_a_child_with_a_schema_must_match_its_parent(client, of_parent, of_child, status):
    parent = client.create_topic(**({"schema": of_parent} if of_parent else {}))
    attach(parent, client.create_topic(schema=of_child)).expect(status)
    client.post("/v1/topics", {"name": fresh_name(), "parent": parent.name, "schema": of_child}) \
        .expect(201 if status == 200 else status)


def test_histories_outlast_a_crash_but_not_their_topic(own_server):
    client = own_server.client()
    parent = client.create_topic(schema=OBJECT)
    child = new_child(parent)
    parent.patch({"schema": WIDER}).expect(200)
    gone = client.create_topic(schema=OBJECT)
    gone.delete().expect(204)
    again = client.create_topic(gone.name)
    own_server.crash_and_restart()
    assert history(parent) == history(child) == [OBJECT, WIDER]
    parent.produce(1).expect(400, REFUSED)
    parent.put([])
    assert history(again) == []

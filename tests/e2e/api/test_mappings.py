"""The set of mappings, and what it does to a publish. It is the server's, so each test has one."""

import itertools
import threading

import pytest

from harness.waiting import eventually


@pytest.fixture
def client(own_server):
    return own_server.client()


def put(client, mappings, **query):
    return client.request("PUT", "/v1/mappings", {"mappings": mappings}, **query)


def current(client):
    return client.get("/v1/mappings").expect(200).json()["mappings"]


def publish(client, subject, body=b"1"):
    return client.post(f"/v1/publish/{subject}", body)


def spread(count):
    return {"orders.*": "orders.$1.{{partition(%d,1)}}" % count}


def add_topics(client, *numbers):
    return [client.create_topic(f"orders-{n}", subjects=[f"orders.*.{n}"]) for n in numbers]


def test_the_most_specific_mapping_is_applied_once(client):
    topic = client.create_topic(partitions=1, subjects=[">"])
    rules = {"a.b": "a.c", "a.*": "one.$1", "a.>": "rest.>", "*.b.c": "never"}
    assert current(client) == {}
    assert put(client, rules).expect(200).json()["mappings"] == current(client) == rules
    mapped = {"a.b": "a.c", "a.c": "one.c", "a.b.c": "rest.b.c", "b": "b"}
    for subject in mapped:
        assert publish(client, subject).expect(202).json()["subject"] == mapped[subject]
    batch = [{"subject": subject, "payload": 1} for subject in mapped]
    client.post("/v1/publish", {"messages": batch}).expect(202)
    assert [(m["key"], m["subject"]) for m in topic.take_many(8)] == 2 * list(mapped.items())

    put(client, {}).expect(200)
    assert publish(client, "a.b").expect(202).json()["subject"] == "a.b"


def test_random_draws_for_each_message(client):
    topics = add_topics(client, 0, 1, 2)
    put(client, {"a": "orders.a.{{random(3)}}"}).expect(200)
    client.post("/v1/publish", {"messages": [{"subject": "a", "payload": 1}] * 100}).expect(202)
    counts = [topic.stored() for topic in topics]
    assert sum(counts) == 100 and min(counts) > 0


def test_a_result_without_a_topic_is_refused(client):
    put(client, {"in.*": "out.{{split(1,-)}}"}).expect(200)
    publish(client, "in.a-b").expect(404, "...out.a.b...")
    publish(client, "in.--").expect(400, '...the mapping of "in.*" gives no valid subject...')


def test_a_faulty_set_changes_nothing(client):
    put(client, {"a": "b"}).expect(200)
    answer = put(client, {"c": "d", "e.*": "f.{{partiton(3,1)}}"}, force="true")
    answer.expect(400, 'invalid argument: /mappings/e.*: destination token 2, '
                       '"{{partiton(3,1)}}", calls an unknown function')
    assert answer.json()["detail"] == 'did you mean "partition"?'
    for body in ({}, {"mappings": None}, {"mappings": []}, {"a": "b"}, b"", b'{"mappings":{',
                 {"mappings": {"é" * 5000: "b"}}, b'{"mappings":{"a":"b","a":"c"}}'):
        assert len(client.request("PUT", "/v1/mappings", body).expect(400).error) < 512
    put(client, {}, dry_run="maybe").expect(400)
    put(client, {f"a.{n}": "b" for n in range(10001)}).expect(400, "...more than 10000...")
    put(client, {f"a.{n}": "b" * 200 for n in range(10000)}).expect(413)
    assert current(client) == {"a": "b"}


def test_a_partition_count_cannot_grow_before_its_topics_exist(client):
    add_topics(client, 0, 1, 2)
    assert put(client, spread(3)).expect(200).json() == {"mappings": spread(3)}
    for dry_run in ("true", "false"):
        answer = put(client, spread(5), dry_run=dry_run).expect(409, "...: orders.*.3, orders.*.4")
        assert answer.json()["uncovered"] == ["orders.*.3", "orders.*.4"]
        assert "incomplete" not in answer.json()
    assert current(client) == spread(3)

    forced = put(client, spread(5), force="true").expect(200).json()
    assert forced["uncovered"] == ["orders.*.3", "orders.*.4"]
    assert current(client) == spread(5)
    publish(client, "orders.1").expect(404, "...orders.1.4...")


def test_a_huge_partition_count_gets_a_short_answer(client):
    answer = put(client, spread(2_000_000_000)).expect(409).json()
    assert answer["uncovered"] == [f"orders.*.{n}" for n in range(100)]
    assert answer["incomplete"] is True and len(answer["error"]) < 512
    client.create_topic(subjects=["orders.*.*"])
    put(client, spread(2_000_000_000)).expect(200)


def test_a_set_that_cannot_be_checked_needs_force(client):
    client.create_topic(subjects=["*." * 31 + "0"])
    tangle = {"*": "{{split(1,-)}}." * 9 + "{{random(1)}}"}
    put(client, tangle).expect(409, "...too intricate...")
    assert put(client, tangle, force="true").expect(200).json()["incomplete"] is True


def test_a_dry_run_counts_the_unacked_messages_where_keys_would_move(client):
    topics = add_topics(client, 0, 1, 2, 3, 4)
    client.create_topic(subjects=["other"])
    put(client, spread(3)).expect(200)
    for subject in ("orders.1", "orders.2", "orders.4", "orders.3", "other"):
        publish(client, subject).expect(202)
    topics[1].settle(topics[1].take_many(2)[1:])
    topics[2].put_group("slower", {"from": "earliest"}).expect(201)
    topics[2].settle(topics[2].take_many(1))

    assert put(client, spread(5), dry_run="true").expect(200).json() == {
        "mappings": spread(5),
        "moving": [{"topic": f"orders-{n}", "unacked_messages": unacked}
                   for n, unacked in enumerate([0, 2, 1])]}
    assert put(client, spread(3), dry_run="true").expect(200).json()["moving"] == []
    assert current(client) == spread(3)


def test_growing_under_publishers_loses_nothing(own_server, client, background):
    topics = add_topics(client, 0, 1, 2)
    put(client, spread(3)).expect(200)
    numbers, accepted, stop = itertools.count(), {}, threading.Event()

    def run(publisher):
        while not stop.is_set():
            n = next(numbers)
            accepted[n] = publish(publisher, f"orders.{n % 20}", str(n)).expect(202).json()["topic"]

    publishers = [background.submit(run, own_server.client()) for _ in range(4)]
    try:
        eventually(lambda: len(accepted) > 50, "publishes")
        topics += add_topics(client, 3, 4)
        put(client, spread(5)).expect(200)
        eventually(lambda: len(set(accepted.copy().values())) == 5, "publishes to all five")
    finally:
        stop.set()
        for publisher in publishers:
            publisher.result()
    stored = [(m["payload"], topic.name) for topic in topics
              for m in topic.take_many(topic.stored())]
    assert sorted(stored) == sorted(accepted.items())


@pytest.mark.parametrize("restart", ["restart", "crash_and_restart"])
def test_claims_mappings_and_subjects_survive(own_server, client, restart):
    topics = add_topics(client, 0, 1, 2)
    rules = spread(3) | {f"old.{n}.*": f"orders.$1.{n % 3}" for n in range(9999)}
    put(client, rules).expect(200)
    publish(client, "orders.1").expect(202)
    getattr(own_server, restart)()

    assert current(client) == rules
    assert topics[1].take()["subject"] == "orders.1.1"
    assert publish(client, "old.9998.x").expect(202).json()["topic"] == "orders-2"
    client.post("/v1/topics", {"name": "clash", "subjects": ["orders.>"]}).expect(409)

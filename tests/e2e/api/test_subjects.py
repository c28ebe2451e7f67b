"""A topic's `subjects`, and publishing to them."""

from urllib.parse import quote

import pytest

from harness.client import fresh_name


@pytest.fixture
def root():
    """A first token that no other test claims."""
    return fresh_name()


def publish(client, subject, body=b"1", headers=None, **query):
    return client.post(f"/v1/publish/{quote(subject, safe='')}", body, headers, **query)


def publish_batch(client, messages):
    return client.post("/v1/publish", {"messages": messages})


def test_subjects_are_set_replaced_and_cleared(client, root):
    topic = client.create_topic(subjects=[f"{root}.a.*", f"{root}.b.>"])
    assert topic.created["subjects"] == topic.get().json()["subjects"] == [f"{root}.a.*",
                                                                           f"{root}.b.>"]
    topic.patch({"visibility_timeout_ms": 5000}).expect(200)
    publish(client, f"{root}.a.1").expect(202)

    assert topic.patch({"subjects": [f"{root}.c"]}).expect(200).json()["subjects"] == [f"{root}.c"]
    publish(client, f"{root}.a.1").expect(404)
    for nothing in ([], None):
        topic.patch({"subjects": [f"{root}.c"]}).expect(200)
        publish(client, f"{root}.c").expect(202)
        assert "subjects" not in topic.patch({"subjects": nothing}).expect(200).json()
        publish(client, f"{root}.c").expect(404)


def test_two_topics_cannot_claim_one_subject(client, root):
    first = client.create_topic(subjects=[f"{root}.*.a"])
    name = fresh_name()
    for pattern in (f"{root}.*.a", f"{root}.x.*", f"{root}.>", f"{root}.x.a"):
        answer = client.post("/v1/topics", {"name": name, "subjects": [f"{root}", pattern]})
        assert first.name in answer.expect(409).body.decode()
    client.topic(name).get().expect(404)

    second = client.create_topic(subjects=[f"{root}.*.b", f"{root}"])
    second.patch({"subjects": [f"{root}.x.*"], "visibility_timeout_ms": 5000}).expect(409)
    assert second.get().json()["visibility_timeout_ms"] != 5000
    assert publish(client, f"{root}.x.b").expect(202).json()["topic"] == second.name

    first.delete().expect(204)
    publish(client, f"{root}.x.a").expect(404)
    second.patch({"subjects": [f"{root}.>"]}).expect(200)
    assert publish(client, f"{root}.x.a").expect(202).json()["topic"] == second.name


def test_a_topics_own_patterns_may_overlap(client, root):
    topic = client.create_topic(subjects=[f"{root}.*", f"{root}.a", f"{root}.>"])
    publish(client, f"{root}.a").expect(202)
    assert topic.stored() == 1


@pytest.mark.parametrize("subjects", [
    "a", [1], [""], ["a..b"], ["a b"], ["a*"], ["a.>.b"], ["a\0"], ["a" * 256], ["a." * 32 + "a"],
    [f"a.{n}" for n in range(65)]])
def test_faulty_subjects_are_refused(client, topic, subjects):
    client.post("/v1/topics", {"name": fresh_name(), "subjects": subjects}).expect(400)
    topic.patch({"subjects": subjects}).expect(400)


def test_a_topic_may_claim_64_of_the_longest_patterns(client, root):
    subjects = [f"{root}.{n}.".ljust(255, '"') for n in range(64)]
    assert client.create_topic(subjects=subjects).get().json()["subjects"] == subjects
    publish(client, subjects[-1]).expect(202)


def test_a_message_carries_its_subject_which_is_also_its_key(client, root):
    topic = client.create_topic(partitions=8, subjects=[f"{root}.>"])
    subject = f"{root}.größe/?%+\".1"
    answer = publish(client, subject, {"n": 1}, {"X-Leat-Header-Trace": "7"})
    assert answer.expect(202).json() == {"subject": subject, "topic": topic.name}
    message = topic.take()
    assert (message["subject"], message["key"]) == (subject, subject)
    assert (message["payload"], message["headers"]) == ({"n": 1}, {"trace": "7"})

    topic.put("produced", key=subject)
    produced = topic.take()
    assert produced["partition"] == message["partition"] and "subject" not in produced

    publish(client, subject, key="mine").expect(202)
    assert topic.take()["key"] == "mine"


def test_a_plus_in_the_path_is_a_plus(client, root):
    client.create_topic(subjects=[f"{root}.*"])
    assert client.post(f"/v1/publish/{root}.a+b", "1").expect(202).json()["subject"].endswith("a+b")


def test_a_faulty_publish_stores_nothing(client, root):
    topic = client.create_topic(subjects=[f"{root}.>"])
    for tail in ("*", ">", "a b", "a..b", "", "\n", "a." * 31 + "a", "a" * (255 - len(root))):
        publish(client, f"{root}.{tail}").expect(400, "...subject...")
    client.post(f"/v1/publish/{root}.%ff", "1").expect(400, "...subject...")
    publish(client, f"{root}.a", partition=0).expect(400)
    publish(client, f"{root}.a", b"").expect(400, "message required")
    publish(client, f"{root}.a", b"x" * (2 << 20)).expect(413)
    publish(client, root).expect(404, f"...{root}...")
    assert topic.stored() == 0
    publish(client, f"{root}" + ".a" * 31).expect(202)


def test_a_batch_spans_topics_and_keeps_its_order(client, root):
    topics = [client.create_topic(partitions=3, subjects=[f"{root}.{n}.*"]) for n in range(2)]
    messages = [{"subject": f"{root}.{n % 2}.{n % 5}", "payload": n} for n in range(100)]
    messages[0] |= {"key": "mine", "headers": {"trace": "7"}}
    assert publish_batch(client, messages).expect(202).json() == {
        "accepted": 100,
        "messages": [{"subject": m["subject"], "topic": topics[m["payload"] % 2].name}
                     for m in messages]}
    for number, topic in enumerate(topics):
        stored = sorted(topic.take_many(50), key=lambda m: (m["key"], m["offset"]))
        sent = sorted(({"key": m["subject"], **m} for m in messages[number::2]),
                      key=lambda m: m["key"])
        assert [{field: got[field] for field in m} for got, m in zip(stored, sent)] == sent


@pytest.mark.parametrize("faulty, status", [
    ({"subject": "claimed.by.none"}, 404), ({"subject": "a.*"}, 400), ({"subject": None}, 400),
    ({"subject": 1}, 400), ({"partition": 0}, 400)])
def test_a_batch_is_all_or_nothing(client, root, faulty, status):
    topic = client.create_topic(subjects=[root])
    sound = {"subject": root, "payload": 1}
    publish_batch(client, [sound, sound | faulty, sound]).expect(status)
    publish_batch(client, [sound]).expect(202)
    assert topic.stored() == 1


def test_a_child_gets_the_subject(client, root):
    parent = client.create_topic(subjects=[root])
    child = client.create_topic(parent=parent.name)
    publish(client, root).expect(202)
    assert child.take()["subject"] == root

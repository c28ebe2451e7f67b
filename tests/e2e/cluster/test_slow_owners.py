"""Requests that an owner answers late."""

from harness.cluster_topics import LONG_LEASES
from harness.server import SECURED
from harness.users import allow, new_user
from harness.waiting import eventually


def test_what_an_owner_leases_too_late_comes_again_as_a_first_delivery(cluster):
    topic = cluster.create_topic(partitions=1, **LONG_LEASES)
    topic.put("late")
    owner, gateway = cluster["n1"], cluster["n2"].topic(topic)
    with owner.paused():
        gateway.consume().expect(204)
    assert gateway.take()["delivery_count"] == 1
    assert owner.metrics().total("leat_nack_total", topic=topic.name) == 0


def test_many_large_claims_at_once_take_turns(cluster, background):
    topic = cluster.create_topic(partitions=1, **LONG_LEASES)
    topic.put(*[b"a" * 1_000_000] * 50)
    consumers = [cluster["n2"].topic(topic) for _ in range(50)]
    answers = list(background.map(lambda consumer: consumer.consume(max=100), consumers))
    messages = [message for answer in answers if answer.status != 204
                for message in answer.expect(200).json()["messages"]]
    messages += consumers[0].take_many(50 - len(messages))
    assert sorted(message["offset"] for message in messages) == list(range(50))
    assert {message["delivery_count"] for message in messages} == {1}


def test_a_claim_outlasts_its_topic_and_its_user(new_cluster, background):
    cluster = new_cluster(env=SECURED).start()
    topic = cluster.create_topic(partitions=3)
    gateway = cluster.leader()
    owner = cluster.others(gateway)[0]
    user = new_user(gateway, allow("consume", "*"))
    consumer = gateway.client_as(user.credentials).topic(topic.name)
    consumer.consume().expect(204)
    partition = cluster.owners(topic).index(owner)
    with owner.paused():
        consume = background.submit(consumer.consume, partition=partition, wait="5s")
        eventually(lambda: consume.done()
                   or gateway.metrics().total("leat_http_requests_in_flight") > 1, "the consume")
        deletion = background.submit(gateway.topic(topic).delete)
        eventually(lambda: not gateway.topic_ids(), "the topic to go")
        user.delete()
        deletion.result().expect(204)
    assert consume.result().status in (401, 404, 502, 503)
    cluster.assert_sound()

"""Quotas of users and of namespaces.

Most tests overdraw a tiny rate by a quarter of an hour, so that no machine is slow enough to see
the allowance come back.
"""

import time
from contextlib import ExitStack

import pytest

from harness.client import fresh_name
from harness.log import logs
from harness.namespaces import new_namespace
from harness.polls import ENDLESS_POLLS, waiting_polls
from harness.raw import RawConnection, encode_head, encode_request
from harness.server import SECURED
from harness.users import allow, new_user
from harness.waiting import eventually

RATE = 10
DEBT_S = 900
OVERDRAFT = "x" * (RATE * DEBT_S)
EVERYTHING = [allow("produce", "*"), allow("consume", "*")]


@pytest.fixture
def server_env():
    return {**SECURED, **ENDLESS_POLLS}


class Limited:
    """A user and a topic, of which one has a quota, and a view that neither quota touches."""

    def __init__(self, server, payer):
        self.admin = server.client()
        self.payer = payer
        self.user = new_user(server, *EVERYTHING)
        self.space = new_namespace(self.admin)
        self.subject = fresh_name()
        self.topic = self.space.create_topic(partitions=1, subjects=[self.subject])
        self.name = self.user.name if payer == "user" else self.space.name
        self.unaffected = (server.client().topic(self.topic.name) if payer == "user"
                           else self.user.topic(self.admin.create_topic()))

    def set_quota(self, **quota):
        if self.payer == "user":
            self.admin.put(f"{self.user.path}/quota", quota).expect(200)
        else:
            self.space.put(quota=quota).expect(200)

    def connect(self):
        return self.user.topic(self.topic)

    def assert_refused(self, answer, field, limit=RATE):
        answer.expect(429, f'quota exceeded: the {self.payer} "{self.name}" has {field} {limit}')
        assert 1 <= int(answer.headers["Retry-After"]) <= DEBT_S + 1


@pytest.fixture(params=["user", "namespace"])
def limited(request, server):
    return Limited(server, request.param)


def test_a_users_quota_is_put_whole_and_outlives_a_crash(own_secured_server):
    server, admin = own_secured_server, own_secured_server.client()
    user = new_user(server, *EVERYTHING)
    path = f"{user.path}/quota"
    quota = {"produce_bytes_per_second": RATE, "consume_bytes_per_second": 2, "max_connections": 9}
    assert admin.get(path).expect(200).json() == {}
    assert admin.put(path, quota).expect(200).json()["quota"] == quota
    admin.put(path, {"max_connections": -1}).expect(400, "...must not be negative")
    admin.put(path, {"produce_bytes": 1}).expect(400, "...produce_bytes...")
    admin.put("/v1/users/nobody/quota", quota).expect(404)
    user.client().put(path, {}).expect(403)

    server.crash_and_restart()
    assert user.client().get(path).expect(200).json() == quota
    mine = user.topic(admin.create_topic())
    assert [mine.produce(OVERDRAFT).status for _ in range(2)] == [202, 429]
    admin.put(path, {"max_connections": 9}).expect(200)
    assert admin.get(path).json() == {"max_connections": 9}
    mine.put(OVERDRAFT)


def test_produce(server, limited):
    limited.set_quota(produce_bytes_per_second=RATE)
    mine = limited.connect()
    started = time.monotonic()
    mine.put(OVERDRAFT)
    with logs(server, "audit", event="quota.exceeded", actor=limited.user.name,
              target=limited.name):
        answers = [mine.produce("x"), mine.produce("x" * 500_000),
                   mine.produce_batch([{"payload": 1}]),
                   mine.client.post(f"/v1/publish/{limited.subject}", "x"),
                   limited.connect().produce("x"),
                   limited.user.new_token().topic(limited.topic).produce("x")]
    for answer in answers:
        limited.assert_refused(answer, "produce_bytes_per_second")
        assert int(answer.headers["Retry-After"]) >= DEBT_S - 1 - (time.monotonic() - started)
    metric = {"user": "quota", "namespace": "namespace"}[limited.payer]
    assert server.metrics().total(f"leat_{metric}_refusals_total",
                                  **{limited.payer: limited.name}) == len(answers)
    assert mine.stored() == 1
    mine.take()
    limited.unaffected.put(OVERDRAFT, OVERDRAFT)


def test_a_large_body_is_refused_before_it_is_sent(server, limited):
    limited.set_quota(produce_bytes_per_second=RATE)
    limited.connect().put(OVERDRAFT)
    with RawConnection(server.address) as raw:
        raw.send(encode_head("POST", f"{limited.topic.path}/produce", [
            f"Authorization: {limited.user.credentials}", "Content-Length: 500000",
            "Expect: 100-continue"]))
        limited.assert_refused(raw.response(), "produce_bytes_per_second")


def test_a_change_of_the_rate_forgives_the_debt(limited):
    mine = limited.connect()
    for quota in [RATE, RATE + 1, 0, RATE + 1]:
        limited.set_quota(produce_bytes_per_second=quota)
        mine.put(OVERDRAFT)


def test_a_second_may_burst_and_retry_after_is_enough(limited, background):
    rate, size = 10_000, 1000
    limited.set_quota(produce_bytes_per_second=rate)

    def produce_until_refused(mine):
        count = 0
        while (answer := mine.produce_batch([{"payload": "x" * (size - 2)}] * 5)).status == 202:
            count += 5
        return count, int(answer.expect(429).headers["Retry-After"])

    started = time.monotonic()
    counts, waits = zip(*background.map(produce_until_refused,
                                        [limited.connect() for _ in range(4)]))
    assert rate <= sum(counts) * size <= rate * (1 + time.monotonic() - started)
    assert limited.topic.stored() == sum(counts)
    time.sleep(max(waits))
    assert produce_until_refused(limited.connect())[0] >= 10


def test_consume(limited):
    limited.topic.put(OVERDRAFT, "second", "third")
    limited.unaffected.put("another")
    limited.set_quota(consume_bytes_per_second=RATE)
    mine = limited.connect()
    [first] = mine.take(max=3)["messages"]
    for answer in [mine.consume(), mine.consume(wait="5m"), mine.consume(max=2), mine.replay(1),
                   limited.connect().consume()]:
        limited.assert_refused(answer, "consume_bytes_per_second")
    mine.ack(first).expect(204)
    mine.put("produce goes on")
    assert limited.unaffected.take()["delivery_count"] == 1
    limited.set_quota()
    assert mine.take()["delivery_count"] == 1


def test_a_batch_takes_what_the_allowance_covers(limited):
    limited.topic.put(*["x" * 300] * 10)
    limited.set_quota(consume_bytes_per_second=1000)
    assert len(limited.connect().take(max=10)["messages"]) == 3


def test_a_poll_that_is_over_its_quota_when_woken_passes_the_message_on(server):
    limited = Limited(server, "user")
    limited.set_quota(consume_bytes_per_second=RATE)
    elsewhere = limited.user.topic(server.client().create_topic())
    elsewhere.put(OVERDRAFT)  # Now no poll waits for the password's hash.
    with waiting_polls(server, limited.connect()) as [over], \
            waiting_polls(server, limited.unaffected) as [within]:
        elsewhere.take()
        limited.topic.put("x")
        limited.assert_refused(over.response(), "consume_bytes_per_second")
        assert within.response().expect(200).json()["delivery_count"] == 1


def test_max_connections(server, limited):
    limited.set_quota(max_connections=2)
    first, second = limited.connect(), limited.user.new_token().topic(limited.topic)
    for _ in range(2):
        first.put("x")
        second.take()
    refused = limited.connect().produce("x")
    limited.assert_refused(refused, "max_connections", 2)
    assert refused.headers["Connection"] == "close"
    limited.unaffected.put("x")
    first.client.close()
    eventually(lambda: limited.connect().consume().status != 429, "the place to be free")


def test_a_namespaces_quota_covers_all_its_topics_and_callers(server, client):
    space = new_namespace(client, quota={"produce_bytes_per_second": RATE})
    first, second = space.create_topic(), space.create_topic()
    new_user(server, *EVERYTHING).topic(first).put(OVERDRAFT)
    second.produce("x").expect(429)


def test_a_publish_is_charged_to_all_its_namespaces_or_to_none(client):
    spaces = [new_namespace(client, quota={"produce_bytes_per_second": RATE}) for _ in range(2)]
    free, spent = (space.create_topic(subjects=[space.name]) for space in spaces)
    spent.put(OVERDRAFT)
    batch = [{"subject": space.name, "payload": OVERDRAFT} for space in spaces]
    client.post("/v1/publish", {"messages": batch}).expect(429, f"...{spaces[1].name}...")
    assert free.stored() == spaces[0].usage()["bytes_in"] == 0
    free.put(OVERDRAFT)


@pytest.mark.parametrize("threads", [0, 2])
def test_clients_may_hang_up_on_refusals_that_are_held_back(new_server, server_env, threads):
    server = new_server(env={**server_env, "LEAT_HTTP_SOCKET_THREADS": threads}).start()
    limited = Limited(server, "user")
    limited.set_quota(consume_bytes_per_second=RATE)
    limited.connect().consume().expect(204)
    # The first takes the message, and the rest are refused at once: more than may leave at once.
    with waiting_polls(server, limited.connect(), count=600):
        limited.topic.put(OVERDRAFT, "x")
    assert limited.unaffected.take()["payload"] == "x"


def test_refusals_are_paced_and_all_answered(own_secured_server):
    server, count = own_secured_server, 700
    limited = Limited(server, "user")
    limited.set_quota(produce_bytes_per_second=RATE)
    limited.connect().put(OVERDRAFT)
    request = encode_request("POST", f"{limited.topic.path}/produce", b"x",
                             [f"Authorization: {limited.user.credentials}"])
    started = time.monotonic()
    with ExitStack() as stack:
        floods = [stack.enter_context(RawConnection(server.address)).send(request * (count // 10))
                  for _ in range(10)]
        limited.unaffected.put("x")
        assert {flood.response().status for flood in floods for _ in range(count // 10)} == {429}
    assert count <= 200 + 1000 * (time.monotonic() - started)

"""What is taken away stops working at once, whatever its holder has under way."""

import gzip
from typing import Callable, NamedTuple

import pytest

from harness.client import as_body
from harness.links import Route, new_route, to
from harness.polls import ENDLESS_POLLS, waiting_polls
from harness.raw import RawConnection, encode_head
from harness.server import SECURED
from harness.users import Principal, allow, deny, new_user
from harness.waiting import eventually

GRANTS = allow("consume", "*"), allow("produce", "*")


class Loss(NamedTuple):
    holder: Principal
    happen: Callable
    status: int


@pytest.fixture
def server_env():
    return {**SECURED, **ENDLESS_POLLS}


@pytest.fixture(params=["revoked token", "deleted user", "deleted user's token", "removed grant",
                        "token's removed grant", "new denial", "changed password"])
def loss(request, server):
    user = new_user(server, *GRANTS)
    token = user.new_token()
    denials = deny("consume", "*"), deny("produce", "*")
    return {
        "revoked token": Loss(token, token.revoke, 401),
        "deleted user": Loss(user, user.delete, 401),
        "deleted user's token": Loss(token, user.delete, 401),
        "removed grant": Loss(user, user.set_grants, 403),
        "token's removed grant": Loss(token, user.set_grants, 403),
        "new denial": Loss(user, lambda: user.set_grants(*GRANTS, *denials), 403),
        "changed password": Loss(user, lambda: user.set_password("new"), 401),
    }[request.param]


def test_connections_polls_and_uploads_are_all_cut_off(server, topic, loss):
    kept_open = loss.holder.topic(topic)
    kept_open.put("leased")
    lease = kept_open.take()
    head = encode_head("POST", f"{topic.path}/produce", [
        f"Authorization: {loss.holder.credentials}", "Content-Length: 4", "Expect: 100-continue"])
    with RawConnection(server.address) as upload, waiting_polls(server, kept_open, 3) as polls:
        upload.send(head).response().expect(100)
        loss.happen()
        for poll in polls:
            poll.response().expect(loss.status)
        upload.send(b"late").response().expect(loss.status)
    for answer in kept_open.produce("late"), kept_open.consume(), kept_open.ack(lease):
        answer.expect(loss.status)
    assert topic.stored() == 1


def test_a_message_right_after_the_loss_goes_to_another_poll(server, topic, loss):
    with waiting_polls(server, loss.holder.topic(topic)) as (lost,), \
            waiting_polls(server, topic) as (other,):
        loss.happen()
        topic.put("next")
        assert other.response().expect(200).json()["payload"] == "next"
        lost.response().expect(loss.status)
    assert server.metrics().total("leat_messages_consumed_total", topic=topic.name) == 1


def test_a_poll_that_keeps_its_right_goes_on_waiting(server, topic, user_with):
    user = user_with(*GRANTS)
    token, other = user.new_token(), user.new_token()
    with waiting_polls(server, token.topic(topic)) as (poll,):
        other.revoke()
        user.set_grants(allow("consume", topic.name))
        topic.put("m")
        poll.response().expect(200)


def test_a_poll_ends_when_its_token_expires(topic, user_with):
    token = user_with(*GRANTS).new_token(ttl_ms=300)
    token.topic(topic).consume(wait="5m").expect(401)


def test_an_admin_who_is_demoted_is_none_on_an_open_connection(user_with):
    admin = user_with(allow("admin"))
    connection = admin.client()
    connection.get("/v1/users").expect(200)
    admin.set_grants()
    connection.get("/v1/users").expect(403)


def test_requests_of_every_kind_that_a_loss_overtakes_end_cleanly(server, topic, background):
    """Each waits for something, and must not use its caller afterwards: sanitizers would tell."""
    sink = topic.client.create_topic()
    batch = gzip.compress(as_body({"messages": [{"payload": 1}]}))
    for _ in range(3):
        user = new_user(server, *GRANTS)
        route = new_route(topic, {"out": to(sink)})
        change = {"current_password": user.password, "new_password": user.password}
        requests = [
            lambda c: c.post(f"{route.path}/pause"),
            lambda c: Route(c.topic(topic.name), route.name).put({"out": to(sink)}),
            lambda c: c.topic(topic.name).produce_batch(batch, {"Content-Encoding": "gzip"}),
            lambda c: c.topic(topic.name).consume(wait="1ms"),
        ]
        served = set()

        def until_refused(request, client):
            while (status := request(client).status) != 401:
                assert status < 300
                served.add(client)

        holders = user.new_token(grants=GRANTS), user.new_token()
        workers = [background.submit(until_refused, request, holder.client())
                   for request in requests for holder in holders]
        try:
            eventually(lambda: len(served) == len(workers), "each request to be served")
            hashing = background.submit(user.client().put, f"{user.path}/password", change)
            holders[0].revoke()
        finally:
            user.delete()
        for worker in workers:
            worker.result()
        assert hashing.result().status in (204, 401, 404)

"""Delays and retention on links, with a wall clock that jumps."""

import pytest

from harness.links import (HOUR_MS, YEAR_MS, await_children, lags, new_child, new_route, payloads,
                           to)
from harness.waiting import eventually

# The server looks at the wall clock again at least once a second.
LONG_ENOUGH = "1200ms"


@pytest.fixture
def server(server_on_clock):
    return server_on_clock


def test_a_child_gets_each_order_after_an_hour_and_not_before(client, clock):
    orders = client.create_topic("orders", partitions=1)
    analytics, billing = new_child(orders), new_child(orders)
    reminders = new_child(orders, fanout_delay_ms=HOUR_MS)
    orders.put("first")
    clock.set(minutes=30)
    orders.put("second")
    for child in [analytics, billing]:
        assert [message["payload"] for message in child.take_many(2)] == ["first", "second"]

    clock.set(minutes=58)
    reminders.consume(wait=LONG_ENOUGH).expect(204)
    assert lags(orders)[reminders.name] == 2
    clock.set(minutes=60)
    assert reminders.take()["payload"] == "first"
    assert lags(orders)[reminders.name] == 1
    clock.set(minutes=90)
    assert reminders.take()["payload"] == "second"


def test_a_jump_back_makes_no_copy_early(client, topic, clock):
    out = client.create_topic()
    route = new_route(topic, {"p": to(out, delay_ms=HOUR_MS)})
    topic.put("x")
    clock.set(minutes=-120)
    out.consume(wait=LONG_ENOUGH).expect(204)
    assert route.counts() == {"p": {"lag_messages": 1}}
    clock.set(minutes=60)
    assert out.take()["payload"] == "x"


def test_a_jump_back_holds_up_no_link_without_a_delay(topic, clock):
    child = new_child(topic)
    topic.put("before")
    clock.set(minutes=-120)
    topic.put("after")
    await_children(topic)
    assert payloads(child) == ["before", "after"]


def test_a_year_passes_while_the_server_is_down(server, client, clock, end):
    parent = client.create_topic(retention_ms=0)
    child = new_child(parent, fanout_delay_ms=YEAR_MS)
    parent.put_batch(range(50))
    end(server)
    clock.set(minutes=YEAR_MS // 60_000)
    server.start()
    await_children(parent)
    assert sorted(payloads(child)) == list(range(50))


def test_a_removed_port_drains_and_goes(server, client, topic, clock):
    now, late = client.create_topic(partitions=1), client.create_topic(partitions=1)
    route = new_route(topic, {"now": to(now), "late": to(late, delay_ms=HOUR_MS)})
    topic.put("old")
    route.settled(but=["late"])
    route.put({"now": to(now)}).expect(200)
    topic.put("new")
    server.crash_and_restart()
    clock.set(minutes=61)
    eventually(lambda: route.counts() == {"now": {"sent": 2}}, "the port to go")
    assert (payloads(now), payloads(late)) == (["old", "new"], ["old"])
    eventually(lambda: late.delete().status == 204, "its topic to be free")


def test_what_retention_takes_from_a_route_is_counted(server, client, clock):
    source, out = client.create_topic(partitions=1, retention_ms=HOUR_MS), client.create_topic()
    route = new_route(source, {"p": to(out)})
    route.pause().expect(200)
    source.put(1, 2, 3)
    clock.set(minutes=180)
    eventually(lambda: source.stats()[0]["oldest_offset"] == 3, "retention to act")
    source.put("young")
    route.resume().expect(200)
    assert route.settled() == {"p": {"sent": 1, "expired": 3}} and payloads(out) == ["young"]
    eventually(lambda: any("link" in event["msg"] and source.name in event.values()
                           for event in server.events()),
               "the loss to be logged")
    server.crash_and_restart()
    assert route.settled() == {"p": {"sent": 1, "expired": 3}}

    late_comer = new_route(source, {"p": to(out)}, start="earliest")
    assert late_comer.settled() == {"p": {"sent": 1}}


def test_a_child_gets_or_counts_what_aged_while_the_server_was_down(server, client, clock):
    parent = client.create_topic(partitions=1, retention_ms=2 * HOUR_MS)
    child = new_child(parent, fanout_delay_ms=HOUR_MS)
    parent.put(1, 2, 3)
    server.stop()
    clock.set(minutes=600)
    server.start()
    await_children(parent)
    dropped = server.metrics().total("leat_fanout_child_dropped_messages", child=child.name)
    assert child.stored() + dropped == 3

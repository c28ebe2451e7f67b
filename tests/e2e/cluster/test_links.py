"""Children and routes whose sources and destinations are on different nodes."""

import pytest

from harness.cluster import until_not
from harness.cluster_load import SHORT_LEASES, Traffic
from harness.cluster_topics import await_copies, await_stored, fill
from harness.links import (HOUR_MS, Route, attach, by_key, detach, everything, lags, new_route,
                           payloads, to, when)
from harness.waiting import eventually


@pytest.fixture
def new(cluster):
    return lambda partitions=3, **fields: cluster.create_topic(partitions=partitions, **fields)


def put_keyed(cluster, topic, count):
    """Each key's messages go through one node. Returns them by key."""
    keys = {f"k{key}": list(range(key, count, 12)) for key in range(12)}
    for number, (key, values) in enumerate(keys.items()):
        cluster.nodes[number % 3].topic(topic).put_batch(values, key=key)
    await_stored(topic, count)
    return keys


def through(node, route):
    view = Route(node.topic(route.source), route.name)
    until_not(404, view.get).expect(200)
    return view


def test_each_child_gets_every_message_once_and_in_the_order_of_its_key(cluster, new):
    parent = new()
    children = [new(parent=parent.name), new(6, parent=parent.name)]
    keys = put_keyed(cluster, parent, 600)
    await_copies(cluster["n2"].topic(parent))
    for child in children:
        assert by_key(everything(child)) == keys


def test_copying_runs_from_the_attach_to_the_detach(cluster, new):
    parent, child = new(), new()
    for partition in range(3):
        parent.put_batch(["early"] * (partition + 1), partition=partition)
    await_stored(parent, 6)
    attach(cluster["n2"].topic(parent), child).expect(200)
    assert cluster["n2"].read(child.path)["attach_offsets"] == [1, 2, 3]
    for partition in range(3):
        parent.put("linked", partition=partition)
    await_stored(child, 3)

    detach(cluster["n3"].topic(parent), child).expect(204)
    cluster.await_all(lambda node: node.read(child.path)["role"] == "standalone", "the detach")
    witness = new(parent=parent.name)
    for partition in range(3):
        parent.put("late", partition=partition)
    await_stored(witness, 3)
    assert payloads(child) == ["linked"] * 3


def test_a_delay_holds_and_the_lag_adds_up_over_the_owners(cluster, new):
    parent = new()
    soon = new(parent=parent.name, fanout_delay_ms=500)
    late = new(parent=parent.name, fanout_delay_ms=HOUR_MS)
    fill(parent, 2)
    await_stored(soon, 6)
    entered = {message["payload"]: message["timestamp_ms"] for message in everything(parent)}
    delays = [copy["timestamp_ms"] - entered.pop(copy["payload"]) for copy in everything(soon)]
    assert min(delays) >= 500
    cluster.await_all(lambda node: lags(node.topic(parent)) == {soon.name: 0, late.name: 6}, "lags")
    assert late.stored() == 0
    cluster["n3"].topic(late).produce("x").expect(409, "...delayed child topic is not allowed")


def test_a_routes_accounts_are_the_same_on_every_node(cluster, new):
    source, every, large = new(), new(6), new()
    route = new_route(source, {"all": to(every), "large": to(large, when=when("n", ">=", 90))})
    source.produce_batch([{"payload": {"n": n}, "key": f"k{n}"} for n in range(120)]).expect(202)
    await_stored(source, 120)
    for node in cluster:
        assert through(node, route).settled() == {"all": {"sent": 120},
                                                  "large": {"sent": 30, "filtered": 90}}
    assert sorted(payload["n"] for payload in payloads(every)) == list(range(120))
    assert sorted(payload["n"] for payload in payloads(large)) == list(range(90, 120))


def test_a_pause_holds_on_every_owner(cluster, new):
    source, sink = new(), new()
    route = new_route(source, {"out": to(sink)})
    through(cluster["n2"], route).pause().expect(200)
    cluster.await_all(lambda node: through(node, route).accounts()["ports"]["out"]["state"]
                      == "paused", "the pause")
    sent = fill(source, 2)
    assert route.counts() == {"out": {"lag_messages": 6}}
    through(cluster["n3"], route).resume().expect(200)
    assert route.settled() == {"out": {"sent": 6}}
    assert sorted(payloads(sink)) == sent


def test_a_block_is_shown_and_skipped_through_other_nodes(cluster, new):
    source, strict = new(), new(schema={"type": "number"})
    route = new_route(source, {"strict": to(strict)})
    source.put_batch([1, "x", 2], partition=2)
    block = eventually(lambda: route.accounts()["ports"]["strict"].get("blocked"), "the block")
    assert (block["partition"], block["offset"]) == (2, 1) and strict.name in block["reason"]

    client, skip = cluster["n2"].client(), f"{route.path}/skip"
    client.post(skip, {"port": "strict", "partition": 2, "offset": 0}).expect(409)
    client.post(skip, {"port": "strict"}).expect(200)
    assert route.settled() == {"strict": {"sent": 2, "skipped": 1}}
    assert payloads(strict) == [1, 2]
    client.post(skip, {"port": "strict"}).expect(409, "port is not blocked")


def test_copies_wait_for_a_childs_owner_and_are_not_diverted(cluster, new):
    parent = new()
    child = new(parent=parent.name)
    assert cluster.owners(child)[0] is cluster["n2"]
    cluster["n2"].kill()
    parent.put("waits", partition=0)
    parent.put("passes", partition=2)
    assert child.take()["payload"] == "passes"
    [entry] = cluster["n1"].read(f"{parent.path}/children")["children"]
    assert entry["lag_messages"] >= 1 and entry["lag_complete"] is False

    cluster.start().await_reachable(child)
    await_copies(parent)
    assert [entry["next_offset"] for entry in child.stats()] == [1, 0, 1]
    assert child.take(partition=0)["payload"] == "waits"


def test_copies_are_made_exactly_once_over_a_crash_and_over_moves(cluster, new):
    parent, sink = new(**SHORT_LEASES), new(6)
    child = new(parent=parent.name)
    route = new_route(parent, {"out": to(sink)})

    def move(topic, partition, target):
        """Rebalancing may be moving it too."""
        eventually(lambda: cluster.owners(topic)[partition] is target
                   or cluster.request_move(topic, partition, target).status == 202, "the move")
        eventually(lambda: not cluster["n1"].moves(), "the moves to end")

    with Traffic(cluster, parent) as traffic:
        traffic.await_progress()
        traffic.kill(cluster["n2"])
        traffic.await_progress()
        traffic.use(cluster.start()["n2"])
        for topic, target in [(parent, "n3"), (child, "n1"), (sink, "n2")]:
            traffic.await_progress()
            move(topic, 0, cluster[target])
        traffic.await_progress()
        labels = traffic.finish()

    cluster.await_balance()
    await_copies(parent)
    assert route.settled() == {"out": {"sent": len(labels)}}
    for copy in (child, sink):
        assert sorted(payload.split(" ")[0] for payload in payloads(copy)) == labels

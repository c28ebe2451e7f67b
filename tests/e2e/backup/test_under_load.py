"""A backup is no instant, yet its restore loses nothing and copies nothing twice."""

import threading
from contextlib import contextmanager

from backup.saving import MIB, at, bounds, fill, numbers, owed, stored
from backup.shop import PICKY, WORKERS, Shop
from harness.clock import WallClock
from harness.cluster import QUICK
from harness.links import new_route, to
from harness.queues import bury
from harness.server import SANITIZER
from harness.waiting import eventually


def test_traffic_between_any_two_requests_of_a_run(own_server, new_server, backup, relay):
    client = own_server.client()
    shop = Shop(client)

    def trade(*_):
        shop.produce(client)
        shop.work(client, WORKERS)
        shop.work(client, PICKY)
    trade()
    shop.note_beginning()
    relay.behind, relay.is_lost = own_server, trade
    backup.take(relay)
    shop.assert_restored(backup.restore(new_server().start()))


def test_a_backup_of_last_year_copies_nothing_twice(own_server, new_server, backup, relay,
                                                    tmp_path):
    client = own_server.client()
    copy = client.create_topic(partitions=1, retention_ms=0)
    topic = client.create_topic(partitions=1, retention_ms=0, dead_letter={"topic": copy.name})
    route = new_route(topic, {"all": to(copy)})

    def outrun_the_position(path, _):
        if "positions" in path and topic.created["id"] in path:
            fill(topic, 5)
            route.settled()
            route.pause().expect(200)
    relay.behind, relay.is_lost = own_server, outrun_the_position
    backup.take(relay)

    clock = WallClock(tmp_path / "clock")
    clock.set(minutes=365 * 24 * 60)
    target = backup.restore(new_server(env=clock.environment()).start())
    bury(at(target, topic), 1)  # A new sender makes a partition forget those that have gone quiet.
    route.client = target.client()
    route.resume().expect(200)
    route.settled()
    assert numbers(at(target, copy)) == [0, 0, 1, 2, 3, 4]


@contextmanager
def traffic(background, cluster, shops):
    """Each shop gets a producer and two consumers, on three different nodes."""
    has_ended = threading.Event()

    def repeat(step, *arguments):
        while not has_ended.wait(0.005):
            step(*arguments)
    threads = [background.submit(repeat, step, node.client(), *group) for shop in shops
               for node, (step, *group)
               in zip(cluster, [(shop.produce,), (shop.work, WORKERS), (shop.work, PICKY)])]
    try:
        yield
    finally:
        has_ended.set()
        for thread in threads:
            thread.result()


def test_a_busy_cluster_is_restored_into_one_node_and_into_three(
        new_cluster, new_server, backup, background):
    source = new_cluster().start()
    shops = Shop(source), Shop(source, replicas=3)
    large = source.create_topic(partitions=3, replicas=3, max_message_bytes=16 * MIB)
    # Under a sanitizer, three copies of the largest message can outlast a leader's patience.
    large.put("x" * ((2 if SANITIZER else 16) * MIB), partition=0)
    trimmed = source.create_topic(partitions=3, replicas=3, retention_bytes=MIB)
    fill(trimmed, 700, partition=1)
    eventually(lambda: bounds(trimmed)[1][0], "retention")
    with traffic(background, source, shops):
        eventually(lambda: all(len(shop.done[WORKERS]) > 50 for shop in shops), "some traffic")
        backup.take(source["n1"])
        for shop in shops:
            shop.note_beginning()
        assert backup.take(source["n2"], "--compress")

    single = new_server().start()
    restore = backup.start_restore(single)
    restore.report()
    assert "replicas was lowered" in restore.stderr
    cluster = new_cluster(env=QUICK).start()
    backup.restore(cluster["n3"])
    for shop in shops:
        assert stored(at(cluster["n1"], shop.orders)) == stored(at(single, shop.orders))
        shop.assert_restored(single)
        shop.assert_restored(cluster["n1"])

    # The followers got the positions too.
    orders = at(cluster["n1"], shops[1].orders)
    cluster["n2"].kill()
    eventually(lambda: "n2" not in cluster["n1"].owners(orders)
               and not orders.lag().get("partial"), "new leaders")
    assert owed(orders) == owed(at(single, orders))
    for topic in large, trimmed:
        copy = at(cluster["n1"], topic)
        eventually(lambda: not copy.lag().get("partial"), "new leaders")
        assert bounds(copy) == bounds(topic) and owed(copy) == owed(topic)

"""A topic with every kind of reader, its traffic, and what a restore of it must show."""

import itertools

from backup.saving import at, numbers, owed, stored
from harness.links import HOUR_MS, Route, await_children, new_route, to
from harness.waiting import eventually

WORKERS, PICKY = "default", "picky"


def is_poison(number):
    return number % 3 == 0


def is_scheduled(number):
    return number % 10 == 7


def message_of(number):
    return {"payload": {"n": number}, "id": f"id-{number}",
            **({"key": f"k{number % 11}"} if number % 2 else {}),
            **({"delay_ms": HOUR_MS} if is_scheduled(number) else {})}


def work(topic, group):
    """Settles a few messages, and returns their numbers. The picky group buries the poison."""
    answer = topic.consume(max=8, group=group)
    messages = answer.expect(200).json()["messages"] if answer.status != 204 else []
    dead = [m for m in messages if group == PICKY and is_poison(m["payload"]["n"])]
    for some, query in (dead, {"dead": "true"}), ([m for m in messages if m not in dead], {}):
        if some:
            results = topic.ack_batch(some, group=group, **query).expect(200).json()["results"]
            assert results == [{"status": 204}] * len(some)
    return {message["payload"]["n"] for message in messages}


class Shop:
    """`maker` is a client or a cluster."""

    def __init__(self, maker, **fields):
        self.dead, self.left, self.right = (maker.create_topic(partitions=3, **fields)
                                            for _ in range(3))
        self.orders = maker.create_topic(
            partitions=3, visibility_timeout_ms=HOUR_MS, dedup_window_ms=HOUR_MS,
            dead_letter={"topic": self.dead.name}, schema={"required": ["n"]}, **fields)
        self.child = maker.create_topic(parent=self.orders.name, partitions=3, **fields)
        self.route = new_route(self.child, {"left": to(self.left), "right": to(self.right)},
                               "round-robin")
        self.orders.put_group(PICKY).expect(201)
        self.accepted, self.done = set(), {WORKERS: set(), PICKY: set()}
        self._numbers = itertools.count()

    def produce(self, client):
        some = [next(self._numbers) for _ in range(6)]
        client.topic(self.orders.name).produce_batch(list(map(message_of, some))).expect(202)
        self.accepted.update(some)

    def work(self, client, group):
        self.done[group].update(work(client.topic(self.orders.name), group))

    def note_beginning(self):
        self._accepted_before = set(self.accepted)
        self._acked_before = set(self.done[WORKERS])

    def assert_restored(self, target):
        """Call it once the traffic has ended."""
        orders = at(target, self.orders)
        messages = stored(orders)
        everything = numbers(orders)
        assert messages.items() <= stored(self.orders).items()
        assert self._accepted_before and self._accepted_before <= set(everything)
        unacked = {messages[place]["payload"]["n"] for place in owed(orders)}
        assert set(everything) - self.done[WORKERS] <= unacked
        assert self._acked_before and not self._acked_before & unacked
        repeat = orders.produce_batch([message_of(1)]).expect(202)
        assert repeat.headers["X-Leat-Duplicate"] == "true"

        await_children(orders)
        assert numbers(at(target, self.child)) == everything
        Route(at(target, self.child), self.route.name).settled()
        dealt = numbers(at(target, self.left)) + numbers(at(target, self.right))
        assert sorted(dealt) == everything

        def has_only_scheduled():
            while work(orders, PICKY):
                pass
            return orders.lag(group=PICKY)["unacked"] == sum(map(is_scheduled, everything))
        eventually(has_only_scheduled, "the picky group to finish")
        assert numbers(at(target, self.dead)) == [
            n for n in everything if is_poison(n) and not is_scheduled(n)]

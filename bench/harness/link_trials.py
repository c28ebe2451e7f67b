"""The measurements of children, routes and mappings, which only Leat has."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from . import BenchError, links, load, machine
from .load import Figures
from .servers import Server
from .trials import (FILL_BATCH, WARM_UP_SECONDS, PacedTrial, ServerTrial, Setup, fill, timed,
                     timed_part, whole_batches)

# Requests in flight at a fixed rate. A relay has as many waiting consumers again.
PACED_CONNECTIONS = 128
HOUR_MS = 3_600_000
# Longer than Leat keeps new messages, and the buffers that held them, in memory.
REST_SECONDS = 4
# Between the timed messages and the backlog, so that their consumers have left when it comes due.
GAP_SECONDS = 3


def _warm_up(server: Server, setup: Setup) -> int:
    """Fills topic 0 before anything reads from it. Returns the next message's number."""
    return fill(server, setup.scaled(server.broker.warm_up_messages))


def _await_children(server: Server) -> None:
    links.await_none(lambda: links.children_lag(server), "the children's lag")


def _produce_until_copied(server: Server, numbers: range, lag: Callable[[Server], int],
                          counts: dict[int, int]) -> Figures:
    """The rate is that of the copies, from the first produce until each topic has its count."""
    with timed_part(server) as figures:
        began = time.monotonic()
        figures.update(load.run(server, "produce", first=numbers.start, messages=len(numbers),
                                batch=FILL_BATCH))
        links.await_none(lambda: lag(server), "the lag")
        for topic, count in counts.items():
            links.await_count(server, topic, count)
        figures["seconds"] = time.monotonic() - began
    figures["produce_rate"] = figures["rate"]
    figures["rate"] = sum(counts.values()) / figures["seconds"]
    return figures


def _resting_mib(server: Server) -> float:
    time.sleep(REST_SECONDS)
    return machine.resident_mib(server.pid)


@dataclass(frozen=True)
class AtFixedRate(ServerTrial, PacedTrial):
    rate: int


@dataclass(frozen=True)
class Handover(AtFixedRate):
    def __str__(self) -> str:
        return f"parent's 202 to child's consumer, {self.rate:,}/s"

    def measure(self, server: Server, setup: Setup) -> Figures:
        first = _warm_up(server, setup)
        links.add_children(server, 1)
        shape = {"connections": 2 * PACED_CONNECTIONS, "rate": self.rate, "read_topic": 1}
        warm_up = load.run(server, "relay", first=first, seconds=WARM_UP_SECONDS, **shape)
        sent = int(warm_up["messages"])
        figures = timed(server, "relay", first=first + sent, seconds=setup.seconds, **shape)
        _await_children(server)
        links.await_count(server, 1, sent + int(figures["messages"]))
        return figures


@dataclass(frozen=True)
class Copies(ServerTrial):
    """Sends a count of messages, where a length of time could fill the disk."""

    children: int
    messages: int

    def __str__(self) -> str:
        return f"produce, batches of {FILL_BATCH}, {self.children} children"

    def measure(self, server: Server, setup: Setup) -> Figures:
        first = _warm_up(server, setup)
        links.add_children(server, self.children)
        numbers = range(first, first + whole_batches(setup.scaled(self.messages)))
        counts = {child: len(numbers) for child in range(1, self.children + 1)}
        figures = _produce_until_copied(server, numbers, links.children_lag, counts)
        links.check_content(server, self.children, numbers)
        return figures


@dataclass(frozen=True)
class ManyChildren(AtFixedRate):
    children: int

    def __str__(self) -> str:
        return f"produce, {self.rate:,}/s, {self.children or 'no'} children"

    def measure(self, server: Server, setup: Setup) -> Figures:
        first = _warm_up(server, setup)
        links.add_children(server, self.children)
        shape = {"connections": PACED_CONNECTIONS, "rate": self.rate}
        warm_up = load.run(server, "produce", first=first, seconds=WARM_UP_SECONDS, **shape)
        sent = first + int(warm_up["messages"])
        _await_children(server)

        with timed_part(server) as figures:
            looks = [links.look(server)]
            with load.started(server, "produce", first=sent, seconds=setup.seconds,
                              **shape) as producing:
                while producing.poll() is None:
                    time.sleep(links.LOOK_SECONDS)
                    looks.append(links.look(server))
                figures.update(load.finish(producing))

            def lag() -> int:
                looks.append(links.look(server))
                return looks[-1].lag

            links.await_none(lag, "the children's lag")
        if self.children:
            figures["lag_ms"] = 1000 * links.greatest_lag_seconds(looks)

        end = sent + int(figures["messages"])
        links.check_content(server, 0, range(end))
        for child in range(1, self.children + 1):
            links.await_count(server, child, end - first)
            links.check_content(server, child, range(first, end))
        return figures


@dataclass(frozen=True)
class Sorted(ServerTrial):
    """A route sorts the messages by their last field."""

    messages: int

    def __str__(self) -> str:
        return f"produce, batches of {FILL_BATCH}, a conditional route"

    def measure(self, server: Server, setup: Setup) -> Figures:
        first = _warm_up(server, setup)
        links.add_route(server)
        numbers = range(first, first + whole_batches(setup.scaled(self.messages)))
        shares = {1 + number % links.KINDS: range(number, numbers.stop, links.KINDS)
                  for number in numbers[:links.KINDS]}
        counts = {topic: len(share) for topic, share in shares.items()}
        figures = _produce_until_copied(server, numbers, links.route_lag, counts)
        for topic, share in shares.items():
            links.check_content(server, topic, share)
        return figures


@dataclass(frozen=True)
class DelayedBacklog(AtFixedRate):
    """Sends timed messages to a delay child, and the backlog behind them before they are due."""

    messages: int
    repeats = False

    def __str__(self) -> str:
        return f"a delay child with a backlog, {self.rate:,}/s come due"

    def measure(self, server: Server, setup: Setup) -> Figures:
        began = time.monotonic()
        first = _warm_up(server, setup)
        count = whole_batches(setup.scaled(self.messages))
        # Twice what the warm-up suggests, for the backlog must be in before anything is due.
        fill_seconds = 2 * (time.monotonic() - began) * count / first
        delay_ms = int(1000 * (setup.seconds + GAP_SECONDS + fill_seconds + REST_SECONDS))
        links.add_children(server, 1, delay_ms)
        timed_count = max(1, int(self.rate * setup.seconds))
        backlog = range(first + timed_count, first + timed_count + count)

        with load.started(server, "relay", first=first, messages=timed_count, rate=self.rate,
                          read_topic=1, delay_ms=delay_ms) as relaying:
            links.await_count(server, 0, backlog.start)
            time.sleep(GAP_SECONDS)
            load.run(server, "produce", first=backlog.start, messages=count, batch=FILL_BATCH)
            if links.stored(server, 1):
                raise BenchError(f"a message came due, with a delay of {delay_ms} ms, before the "
                                 "backlog was loaded")
            figures = load.finish(relaying)

        _await_children(server)
        links.await_count(server, 1, backlog.stop - first)
        links.check_content(server, 1, backlog)
        return {**figures, "delay_ms": delay_ms}


@dataclass(frozen=True)
class RestingBacklog(ServerTrial):
    """The two kinds differ only in the child, so that no connection of a client counts."""

    messages: int
    has_delay_child: bool
    repeats = False

    def __str__(self) -> str:
        return "a backlog at rest" + (", with a delay child" if self.has_delay_child else "")

    def measure(self, server: Server, setup: Setup) -> Figures:
        first = _warm_up(server, setup)
        count = whole_batches(setup.scaled(self.messages))
        if self.has_delay_child:
            links.add_children(server, 1, HOUR_MS)
        load.run(server, "produce", first=first, messages=count, batch=FILL_BATCH)
        resident_mib = _resting_mib(server)
        if links.children_lag(server) != count * self.has_delay_child:
            raise BenchError("the backlog does not wait for the delay child")
        links.await_count(server, 0, first + count)
        return {"resident_mib": resident_mib}


@dataclass(frozen=True)
class Publish(ServerTrial):
    mappings: int

    def __str__(self) -> str:
        return f"publish, {self.mappings:,} mappings"

    def measure(self, server: Server, setup: Setup) -> Figures:
        sent = _warm_up(server, setup)
        links.add_mappings(server, self.mappings)
        shape = {"subjects": self.mappings}
        warm_up = load.run(server, "produce", first=sent, seconds=WARM_UP_SECONDS, **shape)
        sent += int(warm_up["messages"])
        figures = timed(server, "produce", first=sent, seconds=setup.seconds, **shape)
        links.check_content(server, 0, range(sent + int(figures["messages"])))
        return figures

"""The measurements of the queue features, each of which compares Leat with itself."""

import os
import shutil
import signal
import time
from dataclasses import dataclass

from . import BenchError, load, machine, queues
from .cluster_trials import DEFAULT_PARTITIONS
from .failover import Probe
from .load import Figures
from .servers import Leat, Server, running
from .trials import (CONSUME_BACKLOG_PER_SECOND, FILL_BATCH, SETTLE_SECONDS, WARM_UP_SECONDS,
                     ServerTrial, Setup, Trial, fill, timed, whole_batches)

CONNECTIONS = 64
BATCH_BACKLOG_PER_SECOND = 1_000_000
# Short enough that the warm-up's ids expire during the run, and that no partition holds a million.
DEDUP_WINDOW_MS = 5000
SCHEDULE_MS = 3_600_000
# Twice what a count of deliveries may need to reach the disk.
COUNT_SYNC_SECONDS = 0.2
NACK_SECONDS = 270


def _restart(server: Server) -> float:
    """Gives the moment at which the new process was started."""
    server.kill()
    began = time.monotonic()
    server.start()
    return began


@dataclass(frozen=True)
class AckInConsume(ServerTrial):
    def __str__(self) -> str:
        return "consume with the last ack"

    def measure(self, server: Server, setup: Setup) -> Figures:
        backlog = fill(server, int(2 * setup.seconds * CONSUME_BACKLOG_PER_SECOND))
        figures = timed(server, "consume", messages=backlog, seconds=setup.seconds,
                        ack_in_consume=1)
        queues.check_states(server)  # A stale handle does not fail its consume.
        return figures


@dataclass(frozen=True)
class BatchConsume(ServerTrial):
    batch: int

    def __str__(self) -> str:
        return f"consume, then ack, batches of {self.batch}"

    def measure(self, server: Server, setup: Setup) -> Figures:
        # The default cap on leases would leave half the connections without work.
        queues.create(server, max_in_flight_per_partition=CONNECTIONS * self.batch)
        backlog = whole_batches(int(setup.seconds * BATCH_BACKLOG_PER_SECOND))
        load.run(server, "produce", batch=FILL_BATCH, messages=backlog)
        figures = timed(server, "consume", connections=CONNECTIONS, batch=self.batch,
                        messages=backlog, seconds=setup.seconds)
        queues.check_states(server)
        return figures


@dataclass(frozen=True)
class OrderedConsume(ServerTrial):
    keys: int
    blocked: int = 0  # Messages behind one more key, whose first is leased and not acked.

    def __str__(self) -> str:
        return (f"consume, then ack, {self.keys:,} ordered keys"
                + (", one blocked" if self.blocked else ""))

    def measure(self, server: Server, setup: Setup) -> Figures:
        queues.create(server, ordered=True)
        queues.check_holds_keys(server)
        if not self.blocked:
            figures = self._consume(server, setup, first=0)
            queues.check_states(server)
            return figures

        # They lie ahead of the others, so the timed part pays for setting them aside.
        stuck = queues.fill_keys(server, queues.KEYED_BATCH + setup.scaled(self.blocked), keys=1)
        head = queues.take_one(server, "visibility=12h")
        figures = self._consume(server, setup, first=stuck)
        queues.check_states(server, in_flight=1, blocked=stuck - 1)
        queues.ack(server, head)
        if (number := int(queues.take_one(server)["payload"]["number"])) != 1:
            raise BenchError(f"the blocked key went on with message {number}, not 1")
        return figures

    def _consume(self, server: Server, setup: Setup, first: int) -> Figures:
        backlog = queues.fill_keys(server, int(setup.seconds * CONSUME_BACKLOG_PER_SECOND),
                                   self.keys, first)
        return timed(server, "consume", first=first, messages=backlog, keys=self.keys,
                     seconds=setup.seconds)


@dataclass(frozen=True)
class DeduplicatedProduce(ServerTrial):
    def __str__(self) -> str:
        return "produce with ids"

    def measure(self, server: Server, setup: Setup) -> Figures:
        queues.create(server, dedup_window_ms=DEDUP_WINDOW_MS)
        sent = whole_batches(setup.scaled(self.broker.warm_up_messages))
        load.run(server, "produce", batch=FILL_BATCH, messages=sent, ids=1)
        sent += int(load.run(server, "produce", first=sent, seconds=WARM_UP_SECONDS,
                             ids=1)["messages"])
        figures = timed(server, "produce", first=sent, seconds=setup.seconds, ids=1)
        again = min(int(figures["messages"]), 1000)
        sent += int(figures["messages"])
        load.run(server, "produce", first=sent - again, messages=again, ids=1)
        load.run(server, "check", messages=sent)
        return figures


@dataclass(frozen=True)
class ScheduledBacklog(Trial):
    messages: int
    broker = Leat()
    repeats = False

    def __str__(self) -> str:
        return "scheduled backlog and restart"

    def run(self, setup: Setup) -> Figures:
        messages = whole_batches(setup.scaled(self.messages))
        with running(self.broker, setup.build, setup.folder) as server:
            fill(server, messages)
            queues.check_states(server, ready=messages)
            plain_mib = self._resident_mib(server)
        with running(self.broker, setup.build, setup.folder) as server:
            queues.create(server)
            load.run(server, "produce", batch=FILL_BATCH, messages=messages,
                     schedule_ms=SCHEDULE_MS)
            queues.check_all_scheduled(server, messages)
            resident_mib = self._resident_mib(server)
            return {"messages": messages, "resident_mib": resident_mib, "plain_mib": plain_mib,
                    "bytes_each": (resident_mib - plain_mib) * 2**20 / messages,
                    **self._time_restart(server, messages)}

    @staticmethod
    def _resident_mib(server: Server) -> float:
        time.sleep(SETTLE_SECONDS)
        return machine.resident_mib(server.pid)

    @staticmethod
    def _time_restart(server: Server, messages: int) -> Figures:
        due = Probe(queues.TOPIC, list(range(DEFAULT_PARTITIONS)))
        due.produce(server, "due")
        began = _restart(server)
        figures = {"restart_seconds": time.monotonic() - began}
        due.consume(server)
        figures["delivery_seconds"] = time.monotonic() - began
        queues.check_states(server, scheduled=messages, in_flight=DEFAULT_PARTITIONS)
        return figures


@dataclass(frozen=True)
class Nacked(ServerTrial):
    """Checkpoints come every minute, so both figures are saw teeth. Their peaks are compared."""

    messages: int
    each: int  # Nacks, at least.
    repeats = False

    def __str__(self) -> str:
        return f"{self.messages} messages that are always nacked"

    def measure(self, server: Server, setup: Setup) -> Figures:
        queues.create(server)
        load.run(server, "produce", messages=self.messages)
        step = max(1, setup.scaled(self.each) // 10)
        end = time.monotonic() + NACK_SECONDS * setup.scale
        disk_mib: list[float] = []
        restart_ms: list[float] = []
        while len(disk_mib) < 10 or time.monotonic() < end:
            load.run(server, "nack", connections=1, batch=self.messages,
                     messages=step * self.messages)
            time.sleep(COUNT_SYNC_SECONDS)
            disk_mib.append(queues.disk_mib(server.data))
            restart_ms.append(self._restart_ms(server, setup, step * len(disk_mib)))
        third = len(disk_mib) // 3
        last, before = slice(-third, None), slice(-2 * third, -third)
        return {"nacks_each": step * len(disk_mib),
                "disk_mib": max(disk_mib[last]), "restart_ms": max(restart_ms[last]),
                "disk_growth": max(disk_mib[last]) / max(disk_mib[before]),
                "restart_growth": max(restart_ms[last]) / max(restart_ms[before])}

    def _restart_ms(self, server: Server, setup: Setup, each: int) -> float:
        """On a copy of what `kill -9` would leave, since a start makes a checkpoint."""
        with running(self.broker, setup.build, setup.folder) as twin:
            twin.kill()
            shutil.rmtree(twin.data)
            os.kill(server.pid, signal.SIGSTOP)
            shutil.copytree(server.data, twin.data)
            os.kill(server.pid, signal.SIGCONT)
            os.sync()
            began = _restart(twin)
            restart_ms = 1000 * (time.monotonic() - began)
            queues.check_deliveries(twin, self.messages, each)
            return restart_ms

"""The measurements of compaction, offload, encryption and backups."""

import os
import secrets
import time
from dataclasses import dataclass
from pathlib import Path

from . import BenchError, links, load, machine, queues
from .chores import Backlog, Backup, Chore, Compaction, Offload
from .load import Figures
from .servers import Leat, Server, running
from .trials import (FILL_BATCH, WARM_UP_SECONDS, ServerTrial, Setup, Trial, timed, timed_part,
                     whole_batches)

TIME_SHARE = 0.5  # Of the usual length of a run.
LIVE_TOPIC = 1  # Takes the timed produces, while the work goes on in topic 0.
# The rest of the timed part is the looks by which its two ends are found.
OVERLAP_MIN = 0.8
WORDS_OF_EACH_MESSAGE = b"The quick brown fox"
SAMPLE_BYTES = 2**20


def _prefixed(prefix: str, figures: Figures) -> Figures:
    return {f"{prefix}_{name}": figures[name] for name in ("rate", "p99_us")}


@dataclass(frozen=True)
class ProduceDuring(Trial):
    """Timed until the work or the time ends, and then for as long again without it."""

    chore: type[Chore]
    messages: int
    broker = Leat()

    def __str__(self) -> str:
        return f"produce during {self.chore.name}"

    @property
    def needs_minio(self) -> bool:
        return self.chore is Offload

    def run(self, setup: Setup) -> Figures:
        with self.chore.new_server(setup.build, setup.folder) as server:
            chore = self.chore(Backlog.load(server, setup.scaled(self.messages)))
            links.call(server, "POST", "/v1/topics", {"name": links.topic_name(LIVE_TOPIC)})
            sent = int(load.run(server, "produce", write_topic=LIVE_TOPIC,
                                seconds=WARM_UP_SECONDS)["messages"])
            figures = self._during(chore, sent, setup.seconds * TIME_SHARE)
            if figures["overlap"] < OVERLAP_MIN * setup.scale:
                raise BenchError(f"{chore.name} ran for only {figures['overlap']:.0%} "
                                 "of the timed part")
            sent += int(figures["messages"])
            alone = self._alone(chore, sent, figures["seconds"])
            links.check_content(server, LIVE_TOPIC, range(sent + int(alone["messages"])))
            chore.check()
        return {**figures, **_prefixed("alone", alone)}

    @staticmethod
    def _during(chore: Chore, first: int, seconds: float) -> Figures:
        server = chore.server
        with timed_part(server) as figures, load.started(
                server, "produce", write_topic=LIVE_TOPIC, first=first,
                seconds=seconds) as producer:
            while producer.poll() is None and links.stored(server, LIVE_TOPIC) == first:
                time.sleep(server.broker.ready_poll_seconds)
            began = time.monotonic()
            with chore.started():
                busy_seconds = 0.0
                while producer.poll() is None and not chore.is_done():
                    busy_seconds = time.monotonic() - began
                    time.sleep(links.LOOK_SECONDS)
                producer.terminate()
                progress = chore.progress()
                figures.update(load.finish(producer))
                if not progress:
                    raise BenchError(f"{chore.name} did nothing during the timed part")
                chore.finish()
        return {**figures, "overlap": min(1, busy_seconds / figures["seconds"]),
                "share_done": progress / chore.progress()}

    @staticmethod
    def _alone(chore: Chore, first: int, seconds: float) -> Figures:
        os.sync()
        with load.started(chore.server, "produce", write_topic=LIVE_TOPIC, first=first,
                          seconds=seconds) as producer:
            # The same looks, so that both sides pay for them.
            while producer.poll() is None and chore.is_done():
                time.sleep(links.LOOK_SECONDS)
            return load.finish(producer)


@dataclass(frozen=True)
class OffloadedRead(Trial):
    messages: int
    broker = Leat()

    def __str__(self) -> str:
        return "a new group reads offloaded data, batches of 1,000"

    @property
    def needs_minio(self) -> bool:
        return True

    def run(self, setup: Setup) -> Figures:
        with Offload.new_server(setup.build, setup.folder) as server:
            backlog = Backlog.load(server, setup.scaled(self.messages))
            local = self._read_as_new_group(backlog)
            offload = Offload(backlog)
            with offload.started():
                offload.finish()
            offload.check_nothing_is_local()
            return {**self._read_as_new_group(backlog), **_prefixed("local", local)}

    @staticmethod
    def _read_as_new_group(backlog: Backlog) -> Figures:
        queues.renew_default_group(backlog.server)
        return timed(backlog.server, "check", connections=2, messages=backlog.messages)


@dataclass(frozen=True)
class SealingLeat(Leat):
    def prepare(self, server: Server) -> dict[str, str]:
        return {**super().prepare(server), "LEAT_MASTER_KEY": secrets.token_hex(32)}


def _shows_messages(folder: Path) -> bool:
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            if WORDS_OF_EACH_MESSAGE in file.read(SAMPLE_BYTES):
                return True
    return False


def check_sealed(server: Server, keys: int) -> None:
    """Erases the first topic, and ends the server so that its files stay still."""
    erased = links.call(server, "POST", f"{queues.TOPIC}/erase", {"all": True})["erased"]
    if erased != keys:
        raise BenchError(f"the topic had {erased} data keys, not {keys}")
    server.kill()
    if _shows_messages(server.data):
        raise BenchError("messages can be read in the server's files")


@dataclass(frozen=True)
class KeyedBatches(ServerTrial):
    keys: int
    encrypted: bool

    def __str__(self) -> str:
        return (f"produce, batches of {FILL_BATCH}, {self.keys:,} keys"
                + (", encrypted" if self.encrypted else ""))

    def measure(self, server: Server, setup: Setup) -> Figures:
        queues.create(server, encrypted=self.encrypted)
        # Both series start at 0, so that the warm-up makes the keys of the timed part.
        warm_up = whole_batches(max(self.keys, setup.scaled(self.broker.warm_up_messages)))
        load.run(server, "produce", batch=FILL_BATCH, keys=self.keys, messages=warm_up)
        load.run(server, "check", messages=warm_up)
        figures = timed(server, "produce", batch=FILL_BATCH, keys=self.keys,
                        seconds=setup.seconds * TIME_SHARE)
        read = timed(server, "check", messages=int(figures["messages"]))
        if self.encrypted:
            check_sealed(server, self.keys)
        return {**figures, "read_rate": read["rate"]}


def _time_and_memory(chore: Chore) -> Figures:
    """On a new process, whose peak is not that of the loading."""
    chore.server.kill()
    chore.server.start()
    os.sync()
    began = time.monotonic()
    with chore.started():
        chore.finish()
    return {f"{chore.name}_seconds": time.monotonic() - began,
            f"{chore.name}_mib": (machine.peak_resident_mib(chore.server.pid)
                                  + chore.command_peak_mib())}


@dataclass(frozen=True)
class ChoresAtRest(Trial):
    messages: int
    broker = Leat()

    def __str__(self) -> str:
        return f"backup, restore and compaction of {self.messages:,} messages"

    def run(self, setup: Setup) -> Figures:
        with running(self.broker, setup.build, setup.folder) as server:
            backlog = Backlog.load(server, setup.scaled(self.messages))
            backup, compaction = Backup(backlog), Compaction(backlog)
            figures = _time_and_memory(backup)
            with backup.restore() as restore:
                figures |= _time_and_memory(restore)
                restore.check()
            figures |= _time_and_memory(compaction)
            compaction.check()
        return figures

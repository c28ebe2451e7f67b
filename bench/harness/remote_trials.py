"""The measurements of a remote child, which copies a topic to a second Leat over TLS."""

import contextlib
import os
import signal
import time
from collections.abc import Iterator
from dataclasses import dataclass

from . import BenchError, links, load, queues
from .access import SecureLeat, as_user
from .load import Figures
from .servers import FIRST_TOPIC, HOST, Server, running
from .trials import FILL_BATCH, PacedTrial, Setup, Trial, timed_part, whole_batches

COPIER = "copier"
WEEK_MS = 7 * 24 * 3_600_000
OUTAGE_SHARE = 0.5  # Of the usual length of a run.
# The producer stops after this many outages' time, so that a slow link ends too.
PRODUCER_OUTAGES = 4
# A link that keeps up still lags by what is on its way.
CAUGHT_UP_SECONDS = 0.1


@dataclass(frozen=True)
class SendingLeat(SecureLeat):
    target_port: int = 0

    def prepare(self, server: Server) -> dict[str, str]:
        return {**super().prepare(server), "LEAT_CLUSTER_SECRET": os.urandom(32).hex(),
                "LEAT_REMOTES_API_HOP_ENCRYPTED": "true",
                "LEAT_REMOTES_ALLOW_ADDRESSES": f"{HOST}/32",
                "LEAT_REMOTES_ALLOWED_PORTS": str(self.target_port)}


@dataclass(frozen=True)
class RemoteLink:
    """From the first topic of one server to that of another."""

    source: Server
    target: Server

    def attach(self) -> None:
        source, target = self.source, self.target
        assert target.caller.certificate, "a target speaks TLS"
        grants = [{"action": action, "patterns": [FIRST_TOPIC]}
                  for action in ("produce", "replicate")]
        links.call(target, "POST", "/v1/users",
                   {"username": COPIER, "password": target.password, "grants": grants},
                   as_user(target, "admin"))
        links.call(source, "POST", "/v1/remotes",
                   {"name": "target", "url": f"https://{HOST}:{target.port}", "username": COPIER,
                    "password": target.password, "ca_pem": target.caller.certificate.read_text()},
                   as_user(source, "admin"))
        links.call(source, "POST", f"{queues.TOPIC}/children",
                   {"child": links.topic_name(1), "remote": "target"}, as_user(source, "admin"))

    def lag(self) -> int:
        return links.children_lag(self.source)

    def await_copied(self, messages: int) -> None:
        links.await_count(self.target, 0, messages)
        links.await_none(self.lag, "the remote child's lag")

    def warm_up(self, setup: Setup) -> int:
        """Both servers. Returns the next message's number."""
        messages = whole_batches(setup.scaled(self.source.broker.warm_up_messages))
        load.run(self.source, "produce", batch=FILL_BATCH, messages=messages)
        self.await_copied(messages)
        return messages

    def check(self, messages: int) -> None:
        self.await_copied(messages)
        links.check_content(self.target, 0, range(messages))


@contextlib.contextmanager
def linked(setup: Setup) -> Iterator[RemoteLink]:
    with running(SecureLeat(tls=True), setup.build, setup.folder) as target:
        with running(SendingLeat(target_port=target.port), setup.build, setup.folder) as source:
            for server in source, target:
                queues.create(server, retention_ms=WEEK_MS)
            link = RemoteLink(source, target)
            link.attach()
            yield link


@contextlib.contextmanager
def frozen(server: Server) -> Iterator[None]:
    os.kill(server.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(server.pid, signal.SIGCONT)


@dataclass(frozen=True)
class RemoteCopies(Trial):
    messages: int
    broker = SecureLeat()

    def __str__(self) -> str:
        return "copies to a remote child"

    def run(self, setup: Setup) -> Figures:
        messages = whole_batches(setup.scaled(self.messages))
        with linked(setup) as link:
            first = link.warm_up(setup)
            with timed_part(link.source) as figures:
                began = time.monotonic()
                figures.update(load.run(link.source, "produce", first=first, messages=messages,
                                        batch=FILL_BATCH))
                link.await_copied(first + messages)
                seconds = time.monotonic() - began
            link.check(first + messages)
        return {**figures, "produce_rate": figures["rate"], "seconds": seconds,
                "rate": messages / seconds}


@dataclass(frozen=True)
class CatchUp(PacedTrial):
    """The target stands still for a while, and the producer goes on throughout."""

    rate: int
    broker = SecureLeat()

    def __str__(self) -> str:
        return f"produce, {self.rate:,}/s, while a remote child falls behind and catches up"

    def run(self, setup: Setup) -> Figures:
        outage_seconds = setup.seconds * OUTAGE_SHARE
        with linked(setup) as link:
            first = link.warm_up(setup)
            with timed_part(link.source) as figures, load.started(
                    link.source, "produce", first=first, batch=FILL_BATCH, rate=self.rate,
                    seconds=PRODUCER_OUTAGES * outage_seconds) as producer:
                figures.update(self._fall_behind_and_catch_up(link, outage_seconds))
                producer.terminate()
                figures.update(load.finish(producer))
            link.check(first + int(figures["messages"]))
        return figures

    def _fall_behind_and_catch_up(self, link: RemoteLink, outage_seconds: float) -> Figures:
        usual_lag = int(self.rate * CAUGHT_UP_SECONDS)
        with frozen(link.target):
            began, before = time.monotonic(), links.stored(link.source, 0)
            time.sleep(outage_seconds)
            taken, lag = links.stored(link.source, 0) - before, link.lag()
        thawed = time.monotonic()
        if lag < taken or lag <= usual_lag:
            raise BenchError(f"the remote child did not fall behind: it lags by {lag} "
                             f"of {taken} new messages")
        links.await_none(lambda: link.lag() - usual_lag, "the remote child's lag")
        return {"lag_messages": lag, "outage_seconds": thawed - began,
                "catch_up_seconds": time.monotonic() - thawed}

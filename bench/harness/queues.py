"""Looks at the first topic as a job queue, and checks that its features are at work."""

import contextlib
import json
import time
from pathlib import Path
from typing import Any

from . import BenchError, links, load
from .servers import FIRST_TOPIC, TIMEOUT_SECONDS, Server, exchange

TOPIC = f"/v1/topics/{FIRST_TOPIC}"
STATES = ("ready", "in_flight", "scheduled", "blocked")
KEYED_BATCH = 1000

Message = dict[str, Any]


def create(server: Server, **fields: object) -> None:
    links.call(server, "POST", "/v1/topics", dict(fields, name=FIRST_TOPIC))


def fill_keys(server: Server, messages: int, keys: int, first: int = 0) -> int:
    """One connection makes the numbers' order the accepted one. Returns the exact count."""
    messages = max(1, messages // KEYED_BATCH) * KEYED_BATCH
    load.run(server, "produce", connections=1, batch=KEYED_BATCH, messages=messages, keys=keys,
             first=first)
    return messages


def renew_default_group(server: Server) -> None:
    """It becomes a new group, at the first message."""
    status, body = exchange(server, "DELETE", f"{TOPIC}/groups/default")
    if status != 204:
        raise BenchError(f"deleting a group was answered {status}: {body[:300]!r}")
    links.call(server, "PUT", f"{TOPIC}/groups/default", {"from": "earliest"})


def take(server: Server, query: str = "") -> Message | None:
    status, body = exchange(server, "GET", f"{TOPIC}/consume?{query}")
    if status not in (200, 204):
        raise BenchError(f"a consume was answered {status}: {body[:300]!r}")
    message: Message | None = json.loads(body) if status == 200 else None
    return message


def take_one(server: Server, query: str = "") -> Message:
    message = take(server, query)
    if not message:
        raise BenchError("a consume found nothing")
    return message


def ack(server: Server, message: Message) -> None:
    status, body = exchange(server, "POST",
                            f"{TOPIC}/ack?receipt_handle={message['receipt_handle']}")
    if status != 204:
        raise BenchError(f"an ack was answered {status}: {body[:300]!r}")


def states(server: Server) -> dict[str, int]:
    """How many unacked messages are in each state that has any."""
    lag = links.call(server, "GET", f"{TOPIC}/lag")
    return {state: lag[state] for state in STATES if lag[state]}


def check_states(server: Server, **expected: int) -> None:
    found = states(server)
    if found != expected:
        raise BenchError(f"the unacked messages are {found}, not {expected}")


def check_holds_keys(server: Server) -> None:
    """Of an empty topic. With many keys, an unordered one would keep their order by luck."""
    links.call(server, "POST", f"{TOPIC}/produce/batch",
               {"messages": [{"key": "probe", "payload": turn} for turn in (1, 2)]})
    for _ in range(2):
        message = take_one(server)
        if take(server):
            raise BenchError("two messages of one key were leased at once")
        ack(server, message)


def check_all_scheduled(server: Server, messages: int) -> None:
    """A waiting consumer makes the server look at them."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        if take(server, "wait=100ms"):
            raise BenchError("a message came that is not due")
        if "ready" not in states(server):
            break
    check_states(server, scheduled=messages)


def check_deliveries(server: Server, messages: int, each: int) -> None:
    """Fails unless the topic holds that many messages, each delivered that often before."""
    taken = links.call(server, "GET", f"{TOPIC}/consume?max={messages + 1}")["messages"]
    counts = [message["delivery_count"] - 1 for message in taken]
    if counts != [each] * messages:
        raise BenchError(f"the messages had been delivered {counts} times, not {each} each")


def disk_mib(folder: Path) -> float:
    """The blocks that its files take."""
    blocks = 0
    for path in folder.rglob("*"):
        with contextlib.suppress(FileNotFoundError):
            blocks += path.stat().st_blocks
    return blocks * 512 / 2**20

"""Sets up Leat's children, routes and mappings, and follows the copies that they make."""

import bisect
import json
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from . import BenchError, load
from .servers import FIRST_TOPIC, Caller, Server, exchange

ROUTE = "/v1/routes/bench"
KINDS = 3  # A message's "kind" is its number modulo this.
LOOK_SECONDS = 0.02
PATIENCE_SECONDS = 30


def call(server: Server, method: str, path: str, body: object = None,
         caller: Caller | None = None) -> Any:
    text = None if body is None else json.dumps(body)
    status, answer = exchange(server, method, path, text, caller)
    if status not in (200, 201, 202):
        raise BenchError(f"{method} {path} was answered {status}: {answer[:300]!r}")
    return json.loads(answer)


def topic_name(topic: int) -> str:
    return f"bench-{topic:05}"


def add_children(server: Server, count: int, delay_ms: int = 0) -> None:
    """Topics 1 to `count` become children of topic 0."""
    for topic in range(1, count + 1):
        call(server, "POST", "/v1/topics",
             {"name": topic_name(topic), "parent": FIRST_TOPIC, "fanout_delay_ms": delay_ms})


def add_route(server: Server) -> None:
    """Topics 1 to 3 get topic 0's messages of kinds 0 to 2. The last is the fallback."""
    for kind in range(KINDS):
        call(server, "POST", "/v1/topics", {"name": topic_name(kind + 1)})
    ports = {"zero": {"to": topic_name(1), "match": ["0"]},
             "one": {"to": topic_name(2), "match": ["1"]},
             "rest": {"to": topic_name(3)}}
    call(server, "PUT", ROUTE,
         {"from": FIRST_TOPIC, "mode": "conditional", "field": "kind", "fallback": "rest",
          "ports": ports})


def add_mappings(server: Server, count: int) -> None:
    """A rule for each of leat-load's subjects. All lead to topic 0, which claims none unmapped."""
    call(server, "PATCH", f"/v1/topics/{FIRST_TOPIC}", {"subjects": ["stored.>"]})
    rules = {f"orders.{topic_name(rule)}.*": f"stored.{rule}.$1.{{{{partition(3,1)}}}}"
             for rule in range(count)}
    call(server, "PUT", "/v1/mappings", {"mappings": rules})


def stored(server: Server, topic: int) -> int:
    """How many messages the topic has taken: synced, and ready for a consumer."""
    partitions = call(server, "GET", f"/v1/topics/{topic_name(topic)}")["partition_stats"]
    return sum(partition["high_watermark"] for partition in partitions)


def children_lag(server: Server) -> int:
    """The messages that the slowest child has yet to get."""
    children = call(server, "GET", f"/v1/topics/{FIRST_TOPIC}/children")["children"]
    return max((child["lag_messages"] for child in children), default=0)


def route_lag(server: Server) -> int:
    ports = call(server, "GET", ROUTE)["accounts"]["ports"]
    return int(max(port["lag_messages"] for port in ports.values()))


def await_none(remaining: Callable[[], int], what: str, patience_seconds: float = 0) -> None:
    """Waits for as long as the count keeps falling."""
    patience_seconds = patience_seconds or PATIENCE_SECONDS
    least, deadline = None, 0.0
    while (count := remaining()) > 0:
        if least is None or count < least:
            least, deadline = count, time.monotonic() + patience_seconds
        elif time.monotonic() > deadline:
            raise BenchError(f"{what} stayed at {count} for {patience_seconds} seconds")
        time.sleep(LOOK_SECONDS)


def await_progress(is_done: Callable[[], bool], progress: Callable[[], int], what: str) -> None:
    """Waits for as long as the count keeps rising. It looks often, since the wait is timed."""
    reached, deadline = 0, time.monotonic() + PATIENCE_SECONDS
    while not is_done():
        if time.monotonic() > deadline:
            before, reached = reached, progress()
            if reached <= before:
                raise BenchError(f"{what} made no progress for {PATIENCE_SECONDS} seconds")
            deadline = time.monotonic() + PATIENCE_SECONDS
        time.sleep(LOOK_SECONDS / 4)


def await_count(server: Server, topic: int, expected: int) -> None:
    """Fails unless the topic comes to exactly that many messages."""
    await_none(lambda: expected - stored(server, topic), f"the shortfall of {topic_name(topic)}")
    count = stored(server, topic)
    if count != expected:
        raise BenchError(f"{topic_name(topic)} has taken {count} messages, not {expected}")


def check_content(server: Server, topic: int, numbers: range) -> None:
    """Empties the topic, and fails unless it held exactly these messages."""
    try:
        load.run(server, "check", connections=2, read_topic=topic, first=numbers.start,
                 step=numbers.step, messages=len(numbers))
    except BenchError as error:
        raise BenchError(f"{topic_name(topic)}: {error}") from error


class Look(NamedTuple):
    """The parent and its slowest child, at one moment."""

    seconds: float
    stored: int
    lag: int


def look(server: Server) -> Look:
    # In this order, time that passes between the three can only make the lag seem greater.
    return Look(time.monotonic(), stored(server, 0), children_lag(server))


def greatest_lag_seconds(looks: list[Look]) -> float:
    """A bound on how long any message waited, if a child gets them in order.

    What a look finds uncopied was stored after the last look that saw only copied messages in the
    parent, and has waited at most until the next look. The first and the last must find no lag.
    """
    counts = [each.stored for each in looks]
    greatest = 0.0
    for index, (this, following) in enumerate(zip(looks, looks[1:])):
        since = max(0, bisect.bisect_right(counts, this.stored - this.lag, hi=index + 1) - 1)
        greatest = max(greatest, following.seconds - looks[since].seconds)
    return greatest

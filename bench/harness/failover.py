"""Finds out when the partitions of a lost leader work again."""

import json
import time
from dataclasses import dataclass, field

from . import BenchError, links
from .servers import TIMEOUT_SECONDS, Server, exchange

RETRY_SECONDS = 0.01
REFUSALS = (421, 502, 503)  # What a partition between two leaders may answer.


@dataclass
class Probe:
    """Some partitions of one topic. Each gets a message before the fault, and one after it."""

    path: str
    partitions: list[int]
    _unseen: set[tuple[int, str]] = field(default_factory=set)

    @classmethod
    def of_leader(cls, node: Server, topic: str, leader_id: str) -> "Probe":
        path = f"/v1/topics/{topic}"
        stats = links.call(node, "GET", path)["partition_stats"]
        return cls(path, [index for index, entry in enumerate(stats)
                          if entry["owner_node"] == leader_id])

    def produce(self, node: Server, payload: str) -> None:
        """Returns once all have accepted it."""
        body = json.dumps({"messages": [{"partition": partition, "payload": payload}
                                        for partition in self.partitions]})
        self._unseen.update((partition, payload) for partition in self.partitions)
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while (answer := exchange(node, "POST", f"{self.path}/produce/batch", body))[0] != 202:
            self._pause(answer, deadline)

    def consume(self, node: Server) -> None:
        """Returns once each has delivered all that it accepted."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while self._unseen:
            answer = exchange(node, "GET", f"{self.path}/consume?max=1000")
            if answer[0] == 200:
                self._unseen -= {(message["partition"], message["payload"])
                                 for message in json.loads(answer[1])["messages"]}
            else:
                self._pause(answer, deadline)

    def _pause(self, answer: tuple[int, bytes], deadline: float) -> None:
        status, body = answer
        if status not in (204, *REFUSALS) or time.monotonic() > deadline:
            raise BenchError(f"{self.path} answered {status} {body[:300]!r}, and has not delivered "
                             f"{sorted(self._unseen)}")
        time.sleep(RETRY_SECONDS)

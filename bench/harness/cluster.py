"""Three nodes on this machine that form one cluster."""

import contextlib
import secrets
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from . import BenchError, links
from .servers import FIRST_TOPIC, HOST, Leat, Server, free_ports, launched

NODE_IDS = ("n1", "n2", "n3")
MOVE_PATIENCE_SECONDS = 300
IN_SYNC_LOOK_SECONDS = 0.25


@dataclass(frozen=True)
class Cluster(Leat):
    """Names the whole in a trial; `running_nodes` starts it."""

    def __str__(self) -> str:
        return f"Leat, {len(NODE_IDS)} nodes"


@dataclass(frozen=True)
class Node(Leat):
    node_id: str
    address: str
    peers: str
    secret: str

    def __str__(self) -> str:
        return f"Leat {self.node_id}"

    def prepare(self, server: Server) -> dict[str, str]:
        return {**super().prepare(server),
                "LEAT_NODE_ID": self.node_id,
                "LEAT_CLUSTER_ADDR": self.address,
                "LEAT_CLUSTER_PEERS": self.peers,
                "LEAT_CLUSTER_SECRET": self.secret,
                "LEAT_CLUSTER_MOVE_BYTES_PER_SECOND": "0",
                "LEAT_SECURITY_ALLOW_INSECURE_CLUSTER": "true"}


def _owned_counts(node: Server) -> list[int]:
    """Of each member that this node takes to be alive."""
    members = links.call(node, "GET", "/v1/cluster/members")["members"]
    return [member["owned_partitions"] for member in members if member["status"] == "alive"]


@contextlib.contextmanager
def running_nodes(build: Path, parent: Path) -> Iterator[list[Server]]:
    """Ready nodes that know each other, in the order of NODE_IDS."""
    ports = free_ports(2 * len(NODE_IDS))
    addresses = {node_id: f"{HOST}:{ports.pop()}" for node_id in NODE_IDS}
    peers = ",".join(f"{node_id}@{address}" for node_id, address in addresses.items())
    secret = secrets.token_hex(16)
    with contextlib.ExitStack() as stack:
        nodes = [stack.enter_context(
                     launched(Node(node_id, address, peers, secret), build, parent, ports.pop()))
                 for node_id, address in addresses.items()]
        for node in nodes:
            node.await_ready()
        links.await_none(lambda: sum(len(nodes) - len(_owned_counts(node)) for node in nodes),
                         "the count of missing members")
        yield nodes


def await_placement(nodes: list[Server], partitions: int) -> None:
    """Waits until each node knows that many, and fails unless they are spread evenly."""
    links.await_none(lambda: sum(partitions - sum(_owned_counts(node)) for node in nodes),
                     "the count of unplaced partitions")
    counts = _owned_counts(nodes[0])
    if max(counts) - min(counts) > 1:
        raise BenchError(f"the nodes own {counts} partitions, which is not an even spread")


def _copies_behind(node: Server, topic: str) -> int:
    """Of a topic that should have a copy of each partition on every node."""
    partitions = links.call(node, "GET", f"/v1/topics/{topic}")["partition_stats"]
    return sum(len(NODE_IDS) - len(partition["in_sync"]) for partition in partitions)


def await_in_sync(nodes: list[Server], topics: list[str]) -> None:
    links.await_none(lambda: sum(_copies_behind(node, topic) for node in nodes for topic in topics),
                     "the count of copies that are not in sync")


@contextlib.contextmanager
def staying_in_sync(node: Server, topic: str) -> Iterator[None]:
    """Fails if a copy is seen out of sync meanwhile, or at the end."""
    ended = threading.Event()

    def watch() -> None:
        while not _copies_behind(node, topic):
            if ended.is_set():
                return
            ended.wait(IN_SYNC_LOOK_SECONDS)
        raise BenchError(f"a copy of {topic} was out of sync during the run")

    with ThreadPoolExecutor(1) as thread:
        watching = thread.submit(watch)
        try:
            yield
        finally:
            ended.set()
        watching.result()


def leader_index(node: Server) -> int:
    """Which node leads the metadata."""
    members = links.call(node, "GET", "/v1/cluster/members")["members"]
    for member in members:
        if member["leader"]:
            return NODE_IDS.index(member["id"])
    raise BenchError("the cluster has no leader")


def owner_index(node: Server) -> int:
    """Which node owns the first topic's first partition."""
    partitions = links.call(node, "GET", f"/v1/topics/{FIRST_TOPIC}")["partition_stats"]
    return NODE_IDS.index(partitions[0]["owner_node"])


def move(nodes: list[Server], target: int) -> None:
    """Moves that partition, and returns once the target owns it."""
    node = nodes[target]
    links.call(node, "POST", "/v1/cluster/moves",
               {"topic": FIRST_TOPIC, "partition": 0, "to": NODE_IDS[target]})
    links.await_none(lambda: len(links.call(node, "GET", "/v1/cluster/moves")["moves"]),
                     "the count of moves", patience_seconds=MOVE_PATIENCE_SECONDS)
    if owner_index(node) != target:
        raise BenchError(f"the move ended, but {NODE_IDS[target]} does not own the partition")

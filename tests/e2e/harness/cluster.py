"""Several servers that form a cluster, and an operator's view of them."""

import itertools
import os
import re
import shutil
import signal
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness.client import Client, fresh_name
from harness.server import Server, assert_no_sanitizer_report
from harness.waiting import eventually

SECRET = "the-secret-of-the-tests"
# The slow timers scale with this one, so deaths, promotions and rebalancing come within seconds.
QUICK = {"LEAT_CLUSTER_DEAD_AFTER": "4s"}

_LOG_TAIL_LINES = 40
_MESSAGE_ROUTE = re.compile(r"/v1/(publish|topics/[^/]+/(produce|consume|ack))")


class Loopback:
    """Gives nodes addresses that they can keep over restarts.

    No other process has this one's host, and the ports lie below those that the kernel hands out.
    """

    _ports = itertools.count(21000, 2)

    def place(self):
        """A new node's host, its API port, and the command that runs a program there."""
        high, middle, low = os.getpid().to_bytes(3, "big")
        return f"127.{64 + high}.{middle}.{low}", next(self._ports), []


def until_not(status, request):
    """Repeats a request while it gets that status, and returns the first other answer."""
    answers = []

    def has_changed():
        answers.append(request())
        return answers[-1].status != status
    try:
        eventually(has_changed, f"another answer than {status}")
    except AssertionError as timeout:
        raise AssertionError(f"{timeout}: {answers[-1:]}") from None
    return answers[-1]


class PatientClient(Client):
    """Repeats what an election or a move may refuse at any time, and nothing else."""

    def request(self, method, path, body=None, headers=None, **query):
        is_change = method != "GET" and not _MESSAGE_ROUTE.match(path)
        return until_not(503 if is_change else 421,
                         lambda: Client.request(self, method, path, body, headers, **query))


class Node(Server):
    """`client()` is patient; `plain_client()` and `client_as()` give each answer as it comes."""

    def __init__(self, folder, node_id, place, env):
        self.id = node_id
        self.path = f"/v1/cluster/members/{node_id}"
        self.host, port, wrapper = place
        self.cluster_address = f"{self.host}:{port + 1}"
        folder.mkdir(parents=True)
        super().__init__(folder, wrapper=wrapper, env={
            "LEAT_NODE_ID": node_id,
            "LEAT_CLUSTER_ADDR": self.cluster_address,
            "LEAT_CLUSTER_SECRET": SECRET,
            "LEAT_SECURITY_ALLOW_INSECURE_CLUSTER": None if "LEAT_SECURITY_ENABLED" in env
            else "true",
            **env})
        self.listen = self.address = f"{self.host}:{port}"

    def __repr__(self):
        return self.id

    def client(self):
        client = PatientClient(self.address, self.root_credentials, self.tls)
        self._clients.append(client)
        return client

    def plain_client(self):
        return self.client_as(self.root_credentials)

    def topic(self, topic):
        """The routes of a topic through this node, on a new connection."""
        return self.client().topic(topic.name)

    def read(self, path, **query):
        """The JSON of a GET that must succeed."""
        client = Client(self.address, self.root_credentials, self.tls)
        try:
            return client.get(path, **query).expect(200).json()
        finally:
            client.close()

    def admits_root(self):
        return self._get("/v1/topics").status == 200

    def members(self, **query):
        """By id, as this node knows them."""
        return {member["id"]: member
                for member in self.read("/v1/cluster/members", **query)["members"]}

    def moves(self, **query):
        return self.read("/v1/cluster/moves", **query)["moves"]

    def topic_ids(self):
        topics = self.read("/v1/topics", limit=1000)["topics"]
        return {topic["name"]: topic["id"] for topic in topics}

    def owners(self, topic):
        """The id of each partition's owner, as this node knows them."""
        return [entry["owner_node"] for entry in self.read(topic.path)["partition_stats"]]

    def wipe(self):
        assert self.process is None
        shutil.rmtree(self.data_dir)

    @contextmanager
    def paused(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def log_tail(self):
        lines = self.log().splitlines() if self._runs else []
        return "\n".join([f"--- {self.id}, run {self._runs}, in {self.folder}",
                          *lines[-_LOG_TAIL_LINES:]])


class Cluster:
    """Nodes n1, n2, ..., not yet started. As a context manager, it stops them at the end.

    A cluster of one has no peers. Where a method waits for all nodes, those are the ones that run
    and have not been removed; so none of them may be paused or cut off.
    """

    def __init__(self, folder, size=3, env=None, network=None):
        self.nodes = []
        self._folder = Path(folder)
        self._env = env or {}
        self._network = network or Loopback()
        self._outsiders = []
        for _ in range(size):
            self.admit(self.outsider())
        if size > 1:
            peers = ",".join(f"{node.id}@{node.cluster_address}" for node in self.nodes)
            for node in self.nodes:
                node.env["LEAT_CLUSTER_PEERS"] = peers

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def __iter__(self):
        return iter(list(self.nodes))

    def __getitem__(self, node_id):
        return {node.id: node for node in self.nodes}[node_id]

    @property
    def running(self):
        return [node for node in self.nodes if node.process is not None]

    def others(self, *nodes):
        return [node for node in self.running if node not in nodes]

    def start(self):
        """Starts each node that is not running, and waits until the cluster is whole."""
        stopped = [node for node in self.nodes if node.process is None]
        for node in stopped:
            node.launch()
        for node in stopped:
            node.await_listening()
        self.await_whole()
        return self

    def outsider(self, via=None, **env):
        """A new node that is not started, and not expected among the members."""
        node_id = f"n{len(self.nodes) + len(self._outsiders) + 1}"
        join = {"LEAT_CLUSTER_JOIN": via.cluster_address} if via else {}
        node = Node(self._folder / node_id, node_id, self._network.place(),
                    {**self._env, **join, **env})
        self._outsiders.append(node)
        return node

    def admit(self, node):
        """From now on the node is expected among the members."""
        self._outsiders.remove(node)
        self.nodes.append(node)
        return node

    def add_node(self, via=None, **env):
        """Starts a new node that joins through `via`, and waits until all know it."""
        node = self.admit(self.outsider(via or self.running[0], **env)).start()
        self.await_status(node, "alive")
        return node

    def await_all(self, probe, what):
        for node in self.running:
            eventually(lambda: node.assert_running() or probe(node), f"{what} on {node}")

    def await_whole(self):
        alive = {node.id: "alive" for node in self.nodes}
        self.await_all(Node.is_ready, "/readyz to answer 200")
        self.await_all(Node.admits_root, "the root admin")
        self.await_all(lambda node: alive == {name: member["status"] for name, member
                                              in node.members().items()}, f"the members {alive}")
        return self

    def await_status(self, member, status):
        self.await_all(lambda node: node.members().get(member.id, {}).get("status") == status,
                       f"{member} to be {status}")

    def await_voters(self, count):
        self.await_all(lambda node: sum(m["voter"] for m in node.members().values()) == count,
                       f"{count} voters")

    def leader(self):
        """The node that leads now, which may change at any time."""
        def leading():
            return [node for node in self.running if node.members()[node.id]["leader"]]
        return eventually(leading, "a leader")[0]

    def follower(self):
        return self.others(self.leader())[0]

    def create_topic(self, name=None, **fields):
        """Returns once every node knows it. Its client talks to the first node that runs."""
        topic = self.running[0].client().create_topic(name or fresh_name(), **fields)
        self.await_all(lambda node: node.topic_ids().get(topic.name) == topic.created["id"],
                       f"the topic {topic.name}")
        if self.running == self.nodes:
            self.await_reachable(topic)
        return topic

    def await_reachable(self, topic):
        self.await_all(lambda node: not node.read(topic.path).get("partial"),
                       f"every owner of {topic.name} to answer")

    def owners(self, topic):
        return [self[node_id] for node_id in self.running[0].owners(topic)]

    def request_move(self, topic, partition, to):
        body = {"topic": topic.name, "partition": partition, "to": to.id}
        return self.running[0].client().post("/v1/cluster/moves", body)

    def await_owner(self, topic, partition, owner):
        self.await_all(lambda node: node.owners(topic)[partition] == owner.id,
                       f"{owner} to own partition {partition}")
        self.await_reachable(topic)

    def move(self, topic, partition, to):
        self.request_move(topic, partition, to).expect(202)
        self.await_owner(topic, partition, to)

    def await_balance(self):
        """Waits until nothing moves and the counts are within one, and returns them by id."""
        node = self.running[0]

        def balanced():
            members = node.members()
            counts = {other.id: members[other.id]["owned_partitions"] for other in self.running}
            return max(counts.values()) - min(counts.values()) <= 1 and not node.moves() and counts
        return eventually(balanced, "the partitions to be balanced")

    def await_dispatch(self):
        """Waits until all that was accepted has reached a partition."""
        self.await_all(
            lambda node: node.metrics().total("leat_ingress_dispatch_backlog_records") == 0,
            "an empty ingress log")

    def await_removal(self, node):
        """Waits until a draining node is no member. Its process keeps running."""
        self.nodes.remove(node)
        self._outsiders.append(node)
        self.await_all(lambda other: node.id not in other.members(), f"{node} to be removed")

    def drain(self, node):
        """Begins a decommission, which is refused until a node can take over the vote."""
        client = self.others(node)[0].client()
        until_not(409, lambda: client.post(f"{node.path}/decommission")).expect(204)

    def decommission(self, node):
        self.drain(node)
        self.await_removal(node)

    def assert_sound(self):
        for node in self.running:
            node.assert_running()
            assert_no_sanitizer_report(node.log())

    def print_logs(self):
        """pytest shows this with a test that failed."""
        for node in self.nodes + self._outsiders:
            print(node.log_tail())

    def close(self):
        """Stops all nodes at once. Each must end cleanly."""
        def await_end(node):
            status = node.wait()
            assert status == 0, f"exit status {status} after SIGTERM:\n{node.log_tail()}"

        self.print_logs()
        with ExitStack() as ends:
            for node in self.nodes + self._outsiders:
                node.close_clients()
                if node.process is not None:
                    node.process.send_signal(signal.SIGTERM)
                    ends.callback(await_end, node)

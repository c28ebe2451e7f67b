"""Runs the two commands on a folder, and reads what a server holds."""

import json
import subprocess

from harness.client import fresh_name
from harness.server import BINARY, assert_no_sanitizer_report, clean_environment
from harness.waiting import PATIENCE_S, eventually

KIB, MIB = 1 << 10, 1 << 20
SMALL_SEGMENTS = {"partitions": 1, "segment_bytes": 64 * KIB}
_OF_A_LEASE = "receipt_handle", "delivery_count"


class Command:
    def __init__(self, words, env):
        self.process = subprocess.Popen(
            [str(word) for word in (BINARY, *words)], text=True, stdin=subprocess.DEVNULL,
            env={name: str(value) for name, value in env.items()},
            stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.stderr = None

    def _end(self, status):
        stdout, self.stderr = self.process.communicate(timeout=3 * PATIENCE_S)
        assert_no_sanitizer_report(self.stderr)
        assert self.process.returncode == status, self.stderr
        return stdout

    def report(self):
        return json.loads(self._end(0))

    def fails(self, words):
        self._end(1)
        assert words in self.stderr.splitlines()[-1], self.stderr

    @property
    def is_running(self):
        return self.process.poll() is None

    def kill(self):
        self.process.kill()
        self.process.communicate()


class Backup:
    """`env` adds variables. Without a login among them, a command is the server's root admin."""

    def __init__(self, path):
        self.path = path
        self._commands = []

    def _start(self, verb, server, flags, env):
        login = {"LEAT_ADDR": server.url} if server else {}
        if server and server.root_credentials:
            login |= {"LEAT_USER": "admin", "LEAT_PASS": server.env["LEAT_ADMIN_PASSWORD"]}
        self._commands.append(Command(
            [verb, self.path, "--json", *flags],
            {**clean_environment(), "LEAT_CONFIG_DIR": self.path.parent, **login, **env}))
        return self._commands[-1]

    def start(self, server, *flags, **env):
        return self._start("backup", server, flags, env)

    def start_restore(self, server, *flags, **env):
        return self._start("restore", server, flags, env)

    def take(self, server, *flags, **env):
        """Returns how many messages it copied."""
        return self.start(server, *flags, **env).report()["copied_messages"]

    def restore(self, server):
        self.start_restore(server).report()
        return server

    def verify(self):
        return self.start_restore(None, "--dry-run")

    def packs(self, topic=None):
        return sorted(self.path.glob(f"topics/{topic.created['id'] if topic else '*'}/*.pack"))

    def await_pack(self, topic, count=1):
        eventually(lambda: len(self.packs(topic)) >= count, f"the backup to reach {topic.name}")

    def holds(self, needle):
        return any(needle in path.read_bytes() for path in self.path.rglob("*") if path.is_file())

    def end_commands(self):
        for command in self._commands:
            if command.stderr is None and not command.process.stdout.closed:
                command.kill()


def fill(topic, count, size=1000, first=0, **fields):
    """Produces numbered messages of about that size."""
    for start in range(first, first + count, 50):
        topic.put_batch([{"n": n, "pad": "x" * size}
                         for n in range(start, min(start + 50, first + count))], **fields)


def at(server, topic):
    return server.client().topic(topic.name)


def bounds(topic):
    return [(entry["oldest_offset"], entry["next_offset"]) for entry in topic.stats()]


def owed(topic, group="default"):
    """The places of a group's unacked messages."""
    return [(m["partition"], m["offset"]) for m in topic.unacked(group=group, limit=1000)]


def stored(topic):
    """All that can be read, by partition and offset. No existing group is moved."""
    group = fresh_name()
    topic.put_group(group, {"from": "earliest"}).expect(201)
    messages = topic.unacked(group=group, limit=1000)
    topic.client.delete(f"{topic.path}/groups/{group}").expect(204)
    return {(m["partition"], m["offset"]): {name: value for name, value in m.items()
                                            if name not in _OF_A_LEASE} for m in messages}


def numbers(topic):
    return sorted(message["payload"]["n"] for message in stored(topic).values())


def assert_same(topic, server):
    """The server's topic of that name has the same offsets, messages and positions."""
    copy = at(server, topic)
    assert bounds(copy) == bounds(topic)
    assert stored(copy) == stored(topic)
    assert copy.groups() == topic.groups()
    for group in topic.groups():
        assert owed(copy, group) == owed(topic, group)
    return copy

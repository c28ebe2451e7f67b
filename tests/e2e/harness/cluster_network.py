"""A network of the test's own, whose wires can be cut or slowed. It needs root."""

import ctypes
import os
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from harness.system import require_program

_CLONE_NEWNET = 0x40000000
_SUBNET = "192.0.2"  # Kept for documentation; and nothing leads out of these namespaces.
_API_PORT = 7942
_FILTER = "add table ip cuts; add chain ip cuts input { type filter hook input priority 0; }"


def _run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}: {done.stderr}"


class Network:
    """Each node has a namespace, joined by a bridge to the test's, which is never cut off."""

    def __init__(self, holders):
        self._holders = holders
        self._entrances = {}

    def place(self):
        holder = self._holders.enter_context(subprocess.Popen(
            ["unshare", "--net", "sh", "-c", "echo ready && exec cat"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        assert holder.stdout.readline() == "ready\n"
        number = len(self._entrances) + 1
        host, enter = f"{_SUBNET}.{number}", ["nsenter", "--target", str(holder.pid), "--net"]
        _run(*f"ip link add wire{number} up master hub type veth "
              f"peer name eth0 netns {holder.pid}".split())
        for command in [f"address add {host}/24 dev eth0", "link set eth0 up", "link set lo up"]:
            _run(*enter, "ip", *command.split())
        _run(*enter, "nft", _FILTER)
        self._entrances[host] = enter
        return host, _API_PORT, enter

    def cut(self, senders, receivers):
        """Drops every packet that goes that way, without a word to the sender."""
        hosts = ", ".join(sender.host for sender in senders)
        for receiver in receivers:
            _run(*self._entrances[receiver.host], "nft",
                 f"add rule ip cuts input ip saddr {{ {hosts} }} drop")

    def split(self, some, others):
        self.cut(some, others)
        self.cut(others, some)

    def throttle(self, sender, rate):
        _run(*self._entrances[sender.host],
             *f"tc qdisc add dev eth0 root tbf rate {rate} burst 64k latency 50ms".split())

    def heal(self):
        for enter in self._entrances.values():
            _run(*enter, "nft", "flush chain ip cuts input")


@contextmanager
def private_network():
    """Moves this thread, and the threads and processes that it starts, into a new namespace."""
    for program in ["unshare", "nsenter", "ip", "nft", "tc"]:
        require_program(program)
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net") as home, ExitStack() as holders:
        if libc.unshare(_CLONE_NEWNET) != 0:
            pytest.skip(f"cannot make a network namespace: {os.strerror(ctypes.get_errno())}")
        try:
            _make_hub()
            yield Network(holders)
        finally:
            assert libc.setns(home.fileno(), _CLONE_NEWNET) == 0


def _make_hub():
    try:
        _run(*"ip link add hub up type bridge".split())
        _run(*"ip link add probe type veth".split())
        _run("nft", "--check", _FILTER)
    except AssertionError as refusal:
        pytest.skip(f"the kernel lacks bridges, veth or nftables: {refusal}")
    _run(*f"ip address add {_SUBNET}.254/24 dev hub".split())

"""Waiting for lines of a server's log."""

import signal
from contextlib import contextmanager

from harness.waiting import eventually


@contextmanager
def logs(server, message, **fields):
    """Waits afterwards for a new line with that message, whose fields contain those texts."""
    before = len(server.events())
    yield

    def matches(event):
        return event["msg"] == message and all(
            text in event.get(name, "") for name, text in fields.items())

    eventually(lambda: any(map(matches, server.events()[before:])), f"{message!r} with {fields}")


def send_sighup(server, message, **fields):
    with logs(server, message, **fields):
        server.process.send_signal(signal.SIGHUP)


def await_line(node, message, reason=""):
    eventually(lambda: any(event["msg"] == message and reason in event["reason"]
                           for event in node.events()), f"{message!r} on {node}")

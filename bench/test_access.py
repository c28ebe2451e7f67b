"""The rows on security pass on a sound server, and fail once a guard is missing."""

import os
import signal
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pytest

from harness import BenchError, access, links, load
from harness.access import NEIGHBOUR, ORDER_FIELDS, ORDER_SCHEMA, SecureLeat
from harness.access_trials import (Disturber, Dribbler, GoodClient, GuardedProduce, Guesser,
                                   Overrunner)
from harness.rows import LEAT, SECURE
from harness.servers import FIRST_TOPIC, Broker, Server, running
from harness.trials import Setup, Trial
from test_load import BUILD

OVERRUNNER = Overrunner(messages_per_second=20, connections=4)


@pytest.fixture
def setup(tmp_path: Path) -> Setup:
    return Setup(BUILD, tmp_path, seconds=0.2, scale=0.001)


@pytest.fixture
def server(broker: Broker, tmp_path: Path) -> Iterator[Server]:
    """Has two topics."""
    with running(broker, BUILD, tmp_path) as started:
        load.run(started, "create", topics=2)
        yield started


@pytest.mark.parametrize("trial", [
    GuardedProduce(SECURE), GuardedProduce(SecureLeat("token")),
    GuardedProduce(SecureLeat(tls=True), batch=100), GuardedProduce(LEAT, "order"),
    GuardedProduce(SECURE, "order", has_schema=True),
    GuardedProduce(SECURE, "order", batch=100, has_schema=True), GoodClient(SECURE, rate=500),
], ids=lambda trial: f"{trial} ({trial.broker})")
def test_a_sound_server_passes(setup: Setup, trial: Trial) -> None:
    assert trial.run(setup)["rate"] > 0


@pytest.mark.parametrize("disturber, is_accepted, is_refused", [
    (Guesser(), False, True), (OVERRUNNER, True, True), (Dribbler(50), True, False),
], ids=str)
def test_a_disturber_gets_its_answers(setup: Setup, disturber: Disturber, is_accepted: bool,
                                      is_refused: bool) -> None:
    figures = GoodClient(SECURE, 500, disturber).run(setup)
    assert figures["messages"] == 50
    assert (figures["disturber_accepted"] > 0) == is_accepted
    assert (figures["disturber_refused"] > 0) == is_refused


@pytest.mark.parametrize("broker", [LEAT])
class TestWithSecurityOff:
    def test_the_login_check_fails(self, server: Server) -> None:
        with pytest.raises(BenchError, match="an anonymous produce was answered 202"):
            access.check_login(server)

    def test_guessing_fails(self, server: Server) -> None:
        with pytest.raises(BenchError, match="a wrong password was accepted"):
            load.run(server, "guess")

    def test_another_form_is_damage(self, server: Server) -> None:
        load.run(server, "produce", messages=1, form="order")
        with pytest.raises(BenchError, match="damaged"):
            load.run(server, "check", messages=1)

    def test_a_lost_slow_connection_fails(self, server: Server) -> None:
        with load.started(server, "dribble", connections=7) as process:
            links.await_none(lambda: 1 - links.stored(server, 1), "the first request")
            os.kill(server.pid, signal.SIGKILL)
            with pytest.raises(BenchError, match="closed a connection|cannot (read|send)"):
                load.finish(process)


@pytest.mark.parametrize("broker", [SecureLeat(tls=True)])
class TestWithTls:
    def test_a_refused_login_fails_the_run(self, server: Server) -> None:
        server.caller = replace(server.caller, authorization="")
        with pytest.raises(BenchError, match="unexpected reply: HTTP/1.1 401"):
            load.run(server, "produce", messages=1)

    def test_another_certificate_fails_the_run(self, server: Server, broker: Broker,
                                               tmp_path: Path) -> None:
        with running(broker, BUILD, tmp_path) as other:
            server.caller = replace(server.caller, certificate=other.caller.certificate)
            with pytest.raises(BenchError, match="cannot start TLS: certificate verify failed"):
                load.run(server, "produce", messages=1)


def test_no_schema_fails(setup: Setup, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(access, "add_schema", lambda server: None)
    with pytest.raises(BenchError, match="a bad number was answered 202"):
        GuardedProduce(SECURE, "order", has_schema=True).run(setup)


def test_a_schema_that_skips_a_field_fails(setup: Setup, monkeypatch: pytest.MonkeyPatch) -> None:
    properties = {name: {} if name == "customer" else schema
                  for name, (schema, _) in ORDER_FIELDS.items()}
    monkeypatch.setitem(ORDER_SCHEMA, "properties", properties)
    with pytest.raises(BenchError, match="a bad customer was answered 202"):
        GuardedProduce(SECURE, "order", batch=100, has_schema=True).run(setup)


def test_a_laxer_quota_fails(setup: Setup, monkeypatch: pytest.MonkeyPatch) -> None:
    limit_user = access.limit_user
    monkeypatch.setattr(access, "limit_user",
                        lambda server, name, rate: limit_user(server, name, 50 * rate))
    with pytest.raises(BenchError, match="the quota allows up to"):
        GoodClient(SECURE, 500, replace(OVERRUNNER, messages_per_second=2)).run(setup)


def test_a_disturber_that_is_shut_out_fails(setup: Setup, monkeypatch: pytest.MonkeyPatch) -> None:
    def take_grants(server: Server, name: str, rate: int) -> None:
        links.call(server, "PUT", f"/v1/users/{NEIGHBOUR}/grants",
                   {"grants": [{"action": "produce", "patterns": [FIRST_TOPIC]}]},
                   access.as_user(server, "admin"))

    monkeypatch.setattr(access, "limit_user", take_grants)
    with pytest.raises(BenchError, match="unexpected reply: HTTP/1.1 403"):
        GoodClient(SECURE, 500, OVERRUNNER).run(setup)


@pytest.mark.parametrize("disturber, counts", [
    (Guesser(), {"messages": 0, "unknown": 900, "throttled": 0}),
    (OVERRUNNER, {"messages": 30}),
    (OVERRUNNER, {"messages": 0, "unknown": 0, "throttled": 900}),
    (Dribbler(50), {"messages": 49}),
], ids=["never throttled", "under its quota", "always refused", "a connection short"])
def test_the_wrong_answers_fail(disturber: Disturber, counts: load.Figures) -> None:
    with pytest.raises(BenchError):
        disturber.check({"seconds": 1, **counts})

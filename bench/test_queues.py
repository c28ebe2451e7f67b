"""The checks of the queue rows fail when the feature that they measure is not at work."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import BenchError, load, queue_trials, queues
from harness.queue_trials import AckInConsume, DeduplicatedProduce, OrderedConsume
from harness.rows import LEAT
from harness.servers import Server, running
from harness.trials import Setup, Trial
from test_load import BUILD


@pytest.fixture
def plain(tmp_path: Path) -> Iterator[Server]:
    with running(LEAT, BUILD, tmp_path) as server:
        queues.create(server)
        yield server


@pytest.mark.parametrize("trial", [
    AckInConsume(LEAT), OrderedConsume(LEAT, keys=1000, blocked=1_000_000),
    DeduplicatedProduce(LEAT),
], ids=str)
def test_a_sound_server_passes(tmp_path: Path, trial: Trial) -> None:
    assert trial.run(Setup(BUILD, tmp_path, seconds=0.1, scale=0.001))["rate"] > 0


def test_a_stored_duplicate_fails(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(queue_trials, "DEDUP_WINDOW_MS", 1)
    with pytest.raises(BenchError, match="came back twice"):
        DeduplicatedProduce(LEAT).run(Setup(BUILD, tmp_path, seconds=0.1, scale=0.001))


def test_a_key_out_of_order_fails(plain: Server) -> None:
    load.run(plain, "produce", messages=2, batch=2, keys=1)
    queues.take_one(plain)
    with pytest.raises(BenchError, match="message 1 came before 0 of the same key"):
        load.run(plain, "check", messages=2, keys=1, connections=1)


def test_an_unordered_topic_fails(plain: Server) -> None:
    with pytest.raises(BenchError, match="two messages of one key"):
        queues.check_holds_keys(plain)


def test_a_message_that_is_not_scheduled_fails(plain: Server) -> None:
    load.run(plain, "produce", messages=100, batch=100, schedule_ms=60_000)
    queues.check_all_scheduled(plain, 100)
    with pytest.raises(BenchError, match="the unacked messages are"):
        queues.check_all_scheduled(plain, 101)
    load.run(plain, "produce", messages=1)
    with pytest.raises(BenchError, match="not due"):
        queues.check_all_scheduled(plain, 101)


def test_an_uncounted_nack_fails(plain: Server) -> None:
    load.run(plain, "produce", messages=2)
    load.run(plain, "nack", messages=6, batch=2, connections=1)
    with pytest.raises(BenchError, match=r"delivered \[3, 3\] times, not 4"):
        queues.check_deliveries(plain, messages=2, each=4)

"""The checks of the data rows fail when the work that they measure does not happen."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pytest

from harness import BenchError, data_trials, links, load, minio, queues, remote_trials
from harness.chores import Backlog, Backup, Chore, Compaction, Offload
from harness.data_trials import (ChoresAtRest, KeyedBatches, OffloadedRead, ProduceDuring,
                                 SealingLeat)
from harness.remote_trials import CatchUp, RemoteCopies, RemoteLink
from harness.rows import LEAT
from harness.servers import running
from harness.trials import Setup, Trial
from run import runnable
from test_load import BUILD

MESSAGES = 4000
needs_minio = pytest.mark.skipif(
    not minio.program(BUILD).exists() and not os.environ.get("LEAT_REQUIRE_MINIO"),
    reason=minio.MISSING)


@pytest.fixture
def setup(tmp_path: Path) -> Setup:
    return Setup(BUILD, tmp_path, seconds=0.4, scale=0.001)


@pytest.fixture
def backlog(tmp_path: Path) -> Iterator[Backlog]:
    with running(LEAT, BUILD, tmp_path) as server:
        yield Backlog.load(server, MESSAGES)


def skip_topic_changes(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(Backlog, "change_topic", lambda *_, **__: None)


@pytest.mark.parametrize("chore", [Compaction, Backup, pytest.param(Offload, marks=needs_minio)])
def test_sound_work_beside_a_producer_passes(setup: Setup, monkeypatch: pytest.MonkeyPatch,
                                             chore: type[Chore]) -> None:
    # So little work may be over at the first look. The run ends with it, however slow that is.
    monkeypatch.setattr(data_trials, "OVERLAP_MIN", 0)
    figures = ProduceDuring(chore, MESSAGES * 1000).run(replace(setup, seconds=60))
    assert figures["share_done"] == 1 and figures["rate"] > 0 and figures["alone_rate"] > 0


@pytest.mark.parametrize("trial, figure", [
    pytest.param(OffloadedRead(MESSAGES * 1000), "local_rate", marks=needs_minio),
    (KeyedBatches(SealingLeat(), keys=100, encrypted=True), "read_rate"),
    (ChoresAtRest(MESSAGES * 1000), "restore_mib"),
    (RemoteCopies(MESSAGES * 1000), "rate"),
], ids=str)
def test_a_sound_server_passes(setup: Setup, trial: Trial, figure: str) -> None:
    assert trial.run(setup)[figure] > 0


@pytest.mark.parametrize("chore", [Compaction, pytest.param(Offload, marks=needs_minio)])
def test_work_that_never_starts_fails(setup: Setup, monkeypatch: pytest.MonkeyPatch,
                                      chore: type[Chore]) -> None:
    skip_topic_changes(monkeypatch)
    with pytest.raises(BenchError, match=f"{chore.name} did nothing during the timed part"):
        ProduceDuring(chore, MESSAGES * 1000).run(setup)


def test_work_that_is_over_at_once_fails(setup: Setup) -> None:
    class Instant(Backup):
        @contextlib.contextmanager
        def started(self) -> Iterator[None]:
            with super().started():
                self.finish()
                yield

    with pytest.raises(BenchError, match="backup ran for only 0% of the timed part"):
        ProduceDuring(Instant, MESSAGES * 1000).run(replace(setup, seconds=60))


def test_work_that_stalls_fails(backlog: Backlog, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(links, "PATIENCE_SECONDS", 0.05)
    with pytest.raises(BenchError, match="compaction made no progress"):
        Compaction(backlog).finish()


def test_a_superseded_message_fails(backlog: Backlog) -> None:
    with pytest.raises(BenchError, match="came back, but was never sent here"):
        Compaction(backlog).check()


def test_a_restore_of_another_count_or_of_nothing_fails(backlog: Backlog) -> None:
    backup = Backup(backlog)
    with backup.started():
        backup.finish()
    with backup.restore() as restore, restore.started():
        restore.finish()
        restore.backlog = replace(restore.backlog, messages=MESSAGES - 1)
        with pytest.raises(BenchError, match=f"has taken {MESSAGES} messages, not"):
            restore.check()
    shutil.rmtree(backup.folder)
    with pytest.raises(BenchError, match="restore failed: "):
        backup.check()


def test_local_data_does_not_count_as_offloaded(backlog: Backlog) -> None:
    with pytest.raises(BenchError, match="bytes are still local, and 0 are offloaded"):
        Offload(backlog).check()


def test_only_the_rows_that_need_minio_are_skipped_without_it(
        tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    kept = ProduceDuring(Backup, 1)
    assert runnable([ProduceDuring(Offload, 1), kept, OffloadedRead(1)], tmp_path) == [kept]
    assert "skipping 'produce during offload'. MinIO is missing" in capsys.readouterr().err


@pytest.mark.parametrize("keys, complaint", [(11, "10 data keys, not 11"), (10, "can be read")])
def test_a_missing_key_or_a_readable_message_fails(tmp_path: Path, keys: int,
                                                   complaint: str) -> None:
    with running(SealingLeat(), BUILD, tmp_path) as server:
        queues.create(server, encrypted=True)
        load.run(server, "produce", messages=100, batch=100, keys=10)
        links.call(server, "POST", "/v1/topics", {"name": links.topic_name(1)})
        load.run(server, "produce", messages=1, write_topic=1)
        with pytest.raises(BenchError, match=complaint):
            data_trials.check_sealed(server, keys)


def test_a_link_that_was_held_up_catches_up(setup: Setup) -> None:
    figures = CatchUp(rate=10_000).run(replace(setup, seconds=2))
    assert figures["lag_messages"] > 1000 and figures["catch_up_seconds"] > 0


def test_a_link_that_never_fell_behind_fails(setup: Setup, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(remote_trials, "frozen", contextlib.nullcontext)
    with pytest.raises(BenchError, match="did not fall behind"):
        CatchUp(rate=2000).run(setup)


def test_a_link_that_copies_nothing_fails(setup: Setup, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(RemoteLink, "attach", lambda _: None)
    monkeypatch.setattr(links, "PATIENCE_SECONDS", 0.05)
    with pytest.raises(BenchError, match="the shortfall of bench-00000 stayed at 600"):
        RemoteCopies(MESSAGES).run(setup)

"""The load reaches the nodes that it should, and the cluster rows pass on sound nodes."""

import signal
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import BenchError, links, load, report
from harness.cluster_trials import AcrossNodes, Move, SpreadProduce
from harness.rows import LEAT, MOVE, ROWS
from harness.servers import Server, running
from harness.trials import Setup, Trial
from test_load import BUILD


@pytest.fixture
def strangers(tmp_path: Path) -> Iterator[list[Server]]:
    """Two servers that share nothing, so each shows what it was sent."""
    with running(LEAT, BUILD, tmp_path) as first, running(LEAT, BUILD, tmp_path) as second:
        for server in (first, second):
            load.run(server, "create")
        yield [first, second]


def test_an_interrupted_produce_counts_what_all_ports_took(strangers: list[Server]) -> None:
    with load.started(strangers, "produce", rate=1000, seconds=600) as producing:
        links.await_none(lambda: sum(not links.stored(server, 0) for server in strangers),
                         "the count of empty servers")
        producing.send_signal(signal.SIGINT)
        sent = load.finish(producing)["messages"]
    assert sum(links.stored(server, 0) for server in strangers) == sent


def test_a_relay_consumes_only_from_its_read_port(strangers: list[Server]) -> None:
    first, second = strangers
    load.run(second, "produce", first=99, messages=1)
    with pytest.raises(BenchError, match="message 99 came back, but was never sent"):
        load.run(first, "relay", rate=100, messages=10, read_port=second.port)
    assert links.stored(second, 0) == 1


@pytest.mark.parametrize("move_speed, verdict", [(25, "met"), (24, "**missed**")])
def test_a_move_is_held_against_its_own_copy(move_speed: float, verdict: str) -> None:
    figures = {"move_mib_per_second": move_speed, "copy_mib_per_second": 100, "rate": MOVE.rate,
               "p50_us": 1, "p99_us": 1, "p999_us": 1, "client_cpu_us": 1}
    row = report.tables(ROWS["cluster-move"][:1], {MOVE: [figures]}).splitlines()[2]
    assert "`cp` and `sync`: 100 MiB/s" in row and f"| {verdict} " in row


@pytest.mark.parametrize("trial, figure", [
    (SpreadProduce(), "rate"), (AcrossNodes(rate=500), "total_p99_us"),
    (Move(mib=8192, rate=500), "move_mib_per_second"),
], ids=str)
def test_sound_nodes_pass(tmp_path: Path, trial: Trial, figure: str) -> None:
    assert trial.run(Setup(BUILD, tmp_path, seconds=0.2, scale=0.001))[figure] > 0

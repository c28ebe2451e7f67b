"""The rows of three copies pass on sound nodes, and notice a copy or a message that is gone."""

from pathlib import Path

import pytest

from harness import BenchError, cluster, failover, load
from harness.failover import Probe
from harness.replica_trials import Failover, ReplicatedProduce
from harness.rows import LEAT
from harness.servers import FIRST_TOPIC, exchange, running
from harness.trials import Setup, Trial
from test_load import BUILD


@pytest.mark.parametrize("trial, figure", [
    (ReplicatedProduce(), "rate"), (Failover(partitions=1000), "failover_seconds"),
], ids=str)
def test_sound_nodes_pass(tmp_path: Path, trial: Trial, figure: str) -> None:
    assert trial.run(Setup(BUILD, tmp_path, seconds=0.2, scale=0.001))[figure] > 0


def test_a_run_on_two_copies_fails(tmp_path: Path) -> None:
    with cluster.running_nodes(BUILD, tmp_path) as nodes:
        ReplicatedProduce().create(nodes)
        with pytest.raises(BenchError, match="out of sync during the run"):
            with cluster.staying_in_sync(nodes[0], FIRST_TOPIC):
                nodes[2].kill()
                for partition in range(3):
                    Probe(f"/v1/topics/{FIRST_TOPIC}", [partition]).produce(nodes[0], "on two")


def test_a_probe_misses_a_message_that_is_not_delivered(tmp_path: Path,
                                                        monkeypatch: pytest.MonkeyPatch) -> None:
    with running(LEAT, BUILD, tmp_path) as server:
        load.run(server, "create")
        probe = Probe(f"/v1/topics/{FIRST_TOPIC}", [0, 2])
        probe.produce(server, "before")
        assert exchange(server, "GET", f"{probe.path}/consume?partition=2")[0] == 200
        monkeypatch.setattr(failover, "TIMEOUT_SECONDS", 0.1)
        with pytest.raises(BenchError, match=r"has not delivered \[\(2, 'before'\)\]"):
            probe.consume(server)

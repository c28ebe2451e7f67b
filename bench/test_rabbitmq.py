"""RabbitMQ's row passes on sound nodes, and fails if a node lacks the queue or a message."""

from pathlib import Path

import pytest

from harness import BenchError, links, load, rabbitmq
from harness.replica_trials import QuorumProduce
from harness.servers import FIRST_TOPIC
from harness.trials import Setup
from test_load import BUILD


def test_every_node_must_hold_every_message(tmp_path: Path,
                                            monkeypatch: pytest.MonkeyPatch) -> None:
    """One test, since the nodes take seconds to start."""
    with rabbitmq.running_nodes(BUILD, tmp_path) as nodes:
        with pytest.raises(BenchError, match="unexpected reply: .*NO_ROUTE"):
            load.run(nodes, "produce", messages=1, connections=3)
        setup = Setup(BUILD, tmp_path, seconds=0.1, scale=0.01)
        assert QuorumProduce().measure(nodes, setup)["rate"] > 0

        rabbitmq.await_copies(nodes, 0)
        load.run(nodes, "produce", messages=10, connections=3)
        rabbitmq.await_copies(nodes, 10)
        with pytest.raises(BenchError, match="1 of 11 messages missing, the first is 10"):
            load.run(nodes[0], "consume", messages=11, connections=3)
        rabbitmq.await_copies(nodes, 0)
        with monkeypatch.context() as patch, pytest.raises(BenchError, match="stayed at 1 "):
            patch.setattr(links, "PATIENCE_SECONDS", 0.1)
            rabbitmq.await_copies(nodes, 1)

        removal = f'rabbit_quorum_queue:delete_member(<<"/">>, <<"{FIRST_TOPIC}">>, node())'
        assert rabbitmq.evaluate(nodes[2], removal) == "ok"
        with pytest.raises(BenchError, match="r3@localhost has no member of the queue"):
            rabbitmq.await_copies(nodes, 0)

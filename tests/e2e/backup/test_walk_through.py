"""The walk-through of docs/backup.md, pasted into a shell."""

from backup.saving import at, owed, stored
from harness.examples import example_environment
from harness.links import await_children
from harness.walkthrough import run_shell, shell_blocks


def test_a_cluster_under_load_is_restored_into_one_node(new_cluster, own_server, tmp_path):
    node = new_cluster().start()["n1"]
    env = {**example_environment(tmp_path, node.url), "NEW": own_server.url}
    output = run_shell("".join(shell_blocks("backup.md")), tmp_path, env)
    assert output.count("has the same messages at the same offsets") == 2

    old = node.client().topic("orders")
    new = at(own_server, old)
    messages = stored(new)
    assert len(messages) >= 600 and messages.items() <= stored(old).items()
    for group in "default", "billing":
        assert owed(new, group) == [place for place in owed(old, group) if place in messages]
    assert len(owed(new)) == len(messages) - 300
    await_children(new)
    assert new.client.topic("analytics").stored() == len(messages)

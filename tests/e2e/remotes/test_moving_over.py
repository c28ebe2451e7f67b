"""The commands of docs/narad.md. A Leat stands in for the Narad cluster and its command line."""

from harness.examples import example_environment
from harness.server import ADMIN_PASSWORD, BINARY
from harness.walkthrough import run_shell, shell_blocks


def test_a_topic_moves_over_from_its_oldest_unacked_message(new_site, authority, tmp_path):
    new = new_site().start()
    old = new_site().allow_ports_of(new).start()
    orders = old.create_topic("orders")
    orders.put_batch(["done", "waits", "waits too"])
    orders.ack(orders.take()).expect(204)

    on_leat, to_begin, to_end = shell_blocks("narad.md")
    to_begin = to_begin.replace("https://leat.example", f"{new.url} --ca-file $LEAT_CA_FILE")
    env = {**example_environment(tmp_path, new.url), "LEAT_USER": "admin",
           "LEAT_PASS": ADMIN_PASSWORD, "LEAT_CA_FILE": str(authority.cert_file)}
    (tmp_path / "narad").symlink_to(BINARY)
    run_shell(on_leat, tmp_path, env)
    run_shell(to_begin + to_end.replace("30s", "100ms"), tmp_path, {**env, "LEAT_ADDR": old.url})

    moved = new.node.client().topic("orders").drain()
    assert sorted(message["payload"] for message in moved) == ["waits", "waits too"]
    assert old.node.read(f"{orders.path}/children")["children"] == []

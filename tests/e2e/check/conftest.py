"""Data directories that are made once, and copied for each test."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from check.checking import await_packs, copy_directory, fill, read_all
from harness.files import await_in_segment
from harness.server import Server


@dataclass
class Stock:
    folder: Path
    messages: dict  # As `read_all` gives them.
    ids: dict  # Of the topics, by name.


def take_stock(server, folder, ids):
    """Copies the stopped node's directory, and then learns what it holds."""
    copy_directory(server.data_dir, folder)
    messages = read_all(server.start())
    server.close()
    return Stock(folder, messages, ids)


@pytest.fixture(scope="session")
def stock(tmp_path_factory):
    """Left by a stop: `zipped` has compressed packs, `latest` compacted ones, and `orders` none."""
    server = Server(tmp_path_factory.mktemp("stock"), args=["--config", "zstd.json"])
    (server.folder / "zstd.json").write_text('{"storage": {"codec": "zstd"}}')
    try:
        client = server.start().client()
        zipped = client.create_topic("zipped", partitions=1, segment_bytes=200_000)
        fill(zipped, 500)
        await_packs(server, zipped)
        server.args = []
        server.restart()
        latest = client.create_topic("latest", partitions=1, segment_bytes=65536, cleanup="compact")
        fill(latest, 200, keys=120)
        await_packs(server, latest)
        # Compaction must not go on in the copies, where it would depend on what is damaged.
        latest.patch({"cleanup": "delete"}).expect(200)
        server.restart()  # From the third checkpoint on, the loss of either file shows.
        orders = client.create_topic("orders", partitions=2, segment_bytes=100_000)
        fill(orders, 600)
        fill(orders, 20, partition=1)
        server.stop()
        ids = {topic.name: topic.created["id"] for topic in (zipped, latest, orders)}
        return take_stock(server, server.folder / "stock", ids)
    finally:
        server.close()


@pytest.fixture(scope="session")
def crashed_stock(tmp_path_factory):
    """Left by kill -9, so that no checkpoint covers the journal."""
    server = Server(tmp_path_factory.mktemp("crashed")).start()
    try:
        orders = server.client().create_topic("orders", partitions=1)
        fill(orders, 200)
        await_in_segment(server, "orders-0-0199")
        orders.put('"the last"')
        server.kill()
        return take_stock(server, server.folder / "stock", {"orders": orders.created["id"]})
    finally:
        server.close()


@pytest.fixture
def node(new_server, stock):
    """A stopped node on a copy of `stock`."""
    server = new_server()
    copy_directory(stock.folder, server.data_dir)
    return server


@pytest.fixture
def crashed_node(new_server, crashed_stock):
    server = new_server()
    copy_directory(crashed_stock.folder, server.data_dir)
    return server

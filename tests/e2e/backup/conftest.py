"""A backup's folder, and clusters to fill it from and to restore it into."""

import threading
from contextlib import ExitStack

import pytest

from harness.cluster import Cluster
from harness.scratch import scratch_folders

pytest.register_assert_rewrite("backup.saving", "backup.shop")

from backup.relay import Relay  # noqa: E402
from backup.saving import Backup  # noqa: E402


@pytest.fixture
def backup(tmp_path):
    folder = Backup(tmp_path / "backup")
    yield folder
    folder.end_commands()


@pytest.fixture
def new_cluster(request, tmp_path_factory):
    """Makes clusters of the test's own, not yet started."""
    with scratch_folders(request, tmp_path_factory, "cluster") as folder, ExitStack() as clusters:
        yield lambda **options: clusters.enter_context(Cluster(folder(), **options))


@pytest.fixture
def relay():
    with Relay() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()

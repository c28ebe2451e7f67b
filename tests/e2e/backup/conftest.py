"""A backup's folder, and a relay between its commands and a server."""

import threading

import pytest

pytest.register_assert_rewrite("backup.saving", "backup.shop")

from backup.relay import Relay  # noqa: E402
from backup.saving import Backup  # noqa: E402


@pytest.fixture
def backup(tmp_path):
    folder = Backup(tmp_path / "backup")
    yield folder
    folder.end_commands()


@pytest.fixture
def relay():
    with Relay() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()

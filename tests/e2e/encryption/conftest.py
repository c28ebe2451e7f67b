"""Servers and clusters that have a master key."""

from contextlib import ExitStack

import pytest

from harness.cluster import Cluster
from harness.scratch import scratch_folders

pytest.register_assert_rewrite("encryption.sealed")

from encryption.sealed import KEYED  # noqa: E402


@pytest.fixture
def server_env():
    return KEYED


@pytest.fixture
def own_server(new_server):
    return new_server(env=KEYED).start()


@pytest.fixture
def new_cluster(request, tmp_path_factory):
    """Makes the test's one cluster, not yet started."""
    with scratch_folders(request, tmp_path_factory, "cluster") as folder, ExitStack() as clusters:
        yield lambda env=KEYED: clusters.enter_context(Cluster(folder(), env=env))

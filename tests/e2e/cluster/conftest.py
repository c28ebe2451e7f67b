"""Clusters for the tests of this folder. A test that fails shows the end of each node's log.

Partition p of a new topic goes to node p mod n, and rebalancing evens out the nodes' counts at
any time. So a test that relies on places makes only topics with a multiple of n partitions, and at
most one with a single partition.
"""

import pytest

from harness.cluster import Cluster
from harness.scratch import scratch_folders


@pytest.fixture(scope="module")
def cluster_env():
    """The environment of `cluster`. A module overrides this to change settings."""
    return {}


@pytest.fixture(scope="module")
def shared_cluster(request, tmp_path_factory, cluster_env):
    with scratch_folders(request, tmp_path_factory, "cluster") as folder:
        with Cluster(folder(), env=cluster_env) as cluster:
            yield cluster


@pytest.fixture
def cluster(shared_cluster):
    """The module's three nodes, running and without topics. A test may leave some stopped."""
    try:
        client = shared_cluster.start()["n1"].client()
        for route in client.get("/v1/routes").expect(200).json()["routes"]:
            client.delete(f"/v1/routes/{route['name']}").expect(204)
        for name in client.topic_names():
            client.topic(name).delete().expect(204)
        shared_cluster.await_all(lambda node: not node.topic_ids(), "the old topics to go")
        yield shared_cluster
    finally:
        shared_cluster.print_logs()
        for node in shared_cluster:
            node.close_clients()
    shared_cluster.assert_sound()

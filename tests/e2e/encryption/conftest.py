"""Servers and clusters that have a master key."""

import pytest

pytest.register_assert_rewrite("encryption.sealed")

from encryption.sealed import KEYED  # noqa: E402


@pytest.fixture
def server_env():
    return KEYED


@pytest.fixture
def own_server(new_server):
    return new_server(env=KEYED).start()


@pytest.fixture
def new_cluster(new_cluster):
    return lambda env=KEYED: new_cluster(env=env)

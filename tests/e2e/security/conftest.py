"""The shared server of this folder has security on."""

import pytest

from harness.certificates import Authority
from harness.server import SECURED


@pytest.fixture
def server_env():
    return SECURED


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="session")
def server_certificate(authority):
    return authority.for_server()


@pytest.fixture(scope="session")
def trust(authority):
    """The context of a client that trusts `authority`."""
    return authority.trust()

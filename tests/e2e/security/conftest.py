"""The shared server of this folder has security on."""

import pytest

from harness.server import SECURED


@pytest.fixture
def server_env():
    return SECURED

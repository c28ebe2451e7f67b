"""Fixtures that several kinds of fault share."""

import pytest

from harness.server import Server
from harness.system import require_io_uring


@pytest.fixture(params=["io_uring", "thread"])
def journal_io(request):
    """The environment for each way of writing the journal."""
    if request.param == "io_uring":
        require_io_uring()
    return {"LEAT_STORAGE_JOURNAL_IO": request.param}


@pytest.fixture(params=[Server.stop, Server.kill], ids=["stop", "kill"])
def end(request):
    """Each way of ending a server: `end(server)`."""
    return request.param

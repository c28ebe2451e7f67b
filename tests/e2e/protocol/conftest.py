"""Every protocol test runs with the sockets on the core's thread, and on threads of their own."""

import pytest

from harness.raw import RawConnection


@pytest.fixture(params=[0, 2], ids=lambda count: f"{count}-socket-threads")
def server_env(request):
    return {"LEAT_HTTP_SOCKET_THREADS": request.param}


@pytest.fixture
def raw(server):
    with RawConnection(server.address) as connection:
        yield connection

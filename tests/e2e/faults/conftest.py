"""Fixtures that several kinds of fault share."""

import errno
import subprocess
from pathlib import Path

import pytest

from harness.clock import WallClock
from harness.server import Server
from harness.system import require_io_uring, require_program

DISK_BYTES = 64 << 20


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


@pytest.fixture
def clock(tmp_path):
    return WallClock(tmp_path / "clock")


@pytest.fixture
def server_on_clock(new_server, clock):
    return new_server(env=clock.environment()).start()


class SmallDisk:
    """It lasts as long as the process that holds its namespace, so through any restart."""

    def __init__(self, holder_pid, mount_point):
        self.mount_point = mount_point
        self.enter = ["nsenter", "--target", holder_pid, "--user", "--mount",
                      "--preserve-credentials"]
        self._foreign_file = Path(f"/proc/{holder_pid}/root{mount_point}/foreign")

    def fill(self):
        """Takes every free byte, as another program might."""
        with self._foreign_file.open("ab", buffering=0) as file, pytest.raises(OSError) as full:
            while True:
                file.write(bytes(1 << 20))
        assert full.value.errno == errno.ENOSPC

    def free(self):
        self._foreign_file.unlink()


@pytest.fixture
def disk(tmp_path):
    require_program("unshare")
    require_program("nsenter")
    script = f'mount -t tmpfs -o size={DISK_BYTES} tmpfs "$0" && echo mounted && exec cat'
    with subprocess.Popen(["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True) as holder:
        said = holder.stdout.readline().strip()
        if said != "mounted":
            pytest.skip(f"cannot mount a tmpfs in a user namespace: {said}")
        yield SmallDisk(holder.pid, tmp_path)


@pytest.fixture
def server_on_disk(disk, new_server):
    return new_server(wrapper=disk.enter, data_dir=disk.mount_point / "data").start()

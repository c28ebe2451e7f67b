"""A real ext4 that loses all that is not on its device yet, as at a power cut. It needs root."""

import fcntl
import os
import struct
import subprocess
from pathlib import Path

import pytest

from harness.load import Load
from harness.system import require_program
from harness.waiting import eventually

DISK_BYTES = 512 << 20
EXT4_IOC_SHUTDOWN = 0x8004587d
WITHOUT_FLUSHING_THE_LOG = 2
FLUSHES_IN_BLOCK_STAT = 15


class LoopDisk:
    """Mounted in a namespace that ends with the test, whatever happens to that."""

    def __init__(self, holder_pid, folder):
        self.enter = ["nsenter", "--target", str(holder_pid), "--mount"]
        self.mount_point = folder / "mounted"
        self._image = folder / "image"
        self._outside_path = f"/proc/{holder_pid}/root{self.mount_point}"
        self.mount_point.mkdir()
        with self._image.open("wb") as image:
            image.truncate(DISK_BYTES)
        subprocess.run(["mkfs.ext4", "-q", "-b", "4096", self._image], check=True)

    def mount(self):
        return subprocess.run([*self.enter, "mount", "-o", "loop", self._image, self.mount_point],
                              capture_output=True, text=True)

    def cache_flushes(self):
        device = os.stat(self._outside_path).st_dev
        stat = Path(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}/stat").read_text()
        return int(stat.split()[FLUSHES_IN_BLOCK_STAT])

    def cut_power(self):
        root = os.open(self._outside_path, os.O_RDONLY)
        try:
            fcntl.ioctl(root, EXT4_IOC_SHUTDOWN, struct.pack("I", WITHOUT_FLUSHING_THE_LOG))
        finally:
            os.close(root)
        # A write on io_uring keeps its file open for a moment after the process has gone.
        unmount = [*self.enter, "umount", self.mount_point]
        eventually(lambda: subprocess.run(unmount).returncode == 0, "the disk to be free")
        self.mount().check_returncode()


@pytest.fixture
def disk(tmp_path):
    for program in ["unshare", "nsenter", "mkfs.ext4"]:
        require_program(program)
    with subprocess.Popen(["unshare", "--mount", "sh", "-c", "echo ready && exec cat"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True) as holder:
        if (said := holder.stdout.readline().strip()) != "ready":
            pytest.skip(f"cannot make a mount namespace: {said}")
        disk = LoopDisk(holder.pid, tmp_path)
        if (mounted := disk.mount()).returncode != 0:
            pytest.skip(f"cannot mount a loop device: {mounted.stderr}")
        yield disk
    (tmp_path / "image").unlink()


def test_power_cuts_under_load(disk, new_server, journal_io, background):
    server = new_server(env=journal_io, wrapper=disk.enter, data_dir=disk.mount_point / "a" / "b")
    load = Load(server.start(), background)
    for load_s in [0.0, 2.5, 0.3]:
        load.run_and_kill(load_s)
        disk.cut_power()
        server.start()
    # From here on the checkpoints say that the segments hold everything.
    server.restart()
    server.stop()
    disk.cut_power()
    server.start()
    load.assert_nothing_lost()


def test_the_device_flushes_its_cache_before_each_202(disk, new_server, journal_io):
    """A loop device keeps even an unsynced direct write, so no cut would show this."""
    server = new_server(env=journal_io, wrapper=disk.enter, data_dir=disk.mount_point / "data")
    topic = server.start().client().create_topic()
    for number in range(50):
        before = disk.cache_flushes()
        topic.put(number)
        assert disk.cache_flushes() > before

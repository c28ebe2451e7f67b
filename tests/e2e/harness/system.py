"""What the tests ask of the operating system."""

import ctypes
import os
import shutil
from pathlib import Path

import pytest

from harness.server import SANITIZER

_IO_URING_SETUP = 425  # The same number on every architecture.
_IO_URING_PARAMS_BYTES = 120


def require_preloading():
    if SANITIZER:
        pytest.skip("a sanitizer's runtime does not work behind LD_PRELOAD")


def require_program(name):
    if shutil.which(name) is None:
        pytest.skip(f"{name} is not installed")


def require_io_uring():
    libc = ctypes.CDLL(None, use_errno=True)
    ring = libc.syscall(_IO_URING_SETUP, 1, ctypes.create_string_buffer(_IO_URING_PARAMS_BYTES))
    if ring < 0:
        pytest.skip(f"the kernel refuses io_uring: {os.strerror(ctypes.get_errno())}")
    os.close(ring)


def _stat_fields(pid):
    """The fields of /proc/PID/stat from the third, the state, on."""
    return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()


def cpu_time_s(pid):
    user_ticks, system_ticks = _stat_fields(pid)[11:13]
    return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")


def resident_bytes(pid):
    return int(_stat_fields(pid)[21]) * os.sysconf("SC_PAGE_SIZE")


def peak_resident_bytes(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def open_sockets(pid):
    def is_socket(link):
        try:
            return os.readlink(link).startswith("socket:")
        except FileNotFoundError:
            return False
    return sum(is_socket(link) for link in Path(f"/proc/{pid}/fd").iterdir())

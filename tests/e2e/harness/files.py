"""Looking into a data directory, and damaging it."""

import hashlib
import struct

from harness.waiting import eventually

HEADER_BYTES = 16  # Every file starts with 8 bytes of magic, a version and their checksum.

SEGMENTS = "topics/*/*.segment"
JOURNALS = "journal/*.journal"


def files_holding(folder, pattern, marker):
    def holds(path):
        try:
            return marker.encode() in path.read_bytes()
        except FileNotFoundError:  # A running server may remove files.
            return False
    return [path for path in sorted(folder.glob(pattern)) if holds(path)]


def await_in_segment(server, marker):
    eventually(lambda: files_holding(server.data_dir, SEGMENTS, marker), "a segment write")


def overwrite(path, position, data):
    with path.open("r+b") as file:
        file.seek(position)
        file.write(data)


def _crc32c(data):
    crc = 0xffffffff
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82f63b78 * (crc & 1)
    return crc ^ 0xffffffff


def set_format_version(path, version):
    head = struct.pack("<8sI", path.read_bytes()[:8], version)
    overwrite(path, 0, head + struct.pack("<I", _crc32c(head)))


def damage_marker(folder, pattern, marker):
    """Flips a bit in each copy of `marker` in the matching files, of which there must be one."""
    paths = files_holding(folder, pattern, marker)
    assert paths, f"{marker} is not in {pattern}"
    for path in paths:
        data, position = path.read_bytes(), -1
        while (position := data.find(marker.encode(), position + 1)) >= 0:
            overwrite(path, position + 1, bytes([data[position + 1] ^ 1]))


def fingerprint(folder):
    """Each file's name and the hash of its content."""
    return {str(path.relative_to(folder)): hashlib.sha1(path.read_bytes()).hexdigest()
            for path in folder.rglob("*") if path.is_file()}

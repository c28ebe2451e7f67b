"""Encrypted topics as tests look at them, from outside and on the disk."""

import hashlib
import re
import uuid

from harness.links import new_route, to
from harness.waiting import eventually

MASTER_KEY = hashlib.sha256(b"the master key of the tests").hexdigest()
KEYED = {"LEAT_MASTER_KEY": MASTER_KEY}
OTHER_KEY = {"LEAT_MASTER_KEY": "5a" * 32}

_LISTED_BYTES, _WRAPPED_BYTES = 72, 48


def new_secret():
    return f"secret-{uuid.uuid4().hex}"


def new_topic(maker, **fields):
    """`maker` is a client or a cluster."""
    return maker.create_topic(**{"partitions": 1, "encrypted": True, **fields})


def new_copy(source, **fields):
    """A topic that a route fills with all of `source`."""
    copy = source.client.create_topic(partitions=1, **fields)
    new_route(source, {"all": to(copy)})
    return copy


def erase(topic, key=None, **body):
    """Without a key and a body, of all keys."""
    body = {"key": key, **body} if key is not None else body or {"all": True}
    return topic.client.post(f"{topic.path}/erase", body)


def erase_everywhere(topic, key):
    """A busy machine may leave a node pending for a moment."""
    answer = erase(topic, key).expect(200).json()
    assert answer["erased"] == 1
    if answer["pending"]:
        eventually(lambda: not erase(topic, key).expect(200).json()["pending"], "all to confirm")


def replayed(topic, partition=0):
    """The payload at each offset, or None where it is gone."""
    answers = [topic.replay(offset, partition)
               for offset in range(topic.stats()[partition]["next_offset"])]
    return [None if answer.status == 410 else answer.expect(200).json()["payload"]
            for answer in answers]


def await_stored(topic, count):
    eventually(lambda: topic.stored() == count, f"{count} messages in {topic.name}")


def files_with(server, *needles):
    """Those in its folder, logs included, that hold any of the needles."""
    needles = [needle.encode() if isinstance(needle, str) else needle for needle in needles]

    def holds(path):
        try:
            content = path.read_bytes()
        except FileNotFoundError:  # A running server may remove files.
            return False
        return any(needle in content for needle in needles)
    return [str(path.relative_to(server.folder)) for path in sorted(server.folder.rglob("*"))
            if path.is_file() and path.name != "ballast" and holds(path)]


def _master_id():
    root = hashlib.blake2b(bytes.fromhex(MASTER_KEY), digest_size=32).digest()
    first, *rest = hashlib.blake2b(b"leat master id", key=root, digest_size=16).digest()[:8]
    return bytes([first | 1, *rest])


def wrapped_keys(server):
    """In its metadata, each list of keys follows the master key's id and a varint of its size."""
    log = (server.data_dir / "metastore" / "log").read_bytes()
    keys = set()
    for head in re.finditer(re.escape(_master_id()) + rb"([\x80-\xff]*[\x00-\x7f])", log):
        size = sum((byte & 0x7f) << 7 * place for place, byte in enumerate(head[1]))
        ends = range(head.end() + _LISTED_BYTES, head.end() + size + 1, _LISTED_BYTES)
        keys |= {log[end - _WRAPPED_BYTES:end] for end in ends}
    return keys


def put_first(server, topic, payload, key):
    """Produces a key's first message, and gives the wrapped data key that this made."""
    before = wrapped_keys(server)
    topic.put(payload, key=key)
    [wrapped] = eventually(lambda: wrapped_keys(server) - before, "the data key on the disk")
    return wrapped

"""Data keys on one node's disk: the master key, crashes and damage."""

import http.client
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from encryption.sealed import (KEYED, OTHER_KEY, erase, files_with, new_topic, put_first,
                               replayed)
from harness.files import fingerprint, overwrite
from harness.queues import payloads
from harness.system import require_program
from harness.waiting import eventually

LOG, DAMAGED = "data/metastore/log", "data/metastore/log.damaged"


def two_keys(server):
    """A topic, and the wrapped data keys of "ann" and "bob"."""
    topic = new_topic(server.client())
    return topic, *[put_first(server, topic, f"{key}'s", key) for key in ("ann", "bob")]


def damage(server, needle):
    log = server.folder / LOG
    overwrite(log, log.read_bytes().index(needle), bytes([needle[0] ^ 1]))


def test_the_wrapped_key_is_gone_when_the_erase_is_answered(own_server):
    topic, ann, bob = two_keys(own_server)
    assert files_with(own_server, ann) == [LOG]
    erase(topic, "ann").expect(200)
    own_server.kill()
    assert (files_with(own_server, ann), files_with(own_server, bob)) == ([], [LOG])
    own_server.start()
    assert replayed(topic) == [None, "bob's"]
    assert put_first(own_server, topic, "afresh", "ann") != ann
    assert replayed(topic) == [None, "bob's", "afresh"]


@contextmanager
def killed_at(server, call, name):
    """SIGKILL comes as the server enters that system call for that file of its metadata."""
    require_program("strace")
    path = Path("metastore", name)
    with subprocess.Popen(["strace", "-f", "-o", os.devnull, "-p", str(server.pid), "-P", path,
                           "-P", server.data_dir / path, "-e", f"inject={call}:signal=KILL"],
                          stderr=subprocess.PIPE, text=True) as tracer:
        try:
            if "attached" not in (said := tracer.stderr.readline()):
                pytest.skip(f"cannot trace the server: {said}")
            yield
            assert server.wait() == -signal.SIGKILL
        finally:
            tracer.kill()


def test_a_crash_at_any_step_leaves_the_key_whole_or_nowhere(own_server):
    steps = [("pwrite64", "log"), ("fdatasync", "log"), ("unlinkat", "log.damaged"),
             ("pwrite64", "draft"), ("fdatasync", "draft"), ("/^rename", "draft"), ("fsync", ".")]
    for step in steps:
        topic, ann, bob = two_keys(own_server)
        with killed_at(own_server, *step), pytest.raises((OSError, http.client.HTTPException)):
            erase(topic, "ann")
        own_server.start()
        if step == steps[0]:
            assert replayed(topic) == ["ann's", "bob's"]
            continue
        assert replayed(topic) == [None, "bob's"], step
        eventually(lambda: not files_with(own_server, ann), f"the key to go after {step}")
        assert files_with(own_server, bob) == [LOG]


def test_a_copy_of_damaged_metadata_stays_until_the_next_erase(own_server):
    topic, ann, bob = two_keys(own_server)
    erase(topic, "bob").expect(200)
    for name in "victim", "last":
        own_server.client().create_topic(name)
    own_server.stop()
    damage(own_server, b"victim")
    own_server.start()
    assert (files_with(own_server, ann), files_with(own_server, bob)) == ([LOG, DAMAGED], [])
    erase(topic, "ann").expect(200)
    assert files_with(own_server, ann) == []


def test_a_lost_data_key_holds_up_no_other(own_server):
    topic, _, bob = two_keys(own_server)
    topic.put("ann's again", key="ann")
    own_server.client().create_topic()
    own_server.stop()
    damage(own_server, bob)
    own_server.start()
    assert payloads(topic.take_many(2)) == ["ann's", "ann's again"]


def test_a_wrong_or_missing_master_key_is_refused_before_anything_changes(own_server):
    topic, _, _ = two_keys(own_server)
    for is_in_snapshot in False, True:
        own_server.kill()
        before = fingerprint(own_server.data_dir)
        for key, words in [(OTHER_KEY, "LEAT_MASTER_KEY is not the master key"),
                           ({"LEAT_MASTER_KEY": None}, "LEAT_MASTER_KEY is not set")]:
            own_server.env.update(key)
            assert words in own_server.refusal()
        assert fingerprint(own_server.data_dir) == before
        own_server.env.update(KEYED)
        own_server.start()
        assert erase(topic, "ann").expect(200).json()["erased"] == (not is_in_snapshot)
    assert replayed(topic) == [None, "bob's"]


def test_without_data_keys_the_master_key_may_change_or_go(own_server):
    topic, _, _ = two_keys(own_server)
    erase(topic).expect(200)
    own_server.env["LEAT_MASTER_KEY"] = None
    own_server.restart()
    for answer in (topic.produce("m", key="k"), erase(topic, "k"),
                   topic.client.post("/v1/topics", {"name": "t", "encrypted": True})):
        answer.expect(412, "encryption needs a master key")
        assert "LEAT_MASTER_KEY" in answer.json()["detail"]
    own_server.env.update(OTHER_KEY)
    own_server.restart()
    topic.put("new", key="ann")
    assert replayed(topic) == [None, None, "new"]

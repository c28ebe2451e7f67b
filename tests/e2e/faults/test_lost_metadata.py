"""Metadata that is missing, damaged or stale: a topic's data is set aside, never deleted."""

import random
import shutil

import pytest

from harness.files import HEADER_BYTES, damage_marker, files_holding, overwrite
from harness.waiting import eventually

NAME = "precious-topic"
PAYLOADS = [f"precious message {number}" for number in range(20)]


def removed(metastore, _older):
    shutil.rmtree(metastore)


def emptied(metastore, _older):
    (metastore / "log").write_bytes(b"")


def scrambled(metastore, _older):
    overwrite(metastore / "log", HEADER_BYTES, random.Random(1).randbytes(1 << 16))


def one_bit_flipped(metastore, _older):
    damage_marker(metastore, "log", NAME)


def replace(metastore, copy):
    shutil.rmtree(metastore)
    shutil.copytree(copy, metastore)


@pytest.mark.parametrize("mishap", [removed, emptied, scrambled, one_bit_flipped, replace])
def test_data_is_set_aside_and_can_be_brought_back(own_server, tmp_path, mishap, end):
    data_dir, metastore = own_server.data_dir, own_server.data_dir / "metastore"
    client = own_server.client()
    client.create_topic("earlier")
    own_server.stop()
    older = shutil.copytree(metastore, tmp_path / "older")
    own_server.start()
    topic = client.create_topic(NAME, partitions=2)
    topic.put(*PAYLOADS)
    end(own_server)
    right = shutil.copytree(metastore, tmp_path / "right")

    mishap(metastore, older)
    own_server.start()
    topic.get().expect(404)
    aside = data_dir / "set-aside" / topic.created["id"]
    eventually(aside.is_dir, "the data to be set aside")
    assert topic.created["id"] in own_server.log()
    own_server.restart()
    own_server.stop()
    assert all(files_holding(aside, "*.segment", payload) for payload in PAYLOADS)

    replace(metastore, right)
    aside.rename(data_dir / "topics" / aside.name)
    own_server.start()
    topic.put("new", partition=0)
    messages = topic.drain()
    assert sorted(message["payload"] for message in messages) == sorted([*PAYLOADS, "new"])
    assert [message["offset"] for message in messages if message["payload"] == "new"] == [10]


def test_the_name_is_free_for_a_new_topic_meanwhile(own_server):
    client = own_server.client()
    old = client.create_topic(NAME, partitions=1)
    old.put(*PAYLOADS)
    own_server.stop()
    shutil.rmtree(own_server.data_dir / "metastore")
    own_server.start()
    eventually(lambda: own_server.metrics().total("leat_quarantined_bytes"), "the gauge to rise")

    new = client.create_topic(NAME, partitions=1)
    assert new.created["id"] != old.created["id"]
    new.put("new")
    own_server.crash_and_restart()
    assert [(message["offset"], message["payload"]) for message in new.drain()] == [(0, "new")]
    new.delete().expect(204)
    own_server.restart()
    assert files_holding(own_server.data_dir, "set-aside/*/*.segment", PAYLOADS[-1])


def test_a_torn_change_does_not_become_whole_later(own_server):
    own_server.client().create_topic("earlier")
    own_server.client().create_topic(NAME)
    own_server.kill()
    log = own_server.data_dir / "metastore" / "log"
    content = log.read_bytes()
    # The command ends in zeros, which the file's next spare room would give back.
    log.write_bytes(content[:content.index(bytes(8), content.index(NAME.encode())) + 4])
    for _ in range(2):
        own_server.start()
        eventually(lambda: log.stat().st_size > 100_000, "the spare room")
        topics = own_server.client().get("/v1/topics").expect(200).json()["topics"]
        assert [topic["name"] for topic in topics] == ["earlier"]
        own_server.kill()

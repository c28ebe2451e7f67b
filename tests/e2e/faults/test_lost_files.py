"""Files that lose their end, go missing, come back, or cannot be removed."""

import shutil

import pytest

from harness.files import JOURNALS, SEGMENTS, await_in_segment, damage_marker, overwrite
from harness.waiting import eventually


def numbered(offset, size=0):
    return f"message-{offset:03}-".ljust(size, "x")


def delivered(topic):
    return [(message["offset"], message["payload"]) for message in topic.drain()]


def errors(server):
    return [event for event in server.events() if event["level"].lower() == "error"]


def journal_holding(server, marker):
    [path] = [p for p in server.data_dir.glob(JOURNALS) if marker.encode() in p.read_bytes()]
    return path


def zero_from(path, marker):
    start = path.read_bytes().find(marker.encode()) // 4096 * 4096
    overwrite(path, start, bytes(path.stat().st_size - start))


def remove(path, _marker):
    path.unlink()


@pytest.mark.parametrize("mishap, size", [(zero_from, 0), (remove, 500_000)])
def test_the_segments_make_up_for_the_end_of_the_journal(own_server, mishap, size):
    topic = own_server.client().create_topic(partitions=1)
    sent = [numbered(offset, size) for offset in range(20)]
    topic.put(*sent)
    await_in_segment(own_server, sent[-1])
    own_server.kill()
    mishap(journal_holding(own_server, numbered(19)), numbered(15))
    own_server.start()
    assert any("journal" in event["msg"] for event in errors(own_server))
    topic.put("next")
    own_server.crash_and_restart()
    assert errors(own_server) == []
    assert delivered(topic) == list(enumerate(sent + ["next"]))


def test_a_restart_makes_the_last_write_more_than_a_torn_one(own_server):
    topic = own_server.client().create_topic(partitions=1)
    topic.put("first", "last-before-the-crash")
    own_server.crash_and_restart()
    own_server.kill()
    damage_marker(own_server.data_dir, JOURNALS, "last-before-the-crash")
    shutil.rmtree(own_server.data_dir / "topics")
    own_server.start()
    assert any("the journal is damaged" in event["msg"] for event in errors(own_server))
    assert topic.produce("next", receipt="true").json()["offset"] == 2


def lose_the_folder(data_dir):
    shutil.rmtree(data_dir / "topics")


def cut_the_segment_short(data_dir):
    [segment] = data_dir.glob(SEGMENTS)
    segment.write_bytes(segment.read_bytes()[:20])


@pytest.mark.parametrize("mishap", [lose_the_folder, cut_the_segment_short])
def test_messages_come_back_with_their_file(own_server, tmp_path, mishap, end):
    topic = own_server.client().create_topic(partitions=1)
    # More than it would be right to keep a lease's worth of memory for.
    for _ in range(70):
        topic.put_batch(["old"] * 1000)
    topic.settle(topic.take_many(10))
    own_server.stop()
    shutil.copytree(own_server.data_dir / "topics", tmp_path / "backup")
    mishap(own_server.data_dir)

    own_server.start()
    topic.put("acked meanwhile")
    assert delivered(topic) == [(70_000, "acked meanwhile")]
    topic.put("left meanwhile")
    end(own_server)
    own_server.start().stop()

    shutil.copytree(tmp_path / "backup", own_server.data_dir / "topics", dirs_exist_ok=True)
    own_server.start()
    assert delivered(topic) == [(offset, "old") for offset in range(10, 70_000)] + [
        (70_001, "left meanwhile")]


def test_a_missing_segment_is_named(own_server):
    topic = own_server.client().create_topic(partitions=1)
    topic.put("x")
    own_server.stop()
    [segment] = own_server.data_dir.glob(SEGMENTS)
    segment.unlink()
    own_server.start()
    topic.replay(0).expect(410)
    assert segment.name in str(errors(own_server))


def test_a_folder_that_cannot_be_removed_holds_up_nothing(own_server):
    client = own_server.client()
    doomed, topic = client.create_topic(), client.create_topic(partitions=1)
    doomed.put("doomed")
    await_in_segment(own_server, "doomed")
    folder = own_server.data_dir / "topics" / doomed.created["id"]
    (folder / "backup").mkdir()
    (folder / "backup" / "file").touch()
    doomed.delete().expect(204)
    eventually(lambda: "backup" in own_server.log(), "the log to name it")

    for _ in range(2):
        topic.put(marker := f"written by {own_server.pid}")
        await_in_segment(own_server, marker)
        assert [path.name for path in folder.iterdir()] == ["backup"]
        own_server.restart()
    own_server.stop()
    shutil.rmtree(folder / "backup")
    own_server.start()
    eventually(lambda: not folder.exists(), "the folder to go")

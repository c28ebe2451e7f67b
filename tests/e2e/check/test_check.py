"""What `leat check` refuses, what it calls sound, and how it says what is not."""

import re
import shutil

import pytest

from check.checking import assert_sound, check, fill, flip, lost, run_check
from harness.files import (JOURNALS, SEGMENTS, damage_marker, files_holding, fingerprint, overwrite,
                           set_format_version)
from harness.waiting import eventually

UNIT_BYTES = 4096


def assert_refused(folder, cause):
    before = fingerprint(folder)
    for flags in ([], ["--repair"]):
        done = run_check(folder, *flags)
        assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr
    assert fingerprint(folder) == before


def test_what_is_no_data_directory_is_refused(tmp_path):
    assert_refused(tmp_path, "not a node's data directory")
    assert_refused(tmp_path / "absent", "No such file")
    assert list(tmp_path.iterdir()) == []


def test_a_running_node_is_refused(own_server):
    for flags in ([], ["--repair"]):
        done = run_check(own_server.data_dir, *flags)
        assert done.returncode == 1 and "in use by another process" in done.stderr


@pytest.mark.parametrize("pattern", ["node", "topics/*/*.pack"])
def test_a_newer_format_is_refused(node, pattern):
    set_format_version(min(node.data_dir.glob(pattern)), 99)
    assert_refused(node.data_dir, "run a newer leat")


def test_a_sound_directory_is_counted_and_left_alone(node, stock):
    before = fingerprint(node.data_dir)
    assert assert_sound(node.data_dir)["messages"] == len(stock.messages)
    done = run_check(node.data_dir, "--repair")
    assert done.returncode == 0 and f"is sound: {len(stock.messages)} sound" in done.stdout
    assert fingerprint(node.data_dir) == before


def test_what_only_the_journal_holds_after_a_kill_is_sound(crashed_node, crashed_stock):
    shutil.rmtree(crashed_node.data_dir / "topics" / crashed_stock.ids["orders"])
    assert assert_sound(crashed_node.data_dir)["messages"] == len(crashed_stock.messages)


def test_a_torn_end_of_the_journal_is_sound(crashed_node):
    journal = min(crashed_node.data_dir.glob(JOURNALS))
    used = len(journal.read_bytes().rstrip(b"\0"))
    last_unit = (used - 1) // UNIT_BYTES * UNIT_BYTES
    overwrite(journal, last_unit + 40, b"torn" * 100)
    assert_sound(crashed_node.data_dir)


def test_a_kill_amid_deletions_and_retention_is_sound(node):
    client = node.start().client()
    client.topic("zipped").delete().expect(204)
    client.topic("orders").patch({"retention_bytes": 300_000}).expect(200)
    fill(client.topic("orders"), 300)
    node.kill()
    assert_sound(node.data_dir)


def test_offloaded_segments_are_not_missed(new_server, bucket):
    server = new_server(env=bucket.env()).start()
    topic = server.client().create_topic(partitions=1, segment_bytes=65536,
                                         offload={"local_bytes": 0})
    fill(topic, 400)
    eventually(lambda: not files_holding(server.data_dir, SEGMENTS, "-0-0200") and
               topic.stats()[0]["offloaded_bytes"], "an upload")
    server.kill()
    assert 0 < assert_sound(server.data_dir)["messages"] < 400


def test_a_damaged_message_is_named(node):
    [path] = files_holding(node.data_dir, SEGMENTS, "orders-0-0345")
    position = path.read_bytes().index(b"orders-0-0345")
    flip(path, position)
    done = run_check(node.data_dir)
    assert done.returncode == 1 and "1 fault(s)" in done.stderr and "--repair" in done.stderr
    name, first, last = re.match(
        r"(\S+), bytes (\d+)-(\d+): messages are damaged "
        r"\(topic orders, partition 0, offset 345\)\n", done.stdout).groups()
    assert node.data_dir / name == path and int(first) < position < int(last) < int(first) + 5000


def test_the_list_is_bounded_and_the_repair_is_not(own_server):
    topic = own_server.client().create_topic(partitions=1)
    for _ in range(3):
        topic.put_batch(["doomed", "spared"] * 400)
    own_server.stop()
    damage_marker(own_server.data_dir, SEGMENTS, "doomed")
    report = check(own_server.data_dir, "--repair")
    assert (report["sound"], report["faults"], len(lost(report))) == (True, 1200, 1000)
    assert assert_sound(own_server.data_dir)["messages"] == 1200

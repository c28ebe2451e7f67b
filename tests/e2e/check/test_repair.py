"""Repairs that the sweep does not reach, and those that must not be made."""

import itertools
import os
import shutil
import signal

import pytest

from check.checking import (assert_sound, check, copy_directory, fill, flip, lost,
                            read_all, repair_and_read, run_check, without)
from harness.cluster import Cluster
from harness.files import JOURNALS, SEGMENTS, damage_marker, files_holding, fingerprint, overwrite
from harness.replicas import holders, replicated_topic
from harness.system import require_preloading, require_program
from harness.waiting import eventually

PACK_HEAD_POSITION = 40


def test_damaged_headers_cost_nothing(node, stock):
    patterns = ["node", "metastore/log", "checkpoints/a", JOURNALS, SEGMENTS, "topics/*/*.pack"]
    paths = [min(node.data_dir.glob(pattern)) for pattern in patterns]
    for path in paths:
        flip(path, 3)
    flip(max(node.data_dir.glob(JOURNALS)), 29)
    flip(max(node.data_dir.glob("topics/*/*.pack")), PACK_HEAD_POSITION)
    before = fingerprint(node.data_dir)
    names = {entry["file"] for entry in check(node.data_dir)["damage"]}
    assert len(names) == 8 and names > {str(path.relative_to(node.data_dir)) for path in paths}
    set_aside = {name: before[name] for name in names - {"metastore/log"}}
    assert repair_and_read(node, set_aside)[1] == stock.messages


@pytest.mark.parametrize("patterns", [["node"], [JOURNALS], [JOURNALS, "checkpoints/*"]], ids=str)
def test_lost_files_that_the_segments_make_up_for(node, stock, patterns):
    for pattern in patterns:
        for path in node.data_dir.glob(pattern):
            path.unlink()
    assert check(node.data_dir)["damage"][0]["fault"] == "the file is missing"
    assert repair_and_read(node, {})[1] == stock.messages


def test_a_journal_that_has_lost_its_end(crashed_node, crashed_stock):
    journal = min(crashed_node.data_dir.glob(JOURNALS))
    overwrite(journal, journal.read_bytes().index(b"orders-0-0100"), bytes(1 << 20))
    [entry] = check(crashed_node.data_dir)["damage"]
    assert entry["file"] == "journal"
    last = {("orders", 0, 200)}  # It may have been in no segment yet.
    found = repair_and_read(crashed_node, {})[1]
    assert without(found, last) == without(crashed_stock.messages, last)


def test_a_message_that_is_damaged_in_the_journal_and_in_its_segment(crashed_node, crashed_stock):
    for pattern in (JOURNALS, SEGMENTS):
        damage_marker(crashed_node.data_dir, pattern, "orders-0-0055")
    gone = {("orders", 0, 55)}
    assert lost(check(crashed_node.data_dir)) == gone
    assert repair_and_read(crashed_node, {})[1] == without(crashed_stock.messages, gone)


def test_a_headless_pack_that_no_checkpoint_names_is_read(node, stock):
    (node.folder / "zstd.json").write_text('{"storage": {"codec": "zstd"}}')
    node.args = ["--config", "zstd.json"]
    folder = node.data_dir / "topics" / stock.ids["orders"]
    node.start()
    eventually(lambda: not list(folder.glob("0-*0000000.segment")), "the first segment's pack")
    node.kill()
    node.args = []
    flip(min(folder.glob("0-*.pack")), PACK_HEAD_POSITION)
    report = check(node.data_dir)
    assert not report["sound"] and not lost(report)
    assert repair_and_read(node, {})[1] == stock.messages


def test_more_damage_than_one_round_takes(own_server):
    topic = own_server.client().create_topic(partitions=1, max_message_bytes=4 << 20)
    large = "x" * (3 << 20)
    for _ in range(8):
        topic.put_batch(["doomed", large])
    own_server.stop()
    damage_marker(own_server.data_dir, SEGMENTS, "doomed")
    found = repair_and_read(own_server, {})[1]
    assert found == {(topic.name, 0, offset): large for offset in range(1, 16, 2)}


@pytest.mark.parametrize("folder, way_out", [("metastore", "put back metastore/"),
                                             ("topics/{orders}", "put the topic's folder back")])
def test_a_missing_folder_stops_the_repair(node, stock, folder, way_out):
    flip(node.data_dir / "checkpoints" / "a", 3)
    shutil.rmtree(node.data_dir / folder.format(**stock.ids))
    before = fingerprint(node.data_dir)
    done = run_check(node.data_dir, "--repair")
    assert done.returncode == 1 and way_out in done.stdout and "nothing can be" in done.stderr
    assert fingerprint(node.data_dir) == before


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_root_does_not_repair_what_another_user_must_read(node):
    flip(node.data_dir / "node", 3)
    os.chown(node.data_dir / "node", 4242, -1)
    before = fingerprint(node.data_dir)
    done = run_check(node.data_dir, "--repair")
    assert done.returncode == 1 and "belong to the user 4242" in done.stderr
    assert fingerprint(node.data_dir) == before


def test_data_keys_stay_within_reach_of_an_erase(new_server):
    server = new_server(env={"LEAT_MASTER_KEY": "5a" * 32}).start()
    topic = server.client().create_topic(partitions=1, encrypted=True)
    topic.put('"secret"', key="k")
    server.client().create_topic("doomed")
    server.stop()
    damage_marker(server.data_dir, "metastore/log", "doomed")
    before = fingerprint(server.data_dir)
    assert repair_and_read(server, {})[1] == {(topic.name, 0, 0): "secret"}
    assert fingerprint(server.data_dir)["metastore/log.damaged"] == before["metastore/log"]
    assert not list(server.data_dir.glob("set-aside/**/log"))


@pytest.mark.parametrize("call", ["renameat", "unlinkat"])
def test_a_kill_at_any_step_of_a_repair_loses_nothing(node, stock, call):
    require_preloading()  # Nor does it work under a tracer.
    require_program("strace")
    [segment] = files_holding(node.data_dir, SEGMENTS, "orders-0-0345")
    damage_marker(node.data_dir, SEGMENTS, "orders-0-0345")
    original, damaged = segment.read_bytes(), node.folder / "damaged"
    copy_directory(node.data_dir, damaged)
    for step in itertools.count(1):
        copy_directory(damaged, node.data_dir)
        done = run_check(node.data_dir, "--repair", wrapper=[
            "strace", "-o", "/dev/null", "-e", f"inject=/^{call}:signal=KILL:when={step}"])
        if done.returncode == 0:
            break
        assert done.returncode == -signal.SIGKILL, done.stderr
        assert check(node.data_dir, "--repair")["sound"]
        kept = node.data_dir.glob(f"set-aside/**/{segment.name}")
        assert {path.read_bytes() for path in kept} == {original}
        assert assert_sound(node.data_dir)["messages"] == len(stock.messages) - 1
    assert step > 2
    assert read_all(node.start()) == without(stock.messages, {("orders", 0, 345)})


def test_a_replicated_message_is_left_for_another_copy_to_mend(tmp_path):
    with Cluster(tmp_path) as cluster:
        topic = replicated_topic(cluster.start(), partitions=1)
        fill(topic, 20)
        eventually(lambda: len(holders(cluster, "-0-0019")) == 3, "three copies in segments")
        node = cluster["n3"]
        node.stop()
        assert_sound(node.data_dir)
        damage_marker(node.data_dir, SEGMENTS, "-0-0007")
        damage_marker(node.data_dir, "metastore/log", topic.name)
        report = check(node.data_dir, "--repair")
        [left] = [entry for entry in report["damage"] if not entry["repaired"]]
        assert left["first_offset"] == 7 and "another node's copy" in left["way_out"]
        assert len(report["damage"]) > 1 and check(node.data_dir)["damage"] == [left]

        node.start()
        eventually(lambda: files_holding(node.data_dir, "topics/*/*", "-0-0007"), "the mend")
        cluster.await_whole()
        node.stop()
        assert assert_sound(node.data_dir)["messages"] == 20
    shutil.rmtree(tmp_path)

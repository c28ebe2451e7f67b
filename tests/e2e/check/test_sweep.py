"""Seeded damage to each kind of file. LEAT_CHECK_SEEDS runs more than two seeds of each."""

import os
import random

import pytest

from check.checking import check, flip, lost, repair_and_read, without
from harness.files import fingerprint, overwrite

SEEDS = range(int(os.environ.get("LEAT_CHECK_SEEDS", "2")))


def flip_a_bit(path, chance):
    position = chance.randrange(path.stat().st_size)
    flip(path, position)
    return position


def scribble(path, chance):
    size = path.stat().st_size
    position = chance.randrange(size)
    overwrite(path, position + 1, chance.randbytes(min(size - position - 1, 9000)))
    flip(path, position)
    return position


def cut_short(path, chance):
    position = chance.randrange(1, path.stat().st_size)
    os.truncate(path, position)
    return position


def remove(path, _):
    path.unlink()


def assert_located(report, name, position):
    entries = [entry for entry in report["damage"] if entry["file"] == name]
    assert entries and entries == report["damage"]
    assert position is None or any(e["first_byte"] <= position <= e["last_byte"] for e in entries)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("topic, pattern", [
    ("orders", "*.segment"), ("orders", "*.index"), ("zipped", "*.pack"), ("latest", "*.pack"),
    (None, "checkpoints/*")])
def test_damage_is_located_and_costs_only_the_messages_that_are_named(
        node, stock, topic, pattern, seed):
    chance = random.Random(f"{topic} {pattern} {seed}")
    folder = node.data_dir / "topics" / stock.ids[topic] if topic else node.data_dir
    path = chance.choice(sorted(folder.glob(pattern)))
    name = str(path.relative_to(node.data_dir))
    # A checkpoint that ends early is only an older one.
    harms = [flip_a_bit, scribble, remove] + [cut_short] * bool(topic)
    position = harms[seed % len(harms)](path, chance)

    before = fingerprint(node.data_dir)
    report = check(node.data_dir)
    assert fingerprint(node.data_dir) == before
    assert_located(report, name, position)

    repaired, found = repair_and_read(node, {name: before[name]} if name in before else {})
    assert lost(repaired) == lost(report)
    assert found == without(stock.messages, lost(report))


@pytest.mark.parametrize("seed", SEEDS)
def test_damage_to_the_journal_costs_nothing_that_a_segment_holds(
        crashed_node, crashed_stock, seed):
    path = crashed_node.data_dir / "journal" / "000000000001.journal"
    name = str(path.relative_to(crashed_node.data_dir))
    chance = random.Random(seed)
    position = path.read_bytes().index(f"orders-0-{chance.randrange(150):04}".encode())
    overwrite(path, position, chance.randbytes(9000 if seed % 2 else 8))

    before = fingerprint(crashed_node.data_dir)
    report = check(crashed_node.data_dir)
    assert fingerprint(crashed_node.data_dir) == before
    assert_located(report, name, position)
    assert not lost(report)
    assert repair_and_read(crashed_node, {name: before[name]})[1] == crashed_stock.messages


@pytest.mark.parametrize("seed", SEEDS)
def test_damage_to_the_metadata_costs_no_file(node, stock, seed):
    path = node.data_dir / "metastore" / "log"
    position = random.Random(seed).randrange(len(path.read_bytes().rstrip(b"\0")) - 12)
    flip(path, position)

    before = fingerprint(node.data_dir)
    report = check(node.data_dir)
    assert fingerprint(node.data_dir) == before
    first = report["damage"][0]
    assert first["file"] == "metastore/log"
    assert first["first_byte"] <= position <= first["last_byte"]
    unknown = {entry["topic_id"] for entry in report["damage"][1:]}

    _, found = repair_and_read(node, {})
    assert fingerprint(node.data_dir)["metastore/log.damaged"] == before["metastore/log"]
    assert found == {place: text for place, text in stock.messages.items()
                     if stock.ids[place[0]] not in unknown}
    for topic_id in unknown:
        assert (fingerprint(node.data_dir / "set-aside" / topic_id) ==
                fingerprint(stock.folder / "topics" / topic_id))

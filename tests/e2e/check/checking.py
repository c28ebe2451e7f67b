"""Fills a directory, runs `leat check` on it, and reads it back through a node."""

import json
import random
import shutil
import subprocess

from harness.files import fingerprint, overwrite
from harness.server import BINARY, assert_no_sanitizer_report, clean_environment
from harness.waiting import PATIENCE_S, eventually


def fill(topic, count, partition=0, keys=None):
    chance = random.Random(count)
    for first in range(0, count, 10):
        topic.produce_batch([
            {"payload": f"{topic.name}-{partition}-{n:04}-{chance.randbytes(200).hex()}",
             "key": f"k{n % (keys or count)}", "partition": partition}
            for n in range(first, first + 10)]).expect(202)


def await_packs(server, topic):
    folder = server.data_dir / "topics" / topic.created["id"]
    eventually(lambda: list(folder.glob("*.pack")) and len(list(folder.glob("*.segment"))) <= 1,
               f"the packs of {topic.name}")


def run_check(*words, wrapper=()):
    done = subprocess.run([*wrapper, BINARY, "check", *words], capture_output=True, text=True,
                          env=clean_environment(), timeout=2 * PATIENCE_S)
    assert_no_sanitizer_report(done.stderr)
    return done


def check(folder, *flags):
    """The JSON report, which must agree with the exit status."""
    done = run_check(folder, "--json", *flags)
    assert done.stdout, done.stderr
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["sound"] else 1), done.stderr
    return report


def assert_sound(folder):
    report = check(folder)
    assert (report["sound"], report["damage"]) == (True, [])
    return report


def lost(report):
    """The topic, partition and offset of each message that the report calls damaged."""
    return {(entry["topic"], entry["partition"], offset)
            for entry in report["damage"] if "first_offset" in entry
            for offset in range(entry["first_offset"], entry["last_offset"] + 1)}


def without(messages, places):
    return {place: payload for place, payload in messages.items() if place not in places}


def flip(path, position):
    with path.open("rb") as file:
        file.seek(position)
        overwrite(path, position, bytes([file.read(1)[0] ^ 0x10]))


def copy_directory(source, target):
    """Without the ballast, which is large and holds nothing."""
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("ballast"))


def read_all(server):
    """Consumes every topic, and gives each payload by its topic, partition and offset."""
    client, found = server.client(), {}
    for name in client.topic_names():
        topic = client.topic(name)
        wanted = {entry["index"]: entry["next_offset"] for entry in topic.stats()}
        for partition, end in wanted.items():
            # Everything before a new message has been offered once that one is.
            topic.put('"end"', partition=partition, key="end")
            while (name, partition, end) not in found:
                messages = topic.take(max=1000, partition=partition)["messages"]
                topic.settle(messages)
                found.update({(name, partition, m["offset"]): m["payload"] for m in messages})
            assert found.pop((name, partition, end)) == "end"
    return found


def repair_and_read(node, damaged):
    """The repair's report, and what the node then delivers. `damaged` is a fingerprint."""
    report = check(node.data_dir, "--repair")
    assert report["sound"] and all(entry["repaired"] for entry in report["damage"])
    for name, digest in damaged.items():
        assert fingerprint(node.data_dir / report["set_aside"])[name] == digest
    assert_sound(node.data_dir)
    found = read_all(node.start())
    assert not [event for event in node.events() if event["level"].lower() == "error"]
    node.stop()
    return report, found

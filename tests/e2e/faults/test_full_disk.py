"""A disk that fills up: a small tmpfs in a mount namespace of its own."""

import errno
import subprocess
from pathlib import Path

import pytest

from harness.system import require_program
from harness.waiting import eventually

DISK_BYTES = 64 << 20
MESSAGE_BYTES = 256 << 10


class SmallDisk:
    """It lasts as long as the process that holds its namespace, so through any restart."""

    def __init__(self, holder_pid, mount_point):
        self.mount_point = mount_point
        self.enter = ["nsenter", "--target", holder_pid, "--user", "--mount",
                      "--preserve-credentials"]
        self._foreign_file = Path(f"/proc/{holder_pid}/root{mount_point}/foreign")

    def fill(self):
        """Takes every free byte, as another program might."""
        with self._foreign_file.open("ab", buffering=0) as file, pytest.raises(OSError) as full:
            while True:
                file.write(bytes(1 << 20))
        assert full.value.errno == errno.ENOSPC

    def free(self):
        self._foreign_file.unlink()


@pytest.fixture
def disk(tmp_path):
    require_program("unshare")
    require_program("nsenter")
    script = f'mount -t tmpfs -o size={DISK_BYTES} tmpfs "$0" && echo mounted && exec cat'
    with subprocess.Popen(["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True) as holder:
        said = holder.stdout.readline().strip()
        if said != "mounted":
            pytest.skip(f"cannot mount a tmpfs in a user namespace: {said}")
        yield SmallDisk(holder.pid, tmp_path)


@pytest.fixture
def server(disk, new_server):
    return new_server(wrapper=disk.enter, data_dir=disk.mount_point / "data").start()


def large(number):
    return f"message {number} ".ljust(MESSAGE_BYTES, "x")


def produce_until_refused(topic):
    """Returns how many messages the topic then holds."""
    for number in range(topic.stored(), 2 * DISK_BYTES // MESSAGE_BYTES):
        answer = topic.produce(large(number))
        if answer.status != 202:
            assert answer.expect(507).error and int(answer.headers["Retry-After"]) > 0
            assert topic.stored() == number
            return number
    raise AssertionError("the server accepted more than the disk holds")


def assert_delivers(topic, offsets):
    messages = topic.take_many(len(offsets))
    assert [message["offset"] for message in messages] == list(offsets)
    assert all(message["payload"] == large(message["offset"]) for message in messages)
    topic.settle(messages)


def await_room(topic):
    eventually(lambda: topic.produce(large(topic.stored())).status == 202, "writes to resume")


def test_filled_by_produce(server, client, topic):
    other = client.create_topic(partitions=3)
    count = produce_until_refused(topic)
    assert count * MESSAGE_BYTES >= DISK_BYTES // 8
    batch = [{"payload": "small"}] + [{"payload": large(number)} for number in range(40)]
    assert other.produce_batch(batch).expect(507).headers["Retry-After"]
    assert other.stored() == 0
    client.get("/healthz").expect(200)

    assert_delivers(topic, range(5))
    server.restart()
    assert_delivers(topic, range(5, count))
    topic.consume().expect(204)
    topic.delete().expect(204)
    await_room(other)


def test_the_room_of_a_deleted_topic_comes_back_every_time(server, client):
    counts = []
    for _ in range(3):
        topic = client.create_topic(partitions=1)
        await_room(topic)
        counts.append(produce_until_refused(topic))
        topic.delete().expect(204)
        folder = Path(f"/proc/{server.pid}/root{server.data_dir}/topics/{topic.created['id']}")
        eventually(lambda: not folder.exists(), "the topic's files to go")
    assert min(counts) >= counts[0] // 2


def test_filled_by_another_program(disk, server, client, topic, end):
    doomed = client.create_topic()
    doomed.put("x")
    topic.put(*map(large, range(10)))
    disk.fill()
    count = produce_until_refused(topic)
    assert_delivers(topic, range(5))
    doomed.delete().expect(204)

    end(server)
    server.start()
    doomed.get().expect(404)
    # A crash may forget the acks of a moment ago.
    first = topic.take()
    assert first["offset"] <= 5
    topic.nack(first).expect(204)
    assert_delivers(topic, range(first["offset"], count))

    disk.free()
    await_room(topic)
    server.crash_and_restart()
    for offset in range(count + 1):
        assert topic.replay(offset).expect(200).json()["payload"] == large(offset)


def test_filled_while_the_server_is_down(disk, server, topic, end):
    topic.put(*map(large, range(10)))
    end(server)
    disk.fill()
    server.start()
    count = produce_until_refused(topic)
    assert_delivers(topic, range(count))
    server.restart()
    topic.consume().expect(204)
    disk.free()
    await_room(topic)
    assert_delivers(topic, [count])

"""Today's program opens what each release wrote, with the clock set back to that day."""

import json
import subprocess
import tarfile
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

import snapshot
from backup.saving import Backup
from encryption.sealed import KEYED
from harness.client import basic, bearer
from harness.clock import WallClock
from harness.cluster import Cluster
from harness.minio import Minio, require_minio
from harness.scratch import scratch_folders
from harness.server import BINARY, SECURED, Server, clean_environment
from harness.sites import SECRET
from harness.storage import numbered, read_afresh
from harness.waiting import eventually
from make_release import FORWARDED, OFFLOADED_NUMBERS, OFFLOADER, PASSWORD, RELEASES, USER


class Release:
    def __init__(self, archive, folder):
        self.folder = folder
        with tarfile.open(archive) as files:
            files.extractall(folder)
        self.facts = json.loads((folder / "facts.json").read_text())

    def clock(self):
        clock = WallClock(self.folder / "clock")
        clock.set(minutes=int(self.facts["time"] - time.time()) // 60 + 2)
        return clock.environment()

    def lone_node(self, folder):
        """It may not dial loopback, so its remote is never contacted."""
        return closing(Server(folder, {
            **SECURED, **KEYED, **self.clock(), "LEAT_NODE_ID": "n1",
            "LEAT_CLUSTER_ADDR": "127.0.0.1:0", "LEAT_CLUSTER_SECRET": SECRET}))


@pytest.fixture(params=sorted(RELEASES.glob("*.tar.xz")), ids=lambda path: path.name)
def release(request, tmp_path_factory):
    with scratch_folders(request, tmp_path_factory, "release") as folder:
        yield Release(request.param, folder())


def assert_holds(client, held, but=()):
    def changes():
        return [line for line in snapshot.changes(client, held)
                if not any(words in line for words in but)]
    with suppress(AssertionError):  # What follows says more.
        eventually(lambda: not changes(), "the nodes to settle")
        return
    assert changes() == []


def assert_sound(data_dir):
    done = subprocess.run([BINARY, "check", data_dir, "--json"], env=clean_environment(),
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["messages"] > 0


def assert_goes_on(server, token):
    """What the snapshot cannot show."""
    client = server.client()
    assert server.client_as(basic(USER, PASSWORD)).get("/v1/whoami").status == 200
    assert server.client_as(bearer(token)).topic("jobs").take()["payload"] == "has an id"
    for name in "jobs", "tail":
        repeat = client.topic(name).produce("again", {"Idempotency-Key": "once"}).expect(202)
        assert repeat.headers["X-Leat-Duplicate"] == "true"
    client.post("/v1/publish/new.9", {"against": "the schema"}).expect(400)
    client.post("/v1/publish/new.9", {"n": 1}).expect(202)
    copies = client.topic("ones").take_many(2)
    assert [message["subject"] for message in copies] == ["orders.1", "orders.9"]
    assert client.get("/v1/remotes/itself").json()["nodes"][0]["state"] == "ready"


def test_there_is_a_release():
    assert list(RELEASES.glob("*.tar.xz"))


def test_a_node_opens_whole(release):
    with release.lone_node(release.folder / "node") as server:
        assert_sound(server.data_dir)
        assert_holds(server.start().client(), release.facts["node"])
        assert_goes_on(server, release.facts["token"])
        assert [event for event in server.events() if event["level"] == "ERROR"] == []
    assert_sound(server.data_dir)


def test_a_backup_is_restored_whole(release):
    with release.lone_node(release.folder) as server:
        Backup(release.folder / "backup").restore(server.start())
        # A restore keeps the target's root admin, and pauses remote children anew.
        assert_holds(server.client(), release.facts["node"], but=["/v1/users 0 ", " remote pause"])
        assert_goes_on(server, release.facts["token"])


def test_three_nodes_open_whole(release):
    with Cluster(release.folder / "today", env=release.clock()) as cluster:
        for node in cluster:
            node.data_dir = release.folder / "cluster" / node.id / "data"
            node.env["LEAT_RACK"] = f"rack-{node.id}"
            assert_sound(node.data_dir)
        client = cluster.start()["n1"].client()
        assert_holds(client, release.facts["cluster"], but=[f"/v1/topics/{FORWARDED}"])
        cluster.await_dispatch()
        [message] = client.topic(FORWARDED).drain()
        assert message["payload"] == "waits for its owner"
        client.topic("replicated").produce("today", timeout="20s").expect(202)


def test_offloaded_messages_are_read(release):
    """On today's clock, since the store refuses a signature from another day."""
    require_minio()
    minio = Minio(release.folder).start()
    try:
        bucket, objects = minio.new_bucket(), release.folder / "objects"
        paths = list(filter(Path.is_file, objects.rglob("*")))
        assert paths
        for path in paths:
            bucket.write(path.relative_to(objects), path.read_bytes())
        with closing(Server(release.folder / "offloading", {**bucket.env(), **OFFLOADER})) as node:
            topic = node.start().client().topic("offloaded")
            assert topic.stats()[0]["offloaded_bytes"] > 0
            assert read_afresh(topic, "today") == numbered(OFFLOADED_NUMBERS)
    finally:
        minio.stop()

"""Has the program write every stored form, and packs the result as releases/VERSION.tar.xz.

    node/data           a lone node that was killed, with changes after its last checkpoint
    backup/             a backup of it
    cluster/n*/data     three nodes that were killed, with a message in an ingress log
    offloading/data     a lone node whose older segments are in an object store
    objects/            that store's content
    facts.json          when this was made, a token, and what the node and the cluster held
"""

import json
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import snapshot
from backup.saving import Backup
from encryption.sealed import KEYED, erase
from harness.certificates import Authority
from harness.cluster import Cluster, Loopback
from harness.files import SEGMENTS
from harness.links import HOUR_MS, YEAR_MS, Route, to, when
from harness.minio import Minio
from harness.replicas import await_in_sync
from harness.server import BINARY, Server
from harness.sites import WEEK_MS, Link, Site, site_certificate
from harness.storage import PACKS, SEGMENT, ZSTD, await_stats, put_numbers
from harness.users import allow, deny, new_user
from harness.waiting import eventually

RELEASES = Path(__file__).with_name("releases")
USER, PASSWORD = "ann", "the password of ann"
FORWARDED = "forwarded"
OFFLOADER = {"LEAT_NODE_ID": "n1"}
OFFLOADED_NUMBERS = range(140)
RETRY = {"initial_ms": HOUR_MS, "multiplier": 1.5, "max_ms": 9 * HOUR_MS, "jitter": 0.25}
QUOTA = {"produce_bytes_per_second": 1 << 30, "consume_bytes_per_second": 1 << 31,
         "max_connections": 100}


def new_topic(maker, name, **fields):
    topic = maker.create_topic(name, **{"partitions": 1, "retention_ms": 0, **fields})
    topic.put_group(snapshot.WITNESS).expect(201)
    return topic


def fill_segments(topic, key=lambda number: None):
    """Closes two."""
    for start in range(0, 160, 20):
        topic.produce_batch([{"payload": f"{number} {'x' * 1000}", "key": key(number)}
                             for number in range(start, start + 20)]).expect(202)


def await_files(node, topic, suffix):
    folder = node.data_dir / "topics" / topic.created["id"]
    eventually(lambda: list(folder.glob(f"*.{suffix}")), f"a {suffix} of {topic.name}")


def queue(client, name):
    """Leaves messages of every form, in every state but leased. Returns the topic."""
    dead = new_topic(client, f"{name}-dead")
    jobs = new_topic(client, name, ordered=True, retry=RETRY, dedup_window_ms=24 * HOUR_MS,
                     dead_letter={"topic": dead.name, "max_deliveries": 3})
    jobs.put_group("picky", {"when": when("$key", "prefix", "a"), "retry": RETRY,
                             "visibility_timeout_ms": HOUR_MS,
                             "dead_letter": {"topic": dead.name}}).expect(201)
    jobs.put_group("paused").expect(201)
    client.post(f"{jobs.path}/pause", group="paused").expect(200)
    jobs.produce_batch([
        {"payload": "fails", "key": "a"}, {"payload": "is acked"}, {"payload": "dies"},
        {"payload": "is redriven"}, {"payload": "is blocked", "key": "a"},
        {"payload": "has an id", "id": "once", "headers": {"trace": "é"}},
        {"payload": "/wA=", "payload_encoding": "base64", "key": "/g==", "key_encoding": "base64"},
        {"payload": "is scheduled", "delay_ms": YEAR_MS}]).expect(202)
    failed, acked, *buried = jobs.take_many(4)
    jobs.nack(failed, reason="not now").expect(204)
    for message in buried:
        jobs.ack(message, dead="true", reason="poison").expect(204)
    eventually(lambda: len(dead.unacked()) == 2, "the dead letters")
    dead.mend(1, "redrive").expect(204)
    jobs.seek({"partition": 0, "offset": 2}, group="paused").expect(200)
    jobs.ack(acked, sync="true").expect(204)
    return jobs


def links(client):
    orders = new_topic(client, "orders", partitions=2, subjects=["orders.>"],
                       schema={"required": ["n"], "properties": {"n": {"type": "integer"}}})
    orders.patch({"schema": {"required": ["n"], "properties": {"n": True}}}).expect(200)
    new_topic(client, "child", parent=orders.name, partitions=2)
    new_topic(client, "late-child", parent=orders.name, fanout_delay_ms=YEAR_MS)
    ones, rest = new_topic(client, "ones"), new_topic(client, "rest")
    strict = new_topic(client, "strict", schema={"type": "string"})
    for name, rules in {
        "sorting": {"mode": "conditional", "field": "n", "fallback": "rest",
                    "validate": {"schema": {"type": "object"}, "invalid": "rest"},
                    "ports": {"ones": to(ones, match=[1]), "rest": to(rest, carry="signal")}},
        "blocked": {"mode": "clone", "ports": {"all": to(strict, when=when("n", ">", 1))}},
        "paused": {"mode": "round-robin", "ports": {"a": to(ones), "b": to(rest, delay_ms=1)}},
    }.items():
        client.put(Route(orders, name).path, {"from": orders.name, **rules}).expect(201)
    client.post("/v1/routes/paused/pause").expect(200)
    client.put("/v1/mappings", {"mappings": {"new.*": "orders.$1"}}).expect(200)
    for number in range(4):
        client.post(f"/v1/publish/new.{number}", {"n": number}).expect(202)
    Route(orders, "sorting").settled()


def remote_child(site):
    """The node is its own target."""
    site.add_copier()
    parent, target = new_topic(site, "exported"), new_topic(site, "imported")
    stub = site.attach(parent, site.add_remote(site, name="itself"), child="export", lanes=2,
                       remote_topic=target.name).expect(201).json()
    link = Link(site, parent, stub)
    parent.put("is sent")
    link.await_sent()
    link.post("pause", {"reason": "for good"}).expect(200)
    parent.put("is not sent")


def access(node):
    """Returns a token."""
    client = node.client()
    client.put("/v1/namespaces/team", {
        "team": "A team", "name_pattern": "team.*", "max_topics": 9, "max_partitions": 99,
        "max_bytes": 1 << 30, "min_retention_ms": HOUR_MS, "quota": QUOTA,
        "defaults": {"visibility_timeout_ms": 7000}}).expect(201)
    user = new_user(node, allow("create", "team.*"), allow("consume", "*"), deny("consume", "rest"),
                    name=USER, password=PASSWORD)
    client.put(f"{user.path}/quota", QUOTA).expect(200)
    user.client().create_topic(
        "team.tuned", partitions=2, retention_ms=WEEK_MS, retention_bytes=1 << 28,
        when_full="refuse", cleanup="acked", segment_bytes=1 << 20, read_only=True, acks="leader",
        max_in_flight_per_partition=7, max_acked_ahead_per_partition=8, max_message_bytes=900)
    user.new_token(name="revoked").revoke()
    new_user(node, name="deleted").delete()
    client.create_topic("deleted").delete().expect(204)
    return user.new_token(name="narrow", ttl_ms=YEAR_MS, grants=[allow("consume", "jobs")]).secret


def packs(node):
    client = node.client()
    compressed = new_topic(client, "compressed", segment_bytes=SEGMENT)
    fill_segments(compressed)
    eventually(lambda: len(list(node.data_dir.glob(PACKS))) == 2, "both segments to be packs")
    node.args = []
    node.restart()
    plain = new_topic(client, "plain", segment_bytes=SEGMENT)
    fill_segments(plain)
    await_files(node, plain, "index")
    compacted = new_topic(client, "compacted", segment_bytes=SEGMENT, cleanup="compact")
    client.delete(f"{compacted.path}/keys/deleted").expect(202)
    fill_segments(compacted, key=lambda number: f"k{number % 50}")
    await_files(node, compacted, "pack")


def encrypted(client):
    """The erase makes a snapshot of the metadata."""
    topic = new_topic(client, "encrypted", encrypted=True)
    for key in "kept", "erased":
        topic.produce(f"is {key}", {"X-Leat-Header-Sealed": "too"}, key=key).expect(202)
    erase(topic, "erased").expect(200)


def steady_snapshot(client):
    last = [None]

    def is_steady():
        time.sleep(1)
        last.append(snapshot.take(client))
        return last[-1] == last[-2]
    eventually(is_steady, "the copying and compacting to end")
    return last[-1]


def lone_node(scratch, output):
    authority = Authority(scratch)
    with Site(scratch / "site", authority, site_certificate(authority), env=KEYED) as site:
        [node] = site.allow_ports_of(site)
        node.data_dir, node.args = output / "node" / "data", ZSTD
        site.start()
        packs(node)
        token = access(node)
        links(node.client())
        remote_child(site)
        queue(node.client(), "jobs")
        encrypted(node.client())
        node.restart()
        tail = queue(node.client(), "tail")
        held = steady_snapshot(node.client())
        Backup(output / "backup").take(node, LEAT_CA_FILE=authority.cert_file)
        node.kill()
    # As after a power cut, which spares only what was synced: the journal has it all.
    for segment in node.data_dir.glob(SEGMENTS):
        if segment.parent.name == tail.created["id"]:
            segment.unlink()
    return {"token": token, "node": held}


class Aside(Loopback):
    """Nodes remember their peers' addresses, and will try them. No test listens on this host."""

    def place(self):
        _, port, wrapper = super().place()
        return "127.63.0.1", port, wrapper


def three_nodes(scratch, output):
    with Cluster(scratch / "cluster", network=Aside()) as cluster:
        for node in cluster:
            node.data_dir = output / "cluster" / node.id / "data"
            node.env["LEAT_RACK"] = f"rack-{node.id}"
        cluster.start()
        copied = new_topic(cluster, "replicated", partitions=3, replicas=3, min_in_sync=2)
        single = new_topic(cluster, "moved")
        waiting = new_topic(cluster, FORWARDED)
        await_in_sync(cluster, copied, 3)
        for epoch in range(2):
            for partition in range(3):
                copied.put(f"of epoch {epoch}", partition=partition)
            copied.ack(copied.take(), sync="true").expect(204)
            single.put(f"before move {epoch}")
            cluster.move(single, 0, cluster.others(*cluster.owners(single))[0])
            cluster.move(copied, 0, cluster.others(cluster.owners(copied)[0])[0])
        # Only an election among copies that have all restarted stores their tips.
        for node in cluster:
            node.kill()
        cluster.start()
        await_in_sync(cluster, copied, 3)
        held = steady_snapshot(copied.client)
        [owner] = cluster.owners(waiting)
        owner.kill()
        gateway = cluster.others(owner)[0].topic(waiting)
        eventually(lambda: gateway.stats()[0].get("owner_liveness"), "the owner to be missed")
        gateway.put("waits for its owner")
        for node in cluster.running:
            node.kill()
    return {"cluster": held}


def offloading_node(scratch, output):
    minio = Minio(scratch).start()
    try:
        bucket = minio.new_bucket()
        with closing(Server(scratch, {**bucket.env(), **OFFLOADER},
                            data_dir=output / "offloading" / "data")) as server:
            topic = new_topic(server.start().client(), "offloaded", segment_bytes=SEGMENT,
                              offload={"local_bytes": SEGMENT})
            put_numbers(topic, OFFLOADED_NUMBERS)
            await_stats(topic, lambda stats: stats["size_bytes"] <= SEGMENT, "the uploads")
        for name in bucket.sizes():
            path = output / "objects" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(bucket.read(name))
    finally:
        minio.stop()


def pack(folder, archive):
    for path in filter(Path.is_file, folder.rglob("*")):
        content = path.read_bytes()
        for private in f"{socket.gethostname()}:", str(folder.parent), str(BINARY.parent):
            assert private.encode() not in content, f"{path} holds {private}"
        subprocess.run(["fallocate", "--dig-holes", path], check=True)
    subprocess.run(["tar", "--create", "--xz", "--sparse", "--sort=name", "--owner=0", "--group=0",
                    "--numeric-owner", "--file", archive, "--directory", folder, "."], check=True)


def main():
    version = subprocess.check_output([BINARY, "version"], text=True).split()[1]
    archive = RELEASES / f"{version}.tar.xz"
    if archive.exists():
        sys.exit(f"{archive} exists. If that release is not out yet, remove it first.")
    with TemporaryDirectory() as name:
        scratch, output = Path(name), Path(name) / "release"
        offloading_node(scratch, output)
        facts = {**lone_node(scratch, output), **three_nodes(scratch, output), "time": time.time()}
        (output / "facts.json").write_text(json.dumps(facts))
        pack(output, archive)
    print(f"Wrote {archive}, of {archive.stat().st_size // 1024} KiB.")


if __name__ == "__main__":
    main()

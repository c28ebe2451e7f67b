"""Replicated topics, and an operator's view of their copies."""

import subprocess
from collections import Counter

from harness.files import SEGMENTS, files_holding
from harness.server import BINARY, clean_environment
from harness.waiting import PATIENCE_S, eventually


def replicated_topic(cluster, replicas=3, **fields):
    """Returns once every copy is in sync."""
    topic = cluster.create_topic(replicas=replicas, **fields)
    await_in_sync(cluster, topic, replicas)
    return topic


def stats(node, topic):
    return node.read(topic.path)["partition_stats"]


def health(node):
    return node.read("/v1/cluster/health")


def await_safe_to_stop(node, asked):
    done = subprocess.run([BINARY, "cluster", "wait", "--safe-to-stop", node.id, "--server",
                           asked.url, "--timeout", f"{PATIENCE_S:g}s"], capture_output=True,
                          env={**clean_environment(), "XDG_CONFIG_HOME": str(asked.folder)})
    assert done.returncode == 0, done.stderr


def await_in_sync(cluster, topic, count):
    """Waits until that many copies of each partition are in sync, all on nodes that run."""
    running = {node.id for node in cluster.running}

    def is_settled(entry):
        return len(entry["in_sync"]) == count and set(entry["in_sync"]) <= running
    cluster.await_all(lambda node: all(map(is_settled, stats(node, topic))),
                      f"{count} copies of {topic.name} in sync")
    cluster.await_reachable(topic)


def await_even_leadership(cluster, *topics):
    def is_even(node):
        led = Counter(leader for topic in topics for leader in node.owners(topic))
        counts = [led[member.id] for member in cluster.running]
        return max(counts) - min(counts) <= 1
    cluster.await_all(is_even, "each node to lead its share")


def await_new_epoch(node, topic, partition, old_leader, old_epoch):
    def has_changed():
        entry = stats(node, topic)[partition]
        return entry["leader_epoch"] > old_epoch and entry["owner_node"] != old_leader.id
    eventually(has_changed, f"a leader in place of {old_leader}")


def leave_a_tail_in_doubt(cluster, topic):
    """Kills the leader of one partition with two copies. Returns its successor, which cannot know
    whether the last message was committed."""
    [leader] = cluster.owners(topic)
    [entry] = topic.stats()
    [follower] = [cluster[name] for name in entry["replicas"] if name != leader.id]
    with follower.paused():
        leader.topic(topic).put("in doubt", acks="leader")
        leader.kill()
    await_new_epoch(follower, topic, 0, leader, entry["leader_epoch"])
    eventually(lambda: stats(follower, topic)[0].get("next_offset") == 1, "the successor's figures")
    return follower


def holders(cluster, marker):
    """The nodes that have it in a segment."""
    return [node for node in cluster if files_holding(node.data_dir, SEGMENTS, marker)]

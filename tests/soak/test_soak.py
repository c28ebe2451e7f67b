"""Three real nodes under load and faults, for SOAK_MINUTES. SOAK_SEED repeats the same faults."""

import os
import random
import time
from contextlib import closing

import pytest

import clients
from checker import check_acks, check_copies, check_leases, check_order, check_storage
from gauges import MIB, check_flat, thirds
from harness.cluster import QUICK, Cluster
from harness.cluster_network import private_network
from harness.replicas import replicated_topic
from harness.server import SECURED
from harness.waiting import eventually
from history import Outcome
from load import LEASE_S, Load
from nemesis import Nemesis

MINUTES = float(os.environ.get("SOAK_MINUTES") or 30)
SEED = int(os.environ.get("SOAK_SEED") or random.randrange(10**6))
# Before this, caches and the window of ids are still filling in the middle third.
FLAT_AFTER_MINUTES = 10
FINDINGS_SHOWN = 20
# By default the metadata's log fills for hours, and no node would catch up by a snapshot.
SHORT_LOG = {"LEAT_CLUSTER_RAFT_SNAPSHOT_THRESHOLD": 64, "LEAT_CLUSTER_RAFT_TRAILING_LOGS": 16,
             "LEAT_CLUSTER_RAFT_SNAPSHOT_INTERVAL": "5s"}


@pytest.fixture
def network():
    with private_network() as network:
        yield network


@pytest.fixture
def cluster(network, tmp_path):
    env = {**QUICK, **SECURED, **SHORT_LOG}
    with Cluster(tmp_path, env=env, network=network) as cluster:
        yield cluster.start()


def start_topics(cluster, load):
    """Gives the topics, each after those that feed it."""
    leases = {"visibility_timeout_ms": LEASE_S * 1000}
    trimmed = {**leases, "cleanup": "acked", "segment_bytes": MIB}
    events = replicated_topic(cluster, name="events", partitions=6, **trimmed)
    copies = replicated_topic(cluster, name="copies", parent="events", **trimmed)
    dead = replicated_topic(cluster, name="dead", **leases)
    jobs = replicated_topic(cluster, name="jobs", ordered=True, **trimmed,
                            dead_letter={"topic": "dead", "max_deliveries": 1000})
    single = cluster.create_topic("single", **trimmed)
    load.produce(events, clients.produce_once, threads=4)
    load.produce(jobs, clients.produce_until_accepted, threads=1)
    load.produce(single, clients.produce_once, threads=1)
    for topic, threads in [(events, 3), (copies, 2), (dead, 1), (single, 1)]:
        load.consume(topic, threads)
    load.consume(jobs, threads=3, buries=True)
    return events, copies, jobs, dead, single


def await_flow(load):
    counts = [(history, len(history.deliveries)) for history in load.histories.values()]
    eventually(lambda: load.assert_sound() or all(len(history.deliveries) > count
                                                  for history, count in counts),
               "every topic to deliver")


def await_rest(cluster, load, topics):
    load.stop_producers()
    cluster.await_dispatch()
    for topic in topics:
        topic = cluster.running[0].topic(topic)

        def is_done():
            load.assert_sound()
            children = topic.client.get(f"{topic.path}/children").expect(200).json()["children"]
            return not topic.lag()["unacked"] and not any(c["lag_messages"] for c in children)
        eventually(is_done, f"all of {topic.name} to be consumed and copied", patience_s=300)


def findings(load, outages):
    events, copies, jobs, dead = map(load.histories.get, ["events", "copies", "jobs", "dead"])
    checks = [(name, check_storage(load.histories[name])) for name in ["events", "jobs", "single"]]
    checks += [("copies", check_copies(copies, events.delivered())),
               ("dead", check_copies(dead, set(filter(clients.is_poison, jobs.delivered())))),
               ("jobs", check_order(jobs, clients.key_of))]
    for name, history in load.histories.items():
        checks += [(name, check_leases(history, outages)), (name, check_acks(history, outages))]
    if MINUTES >= FLAT_AFTER_MINUTES:
        checks += [(node, check_flat(samples)) for node, samples in load.samples.items()]
    return [f"{name}: {finding}" for name, check in checks for finding in check]


def report(load, nemesis):
    print("faults:", ", ".join(f"{count} {name}" for name, count in nemesis.counts.items()))
    for name, history in load.histories.items():
        in_doubt = sum(each.outcome is Outcome.UNKNOWN for each in history.produces)
        print(f"{name}: {len(history.delivered())} messages, {len(history.deliveries)} deliveries, "
              f"{in_doubt} produces in doubt")
    for node, samples in load.samples.items():
        print(f"{node}, by thirds:", *thirds(samples), sep="  ")


def test_the_promises_hold_and_nothing_leaks(cluster, network):
    print(f"\nSOAK_SEED={SEED}, {MINUTES:g} minutes")
    chance = random.Random(SEED)
    nemesis = Nemesis(cluster, network, random.Random(chance.random()))
    with closing(Load(cluster, chance)) as load:
        topics = start_topics(cluster, load)
        end = time.monotonic() + MINUTES * 60
        while time.monotonic() < end:
            nemesis.strike()
            await_flow(load)
        await_rest(cluster, load, topics)
    report(load, nemesis)
    found = findings(load, nemesis.outages)
    assert not found, "\n".join([f"{len(found)} findings:", *found[:FINDINGS_SHOWN]])

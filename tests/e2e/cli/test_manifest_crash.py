"""The example's manifest, through kill -9 under load."""

import http.client
import itertools
import time
from collections import Counter
from pathlib import Path

from harness.waiting import eventually

MANIFEST = Path(__file__).resolve().parents[3] / "examples" / "manifest" / "leat.toml"
SEVERITIES = ["critical", "fatal", "warning", "info", "odd", None, "info"]

# For each step: its source, and for each port the topic and the severities that belong there.
STEPS = {
    "copy": ("events", {"all": ("archive", SEVERITIES), "important": ("alerts", ["critical"])}),
    "triage": ("incidents", {"urgent": ("pages", ["critical", "fatal"]),
                             "routine": ("tickets", ["warning", "info"]),
                             "unknown": ("quarantine", ["odd", None])}),
}


def produce_until_cut_off(topic, size, numbers, accepted):
    try:
        while True:
            batch = [{"n": n, "severity": SEVERITIES[n % len(SEVERITIES)]}
                     for n in itertools.islice(numbers, size)]
            topic.put_batch(batch)
            accepted.extend(payload["n"] for payload in batch)
    except (ConnectionError, http.client.HTTPException):
        pass


def load_and_kill(server, background, numbers, accepted, load_s):
    targets = {source: len(told) + 200 for source, told in accepted.items()}
    producers = [background.submit(produce_until_cut_off, server.client().topic(source), size,
                                   numbers, told)
                 for source, told in accepted.items() for size in (1, 50)]
    try:
        eventually(lambda: all(len(accepted[s]) > targets[s] for s in targets), "some 202s")
        time.sleep(load_s)
    finally:
        server.kill()
    for producer in producers:
        producer.result()


def accounts_when_caught_up(client, name):
    accounts = client.get(f"/v1/routes/{name}").expect(200).json()["accounts"]
    assert accounts["unexplained"] == 0, accounts
    return all(port["lag_messages"] == 0 for port in accounts["ports"].values()) and accounts


def contents(client, name):
    return Counter((message["payload"]["n"], message["payload"]["severity"])
                   for message in client.topic(name).drain())


def test_the_accounts_balance_with_no_loss_and_no_duplicate(own_server, offline, background):
    offline("apply", MANIFEST, "--server", own_server.url).ok()
    numbers = itertools.count()
    accepted = {source: [] for source, _ in STEPS.values()}
    for load_s in (0, 0.02, 0.05, 0.1, 0.2):
        load_and_kill(own_server, background, numbers, accepted, load_s)
        own_server.start()

    client = own_server.client()
    for name, (source, ports) in STEPS.items():
        accounts = eventually(lambda: accounts_when_caught_up(client, name), f"{name} to catch up")
        stored = contents(client, source)
        assert set(stored.values()) == {1} and {n for n, _ in stored} >= set(accepted[source])
        assert accounts["input"] == len(stored)
        for port, (topic, severities) in ports.items():
            due = Counter(message for message in stored if message[1] in severities)
            assert contents(client, topic) == due
            counts = accounts["ports"][port]
            assert counts["sent"] == len(due)
            assert counts["filtered"] + counts["elsewhere"] == len(stored) - len(due)
    assert offline("apply", MANIFEST, "--server", own_server.url).ok().lines == ["no changes"]

"""examples/webhooks, judged by its receiver's log: on one node, and through a failover."""

import os
import signal
import subprocess
from collections import defaultdict, namedtuple
from contextlib import contextmanager, suppress

from harness.cluster import QUICK, Cluster
from harness.examples import EXAMPLES, example_environment
from harness.scratch import scratch_folders
from harness.server import assert_no_sanitizer_report
from harness.waiting import PATIENCE_S, eventually

CUSTOMERS = [f"c{number:02}" for number in range(1, 51)]
POISON = {("c07", 3), ("c32", 3)}
BUSY = {(customer, 2) for customer in CUSTOMERS if customer.endswith("3")}
RETRY_MS = 100

Request = namedtuple("Request", "time_ms customer number attempt status")


def requests(folder):
    lines = (folder / "log").read_text().split("\n")[:-1]
    return [Request(int(time_ms), customer, *map(int, numbers))
            for time_ms, customer, *numbers in map(str.split, lines)]


@contextmanager
def example(folder, url, replicas):
    (folder / "log").touch()
    env = {**example_environment(folder, url), "WEBHOOK_LOG": str(folder / "log"),
           "REPLICAS": str(replicas)}
    with (folder / "output").open("w") as output:
        process = subprocess.Popen([EXAMPLES / "webhooks" / "run.sh"], env=env, cwd=folder,
                                   stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                   start_new_session=True)
    try:
        yield
        assert process.wait(4 * PATIENCE_S) == 0
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        print((folder / "output").read_text())
    assert_no_sanitizer_report((folder / "output").read_text())


def check(folder, client, slack):
    """`slack` is how many of an event's attempts a failover may have lost, or not counted."""
    log = requests(folder)
    by_event = defaultdict(list)
    for request in log:
        by_event[request.customer, request.number].append(request)
    assert sorted(by_event) == [(c, number) for c in CUSTOMERS for number in range(1, 7)]

    for event, (*failures, success) in by_event.items():
        assert success.status == 204
        if event in POISON:
            assert {failure.status for failure in failures} == {422}
            assert abs(len(failures) - 5) <= slack and success.attempt == 1
        else:
            assert [failure.status for failure in failures] == ([503] * 2 if event in BUSY else [])
        tries = failures if event in POISON else [*failures, success]
        early = [later for first, later in zip(tries, tries[1:])
                 if later.time_ms - first.time_ms < (RETRY_MS << first.attempt - 1) - 1]
        assert len(early) <= slack, tries

    # Failed requests count too: nothing overtakes an event that is being retried.
    redriven = [by_event[event][-1] for event in POISON]
    assert set(log[-2:]) == set(redriven)
    for customer in CUSTOMERS:
        numbers = [request.number for request in log[:-2] if request.customer == customer]
        assert numbers == sorted(numbers), customer

    assert "200 were duplicates" in (folder / "output").read_text()
    assert client.topic("webhooks").stored() == 300 + len(POISON)
    dead = client.topic("webhooks-dead")
    assert dead.stored() == len(POISON)
    for offset in range(len(POISON)):
        headers = dead.replay(offset).expect(200).json()["headers"]
        assert headers["leat-dead-deliveries"] == "5"
        assert slack or "422" in headers["leat-dead-reason"]


def test_on_one_node(own_server, tmp_path):
    with example(tmp_path, own_server.url, replicas=1):
        pass
    check(tmp_path, own_server.client(), slack=0)


def test_while_a_leader_is_killed(request, tmp_path_factory, tmp_path):
    with scratch_folders(request, tmp_path_factory, "cluster") as folder:
        with Cluster(folder(), env=QUICK) as cluster:
            victim, witness = cluster.start()["n1"], cluster["n2"]
            try:
                with example(tmp_path, victim.url, replicas=3):
                    eventually(lambda: len(requests(tmp_path)) >= 60, "the first deliveries")
                    assert victim.id in witness.owners(witness.client().topic("webhooks"))
                    victim.kill()
                    assert len(requests(tmp_path)) < 300
                check(tmp_path, witness.client(), slack=1)
            finally:
                cluster.print_logs()
            cluster.assert_sound()

"""A target that refuses, hangs or talks nonsense holds up its link, and nothing else."""

import json
import threading

from harness.client import fresh_name
from harness.waiting import PATIENCE_S, eventually
from remotes.contract_target import OWN_WORDS, refusal


def numbers(mock):
    return [int(payload) for payload in mock.payloads()]


def assert_held_up(link, mock, cases):
    for number, (fault, state) in enumerate(cases):
        mock.faults = {"batch": fault}
        link.parent.put(str(number))
        link.await_status(state=state, lag_messages=1)
        assert link.metric("fanout_remote_state", state=state, partition=0) == 1
        [node] = link.site.node.read(f"/v1/remotes/{link.remote}")["nodes"]
        assert node["last_error"] == state
        mock.faults = {}
        link.retry_now()
        link.await_sent()
    assert numbers(mock) == list(range(len(cases)))
    assert OWN_WORDS not in link.site.node.log()


def test_each_refusal_has_its_state(east, mock):
    assert_held_up(east.link(east.create_topic(), mock), mock, [
        (refusal(401), "auth_failed"), (refusal(403), "forbidden"),
        (refusal(404), "target_missing"), ((404, b"404 page not found"), "no_batch_produce"),
        (refusal(308, Location=mock.url), "redirect_refused"), (refusal(409), "rejected_record"),
        (refusal(413), "record_too_large"), (refusal(429, Retry_After=60), "throttled")])


def test_only_a_202_counts_as_stored(east, mock):
    faults = [refusal(503), (200, {"accepted": 1}), b"", b"\x00\xff" * 999, (500, b"x" * 3_000_000),
              b"HTTP/1.1 100 Continue\r\n\r\n", b"HTTP/1.1 500 \r\n" + b"X: y\r\n" * 20_000]
    assert_held_up(east.link(east.create_topic(), mock), mock,
                   [(fault, "unavailable") for fault in faults])


def test_an_outage_ends_by_itself(east, mock):
    parent = east.create_topic()
    link = east.link(parent, mock, lanes=4)
    eventually(lambda: link.status()["target_verified_at"], "the first check")
    mock.hangs_up, mock.faults = True, {"batch": b""}
    parent.put_batch(range(4))
    link.await_status(state="unavailable")
    eventually(lambda: link.metric("fanout_remote_lag_seconds") > 0.3, "the lag to grow")
    assert 0 < link.metric("fanout_remote_retention_headroom_seconds") < 7 * 24 * 3600
    mock.hangs_up, mock.faults = False, {}
    link.await_sent()
    assert sorted(numbers(mock)) == [0, 1, 2, 3]
    assert east.node.log().count("a remote child is held up") == 1


def test_what_retention_takes_during_an_outage_is_counted(east, mock):
    mock.faults = {"batch": refusal(500)}
    parent = east.create_topic(retention_bytes=1 << 20)
    link = east.link(parent, mock)
    for _ in range(20):
        parent.put_batch(["x" * 1000] * 100)
    eventually(lambda: parent.stats()[0]["oldest_offset"], "retention")
    mock.faults = {}
    link.await_sent()
    assert 0 < link.metric("fanout_child_dropped_messages") == 2000 - len(mock.stored)


def test_a_deleted_remote_lingers_until_its_requests_end(east, mock):
    released = threading.Event()
    mock.faults = {"batch": lambda _: released.wait(PATIENCE_S) and refusal(500)}
    link = east.link(east.create_topic(), mock, {"max_in_flight": 1}, lanes=3)
    link.parent.put_batch(range(9))
    eventually(lambda: "batch" in mock.steps, "a request")
    east.client().delete(f"/v1/remotes/{link.remote}", force="true").expect(204)
    assert east.node.read("/v1/remotes")["lingering"] == [{"name": link.remote, "node": "n1"}]
    link.parent.delete(force="true").expect(204)
    eventually(lambda: not east.node.read("/v1/remotes")["lingering"], "the request to end")
    released.set()
    assert mock.steps.count("batch") == 1


def test_a_hanging_target_holds_up_no_produce_no_other_link_and_no_stop(east, west, mock):
    parent = east.create_topic(partitions=4)
    copy = west.create_topic(parent.name)
    hung = east.link(parent, mock, {"max_in_flight": 3, "request_timeout_ms": 120_000}, lanes=4)
    sound = east.link(parent, west)
    released = threading.Event()
    mock.faults = {"batch": lambda _: released.wait(2 * PATIENCE_S) and refusal(500)}
    for start in range(0, 400, 100):
        parent.put_batch(range(start, start + 100))
    sound.await_sent()
    eventually(lambda: mock.steps.count("batch") >= 3, "the requests")
    assert (copy.stored(), hung.status()["lag_messages"]) == (400, 400)
    assert mock.steps.count("batch") == 3

    mock.faults = {}
    east.node.restart()
    released.set()
    hung.await_sent()
    assert sorted(numbers(mock)) == list(range(400))


def test_a_refused_record_is_found_and_may_be_skipped(east, mock):
    def refuse_some(body):
        has_one = any(m["payload"] in (17, 18) for m in json.loads(body)["messages"])
        return refusal(400) if has_one else None
    mock.faults = {"batch": refuse_some}
    parent = east.create_topic()
    link = east.link(parent, mock)
    parent.put_batch(range(50))
    for offset in 17, 18:
        link.await_status(state="rejected_record", lag_messages=50 - offset,
                          blocked_at={"partition": 0, "offset": offset, "state": "rejected_record"})
        link.post("skip", {"partition": 0}).expect(400)
        link.post("skip", {"partition": 0, "offset": offset + 1}).expect(409)
        stub = link.post("skip", {"partition": 0, "offset": offset}).expect(200).json()
    assert stub["remote"]["skip"] == {"0": [17, 18]}
    assert link.await_sent()["blocked_at"] is None
    assert link.metric("fanout_child_dropped_messages") == 2
    assert link.metric("fanout_committed_total") == 48
    assert numbers(mock) == [n for n in range(50) if n not in (17, 18)]


def test_requests_stay_within_the_contracts_sizes(new_site, mock):
    east = new_site(env={"LEAT_REMOTES_MAX_HELD_BYTES": 0}).allow_ports_of(mock).start()
    parent = east.create_topic(partitions=2)
    for _ in range(3):
        parent.put_batch(range(1000), partition=0)
    parent.put(*[b"\xff" * 300_000] * 7, partition=1)
    east.link(parent, mock, {"compression": "zstd"}, **{"from": "earliest"}).await_sent()
    assert len(mock.stored) == 3007 and max(mock.body_sizes) <= 960 * 1024


def test_a_replaced_target_gets_nothing_until_it_is_accepted(east, west):
    parent = east.create_topic()
    copy = west.create_topic(parent.name)
    link = east.link(parent, west)
    link.await_sent()
    copy.delete().expect(204)
    parent.put("1")
    link.await_status(state="target_missing")
    copy = west.create_topic(parent.name)
    east.node.restart()
    link.await_status(state="target_replaced")
    assert link.post("resume").expect(409).json()["class"] == "target_replaced"
    assert copy.stored() == 0

    east.node.restart()
    stub = link.post("resume", {"accept_target": True}).expect(200).json()
    assert stub["remote"]["target_id"] == copy.created["id"]
    link.await_sent()
    assert copy.stored() == 1


def test_a_contract_target_that_copies_onward_is_left_alone(east, mock):
    parent = east.create_topic()
    link = east.link(parent, mock, remote_topic=fresh_name())
    mock.faults = {"children": (200, {"children": [{"remote": {}}]})}
    link.retry_now()
    parent.put("1")
    link.await_status(state="target_has_remote_children", lag_messages=1)
    assert mock.stored == []

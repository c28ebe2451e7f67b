"""A remote child's stub, its listing, and the rules for attaching, pausing and deleting it."""

from harness.client import fresh_name
from harness.sites import WEEK_MS, Link
from harness.users import allow, new_user
from remotes.contract_target import refusal

DAY_MS = WEEK_MS // 7


def test_a_stub_holds_nothing_and_cannot_be_changed(east, mock):
    parent = east.create_topic(partitions=2)
    link = east.link(parent, mock, lanes=2)
    described = {"name": link.remote, "topic": parent.name, "target_id": "first-id",
                 "from": "attach", "lanes": 2}
    assert link.stub.items() >= {
        "partitions": 0, "role": "child", "parent": parent.name, "attach_offsets": [0, 0],
        "remote": {**described, "created_by": "admin"}}.items()
    client, stub = east.client(), east.client().topic(link.name)
    assert not link.stub.get("owner") and stub.stats() == []
    reader = new_user(east.node, allow("describe", "*")).client()
    assert reader.get(stub.path).json()["remote"] == described
    assert reader.get(f"{parent.path}/children").json()["children"][0]["remote"] == described

    words = f'remote child "{link.name}" lives on remote {link.remote}; consume it there'
    for answer in (stub.produce("1"), stub.produce_batch([{"payload": 1}]), stub.consume(),
                   stub.ack("0:0:1"), stub.patch({"retention_ms": WEEK_MS}), stub.put_group("g"),
                   stub.seek({"to": "earliest"})):
        answer.expect(409, words)
    other = east.create_topic()
    client.post(f"{stub.path}/children", {"child": other.name}).expect(409)
    client.post(f"{other.path}/children", {"child": stub.name}).expect(409)
    client.post("/v1/topics", {"name": "grandchild", "parent": stub.name}).expect(409)
    client.delete(f"{other.path}/children/{stub.name}").expect(404)
    parent.patch({"retention_ms": DAY_MS - 1}).expect(409)

    parent.patch({"partitions": 3, "schema": {"type": "number"}}).expect(200)
    parent.put("1", partition=2)
    link.await_sent()
    east.node.crash_and_restart()
    assert stub.get().json()["partitions"] == 0
    assert mock.payloads() == [b"1"]


def test_an_attach_is_refused_for_its_cause(east, mock):
    parent = east.create_topic()
    link = east.link(parent, mock)
    for fields in ({"lanes": 0}, {"lanes": 9}, {"from": "now"}, {"remote_topic": "a/b"},
                   {"delay_ms": -1}, {"child": ""}):
        east.attach(parent, link.remote, **fields).expect(400)
    east.attach(parent, "absent").expect(400, "...unknown remote...")
    east.attach(parent, None, lanes=2).expect(400, "...need a remote")
    east.attach(parent, link.remote, remote_topic="x", child=link.name).expect(409)
    east.attach(parent, link.remote).expect(409, "target already linked...")
    east.attach(parent, east.add_remote(mock)).expect(409, "target already linked...")
    east.attach(east.create_topic(retention_ms=DAY_MS - 1), link.remote).expect(409, "...24h...")


def test_a_parent_has_sixteen_remote_children(east, mock):
    parent = east.create_topic()
    remotes = [east.add_remote(mock) for _ in range(9)]
    for count in range(17):
        if count == len(remotes):
            east.node.restart()
        answer = east.attach(parent, remotes[count % 9], remote_topic=fresh_name())
        answer.expect(201 if count < 16 else 409)


def test_the_listing_follows_a_pause_and_a_resume(east, mock):
    parent = east.create_topic(partitions=2)
    link = east.link(parent, mock)
    parent.put("1", partition=1)
    sent = link.await_sent()
    assert sent.items() >= {"paused": False, "lag_seconds": 0, "blocked_at": None,
                            "retention_headroom_seconds": WEEK_MS // 1000, "unverified": False,
                            "target_protocol": "contract"}.items()
    assert sent["last_success_at"] and sent["target_verified_at"] and "partitions" not in sent

    for reason in "a" * 257, "a\nb", "a\u009bb":
        link.post("pause", {"reason": reason}).expect(400)
    east.client().post(f"{parent.path}/children/absent/pause").expect(404)
    paused = link.post("pause", {"reason": "upgrade"}).expect(200).json()["remote"]
    assert paused.items() >= {"paused": True, "pause_reason": "upgrade",
                              "paused_by": "admin"}.items() and paused["paused_at_ms"]
    east.node.restart()
    parent.put("2", partition=1)
    link.await_status(state="paused", paused=True, lag_messages=1)
    assert link.status(partitions="true")["partitions"][1].items() >= {
        "partition": 1, "node": "n1", "start_offset": 0, "next_offset": 1, "high_watermark": 2,
        "ack_frontier": 0, "state": "paused", "blocked_at": None}.items()
    assert link.metric("fanout_remote_state", state="paused") == 2
    assert mock.payloads() == [b"1"]

    assert link.post("resume").expect(200).json()["remote"] == link.stub["remote"]
    link.await_sent()
    assert mock.payloads() == [b"1", b"2"]
    assert [(e["target"], e["detail"]) for e in east.node.events()
            if e.get("event") == "remote_child.resume"] == [(parent.name, link.name)]


def test_a_node_takes_sixty_changes_of_remote_children_a_minute(east, mock):
    link = east.link(east.create_topic(), mock)
    for _ in range(59):
        link.post("pause").expect(200)
    assert int(link.post("pause").expect(429).headers["Retry-After"]) <= 60


def test_unsent_messages_are_abandoned_only_by_force(east, mock):
    mock.faults = {"batch": refusal(500)}
    client = east.client()
    for path_of in (lambda link: link.path, lambda link: link.parent.path,
                    lambda link: f"/v1/topics/{link.name}"):
        link = east.link(east.create_topic(), mock)
        link.parent.put("1")
        refused = client.delete(path_of(link)).expect(409).json()
        assert refused.items() >= {"lag_messages": 1, "lag_complete": True,
                                   "dispatch_backlog": {}}.items()
        client.delete(path_of(link)).expect(429)
        client.delete(path_of(link), force="true").expect(204)
        client.topic(link.name).get().expect(404)
        client.delete(f"/v1/remotes/{link.remote}").expect(204)


def test_the_parents_owner_may_detach(east, mock):
    owner = new_user(east.node, allow("create", "*")).client()
    link = east.link(owner.create_topic(retention_ms=WEEK_MS), mock)
    new_user(east.node, allow("consume", "*")).client().delete(link.path).expect(403)
    assert owner.delete(link.path).expect(204).headers["Cache-Control"] == "no-store"


def test_a_child_outlasts_its_remote(east, mock):
    parent = east.create_topic()
    link = Link(east, parent, east.attach(parent, east.add_remote(mock, name="far")).json())
    client = east.client()
    assert client.delete("/v1/remotes/far").expect(409).json()["links"] == [
        f"{parent.name}/{link.name}"]
    client.delete("/v1/remotes/far", force="true").expect(204)
    parent.put("1")
    link.await_status(state="remote_missing", lag_messages=1)
    assert link.post("resume").expect(412).json()["class"] == "remote_missing"

    east.add_remote(mock, name="far")
    link.await_sent()
    assert mock.payloads() == [b"1"]

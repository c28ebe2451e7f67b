"""What the `cluster` commands send, and how they show states that are hard to bring about."""

import json

import pytest

MEMBER = {"id": "n1", "addr": "a:1", "status": "alive", "draining": False, "owned_partitions": 5,
          "outbound_moves": 1, "voter": True, "leader": True, "heartbeat_age_seconds": 3,
          "rack": "r", "followed_partitions": 7}
MOVE = {"topic": "jobs", "partition": 2, "from": "n1", "to": "n4", "from_status": "alive",
        "to_status": "dead", "blocked": "target_dead"}
HEALTH = {"leaderless": 1, "under_replicated": 2, "below_min_in_sync": 3, "safe_to_stop": []}
REASONS = [{"code": "below_min_voters", "message": "two would remain"},
           {"code": "no_receivers", "message": "nobody can take them"}]


def shown(scripted, answer, *words):
    """The lines on a terminal, with single spaces."""
    scripted.answers = [(200, answer)]
    with scripted.leat.in_terminal("cluster", *words) as terminal:
        assert terminal.wait() == 0
        return [" ".join(line.split()) for line in terminal.shown.splitlines()[:-1]]


@pytest.mark.parametrize("words, method, path", [
    ("members", "GET", "members"),
    ("members --detail", "GET", "members?detail=true"),
    ("members forget a/b", "POST", "members/a%2Fb/forget"),
    ("moves --detail", "GET", "moves?detail=true"),
    ("moves abort jobs 2 --target n4", "POST", "moves/jobs/2/abort?target=n4"),
    ("move jobs 2 --to n4", "POST", "moves"),
    ("health", "GET", "health"),
    ("version", "GET", "version"),
    ("version --set 2", "POST", "version"),
    ("promote jobs 2 --node n4 --accept-loss", "POST", "partitions/jobs/2/promote"),
    ("decommission n4 --dry-run", "POST", "members/n4/decommission?dry_run=true"),
])
def test_a_pipe_gets_the_answer_as_json(scripted, words, method, path):
    scripted.answers = [(200, {"said": 1})]
    assert scripted.leat("cluster", *words.split()).json() == {"said": 1}
    assert [request[:2] for request in scripted.requests] == [(method, f"/v1/cluster/{path}")]


def test_a_refused_decommission_lists_every_reason(scripted):
    scripted.answers = [(409, {"error": "it must stay", "reasons": REASONS})]
    assert scripted.leat("cluster", "decommission", "n1").fails("409").stderr.splitlines() == [
        "below_min_voters: two would remain", "no_receivers: nobody can take them",
        "leat: http 409: it must stay"]


def test_a_decommission_is_begun_and_cancelled(scripted):
    scripted.answers = [(204, None)] * 2
    assert scripted.leat("cluster", "decommission", "n1").ok().stdout == b""
    assert scripted.leat("cluster", "decommission", "n1", "--cancel").ok().stdout == b""
    assert [method for method, *_ in scripted.requests] == ["POST", "DELETE"]


def test_the_table_of_members(scripted):
    status = {"produce_in_flight": 2, "dispatch_backlog": 9,
              "quarantine": {"copies": 1, "bytes": 2048}}
    stuck = {**MEMBER, "id": "n2", "leader": False, "draining": True,
             "decommission_blocked": REASONS, "status_error": "timed out"}
    answer = {"members": [{**MEMBER, "node_status": status}, stuck]}
    assert shown(scripted, answer, "members", "--detail") == [
        "ID ADDRESS RACK STATUS ROLE PARTITIONS FOLLOWS LEAVING HEARD DETAIL",
        "n1 a:1 r alive leader 5 7 1 3s ago 2 produces in flight, 9 to dispatch, "
        "1 in quarantine (2.0KiB)",
        "n2 a:1 r alive, draining, blocked: below_min_voters no_receivers voter 5 7 1 3s ago "
        "timed out"]
    assert json.loads("".join(shown(scripted, answer, "members", "--json"))) == answer


def test_the_table_of_moves(scripted):
    assert shown(scripted, {"moves": []}, "moves") == ["no moves"]
    assert shown(scripted, {"moves": [MOVE]}, "moves") == [
        "TOPIC PARTITION FROM TO BLOCKED", "jobs 2 n1 n4 (dead) target_dead"]
    worker = {"phase": "copying", "copied_bytes": 1024, "attempts": 2, "last_error": "reset"}
    assert shown(scripted, {"moves": [{**MOVE, "worker": worker}]}, "moves", "--detail")[1] == (
        "jobs 2 n1 n4 (dead) target_dead copying, 1.0KiB copied, attempt 2, last error: reset")
    copy = {**MOVE, "worker": {"phase": "handing_over"}}
    assert shown(scripted, {"moves": [copy]}, "moves", "--detail")[1].endswith("dead handing_over")


def test_the_tables_of_health_and_version(scripted):
    assert shown(scripted, {**HEALTH, "safe_to_stop": ["n1", "n3"]}, "health") == [
        "LEADERLESS UNDER-REPLICATED BELOW-MIN-IN-SYNC SAFE-TO-STOP", "1 2 3 n1 n3"]
    assert shown(scripted, {"version": 1, "members": [{"id": "n1", "max_version": 2}]},
                 "version") == ["the cluster is at version 1", "ID MAX-VERSION", "n1 2"]


def test_a_promotion_is_not_sent_without_consent(scripted):
    scripted.leat("cluster", "promote", "jobs", "2", "--node", "n1").fails("--accept-loss")
    scripted.leat("cluster", "promote", "jobs", "2", "--accept-loss").fails("--node")
    assert scripted.requests == []


def test_a_wait_rides_out_errors_but_not_a_refusal(scripted):
    scripted.nodes = [scripted.url]
    members = 200, {"members": [MEMBER]}
    scripted.answers = [(503, {"error": "starting"}), members, (None, None), (None, None),
                        (200, {**HEALTH, "safe_to_stop": ["n11"]}),
                        (200, {**HEALTH, "safe_to_stop": ["n1"]})]
    wait = "cluster", "wait", "--safe-to-stop", "n1"
    assert scripted.leat(*wait).ok().lines == ["n1 is safe to stop"]
    assert scripted.answers == []
    scripted.answers = [members, (403, {"error": "admin privileges required"})]
    scripted.leat(*wait).fails("http 403")

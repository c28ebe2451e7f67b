"""What the commands for remotes and remote children send, and what they make of the answers."""

import json

import pytest

from harness.certificates import Authority
from harness.scratch import scratch_folders
from harness.server import ADMIN_PASSWORD
from harness.sites import PASSWORD as COPIER_PASSWORD
from harness.sites import Site, site_certificate

PASSWORD = "a-password-of-24-bytes-or-more"
STDIN = f"{PASSWORD}\n".encode()
PEM = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
CHILDREN = "/v1/topics/p/children"
STUB = {"name": "c", "partitions": 0, "parent": "p", "remote": {"name": "west"}}


def test_add_sends_every_field(scripted):
    (scripted.leat.folder / "ca.pem").write_text(PEM)
    url = scripted.url.replace("http", "https")
    scripted.answers = [(201, {"name": "west"})]
    result = scripted.leat(
        "remote", "add", "west", "--url", url, "--username=copier", "--remote-password-stdin",
        "--ca-file=ca.pem", "--max-in-flight=4", "--request-timeout=5s", "--idle-conn-timeout=6s",
        "--conn-max-age=1m", "--check-interval=2m", "--compression=zstd", stdin=STDIN)
    assert result.json() == {"name": "west"} and result.stderr == ""
    assert scripted.calls() == [("POST", "/v1/remotes", {
        "name": "west", "url": url, "username": "copier", "password": PASSWORD, "ca_pem": PEM,
        "limits": {"max_in_flight": 4, "request_timeout_ms": 5000, "idle_conn_timeout_ms": 6000,
                   "conn_max_age_ms": 60000, "check_interval_ms": 120000, "compression": "zstd"}})]


@pytest.mark.parametrize("words, method, path, body", [
    ("remote set w --max-in-flight 2", "PATCH", "/v1/remotes/w", {"limits": {"max_in_flight": 2}}),
    ("remote set w --no-ca --remote-password-stdin", "PATCH", "/v1/remotes/w",
     {"ca_pem": "", "password": PASSWORD}),
    ("remotes ls", "GET", "/v1/remotes", None),
    ("remote ls --no-nodes", "GET", "/v1/remotes?nodes=false", None),
    ("remote test w --topic t", "POST", "/v1/remotes/w/test", {"topic": "t"}),
    ("remote test w --topic t --source p", "POST", "/v1/remotes/w/test",
     {"topic": "t", "source": "p"}),
    ("remote reencrypt", "POST", "/v1/cluster/reencrypt-remotes", {}),
    ("topic attach p c --remote w", "POST", CHILDREN, {"child": "c", "remote": "w"}),
    ("topic attach p c --remote w --remote-topic t --from earliest --lanes 2 --delay 1s --dry-run",
     "POST", CHILDREN, {"child": "c", "remote": "w", "remote_topic": "t", "from": "earliest",
                        "lanes": 2, "delay_ms": 1000, "dry_run": True}),
    ("topic children p --partitions", "GET", f"{CHILDREN}?partitions=true", None),
    ("topic pause p c", "POST", f"{CHILDREN}/c/pause", {}),
    ("topic pause p c --reason upgrade", "POST", f"{CHILDREN}/c/pause", {"reason": "upgrade"}),
    ("topic resume p c", "POST", f"{CHILDREN}/c/resume", {}),
    ("topic resume p c --accept-target", "POST", f"{CHILDREN}/c/resume", {"accept_target": True}),
    ("topic skip p c --partition 0 --offset 0", "POST", f"{CHILDREN}/c/skip",
     {"partition": 0, "offset": 0}),
])
def test_a_command_sends_its_request_and_prints_the_answer(scripted, words, method, path, body):
    scripted.answers = [(200, {"result": "pass"})]
    assert scripted.leat(*words.split(), stdin=STDIN).json() == {"result": "pass"}
    assert scripted.calls() == [(method, path, body)]


@pytest.mark.parametrize("words, path, lines", [
    ("remote rm w", "/v1/remotes/w", ["deleted w"]),
    ("remote rm w --force", "/v1/remotes/w?force=true", ["deleted w"]),
    ("topic detach p c --force", f"{CHILDREN}/c?force=true", []),
    ("topic rm p --force", "/v1/topics/p", ["deleted p"]),
])
def test_what_force_asks_of_the_server(scripted, words, path, lines):
    scripted.answers = [(204, None)]
    assert scripted.leat(*words.split()).ok().lines == lines
    assert scripted.calls() == [("DELETE", path, None)]


@pytest.mark.parametrize("words, cause", [
    ("remote add w --username u --remote-password-stdin", "add needs --url"),
    ("remote add w --url u --username u", "add needs --remote-password-stdin"),
    ("remote add w --remote-password x", "did you mean --remote-password-stdin?"),
    ("remote set w", "nothing to change"),
    ("remote set w --url u", "--url needs --remote-password-stdin"),
    ("remote set w --no-ca", "--no-ca needs --remote-password-stdin"),
    ("remote set w --no-ca --ca-file x", "not both"),
    ("remote set w --compression gzip", "want none or zstd"),
    ("remote set w --remote-password-stdin -u a --password-stdin", "cannot share stdin"),
    ("remote set w --remote-password-stdin --ca-file -", "cannot be stdin"),
    ("remote set w --remote-password-stdin --ca-file missing", "cannot open missing"),
    ("remote set w --remote-password-stdin --ca-file empty.pem", "holds no certificate"),
    ("remote set w --remote-password-stdin --ca-file key.pem", "holds a private key"),
    ("remote test w", "needs --topic"),
    ("topic attach p c --dry-run", "--dry-run needs --remote"),
    ("topic attach p c --remote=", "--remote needs a name"),
    ("topic attach p c --remote w --from latest", "want attach, unconsumed or earliest"),
    ("topic attach p c --remote w --lanes 9", "from 1 to 8"),
    ("topic skip p c --offset 1", "needs --partition and --offset"),
    ("topic wait p c", "exactly one of"),
    ("topic wait p c --lag-zero --source-drained", "exactly one of"),
    ("topic wait p c --lag-zero --interval 0", "above 0"),
])
def test_a_mistake_sends_nothing(scripted, words, cause):
    (scripted.leat.folder / "empty.pem").touch()
    (scripted.leat.folder / "key.pem").write_text(PEM + PEM.replace("CERTIFICATE", "PRIVATE KEY"))
    assert PASSWORD not in scripted.leat(*words.split(), stdin=STDIN).fails(cause).stderr
    assert scripted.calls() == []


def test_a_password_does_not_go_over_plain_http(scripted):
    # The scripted server's own address, in a spelling that the client does not take for loopback.
    url = f"http://[::ffff:127.0.0.1]:{scripted.server_port}"
    scripted.leat("remote", "set", "w", "--remote-password-stdin", "-s", url, stdin=STDIN,
                  env={"no_proxy": "*"}).fails("will not send a remote's password over plain http")
    assert scripted.calls() == []


def test_nor_does_it_go_on_to_a_node_with_plain_http(scripted, start_scripted):
    other = start_scripted()
    other.answers = [(200, {})]
    scripted.nodes = other.nodes = [scripted.url, f"http://[::ffff:127.0.0.1]:{other.server_port}"]
    scripted.leat("cluster", "nodes").ok()
    scripted.answers = [(503, {"error": "this node was removed from the cluster"})]
    scripted.leat("remote", "set", "w", "--remote-password-stdin", stdin=STDIN,
                  env={"no_proxy": "*"}).fails("removed from the cluster")
    assert other.calls() == []


@pytest.mark.parametrize("words, answer, status, notes", [
    ("remote ls", {"not_answering": ["n3"]}, 0, ['warning: member "n3" did not answer']),
    ("topic attach p c --remote w", {"warnings": ['"p" is short']}, 0, ['warning: "p" is short']),
    ("remote test w --topic t", {"result": "fail", "class": "auth_failed"}, 1,
     ["leat: remote test failed: auth_failed"]),
    ("remote reencrypt", {"failed": [{"name": "w", "reason": "unreadable"}]}, 1,
     ["w: unreadable", "leat: 1 remote(s) were not resealed"]),
])
def test_bad_news_in_a_success_is_told(scripted, words, answer, status, notes):
    scripted.answers = [(200, answer)]
    result = scripted.leat(*words.split())
    assert (result.status, json.loads(result.stdout)) == (status, answer)
    assert all(note in result.stderr for note in notes), result.stderr


@pytest.mark.parametrize("words, more, notes", [
    ("remote rm w", {"links": ["p/c"]}, ['links: ["p/c"]']),
    ("topic detach p c", {"lag_messages": 7, "dispatch_backlog": {"n1": 2}},
     ["lag_messages: 7", 'dispatch_backlog: {"n1":2}']),
    ("topic rm p -f", {"lag_complete": False}, ["lag_complete: false"]),
    ("topic resume p c", {"class": "forbidden", "checks": [
        {"node": "n1", "result": "pass"}, {"node": "n2", "result": "fail", "class": "forbidden"}]},
     ["check on n1: pass", "check on n2: fail, forbidden", 'class: "forbidden"']),
])
def test_a_refusal_is_shown_whole(scripted, words, more, notes):
    scripted.answers = [(409, {"error": "no", **more})]
    assert scripted.leat(*words.split()).fails("409").stderr.splitlines() == [
        *notes, "leat: http 409: no"]


def test_a_stub_is_listed_but_has_no_lag(scripted):
    scripted.answers = [(200, {"topics": [STUB]})] * 2
    assert scripted.leat("topic", "ls").ok().lines[1].endswith("child of p on remote west")
    assert scripted.leat("lag").ok().lines == ["no groups"]


def listing(**changes):
    child = {**STUB, "state": "running", "lag_messages": 0, "lag_complete": True,
             "source_drained": False, "blocked_at": None, **changes}
    return 200, {"children": [{"name": "other", "lag_messages": 0, "lag_complete": True}, child]}


def wait(scripted, answers, *flags, child="c"):
    scripted.answers = list(answers)
    return scripted.leat("topic", "wait", "p", child, "--interval=1ms", *flags)


def test_wait_rides_out_what_passes(scripted):
    answers = [listing(lag_messages=5, state="throttled"), (503, {"error": "busy"}),
               listing(lag_complete=False, state="unknown"),
               listing(lag_messages=1, state="unavailable"), listing()]
    assert wait(scripted, answers, "--lag-zero").ok().lines == ["c: reached (lag 0, state running)"]
    assert scripted.calls() == [("GET", CHILDREN, None)] * len(answers)


def test_wait_for_the_source_ignores_the_lag(scripted):
    answers = [listing(), listing(lag_messages=3, source_drained=True)]
    assert wait(scripted, answers, "--source-drained").ok().lines == [
        "c: reached (lag 3, state running)"]


def test_stability_starts_again_after_a_relapse(scripted):
    answers = [listing(), listing(lag_messages=1), listing(), listing()]
    wait(scripted, answers, "--lag-zero", "--stable=50ms", "--interval=60ms").ok()
    assert scripted.answers == []


def test_wait_times_out(scripted):
    wait(scripted, [listing(lag_messages=9)] * 50, "--lag-zero", "--timeout=20ms").fails(
        "c: timed out (lag 9, state running)")
    assert wait(scripted, [listing()] * 50, "--lag-zero", "--timeout=20ms", "--stable=1m").fails(
        "before it was stable").stdout == b""


@pytest.mark.parametrize("changes, words", [
    ({"state": "paused"}, "state paused"),
    ({"state": "rejected_record", "blocked_at": {"partition": 1, "offset": 40}},
     "state rejected_record, stuck at partition 1, offset 40"),
])
def test_a_stall_ends_the_wait_with_status_2(scripted, changes, words):
    result = wait(scripted, [listing(**changes)], "--lag-zero")
    assert (result.status, result.stderr) == (2, f"leat: c: stalled ({words})\n")


def test_wait_needs_a_remote_child(scripted):
    for child in ("other", "absent"):
        wait(scripted, [listing()], "--lag-zero", child=child).fails(f'no remote child "{child}"')
    assert wait(scripted, [(404, {"error": "topic not found"})], "--lag-zero").status == 1


def test_the_commands_drive_a_real_link(offline, tmp_path_factory, request):
    with scratch_folders(request, tmp_path_factory, "site") as folder:
        authority = Authority(folder())
        with Site(folder(), authority, site_certificate(authority)) as site:
            site.allow_ports_of(site).start().add_copier()
            offline.url = site.url
            offline.env = {"LEAT_USER": "admin", "LEAT_PASS": ADMIN_PASSWORD,
                           "LEAT_CA_FILE": authority.cert_file}
            drive_link(offline, site, authority)


def drive_link(leat, site, authority):
    """The site is its own remote."""
    parent, copy = site.create_topic("p"), site.create_topic("t", max_message_bytes=1024)
    for name in "tested", "w":
        leat("remote", "add", name, "--url", site.url, "--username=copier", "--ca-file",
             authority.cert_file, "--remote-password-stdin", stdin=COPIER_PASSWORD.encode()).ok()
    leat(*"remote test tested --topic p --source p".split()).fails("failed: target_is_source")
    changed = leat(*"remote set w --compression zstd --check-interval 2m".split()).json()
    assert changed["limits"].items() >= {"compression": "zstd", "check_interval_ms": 120000}.items()
    assert leat("remote", "reencrypt").json()["already_current"] == 2

    parent.put("1", "2" * 2000, "3")
    leat(*"topic attach p c --remote w --remote-topic t --from earliest".split()).ok()
    assert leat("remote", "ls").json()["remotes"][1]["links"] == ["p/c"]
    wait = "topic wait p c --lag-zero --interval 50ms".split()
    stalled = leat(*wait)
    assert stalled.status == 2
    assert "record_too_large, stuck at partition 0, offset 1" in stalled.stderr
    assert "record_too_large" in leat(*"topic children p --partitions".split()).ok().stdout.decode()
    leat(*"topic detach p c".split()).fails("unshipped records")
    leat(*"remote rm w".split()).fails("remote is in use")

    leat(*"topic skip p c --partition 0 --offset 1".split()).ok()
    assert leat(*"topic pause p c --reason x".split()).json()["remote"]["pause_reason"] == "x"
    assert leat(*wait).status == 2
    site.node.restart()  # Or the resume's check would come too soon after the attach's.
    leat(*"topic resume p c".split()).ok()
    assert leat(*wait).ok().lines == ["c: reached (lag 0, state running)"]
    assert [message["payload"] for message in copy.take_many(copy.stored())] == [1, 3]
    for words in "lag", "server report", "topic ls", "topic info c", "export", "topic detach p c":
        leat(*words.split()).ok()
    assert leat(*"remote rm w".split()).ok().lines == ["deleted w"]

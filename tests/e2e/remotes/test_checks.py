"""What is found out about a target before anything is sent to it."""

from harness.certificates import Authority
from remotes.contract_target import OWN_WORDS, refusal

PAGE = b"<html>" + OWN_WORDS.encode()


def assert_refused(east, parent, remote, status, word, **fields):
    answer = east.attach(parent, remote, **fields).expect(status)
    assert answer.json()["class"] == answer.json()["checks"][0]["class"] == word, answer
    assert answer.headers["Retry-After"] == ("2" if status in (429, 503) else None)
    assert OWN_WORDS not in answer.body.decode() + east.node.log()
    assert east.node.read(f"{parent.path}/children")["children"] == []


def assert_faults_refused(east, mock, cases):
    parent = east.create_topic()
    for step, fault, status, word in cases:
        mock.faults = {step: fault}
        assert_refused(east, parent, east.add_remote(mock), status, word)


def test_a_brokers_refusals_have_their_classes(east, mock):
    assert_faults_refused(east, mock, [
        ("anonymous", (200, {"name": "t"}), 409, "target_security_off"),
        ("topic", refusal(401), 409, "auth_failed"),
        ("topic", refusal(404), 409, "target_missing"),
        ("topic", refusal(429), 429, "throttled"),
        ("topic", (200, {"name": "t", "remote": {}}), 409, "target_is_stub"),
        ("children", (200, {"children": [{"remote": {}}]}), 409, "target_has_remote_children"),
        ("empty", refusal(403), 409, "forbidden"),
        ("empty", (404, b"404 page not found"), 409, "no_batch_produce"),
        ("users", (200, []), 409, "admin_credential"),
        ("users", refusal(500), 503, "unavailable"),
    ])


def test_what_is_no_broker_is_refused(east, mock):
    assert_faults_refused(east, mock, [
        ("anonymous", (200, PAGE), 502, "edge"),
        ("anonymous", (403, PAGE), 502, "edge"),
        ("topic", (200, PAGE), 502, "edge"),
        ("topic", (200, b"[" * 3_000_000), 502, "edge"),
        ("children", (200, b""), 502, "edge"),
        ("empty", (202, {}), 502, "edge"),
        ("topic", refusal(307, Location=f"{mock.url}/v1/users"), 502, "redirect_refused"),
        ("topic", PAGE, 503, "unavailable"),
        ("topic", b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{", 503, "unavailable"),
    ])
    assert "users" not in mock.steps


def test_the_certificate_is_always_verified(east, mock, authority, tmp_path):
    parent = east.create_topic()
    east.link(east.create_topic(), mock)  # Its connection must not serve the others.
    for ca_pem in None, Authority(tmp_path).cert_file.read_text():
        assert_refused(east, parent, east.add_remote(mock, ca_pem=ca_pem), 409, "tls_failed")
    for wrong in authority.for_server(valid_s=(-99, -9)), authority.for_client("no-host"):
        mock.tls.load_cert_chain(wrong.cert_file, wrong.key_file)
        assert_refused(east, parent, east.add_remote(mock), 409, "tls_failed")
    mock.hangs_up = True
    assert_refused(east, parent, east.add_remote(mock), 503, "unavailable")


def test_a_leat_that_does_not_fit_is_refused(new_site, west):
    east = new_site()
    east.allow_ports_of(east, west).start().add_copier()
    parent = east.create_topic(schema={"type": "object"})
    typed = west.create_topic(schema={"type": "string"})
    delayed = west.create_topic(parent=west.create_topic().name, fanout_delay_ms=1000)
    stub = east.link(east.create_topic(), west, remote_topic=west.create_topic().name)
    for target, topic, word in [
        (west, typed, "schema_mismatch"), (west, delayed, "target_is_delay_child"),
        (west, parent, "target_missing"), (east, parent, "target_is_source"),
        (east, stub, "target_is_stub"),
    ]:
        assert_refused(east, parent, east.add_remote(target), 409, word, remote_topic=topic.name)
    wrong = east.add_remote(west, password="not-the-password-of-the-copier")
    assert_refused(east, parent, wrong, 409, "auth_failed")
    same = west.create_topic(schema={"type": "object"})
    east.link(parent, west, remote_topic=same.name)


def test_a_dry_run_reports_and_changes_nothing(east, west, mock):
    parent = east.create_topic(partitions=2, retention_ms=48 * 3600 * 1000)
    copy = west.create_topic(parent.name)
    parent.put("1", partition=1)
    remote = east.add_remote(west)
    found = east.attach(parent, remote, dry_run=True).expect(200).json()
    [check] = found.pop("checks")
    assert "under 72h" in found.pop("warnings")[0]
    assert found == {"dry_run": True, "attach_offsets": [0, 1],
                     "capabilities": {"max_messages": 1000, "zstd": True}}
    assert check.pop("rtt_ms") > 0 and check.pop("lane_capacity_per_s") > 0
    assert check.pop("server_cert_not_after") > "2"
    assert check == {
        "node": "n1", "result": "pass", "credential_version": 1, "target_id": copy.created["id"],
        "target_serves_ids": True, "warnings": [],
        "posture": {"security_enabled": True, "legacy_cluster_auth": False, "raft_tls": True,
                    "api_hop_encrypted": True}}
    assert (east.client().topic_names(), copy.stored()) == ([parent.name], 0)

    mock.topic = {}
    found = east.attach(parent, east.add_remote(mock), dry_run=True).expect(200).json()
    assert not found["capabilities"]["zstd"] and not found["checks"][0]["target_serves_ids"]
    assert "speaks only the contract" in " ".join(found["warnings"])


def test_a_test_tells_of_the_target_only_with_a_list_of_hosts(east, mock):
    path = f"/v1/remotes/{east.add_remote(mock)}/test"
    client = east.client()
    client.post(path, {}).expect(400)
    client.post(path, {"topic": "t", "source": "absent"}).expect(404)
    client.post("/v1/remotes/absent/test", {"topic": "t"}).expect(404)
    found = client.post(path, {"topic": "t"}).expect(200).json()
    assert found["result"] == "pass" and "target_id" not in found["checks"][0]
    assert int(client.post(path, {"topic": "t"}).expect(429).headers["Retry-After"]) <= 5

    east.set_env(LEAT_REMOTES_ALLOWED_HOSTS="127.0.0.1").node.restart()
    mock.faults = {"empty": refusal(403)}
    found = client.post(path, {"topic": "t"}).expect(200).json()
    assert (found["result"], found["class"]) == ("fail", "forbidden")
    assert found["checks"][0]["target_id"] == "first-id"


def test_a_check_ends_when_its_remote_changes(east, mock):
    parent, remote = east.create_topic(), east.add_remote(mock)

    def change(_):
        east.change_remote(remote, password="the-password-for-another-place").expect(200)
    mock.faults = {"topic": change}
    assert_refused(east, parent, remote, 412, "stale")
    assert mock.steps == ["anonymous", "topic"]

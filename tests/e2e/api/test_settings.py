"""A node's settings: their listing, and what SIGHUP does to them."""

import json
from concurrent.futures import as_completed

import pytest

from harness.log import send_sighup
from harness.server import SECURED
from harness.users import TOPIC_ACTIONS, allow, new_user

REFUSED = "cannot reload the settings; keeping the old ones"


def listed(server):
    return {row.pop("name"): row
            for row in server.client().get("/v1/settings").expect(200).json()["settings"]}


def reload(server, content, message="settings reloaded", **fields):
    (server.folder / "leat.json").write_text(
        content if isinstance(content, str) else json.dumps(content))
    send_sighup(server, message, **fields)


@pytest.fixture
def server(new_server):
    server = new_server(args=["--config", "leat.json"], env={"LEAT_FANOUT_LINGER_MS": 7})
    (server.folder / "leat.json").write_text('{"topic": {"default_partitions": 2}}')
    return server.start()


def test_each_setting_has_its_value_and_its_source(server):
    assert {
        "http.addr": {"value": "127.0.0.1:0", "source": "flag", "applies": "restart"},
        "fanout.linger_ms": {"value": 7, "source": "environment", "applies": "live"},
        "topic.default_partitions": {"value": 2, "source": "file", "applies": "live"},
        "http.read_timeout": {"value": "10s", "source": "default", "applies": "restart"},
        "http.socket_threads": {"value": "auto", "source": "default", "applies": "restart"},
        "remotes.allowed_ports": {"value": ["443"], "source": "default", "applies": "restart"},
        "security.enabled": {"value": False, "source": "environment", "applies": "restart"},
        "security.master_key": {"value": "", "source": "default", "applies": "restart"},
    }.items() <= listed(server).items()


def test_live_settings_apply_at_once_and_go_back_with_their_keys(server):
    client = server.client()
    old = client.create_topic()
    reload(server, {"topic": {"default_partitions": 5, "max_partitions": 6},
                    "http": {"max_produce_in_flight_per_identity": 2}, "fanout": {"linger_ms": 1}},
           applied="topic.default_partitions")
    assert client.create_topic().created["partitions"] == 5 and len(old.stats()) == 2
    client.post("/v1/topics", {"name": "wide", "partitions": 7}).expect(400)
    settings = listed(server)
    assert settings["http.max_produce_in_flight_per_identity"] == {
        "value": 2, "source": "file", "applies": "live"}
    assert settings["fanout.linger_ms"]["value"] == 7

    reload(server, {})
    assert listed(server)["topic.default_partitions"] == {
        "value": 3, "source": "default", "applies": "live"}
    client.create_topic(partitions=7)


def test_a_new_cap_binds_the_next_request(server, topic, background):
    reload(server, {"http": {"max_consume_in_flight_per_identity": 1}})
    polls = [background.submit(server.client().topic(topic.name).consume, wait="10s")
             for _ in range(2)]
    next(as_completed(polls)).result().expect(429, "...(limit 1 per node)")
    reload(server, {"http": {"max_consume_in_flight_per_identity": 0}})
    topic.put("m")
    assert sorted(poll.result().status for poll in polls) == [200, 429]


def test_the_log_level_is_live(server):
    reload(server, {"log": {"level": "error"}}, applied="log.level")
    assert listed(server)["log.level"]["value"] == "error"
    before = server.log()
    server.client().create_topic()
    assert server.log() == before
    reload(server, {"log": {"level": "info"}}, applied="log.level")
    server.client().create_topic()
    assert server.events()[-1]["msg"] == "audit"


def test_the_others_are_pending_until_a_restart(server):
    changes = {"http": {"idle_timeout": "7s", "allowed_hosts": ["a"]}, "metrics": {"prefix": "x"}}
    wanted = {"http.idle_timeout": "7s", "http.allowed_hosts": ["a"], "metrics.prefix": "x"}

    def pending():
        return {name: row["pending"] for name, row in listed(server).items() if "pending" in row}
    reload(server, changes, pending="http.idle_timeout http.allowed_hosts metrics.prefix")
    assert pending() == wanted and listed(server)["metrics.prefix"]["value"] == "leat"
    assert b"\nleat_" in server.client().get("/metrics").body
    reload(server, {})
    assert pending() == {}

    reload(server, changes)
    server.restart()
    assert pending() == {} and {name: listed(server)[name]["value"] for name in wanted} == wanted


def test_a_faulty_file_changes_nothing(server):
    reload(server, {"topic": {"default_partitions": 4}, "http": {"idle_timeout": "7s"}})
    before = listed(server)
    live = {"topic": {"default_partitions": 9}}
    for content, cause in [
            ('{"topic": {"default_partitions": 9}', "line 1"),
            ({**live, "log": {"levle": "warn"}}, "unknown key"),
            ({**live, "log": {"level": "loud"}}, "log.level"),
            ({**live, "http": {"write_timeout": "1s"}}, "must exceed"),
            ({**live, "offload": {"url": "nowhere"}}, "LEAT_OFFLOAD_URL"),
            ({**live, "tls": {"cert": "none.pem", "key": "none.pem"}}, "none.pem"),
            ({**live, "security": {"master_key": "00" * 32}}, "master_key")]:
        reload(server, content, REFUSED, error=cause)
        assert listed(server) == before
    (server.folder / "leat.json").unlink()
    send_sighup(server, REFUSED, error="cannot open")
    assert server.client().create_topic().created["partitions"] == 4


def test_only_an_admin_sees_them_and_nobody_a_secret(new_server):
    secrets = {"LEAT_MASTER_KEY": "5ec2e7" * 11, "AWS_ACCESS_KEY_ID": "5ec2e7-id",
               "AWS_SECRET_ACCESS_KEY": "5ec2e7-key", "AWS_SESSION_TOKEN": "5ec2e7-token",
               "LEAT_ADMIN_PASSWORD": "5ec2e7-password", "LEAT_CLUSTER_SECRET": "5ec2e7-now",
               "LEAT_CLUSTER_SECRET_PREVIOUS": "5ec2e7-then"}
    server = new_server(env={**SECURED, **secrets, "LEAT_CLUSTER_ADDR": "127.0.0.1:0",
                             "LEAT_LOG_LEVEL": "debug",
                             "AWS_ENDPOINT_URL": "http://me:5ec2e7@127.0.0.1:1"}).start()
    settings = listed(server)
    assert [row["value"] for row in settings.values()].count("(set)") == len(secrets)
    assert settings["offload.endpoint"]["value"] == "http://(hidden)@127.0.0.1:1"
    assert "5ec2e7" not in json.dumps(settings) + server.log()

    server.client_as(None).get("/v1/settings").expect(401)
    user = new_user(server, *[allow(action, "*") for action in TOPIC_ACTIONS])
    user.client().get("/v1/settings").expect(403)

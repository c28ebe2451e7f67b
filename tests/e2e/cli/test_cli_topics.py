"""`topic` and `server report`."""

import pytest

from harness.client import fresh_name

HOUR_MS = 3600000


def test_add_sets_every_field(leat, client):
    name = fresh_name()
    result = leat("topic", "add", name, "--partitions=2", "--retention", "2d", "--visibility", "1m",
                  "--max-in-flight", "7", "--max-acked-ahead", "8")
    assert result.stdout.startswith(b'{\n  "name": ')
    expected = {"partitions": 2, "retention_ms": 48 * HOUR_MS, "visibility_timeout_ms": 60000,
                "max_in_flight_per_partition": 7, "max_acked_ahead_per_partition": 8}
    assert expected.items() <= result.json().items()
    assert leat("topic", "info", name).json() == client.topic(name).get().json()
    leat("topic", "add", name).fails("http 409: topic already exists")


@pytest.mark.parametrize("given, retention_ms", [("0", 168 * HOUR_MS), ("forever", 0)])
def test_zero_is_the_default_retention(leat, given, retention_ms):
    created = leat("topic", "add", fresh_name(), "--retention", given).json()
    assert created["retention_ms"] == retention_ms


def test_edit_changes_only_what_is_given(leat, topic):
    leat("topic", "edit", topic.name, "--visibility", "5s", "--max-acked-ahead", "3").ok()
    changed = leat("topic", "edit", topic.name, "--retention=forever", "--partitions=4").json()
    expected = {"partitions": 4, "retention_ms": 0, "visibility_timeout_ms": 5000,
                "max_in_flight_per_partition": 1024, "max_acked_ahead_per_partition": 3}
    assert expected.items() <= changed.items()
    leat("topic", "edit", topic.name, "--partitions", "2").fails("http 400: ")


@pytest.mark.parametrize("words, answer", [([], b"y\n"), ([], b"YES\r\n"), (["-f"], b"")])
def test_rm(leat, topic, words, answer):
    assert leat("topic", "rm", topic.name, *words, stdin=answer).ok().lines == [
        f"deleted {topic.name}"]
    topic.get().expect(404)
    leat("topic", "info", topic.name).fails("leat: http 404: topic not found")


@pytest.mark.parametrize("answer", [b"", b"\n", b"n\n", b"yet\n"])
def test_rm_keeps_the_topic_without_a_yes(leat, topic, answer):
    result = leat("topic", "rm", topic.name, stdin=answer).fails("aborted")
    assert result.stderr.startswith(f'delete topic "{topic.name}" and all its data? [y/N]')
    topic.get().expect(200)


@pytest.mark.parametrize("pattern", ["{}?x", "{}#", "x/../{}", "{}/"])
def test_a_name_cannot_reach_another_topic(leat, topic, pattern):
    leat("topic", "rm", "-f", pattern.format(topic.name)).fails("http 4")
    topic.get().expect(200)


def test_tables(offline, own_server):
    offline.url = own_server.url
    assert offline("topic", "ls").ok().lines == ["no topics"]
    assert offline("server", "report").ok().lines == ["no topics"]

    client = own_server.client()
    client.create_topic("b", partitions=6, retention_ms=12 * HOUR_MS).put("1", "2", "3")
    client.create_topic("a", retention_ms=0)
    assert [line.split() for line in offline("topics", "ls").ok().lines] == [
        ["NAME", "PARTITIONS", "RETENTION", "ROLE"], ["a", "3", "forever", "-"],
        ["b", "6", "12h0m0s", "-"]]
    head, a, b, total = (line.split() for line in offline("server", "report").ok().lines)
    assert head == ["TOPIC", "PARTS", "MESSAGES", "SIZE", "OWNERS", "ROLE"]
    assert a == ["a", "3", "0", "0B", "1", "-"]
    assert b[:3] == ["b", "6", "3"] and total == ["total", "9", "3", b[3]]

"""`topic erase` and `delete-key`, and how the readers take a tombstone."""

import pytest

from encryption.sealed import KEYED
from harness.client import fresh_name

ERASED = (200, {"erased": 1, "pending": []})
NULL = {"partition": 0, "offset": 0, "timestamp_ms": 1, "key": "k", "payload": None,
        "receipt_handle": "h", "delivery_count": 1}
TOMBSTONE = {**NULL, "offset": 1, "tombstone": True}


@pytest.mark.parametrize("words, body", [
    (["--key", 'é "7"'], {"key": 'é "7"'}),
    (["-k", b"\xff\x01"], {"key": "/wE=", "key_encoding": "base64"}),
    (["--all"], {"all": True}),
])
def test_erase_asks_first(scripted, words, body):
    scripted.answers = [ERASED] * 2
    assert "for good? [y/N]" in scripted.leat("topic", "erase", "t", *words).fails("aborted").stderr
    assert scripted.calls() == []
    assert scripted.leat("topic", "erase", "t", *words, stdin=b"y\n").ok().lines == [
        "erased 1 data key(s)"]
    assert scripted.leat("topic", "erase", "t", *words, "-f").ok().stderr == ""
    assert scripted.calls() == [("POST", "/v1/topics/t/erase", body)] * 2


def test_erase_warns_of_each_pending_node(scripted):
    answer = {"erased": 3, "pending": ["n2", "n3"]}
    scripted.answers = [(200, answer)]
    result = scripted.leat("topic", "erase", "t", "--all", "-f", "--json")
    assert result.json() == answer
    assert [line.split()[:3] for line in result.stderr.splitlines()] == [
        ["warning:", "node", '"n2"'], ["warning:", "node", '"n3"']]


@pytest.mark.parametrize("words, cause", [
    (["erase", "t", "-f"], "give --key or --all"),
    (["erase", "t", "--key=k", "--all"], "not both"),
    (["erase", "t", "--key="], "must not be empty"),
    (["delete-key", "t", ""], "empty argument"),
])
def test_a_mistake_sends_nothing(scripted, words, cause):
    scripted.leat("topic", *words).fails(cause)
    assert scripted.calls() == []


@pytest.mark.parametrize("key, sent", [("a/b c?%", "a%2Fb%20c%3F%25"), (b"\xff", "%FF"),
                                       ("..", "..")])
def test_delete_key_keeps_the_key_in_its_segment(scripted, key, sent):
    scripted.answers = [(202, None)]
    assert b"tombstone" in scripted.leat("topic", "delete-key", "t", key).ok().stdout
    assert scripted.calls() == [("DELETE", f"/v1/topics/t/keys/{sent}", None)]


def test_sub_prints_and_acks_a_tombstone(scripted):
    scripted.answers = [(200, TOMBSTONE), (204, None), (200, NULL), (204, None),
                        (404, {"error": "topic not found"})]
    lines = scripted.leat("sub", "t").fails("404").lines
    assert [line.split()[-1] for line in lines] == ["(tombstone)", "null"]
    assert scripted.calls()[1][1] == "/v1/topics/t/ack?receipt_handle=h"


def test_a_raw_tombstone_is_an_empty_line(scripted):
    topic = {"name": "t", "partition_stats": [{"oldest_offset": 0, "high_watermark": 2}]}
    scripted.answers = [(200, topic), (200, NULL), (200, TOMBSTONE)]
    assert scripted.leat("replay", "t", "--partition=0", "--raw").ok().stdout == b"null\n\n"


def test_peek_marks_a_tombstone(scripted):
    scripted.answers = [(200, {"messages": [NULL, TOMBSTONE]})]
    assert [line.split()[-1] for line in scripted.leat("peek", "t").ok().lines] == [
        "PAYLOAD", "null", "(tombstone)"]


def test_a_worker_gets_a_variable_and_no_input(scripted):
    scripted.answers = [(200, {"messages": [NULL]}), (204, None), (200, {"messages": [TOMBSTONE]}),
                        (204, None), (204, None), (200, {"unacked": 0})]
    done = scripted.leat("work", "t", "--until-empty", "--visibility=1m", "--", "sh", "-c",
                         'echo "${LEAT_TOMBSTONE-unset} [$(cat)]"', env={"LEAT_TOMBSTONE": "true"})
    assert done.ok().lines == ["unset [null]", "true []"]


@pytest.mark.parametrize("server_env", [KEYED])
def test_against_a_real_server(leat, client):
    topic = client.topic(fresh_name())
    leat("topic", "add", topic.name, "--partitions=1", "--encrypted", "--cleanup=compact").ok()
    for key in b"\xff", "a/b", "kept":
        topic.put("m", key=key)
    leat("topic", "delete-key", topic.name, "a/b").ok()
    for key, count in (b"\xff", 1), ("a/b", 1), ("unknown", 0):
        assert leat("topic", "erase", topic.name, "-k", key, "-f").ok().lines == [
            f"erased {count} data key(s)"]
    assert leat("replay", topic.name, "--partition=0", "--raw").ok().stdout == b"m\n\n"
    assert leat("topic", "erase", topic.name, "--all", "-f", "--json").json() == ERASED[1]
    leat("topic", "erase", client.create_topic().name, "--all", "-f").fails("is not encrypted")

"""The flags for ceilings, cleanup, offload, encryption and standbys."""

import pytest

USUAL = {"retention_bytes": 0, "when_full": "drop_oldest", "cleanup": "delete",
         "segment_bytes": 64 << 20, "offload": False, "read_only": False}
FLAGS = ["--retention-bytes=10GB", "--when-full=refuse", "--cleanup=acked",
         "--segment-bytes=64KiB", "--offload=4096", "--read-only"]
FIELDS = {"retention_bytes": 10**10, "when_full": "refuse", "cleanup": "acked",
          "segment_bytes": 65536, "offload": {"local_bytes": 4096}, "read_only": True}


def storage(result):
    return {name: result.json()[name] for name in USUAL}


def test_each_field_is_set_shown_and_undone(storage_site):
    leat = storage_site.leat
    assert storage(leat("topic", "add", "plain")) == USUAL
    assert "STORAGE" not in leat("topic", "ls").ok().lines[0]
    assert leat("topic", "add", "a", "--encrypted", *FLAGS).json()["encrypted"]
    assert storage(leat("topic", "info", "a")) == FIELDS
    assert [line.split()[3] for line in leat("topic", "ls").ok().lines] == [
        "STORAGE", "max=9.3GiB,refuse,acked,offload,encrypted,read-only", "-"]

    assert leat("topic", "edit", "a", "--offload=0").json()["offload"] == {"local_bytes": 0}
    assert leat("topic", "edit", "a", "--read-only=false").json()["read_only"] is False
    assert storage(leat("topic", "edit", "a", "--retention-bytes=0", "--when-full=", "--cleanup=",
                        "--segment-bytes=0", "--offload=off")) == USUAL


def test_a_topic_follows_or_overrides_its_namespace(storage_site):
    leat = storage_site.leat
    assert leat("namespace", "set", "n", *FLAGS).json()["defaults"] == FIELDS
    assert storage(leat("topic", "add", "n.a", "--retention-bytes=0", "--offload=")) == FIELDS
    assert storage(leat("topic", "add", "n.b", "--retention-bytes=unlimited", "--offload=off",
                        "--read-only=false")) == {
        **FIELDS, "retention_bytes": 0, "offload": False, "read_only": False}
    assert leat("topic", "edit", "n.b", "--offload=").json()["offload"] == FIELDS["offload"]

    assert leat("namespace", "set", "n", "--retention-bytes=0", "--when-full=", "--offload=",
                "--segment-bytes=0", "--read-only=false").json()["defaults"] == {
        "cleanup": "acked", "read_only": False}


def test_the_servers_refusals_come_through(leat, topic):
    leat("topic", "edit", topic.name, "--cleanup=compact", "--retention-bytes=1GB").fails(
        "cannot be combined with retention_bytes")
    leat("topic", "edit", topic.name, "--segment-bytes=1KiB").fails("at least 65536")


@pytest.mark.parametrize("flag, cause", [
    ("--cleanup=Compact", "want delete, acked or compact"),
    ("--when-full=drop", "want drop_oldest or refuse"),
    ("--retention-bytes=lots", "64KiB or 10MB, or unlimited"),
    ("--offload=true", "64KiB or 10MB, or off"),
    ("--offload=9223372036854775807", "--offload must be at most"),
    ("--read-only=no", "true or false"),
    ("--encrypted", "unknown flag --encrypted"),
])
def test_a_bad_value_is_named(offline, flag, cause):
    assert offline("topic", "edit", "t", flag).fails(cause).stdout == b""

"""What the two commands refuse, and that they change nothing then."""

import pytest

from backup.saving import assert_same, fill
from harness.files import fingerprint, set_format_version
from harness.server import SECURED
from harness.users import allow, new_user


@pytest.fixture
def saved(own_server, backup):
    """A topic of which the backup has two packs."""
    topic = own_server.client().create_topic(partitions=1)
    for flags in [], ["--compress"]:
        fill(topic, 20, size=20)
        backup.take(own_server, *flags)
    return topic


def spoilt_versions(content):
    size = len(content)
    for position in {*range(0, size, size // 12), 9, 13, size - 1}:
        yield content[:position] + bytes([content[position] ^ 4]) + content[position + 1:]
    for length in 0, 20, size // 2, size - 1:
        yield content[:length]


def test_a_damaged_or_missing_file_is_named_before_anything_is_sent(saved, new_server, backup):
    target = new_server().start()
    for path in [backup.path / "contents", *backup.packs()]:
        content = path.read_bytes()
        for spoilt in spoilt_versions(content):
            path.write_bytes(spoilt)
            backup.start_restore(target).fails(path.name)
        path.unlink()
        backup.start_restore(target).fails(path.name)
        path.write_bytes(content)
    assert target.client().topic_names() == []
    assert backup.verify().report()["dry_run"]
    assert_same(saved, backup.restore(target))


def test_the_next_run_replaces_a_pack_that_is_missing(saved, own_server, new_server, backup):
    backup.packs()[1].unlink()
    assert backup.take(own_server) == 20
    assert_same(saved, backup.restore(new_server().start()))


def test_folders_and_clusters_that_do_not_fit_are_left_alone(saved, own_server, new_server, backup):
    other = new_server().start()
    theirs = other.client().create_topic()
    before = fingerprint(backup.path)
    backup.start_restore(other).fails("the cluster is not empty: it has topics")
    backup.start(other).fails("is a backup of another cluster")
    assert other.client().topic_names() == [theirs.name] and fingerprint(backup.path) == before
    theirs.put("it still takes messages")

    fill(saved, 200)
    first = backup.start(own_server, "--rate", "1KiB")
    backup.await_pack(saved, 3)
    backup.start(own_server).fails("another leat backup is writing")
    first.kill()
    set_format_version(backup.path / "contents", 99)
    backup.verify().fails("run a newer leat")

    backup.path = backup.path.with_name("photos")
    backup.verify().fails("cannot open the backup")
    backup.path.mkdir()
    (backup.path / "cat.png").touch()
    backup.start(own_server).fails("is not empty, and is no backup")
    assert [path.name for path in backup.path.iterdir()] == ["cat.png"]


def test_only_an_admin_restores_and_other_users_make_a_cluster_not_empty(saved, new_server, backup):
    target = new_server(env=SECURED).start()
    user = new_user(target, allow("create", "*"), allow("produce", "*"), allow("replicate", "*"))
    backup.start_restore(target, LEAT_USER=user.name, LEAT_PASS=user.password).fails("http 403")
    backup.start_restore(target).fails("it has users besides root")
    assert target.client().topic_names() == []


def test_the_routes_refuse_what_is_no_part_of_a_backup(own_server):
    client, mine, other = own_server.client(), "0123456789abcdef", "f" * 16
    client.post("/v1/restore/end", backup=mine).expect(409, "no backup is being restored")
    client.post("/v1/restore/begin", backup="x").expect(400, "invalid backup...")
    client.post("/v1/restore/begin", backup=mine).expect(200)
    client.post("/v1/restore/begin", backup=other).expect(409, "another backup is being restored")
    client.post("/v1/restore/metadata", b"\xff\xff", backup=mine, step=0).expect(400)
    client.post("/v1/restore/records", b"x", backup=mine, topic=other, partition=0).expect(404)
    client.post("/v1/topics", {"name": "early"}).expect(503, "a backup is being restored...")
    client.get("/v1/backup/metadata").expect(409, "a backup is being restored")
    client.post("/v1/restore/end", backup=mine).expect(204)
    client.create_topic()


def test_a_node_that_most_voters_do_not_answer_gives_no_metadata(new_cluster):
    asked, second, third = new_cluster().start()
    with second.paused():
        asked.client().get("/v1/backup/metadata").expect(200)
        with third.paused():
            asked.client().get("/v1/backup/metadata").expect(
                503, "this node has not caught up with its cluster")

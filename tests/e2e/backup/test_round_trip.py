"""What a restore brings back from a server that was quiet."""

from contextlib import suppress

from backup.saving import (KIB, MIB, SMALL_SEGMENTS, assert_same, at, bounds, fill, numbers, owed,
                           stored)
from harness.links import HOUR_MS, attach, await_children, new_route, to
from harness.queues import bury, counts, produce_once, with_dead_letters
from harness.server import SANITIZER, SECURED
from harness.system import peak_resident_bytes
from harness.users import allow, new_user
from harness.waiting import eventually


def test_messages_and_positions_come_back_and_outlast_a_crash(own_server, new_server, backup):
    client = own_server.client()
    topic = client.create_topic(partitions=2, visibility_timeout_ms=HOUR_MS)
    untouched = client.create_topic()
    fill(topic, 60, size=10, headers={"colour": "red"})
    topic.put(b"\xff\x00", key="binary")
    topic.put_group("late").expect(201)
    topic.put("later", delay="2h")
    topic.settle(topic.take_many(20)[::3])
    topic.nack(topic.take(), delay="1h", reason="busy").expect(204)
    first = produce_once(topic, "only-once", key="k")

    assert backup.take(own_server) == 63
    target = backup.restore(new_server().start())
    for has_crashed in False, True:
        for each in topic, untouched:
            assert_same(each, target)
        copy = at(target, topic)
        assert counts(copy) == {"ready": 54, "scheduled": 2}
        assert {(m["last_reason"], m["delivery_count"])
                for m in copy.unacked(state="scheduled")} == {("busy", 1), ("", 0)}
        assert produce_once(copy, "only-once", key="k") == {**first, "duplicate": True}
        if not has_crashed:
            target.crash_and_restart()


def test_a_seek_of_one_partition_after_a_restore_moves_no_other(own_server, new_server, backup):
    topic = own_server.client().create_topic(partitions=2)
    fill(topic, 5, partition=0)
    fill(topic, 5, partition=1)
    topic.seek({"to": "latest"}).expect(200)
    backup.take(own_server)

    copy = at(backup.restore(new_server().start()), topic)
    copy.seek({"partition": 1, "offset": 4}).expect(200)
    assert owed(copy) == [(1, 4)]


def test_links_that_began_late_or_are_behind_go_on(own_server, new_server, backup):
    client = own_server.client()
    parent, child, old, new = (client.create_topic(partitions=1) for _ in range(4))
    fill(parent, 10)
    attach(parent, child).expect(200)
    route = new_route(parent, {"old": to(old)})
    route.pause().expect(200)
    fill(parent, 10, first=10)
    route.put({"new": to(new)}).expect(200)
    await_children(parent)
    backup.take(own_server)

    target = backup.restore(new_server().start())
    fill(assert_same(parent, target), 5, first=20)
    fill(parent, 5, first=20)
    route.resume().expect(200)
    expected = route.settled()
    route.client = target.client()
    route.resume().expect(200)
    assert route.settled() == expected
    await_children(at(target, parent))
    assert numbers(at(target, child)) == list(range(10, 25))
    assert [numbers(at(target, t)) for t in (old, new)] == [numbers(old), numbers(new)]


def test_settings_schemas_users_and_namespaces_come_back(new_server, backup):
    source = new_server(env=SECURED).start()
    client = source.client()
    client.put("/v1/namespaces/shop", {"team": "sales", "max_topics": 5}).expect(201)
    user = new_user(source, allow("create", "shop.*"), allow("produce", "shop.*"))
    token = user.new_token()
    topic = user.client().create_topic("shop.orders", schema={"type": "integer"},
                                       subjects=["order.>"], ordered=True)
    topic.patch({"schema": {"type": "number"}}).expect(200)
    jobs, dead = with_dead_letters(client)
    jobs.put_group("picky", {"when": {"field": "key", "op": "==", "value": "a"}}).expect(201)
    client.post(f"{jobs.path}/pause", group="picky").expect(200)
    fill(jobs, 3)
    bury(jobs, 2)
    backup.start(source, LEAT_USER=user.name, LEAT_PASS=user.password).fails("http 403")
    backup.take(source)
    assert not backup.holds(user.password.encode()) and not backup.holds(token.secret.encode())
    assert all(path.stat().st_mode & 0o077 == 0 for path in [backup.path, *backup.path.rglob("*")])

    target = new_server(env={**SECURED, "LEAT_ADMIN_PASSWORD": "another-root-password"}).start()
    backup.restore(target)
    for path in ["/v1/topics", f"{topic.path}/schema", f"{jobs.path}/groups", user.path]:
        assert target.client().get(path).expect(200).json() == client.get(path).json()
    assert target.client().get("/v1/namespaces/shop").json()["team"] == "sales"
    for credentials in user.credentials, token.credentials:
        orders = target.client_as(credentials).topic(topic.name)
        orders.put(1.5)
        orders.produce({}).expect(400)
        orders.client.topic(jobs.name).produce("m").expect(403)
    assert at(target, dead).redrive().expect(200).json() == {"redriven": 2}
    eventually(lambda: len(owed(at(target, jobs))) == 3, "the letters to be back")


def test_a_second_run_copies_only_what_is_new(own_server, new_server, backup):
    client = own_server.client()
    topic, doomed = client.create_topic(partitions=1), client.create_topic(partitions=1)
    fill(topic, 100)
    fill(doomed, 1)
    assert backup.take(own_server, "--compress") == 101
    [first] = backup.packs(topic)
    before = first.stat()
    assert before.st_size < 50_000
    assert backup.take(own_server) == 0

    doomed.delete().expect(204)
    topic.patch({"partitions": 2}).expect(200)
    fill(topic, 7, first=100)
    topic.settle(topic.take_many(30))
    assert backup.take(own_server) == 7
    assert first.stat().st_mtime_ns == before.st_mtime_ns and not backup.packs(doomed)
    target = backup.restore(new_server().start())
    assert target.client().topic_names() == [topic.name]
    assert_same(topic, target)


def await_trim(topic, beyond):
    return eventually(lambda: (start := bounds(topic)[0][0]) > beyond and start, "retention")


def test_retention_that_overtakes_a_run_costs_only_what_it_removed(own_server, new_server, backup):
    topic = own_server.client().create_topic(**SMALL_SEGMENTS)
    fill(topic, 3000)
    run = backup.start(own_server, "--rate", "3MiB")
    backup.await_pack(topic)
    topic.patch({"retention_bytes": 256 * KIB}).expect(200)
    await_trim(topic, 2700)
    run.report()
    copy = at(backup.restore(new_server().start()), topic)
    assert stored(topic).items() <= stored(copy).items() and copy.stored() == 3000

    old_packs = backup.packs()
    fill(topic, 600, first=3000)
    await_trim(topic, 3300)
    backup.take(own_server)
    assert not set(old_packs) & set(backup.packs())
    copy = at(backup.restore(new_server().start()), topic)
    assert stored(topic).items() <= stored(copy).items() and bounds(copy)[0][0] > 3300


def peak_of(command):
    peaks = [0]

    def has_ended():
        with suppress(IndexError, OSError):  # One that has ended has no memory to show.
            peaks.append(peak_resident_bytes(command.process.pid))
        return not command.is_running
    eventually(has_ended, "the command to end")
    command.report()
    return max(peaks)


def test_neither_command_holds_a_partition_in_memory(own_server, new_server, backup):
    topic = own_server.client().create_topic(partitions=1)
    topic.put(*["x" * MIB] * 80)
    target = new_server().start()
    peaks = peak_of(backup.start(own_server)), peak_of(backup.start_restore(target))
    assert SANITIZER or all(0 < peak < 50 * MIB for peak in peaks)
    assert len(backup.packs()) == 2 and bounds(at(target, topic)) == [(0, 80)]

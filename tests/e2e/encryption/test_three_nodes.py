"""Encryption and erase in a cluster."""

from concurrent.futures import ThreadPoolExecutor

from encryption.sealed import (KEYED, OTHER_KEY, await_stored, erase, erase_everywhere, files_with,
                               new_secret, new_topic, put_first)
from harness.cluster import until_not
from harness.files import overwrite
from harness.links import new_route, to
from harness.queues import bury, payloads, with_dead_letters
from harness.waiting import eventually


def await_on_disk(cluster, wrapped):
    cluster.await_all(lambda node: files_with(node, wrapped), "the data key on the disk")


def await_listed(topic, expected):
    eventually(lambda: payloads(topic.unacked()) == expected, f"the messages of {topic.name}")


def test_no_node_keeps_plain_text_or_an_erased_key(new_cluster):
    cluster, secret = new_cluster().start(), new_secret()
    topic, dead = with_dead_letters(cluster, encrypted=True, partitions=3, replicas=3)
    child, routed = cluster.create_topic(parent=topic.name), new_topic(cluster, partitions=3)
    route = new_route(topic, {"p": to(routed)})
    route.pause().expect(200)  # Its copy gets a data key too.
    cluster.await_all(lambda node: node.read(route.path)["paused"], "the pause")
    ann = put_first(cluster["n1"], topic, secret, "ann")
    route.resume().expect(200)
    for node in cluster:
        for key in "ann", node.id:
            node.topic(topic).produce(secret, {"X-Leat-Header-Note": secret}, key=key).expect(202)
    bury(cluster["n2"].topic(topic), 7)
    for copy in child, routed, dead:
        await_listed(cluster["n3"].topic(copy), [secret] * 7)
    await_on_disk(cluster, ann)

    erase_everywhere(cluster.follower().topic(topic), "ann")
    assert [files_with(node, secret, ann) for node in cluster] == [[]] * 3
    for node, copy in zip(cluster, (child, routed, dead)):
        assert sorted(m["key"] for m in node.topic(copy).take_many(3)) == ["n1", "n2", "n3"]
        eventually(lambda: copy.consume().expect(204) and copy.lag()["unacked"] == 3, "no more")


def test_a_node_that_was_down_erases_before_it_serves(new_cluster):
    cluster = new_cluster().start()
    topic = new_topic(cluster, replicas=3)
    for offset, is_damaged in enumerate([False, True]):
        wrapped = put_first(cluster["n1"], cluster["n1"].topic(topic), "m", "k")
        cluster.create_topic(f"victim-{offset}", partitions=3)
        cluster.create_topic(partitions=3)
        await_on_disk(cluster, wrapped)
        away = cluster.follower()
        away.kill()
        answer = erase(cluster.leader().topic(topic), "k").expect(200).json()
        assert answer["erased"] == 1 and away.id in answer["pending"]
        assert files_with(away, wrapped)
        if is_damaged:  # It then keeps a copy of the file, with the key.
            log = away.data_dir / "metastore" / "log"
            overwrite(log, log.read_bytes().index(b"victim-1"), b"!")

        away.start()
        until_not(503, lambda: away.topic(topic).replay(offset)).expect(410)
        cluster.await_all(lambda node: not files_with(node, wrapped), "the data key to go")
        cluster.await_whole()


def test_a_node_that_hangs_is_the_only_one_pending(new_cluster):
    cluster = new_cluster().start()
    topic = new_topic(cluster, partitions=3)
    wrapped = put_first(cluster["n1"], topic, "m", "k")
    leader, hung = cluster.leader(), cluster.follower()
    with hung.paused():
        assert erase(leader.topic(topic), "k").expect(200).json() == {
            "erased": 1, "pending": [hung.id]}
    cluster.await_all(lambda node: not files_with(node, wrapped), "the data key to go")


def test_without_a_quorum_nothing_is_promised(new_cluster, background):
    cluster = new_cluster().start()
    topic = new_topic(cluster, partitions=3)
    topic.put("m", key="old")
    last = cluster.follower()
    for node in cluster.others(last):
        node.kill()
    answers = [background.submit(request, last.plain_client().topic(topic.name)) for request in
               (lambda own: own.produce("m", key="new"), lambda own: erase(own, "old"))]
    for answer in answers:
        answer.result().expect(503, "control plane temporarily unavailable...")


def test_each_node_makes_and_erases_keys_while_the_others_do(new_cluster):
    cluster = new_cluster().start()
    topic = new_topic(cluster, partitions=3, replicas=3)

    def churn(node):
        own = node.plain_client().topic(topic.name)
        for number in range(15):
            own.put("kept", key=f"shared-{number}")
            own.put("erased", key=node.id)
            assert erase(own, node.id).expect(200).json()["erased"] == 1
    with ThreadPoolExecutor() as pool:
        list(pool.map(churn, cluster))
    await_stored(topic, 90)
    await_listed(topic, ["kept"] * 45)
    cluster.await_all(lambda node: node.metrics().total("leat_data_keys") == 15, "15 data keys")


def test_a_message_never_overtakes_its_new_data_key(new_cluster, background):
    cluster = new_cluster().start()
    topic = new_topic(cluster, partitions=3)
    readers = [node.plain_client().topic(topic.name) for node in cluster]
    writers = [node.plain_client().topic(topic.name) for node in cluster]
    for number in range(90):
        waiting = background.submit(readers[number % 3].take)
        writers[number // 3 % 3].put(number, key=number)
        assert waiting.result()["payload"] == number


def test_a_node_with_another_master_key_says_so_and_loses_nothing(new_cluster):
    cluster = new_cluster()
    odd = cluster["n3"]
    odd.env.update(OTHER_KEY)
    topic = new_topic(cluster.start(), partitions=3)
    wrapped = put_first(cluster["n1"], topic, "first", "k")
    await_on_disk(cluster, wrapped)
    [partition] = [n for n, owner in enumerate(cluster.owners(topic)) if owner is odd]
    eventually(lambda: "LEAT_MASTER_KEY is not the master key" in odd.log(), "the complaint")
    for answer in odd.topic(topic).produce("m", key="k"), erase(odd.topic(topic), "k"):
        answer.expect(412, "wrong master key")
    topic.put("second", key="k", partition=partition)
    await_stored(topic, 2)
    assert topic.consume(partition=partition).status >= 500

    odd.stop()
    assert "LEAT_MASTER_KEY is not the master key" in odd.refusal()
    odd.env.update(KEYED)
    cluster.start()
    assert sorted(payloads(topic.take_many(2))) == ["first", "second"]

"""Listing topics, page by page."""

import pytest


def page(client, **query):
    answer = client.get("/v1/topics", **query).expect(200).json()
    return [topic["name"] for topic in answer["topics"]], answer["next_page_token"]


def test_an_empty_list(own_server):
    assert page(own_server.client()) == ([], "")


def test_pages_are_in_byte_order(own_server):
    client = own_server.client()
    names = ["-x", ".x", "0", "B", "Z", "_", "a", "a-", "aa"]
    for name in reversed(names):
        client.create_topic(name)
    assert page(client) == (names, "")
    assert page(client, limit=9) == (names, "")
    assert page(client, limit=4, page_token="") == (names[:4], "B")
    assert page(client, limit=4, page_token="B") == (names[4:8], "a-")
    assert page(client, limit=4, page_token="a-") == (["aa"], "")
    assert page(client, page_token="aa") == ([], "")

    client.topic("B").delete().expect(204)
    assert page(client, limit=1, page_token="B") == (["Z"], "Z")


def test_the_limit_defaults_to_100_and_is_cut_to_1000(own_server, background):
    def create(client, some):
        for name in some:
            client.create_topic(name, partitions=1)

    names = [f"t{number:04}" for number in range(1002)]
    for work in [background.submit(create, own_server.client(), names[i::8]) for i in range(8)]:
        work.result()
    client = own_server.client()
    assert page(client) == (names[:100], names[99])
    assert page(client, limit=5000) == (names[:1000], names[999])
    own_server.crash_and_restart()
    assert page(client, limit=1000) == (names[:1000], names[999])
    assert page(client, page_token=names[999]) == (names[1000:], "")


def test_an_entry_is_the_topic_object(client, topic):
    listed = client.get("/v1/topics", page_token=topic.name[:-1]).expect(200).json()["topics"]
    [entry] = [entry for entry in listed if entry["name"] == topic.name]
    assert {**topic.created, "role": "standalone"}.items() <= entry.items()


@pytest.mark.parametrize("limit", ["0", "-1", "x", "1.5", "1e2"])
def test_a_bad_limit(client, limit):
    client.get("/v1/topics", limit=limit).expect(400, "limit must be a positive integer")

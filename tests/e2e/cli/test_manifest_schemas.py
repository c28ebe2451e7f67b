"""A manifest's schemas and validate steps, and the settings that topics take from a namespace."""

import tomllib

import pytest

ORDERS = """
[topics.orders]
max_message_bytes = 2048
[topics.orders.schema]
type = "object"
required = ["id"]
properties.json = { enum = [1, { json = "null" }] }

[topics.copy]
parent = "orders"
"""

CHECKED = """
[topics.raw]
[topics.good]
[topics.bad]
[steps.check]
from = "raw"
validate = { invalid = "rejects", schema = '''
  {"required": ["id"], "properties": {"note": {"const": null}}}''' }
dispatch = { mode = "clone", ports = ["all"] }
ports.all.to = "good"
ports.rejects.to = "bad"
"""


def test_a_schema_is_made_with_its_topic_and_then_only_widens(site):
    assert site.apply(ORDERS) == ["create topic copy", "create topic orders", "create child copy"]
    orders = site.client.topic("orders")
    orders.produce({"id": 1, "json": None}).expect(202)
    orders.produce({"json": 1}).expect(400)
    orders.produce({"id": "x" * 2048}).expect(413)

    assert site.changes(ORDERS.replace('type = "object"', 'type = "object"\ntitle = "New"')) == []
    assert site.changes("[topics.orders]\n[topics.copy]\nparent = 'orders'", "--prune") == []
    site.refuses(ORDERS.replace('["id"]', '["id", "sum"]'), "required")
    wider = ORDERS.replace('required = ["id"]', "")
    assert [line[:14] for line in site.run("plan", wider).ok().lines[:3]] == [
        "update schema ", "    - schema =", "    + schema ="]
    assert site.apply(wider) == ["update schema orders"]
    assert site.get("topics/copy")["schema_version"] == 2
    assert site.changes(site.export(), "--prune") == []


def test_a_child_gets_a_schema_of_its_own_only_once_detached(site):
    site.apply("[topics.a]\n[topics.b]\nparent = 'a'")
    alone = "[topics.a]\n[topics.b]\nschema = true"
    site.refuses(alone, "takes its schema from there")
    assert site.apply(alone, "--prune") == ["remove child b", "create schema b"]
    site.refuses("[topics.a]\n[topics.b]\nparent = 'a'", "would not have the same versions")
    assert site.apply("[topics.a]\nschema = true\n[topics.b]\nparent = 'a'") == [
        "create schema a", "create child b"]


def test_a_step_validates(site):
    site.apply(CHECKED)
    site.client.topic("raw").put({"id": 1}, {"id": 2, "note": 3})
    assert site.client.topic("good").take()["payload"] == {"id": 1}
    assert site.client.topic("bad").take()["payload"]["id"] == 2
    assert site.changes(site.export(), "--prune") == []
    assert site.run("plan", CHECKED.replace('"required": ["id"], ', "")).ok().lines[2] == (
        """    + validate.schema = '{"properties":{"note":{"const":null}}}'""")


@pytest.mark.parametrize("schema", [
    "true", "{}", '{"z":1e400,"enum":[null,0.10000000000000000001,{"json":"1"}]}',
    '{"const":"it\'s \\"\\\\\\u0000"}', '{"const":"é\x7f\x85\u202e"}',
])
def test_an_export_keeps_a_schema_byte_for_byte(site, schema):
    site.client.post("/v1/topics", '{"name": "a", "schema": %s}' % schema).expect(201)
    site.client.create_topic("b")
    site.put("routes/r", '{"from": "a", "mode": "clone", "ports": {"x": {"to": "b"}, "y": {"to":'
             ' "b"}}, "validate": {"invalid": "x", "schema": %s}}' % schema)
    text = site.export()
    assert site.changes(text, "--prune") == []
    read = tomllib.loads(text)
    assert read["topics"]["a"]["schema"] == read["steps"]["r"]["validate"]["schema"] == schema


def test_what_a_topic_inherits_is_no_change_and_is_not_exported(site):
    def lend(days):
        site.put("namespaces/shop", {"defaults": {
            "retention_ms": days * 86400000, "max_acked_ahead_per_partition": days,
            "max_message_bytes": days * 1000}})

    lend(30)
    assert site.apply('[topics."shop.a"]\nmax_acked_ahead_per_partition = 0') == [
        "create topic shop.a"]
    assert site.changes('[topics."shop.a"]\nretention = "30d"') == []
    text = site.export()
    lend(40)
    assert site.changes(text, "--prune") == []

    site.client.create_topic("late", parent="shop.a", fanout_delay_ms=20 * 86400000)
    assert site.changes(site.export(), "--prune") == []

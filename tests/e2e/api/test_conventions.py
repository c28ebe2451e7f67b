"""What holds for all routes: JSON bodies, query parameters, routing, the browser guard."""

import json
import re

import pytest

from harness.client import fresh_name

BOM = b"\xef\xbb\xbf"
GUARD = ("state-changing requests must send Content-Type: application/json or "
         "application/octet-stream, or an X-Narad-Client header")
BROWSER = {"Origin": "https://example.com"}
BROWSERS = pytest.mark.parametrize("browser", [
    BROWSER, {"Sec-Fetch-Site": "cross-site"}, {"User-Agent": "Mozilla/5.0 (X11)"},
], ids=lambda headers: next(iter(headers)))


def explanation(answer):
    return f"{answer.error} {answer.json().get('detail', '')}"


@pytest.fixture(params=["create", "patch", "produce batch", "ack batch"])
def json_route(request, client, topic):
    """A function that sends a body to a route which reads JSON, a good body, and its status."""
    method, path, body, status = {
        "create": ("POST", "/v1/topics", {"name": fresh_name()}, 201),
        "patch": ("PATCH", topic.path, {"partitions": 2}, 200),
        "produce batch": ("POST", f"{topic.path}/produce/batch", {"messages": [{"payload": 1}]},
                          202),
        "ack batch": ("POST", f"{topic.path}/ack", {"receipt_handles": ["0:0:1"]}, 200),
    }[request.param]
    return lambda data: client.request(method, path, data), json.dumps(body, indent=1), status


def test_a_body_is_exactly_one_value_of_the_right_shape(json_route, topic):
    send, good, status = json_route
    [field] = json.loads(good)
    for bad in [good[:-1], good + "x", good + good, good[:-1] + ",}", "// note\n" + good, "[]", "7",
                good.replace('"', "'"), json.dumps({field: True}), b"\xff", "[" * 20_000]:
        send(bad).expect(400, "invalid json: ...")
    unknown = send(good[:-1] + ',"colour":1}')
    unknown.expect(400, 'invalid json: json: unknown field "colour"')
    assert topic.stored() == 0
    send(good).expect(status)  # A create or a patch that had applied above would fail now.


def test_a_byte_order_mark_and_crlf_are_accepted(json_route):
    send, good, status = json_route
    send(BOM + (good + "\n").replace("\n", "\r\n").encode()).expect(status)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_is_refused_by_name(json_route, encoding):
    send, good, _ = json_route
    assert "UTF-16" in explanation(send(("\ufeff" + good).encode(encoding)).expect(400))


def test_a_syntax_error_gives_line_and_column(json_route):
    send, _, _ = json_route
    answer = send("{\r\n\r\n    ?}").expect(400, "invalid json: ...")
    assert re.search(r"line 3\b.*column 5\b", explanation(answer)), answer


@pytest.mark.parametrize("value", ['"3"', "3.5", "[3]", "1" + "0" * 30])
def test_a_number_must_be_an_integer(client, value):
    body = f'{{"name":"{fresh_name()}","partitions":{value}}}'
    client.post("/v1/topics", body).expect(400, "invalid json: ...")


def test_an_empty_json_body(client, topic):
    for answer in [client.post("/v1/topics", b""), topic.patch(b""), topic.produce_batch(b"")]:
        answer.expect(400)


def test_a_json_body_may_have_one_mib(client):
    body = json.dumps({"name": fresh_name()})
    client.post("/v1/topics", body.ljust(1 << 20)).expect(201)
    client.post("/v1/topics", body.ljust((1 << 20) + 1)).expect(413, "request body too large")


def test_json_answers_are_compact_and_end_in_a_newline(client, topic):
    for answer in [client.post("/v1/topics", {"name": fresh_name()}), client.get("/v1/topics"),
                   topic.get(), topic.patch({"retention_ms": 0}), topic.produce(1, receipt="true"),
                   topic.produce_batch([{"payload": 1}]), topic.consume(), topic.consume(max=2),
                   topic.ack_batch(["x"]), topic.ack("x"), client.get("/healthz")]:
        assert answer.headers["Content-Type"] == "application/json", answer
        assert answer.headers["Content-Length"] == str(len(answer.body))
        compact = json.dumps(answer.json(), separators=(",", ":"), ensure_ascii=False)
        assert answer.body.decode() == compact + "\n"


def test_an_error_has_a_detail_that_names_the_thing(client):
    name = fresh_name()
    assert name in client.topic(name).get().expect(404, "topic not found").json()["detail"]


@pytest.mark.parametrize("text", [b'"\\\r\nX-Injected: 1\0', b"\xff\xfe", "é".encode() * 3000],
                         ids=["controls", "not-utf8", "long"])
def test_quoted_input_leaves_an_error_well_formed(client, topic, text):
    escaped = "".join(f"%{byte:02X}" for byte in text)
    for answer in [topic.consume(wait=text), client.get(f"{topic.path}?{escaped}=1"),
                   topic.ack("0:0:1", extend=text)]:
        assert answer.expect(400).error
        assert "X-Injected" not in answer.headers
        assert len(answer.body) <= 8192  # Clients read no more of an error.


def test_an_unknown_parameter_is_named_with_the_nearest_known(client, topic):
    topic.put("x")
    for answer, typo, nearest in [
        (client.get("/v1/topics", limti=1), "limti", "limit"),
        (topic.get(partiton=0), "partiton", "partition"),
        (topic.delete(froce="true"), "froce", "force"),
        (topic.produce("y", kye="k"), "kye", "key"),
        (topic.produce_batch([{"payload": 1}], reciept="true"), "reciept", "receipt"),
        (topic.consume(wiat="1s"), "wiat", "wait"),
        (topic.ack("0:0:1", extnd=1), "extnd", "extend"),
        (client.post("/v1/topics", {"name": fresh_name()}, colour=1), "colour", ""),
    ]:
        said = explanation(answer.expect(400))
        assert typo in said and nearest in said, answer
    assert [(m["payload"], m["delivery_count"]) for m in topic.drain()] == [("x", 1)]


def test_parameters_that_start_with_an_underscore_are_ignored(client, topic):
    topic.produce("x", _="1", _key="k").expect(202)
    assert "key" not in topic.take(_cache="1")
    client.get("/v1/topics", _="1").expect(200)


@pytest.mark.parametrize("path", ["/v2/topics", "/v1/topic", "/v1/topics/t/nothing", "/nothing",
                                  "/v1/topics/t/produce/batch/more"])
def test_an_unknown_path(client, path):
    answer = client.get(path).expect(404)
    assert answer.body.strip() == b"404 page not found"
    assert answer.headers.get_content_type() == "text/plain"


@pytest.mark.parametrize("method, path, allowed", [
    ("DELETE", "/v1/topics", {"GET", "POST"}),
    ("PUT", "/v1/topics/t", {"GET", "PATCH", "DELETE"}),
    ("GET", "/v1/topics/t/produce", {"POST"}),
    ("GET", "/v1/topics/t/produce/batch", {"POST"}),
    ("POST", "/v1/topics/t/consume", {"GET"}),
    ("GET", "/v1/topics/t/ack", {"POST"}),
    ("POST", "/healthz", {"GET"}),
])
def test_another_method(client, method, path, allowed):
    answer = client.request(method, path).expect(405)
    assert {word.strip() for word in answer.headers["Allow"].split(",")} - {"HEAD"} == allowed
    assert answer.headers.get_content_type() == "text/plain"


def test_a_name_in_a_path_may_be_percent_encoded(client, topic):
    assert client.get(topic.path.replace("-", "%2D")).expect(200).json()["name"] == topic.name
    client.get(f"{topic.path}%2Fconsume").expect(404)
    client.get(f"{topic.path}%00").expect(404)


def test_credentials_are_ignored_with_security_off(topic):
    topic.produce("x", {"Authorization": "Basic bm86Ym9keQ=="}).expect(202)


def test_probes(client):
    assert client.get("/healthz").expect(200).json() == {"status": "ok"}
    assert client.get("/readyz").expect(200).json() == {"status": "ready"}


@BROWSERS
@pytest.mark.parametrize("headers", [
    {}, {"Content-Type": "text/plain"}, {"Content-Type": "application/x-www-form-urlencoded"},
    {"Content-Type": "text/plain; application/json"}, {"Content-Type": "application/jsonp"},
    {"X-Narad-Client": ""}], ids=str)
def test_the_guard_stops_a_browsers_plain_request(topic, browser, headers):
    topic.produce("x", {**browser, **headers}).expect(415, GUARD)
    assert topic.stored() == 0


@pytest.mark.parametrize("headers", [
    {"Content-Type": "application/json"}, {"Content-Type": "Application/JSON; charset=utf-8"},
    {"Content-Type": "application/octet-stream"}, {"X-Narad-Client": "x"}, {"x-leat-client": "x"},
    {"Content-Type": "text/plain", "X-Leat-Client": "x"}], ids=str)
def test_the_guard_passes_what_a_foreign_page_cannot_send(topic, headers):
    topic.produce("x", {**BROWSER, **headers}).expect(202)


def test_the_guard_comes_before_the_route_and_needs_no_body(client, topic):
    for method, path in [("POST", "/nothing"), ("PUT", topic.path), ("PATCH", topic.path),
                         ("POST", f"{topic.path}/ack?receipt_handle=0:0:1")]:
        client.request(method, path, None, BROWSER).expect(415, GUARD)


def test_the_guard_spares_other_methods_and_other_programs(client, topic):
    topic.produce("x", {"User-Agent": "tool (like Mozilla/5.0)"}).expect(202)
    topic.consume(BROWSER).expect(200)
    client.request("DELETE", topic.path, None, BROWSER).expect(204)


@BROWSERS
def test_a_browsers_batch_consume_needs_the_client_header(client, topic, browser):
    topic.put("a", "b")
    topic.consume({**browser, "Content-Type": "application/json"}, max=1).expect(400)
    client.request("HEAD", f"{topic.path}/consume", None, browser, max=1).expect(400)
    for name, payload in [("X-Narad-Client", "a"), ("X-Leat-Client", "b")]:
        [message] = topic.consume({**browser, name: "x"}, max=1).expect(200).json()["messages"]
        assert message["payload"] == payload


def test_a_preflight_is_never_approved(client, topic):
    answer = client.request("OPTIONS", f"{topic.path}/produce", None,
                            {**BROWSER, "Access-Control-Request-Method": "POST"})
    assert not [name for name in answer.expect(405).headers if "access-control" in name.lower()]

"""The commands that people type."""

import gzip
import json
import subprocess

from harness.client import fresh_name, payload_of
from harness.waiting import PATIENCE_S


def curl(*args, stdin=None):
    """Returns the status and the body."""
    output = subprocess.run(
        ["curl", "--disable", "--noproxy", "*", "--silent", "--show-error",
         "--write-out", "%{http_code}", *args],
        input=stdin, stdout=subprocess.PIPE, check=True, timeout=PATIENCE_S).stdout
    return int(output[-3:]), output[:-3]


def test_create_produce_consume_ack_with_no_headers(server):
    name = fresh_name()
    url = f"{server.url}/v1/topics/{name}"
    assert curl(f"{server.url}/v1/topics", "-d", json.dumps({"name": name}))[0] == 201
    assert curl(f"{url}/produce?key=cam-9", "-d", '{"lux": 40}') == (202, b"")
    status, body = curl(f"{url}/consume?wait=5s&max=10")
    [message] = json.loads(body)["messages"]
    assert (status, message["payload"]) == (200, {"lux": 40})
    assert curl("-X", "POST", f"{url}/ack?receipt_handle={message['receipt_handle']}") == (204, b"")
    assert curl(f"{url}/consume") == (204, b"")


def test_an_upload_from_a_pipe(server, topic):
    payload = bytes(range(256)) * 4096
    url = f"{server.url}{topic.path}/produce"
    assert curl("-X", "POST", "-T", "-", url, stdin=payload) == (202, b"")
    assert payload_of(topic.take()) == payload


def test_an_upload_that_is_too_large(server, topic):
    url = f"{server.url}{topic.path}/produce"
    for how in [["--data-binary", "@-"], ["--data-binary", "@-", "-H", "Expect:"],
                ["-X", "POST", "-T", "-"]]:
        status, body = curl(*how, url, stdin=b"x" * (3 << 20))
        assert (status, json.loads(body)["error"]) == (413, "request body too large")
    assert topic.stored() == 0


def test_a_gzipped_batch(server, topic):
    body = gzip.compress(b'{"messages":[{"payload":1},{"payload":2}]}')
    assert curl("-H", "Content-Encoding: gzip", "--data-binary", "@-",
                f"{server.url}{topic.path}/produce/batch", stdin=body) == (202, b'{"accepted":2}\n')


def test_other_versions_of_http(server, topic):
    for version in ["--http1.0", "--http2"]:  # The offer to upgrade is passed over.
        assert curl(version, f"{server.url}{topic.path}/produce", "-d", version) == (202, b"")
        assert topic.take()["payload"] == version

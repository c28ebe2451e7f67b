"""A tour of every command with --json, held against the routes that the server has."""

import functools
import http.client
import json
import re
import shlex
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from harness.server import SECURED

SETTINGS = ("--retention 2d --visibility 1m --max-in-flight 9 --max-acked-ahead 9 "
            "--max-message-bytes 1MiB --replicas 1 --min-in-sync 1 --acks all --dedup-window 1m "
            "--retention-bytes 1GiB --when-full refuse --cleanup delete --segment-bytes 1MiB "
            "--offload off --read-only=false")
FAILURES = "--retry 1ms --dead-letter dead"
SENDING = "--acks all --timeout 9s"
LIMITS = ("--max-in-flight 2 --request-timeout 9s --idle-conn-timeout 9s --conn-max-age 1m "
          "--check-interval 1m --compression zstd")
FAR = "--url https://far.example --username u --remote-password-stdin --ca-file ca.pem"
RULES = shlex.quote(json.dumps({"from": "jobs", "mode": "clone", "ports": {"p": {"to": "copy"}}}))
LINK = {"name": "far", "remote": {}, "state": "running", "lag_complete": True}

# In order. HANDLE is the last lease's, and ID the last token's. With a pair, the relay gives that
# answer itself, since one healthy node could not.
TOUR = [
    "version", "help", "completion bash", "completion offer -- to", "serve --check",
    "server endpoints", "server settings", "server probe", "server probe --live", "server metrics",
    "server openapi", "whoami",
    "topic add dead --partitions 1", "topic add copy", "topic add latest --cleanup compact",
    f"topic add jobs --partitions 1 {SETTINGS} {FAILURES} --subjects 'jobs.*' "
    """--schema '{"minimum":0}'""",
    "topic add later --parent jobs --delay 1h", "topic add secret --encrypted --ordered",
    f"topic edit jobs {SETTINGS} {FAILURES} --subjects 'jobs.>' --schema {{}} "
    "--partitions 2 --schema-base-version 1",
    "topic ls", "topic info jobs --effective --partition 0", "topic schema jobs",
    "topic schema copy --current", "topic children jobs --partitions", "topic detach jobs later",
    "topic attach jobs later --delay 1h", f"topic delete-key latest k {SENDING}",
    "topic erase secret --key \udcff -f", "topic erase secret --all -f", "pub secret 0 -k k",
    f"group add jobs g --from earliest --visibility 1m {FAILURES} "
    """--when '{"field":"$key","op":"!=","value":"x"}'""",
    "group ls jobs", "group info jobs g", "group pause jobs g", "group resume jobs g",
    f"pub jobs 1 -k k --partition 0 {SENDING}", "pub jobs 2 -k k --partition 0 --count 4",
    f"pub jobs --lines lines --id run {SENDING}", f"publish jobs.a 3 -k k {SENDING}",
    f"publish jobs.a --lines lines --id other {SENDING}",
    "pub copy 4 --delay 1s", "pub copy 5 --deliver-at 2020-01-01T00:00:00Z",
    "publish jobs.a 6 --delay 1ms", "publish jobs.a 7 --deliver-at 2020-01-01T00:00:00Z",
    "lease take jobs -g g --wait 9s --partition 0 --visibility 5m",
    "lease extend jobs HANDLE -g g --visibility 9m", "lease ack jobs HANDLE -g g --sync",
    "lease take jobs -g g", "lease nack jobs HANDLE -g g --delay 1h --reason busy",
    "lease take jobs -g g", "lease bury jobs HANDLE -g g --reason broken",
    "overview --search j --topic jobs", "lag jobs", "server report",
    "peek jobs -g g --state ready --partition 0 --key k", "replay jobs --partition 0 --to 1",
    "message release jobs 0 4 -g g", "message ack jobs 0 4 -g g", "message bury jobs 0 3",
    "dead ls dead", ("message redrive dead 0 0", None),
    ("dead redrive dead -g g --to copy --max 1", {"redriven": 1}),
    "seek jobs earliest -g g --dry-run", "seek jobs --partition 0 --offset 1",
    "topic purge copy -y", "topic add once --partitions 1", "pub once 8",
    "work once --until-empty -- true", "bench once --count 2 --consume",
    f"route set r {RULES} --dry-run", f"route set r {RULES} --base none", "route ls",
    "route info r", "route pause r", "route resume r",
    ("route skip r p --partition 0 --offset 1", None), "route rm r",
    "mapping set mappings --dry-run --force", "mapping ls", "mapping test 'a.*' 'b.$1' a.1",
    "validate leat.toml", "plan leat.toml", "apply leat.toml", "export",
    "user add u --user-password first-secret --grant consume:jobs", "user ls", "user info u",
    "user grant u --add --grant 'produce:*'", "user passwd u --user-password second-secret",
    ("user passwd admin --user-password other-secret", None), "user quota u",
    "user quota u --produce-rate 1MiB --consume-rate 1MiB --max-connections 9",
    "token add t --for u --ttl 1h --grant produce:jobs", "token ls --for u", "token rm ID --for u",
    "user revoke u --all", "user rm u",
    f"namespace set n {SETTINGS} --team t --name-pattern 'n.*' --max-topics 9 --max-partitions 99 "
    "--max-bytes 9GiB --min-retention 1h --produce-rate 1MiB",
    "namespace ls", "namespace info n", "namespace rm n",
    "cluster nodes", "cluster members --detail", "cluster moves --detail", "cluster health",
    "cluster version", "cluster version --set 1", ("cluster members forget n4", {}),
    ("cluster decommission n4 --dry-run", {}), ("cluster decommission n4", None),
    ("cluster decommission n4 --cancel", None), ("cluster move jobs 0 --to n2", {}),
    ("cluster moves abort jobs 0 --target n2", {}),
    ("cluster promote jobs 0 --node n2 --accept-loss", {}),
    ("cluster wait --safe-to-stop n2", {"members": [{"id": "n2"}], "safe_to_stop": ["n2"]}),
    (f"remote add far {FAR} {LIMITS}", {}), (f"remote set far {FAR} {LIMITS}", {}),
    ("remote ls --no-nodes", {}), ("remote info far --no-nodes", {}),
    ("remote test far --topic t --source jobs", {"result": "pass"}), ("remote reencrypt", {}),
    ("topic attach jobs far --remote far --remote-topic t --from earliest --lanes 2 --dry-run", {}),
    ("topic pause jobs far --reason r", {}), ("topic resume jobs far --accept-target", {}),
    ("topic skip jobs far --partition 0 --offset 1", {}),
    ("topic wait jobs far --lag-zero", {"children": [LINK]}),
    ("topic detach jobs far --force", None), ("remote rm far --force", None),
    "group rm jobs g -y", "topic rm once -y --drop-unsent", "backup saved",
    "ctx add c -s http://127.0.0.1:1", "ctx select c", "ctx ls", "ctx rm c",
]
FILES = {"lines": "1\n2\n", "mappings": '{"a.*":"jobs.$1"}', "leat.toml": "[topics.planned]\n",
         "ca.pem": "-----BEGIN CERTIFICATE-----\n"}

# Routes, and their ?parameters and body fields, that the tour does not meet; each with the reason.
LEFT_OUT = {
    r"GET /ui.*": "the console is for browsers",
    r"POST /v1/manifest/plan": "`plan` does the same work itself",
    r".*\?page_token": "listings follow it by themselves",
    r"GET .*/consume\?ack": "it only saves a request; `lease ack` does the same",
    r"POST .*/ack \w+": "a body only settles many leases in one request",
    r"PUT /v1/routes/{name} \w+": "RULES is the body",
    r"PATCH /v1/topics/{topic} (encrypted|ordered)": "they cannot change",
    r"POST /v1/topics owner": "the server ignores it",
    r"DELETE .*/decommission\?dry_run": "the server refuses it",
}


class Relay(BaseHTTPRequestHandler):
    """Notes each request, and passes it on unless the server has a `script`."""

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.command, urlsplit(self.path), body))
        if self.server.script:
            value, = self.server.script
            status, answer = (204, b"") if value is None else (200, json.dumps(value).encode())
        else:
            status, answer = self.pass_on(body)
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def pass_on(self, body):
        connection = http.client.HTTPConnection(urlsplit(self.server.target).netloc)
        connection.request(self.command, self.path, body or None, dict(self.headers))
        response = connection.getresponse()
        answer = response.status, response.read()
        connection.close()
        return answer

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def relay(offline):
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        server.seen, server.script = [], []
        offline.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def with_json(line):
    words = shlex.split(line)
    words.insert(words.index("--") if "--" in words else len(words), "--json")
    return words


def take_tour(leat, relay):
    found = {}
    for step in TOUR:
        line, *relay.script = step if isinstance(step, tuple) else (step,)
        result = leat(*[found.get(word, word) for word in with_json(line)], stdin=b"far-secret\n")
        assert result.status == 0 and result.stdout, (line, result)
        answer = result.json()
        if line.startswith("lease take"):
            found["HANDLE"] = answer["receipt_handle"]
        if line.startswith("token add"):
            found["ID"] = answer["id"]


def resolved(document, value):
    while "$ref" in value:
        value = functools.reduce(dict.get, value["$ref"].split("/")[1:], document)
    return value


def fields_of(document, schema):
    schema = resolved(document, schema)
    parts = [part for kind in ("allOf", "oneOf", "anyOf") for part in schema.get(kind, [])]
    return set(schema.get("properties", [])).union(*(fields_of(document, part) for part in parts))


def body_fields(document, route):
    operation = document["paths"].get(route["path"], {}).get(route["method"].lower(), {})
    content = resolved(document, operation.get("requestBody", {})).get("content", {})
    return fields_of(document, content.get("application/json", {}).get("schema", {}))


def unmet(routes, document, seen):
    for route in routes:
        name = f"{route['method']} {route['path']}"
        pattern = re.sub(r"\{.*?\}", "[^/]+", route["path"])
        requests = [(url, body) for method, url, body in seen
                    if method == route["method"] and re.fullmatch(pattern, url.path)]
        if not requests:
            yield name
            continue
        used = {parameter for url, _ in requests for parameter in parse_qs(url.query)}
        yield from (f"{name}?{each}" for each in set(route["parameters"]) - used)
        if fields := body_fields(document, route):
            sent = {field for _, body in requests for field in json.loads(body or "{}")}
            yield from (f"{name} {each}" for each in fields - sent)


def test_every_command_prints_json_and_every_route_has_a_command(offline, commands, relay,
                                                                 new_server):
    leat = offline
    env = {**SECURED, "LEAT_MASTER_KEY": bytes(range(32)).hex()}
    first, second = new_server(env=env).start(), new_server(env=env).start()
    relay.target = first.url
    leat.env = {"LEAT_USER": "admin", "LEAT_PASS": env["LEAT_ADMIN_PASSWORD"]}
    for name, content in FILES.items():
        (leat.folder / name).write_text(content)

    take_tour(leat, relay)
    sub = leat.start("sub", "jobs", "--json").await_lines(1).interrupt().ok()
    assert json.loads(sub.lines[0])["topic"] == "jobs"
    relay.target = second.url
    assert leat("restore", "saved", "--json").json()["restored_messages"] > 0
    first.stop()
    assert leat("check", first.data_dir, "--json").json()
    dev = leat.start("server", "start", "--dev", "--port", "0", "--json")
    assert json.loads(dev.await_note("listening").interrupt().ok().stderr.splitlines()[-1])["msg"]

    lines = [step[0] if isinstance(step, tuple) else step for step in TOUR]
    lines += ["sub", "restore", "check", "server start"]
    assert set(commands) == {max((name for name in commands if f"{line} ".startswith(f"{name} ")),
                                 key=len) for line in lines}
    gaps = sorted(unmet(leat("server", "endpoints", "--json").json(),
                        leat("server", "openapi").json(), relay.seen))
    assert [gap for gap in gaps if not any(re.fullmatch(rule, gap) for rule in LEFT_OUT)] == []
    assert [rule for rule in LEFT_OUT if not any(re.fullmatch(rule, gap) for gap in gaps)] == []

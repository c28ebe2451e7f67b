"""A target that knows nothing of Leat's extensions, and that a test can make misbehave."""

import base64
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.client import basic
from harness.sites import PASSWORD

CONTRACT_FIELDS = {"payload", "payload_encoding", "key", "key_encoding", "partition"}
# No answer, log or metric of a sender may have it.
OWN_WORDS = "words-of-the-target"


def refusal(status, **headers):
    return status, {"error": OWN_WORDS}, headers


def decoded(message, field):
    """A JSON payload comes back in Python's spelling."""
    if message.get(f"{field}_encoding") == "base64":
        return base64.b64decode(message[field], validate=True)
    value = message.get(field)
    return json.dumps(value).encode() if field == "payload" else value and value.encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        super().setup()

    def finish(self):
        super().finish()
        self.request.close()

    def step(self, body):
        if "Authorization" not in self.headers:
            return "anonymous", refusal(401)
        if self.headers["Authorization"] != basic("copier", self.server.password):
            return "login", refusal(401)
        if self.path == "/v1/users":
            return "users", refusal(403)
        if self.path.endswith("/children"):
            return "children", (200, {"children": []})
        if self.command == "GET":
            return "topic", (200, {"name": self.path.rpartition("/")[2], **self.server.topic})
        if "Content-Encoding" in self.headers:
            return "compressed", refusal(415)
        if json.loads(body)["messages"]:
            return "batch", None
        return "empty", (400, {"error": "messages required"})

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        step, answer = self.step(body)
        self.server.steps.append(step)
        fault = self.server.faults.get(step)
        fault = fault(body) if callable(fault) else fault
        answer = (answer or self.store(body)) if fault is None else fault
        if isinstance(answer, bytes):
            self.wfile.write(answer)
            self.close_connection = True
        else:
            self.send(*answer)

    def store(self, body):
        messages = json.loads(body)["messages"]
        if (len(messages) > 1000 or any(message.keys() - CONTRACT_FIELDS for message in messages)
                or any(name.lower().startswith("x-leat") for name in self.headers)):
            return refusal(400)
        self.server.body_sizes.append(len(body))
        self.server.stored += [(decoded(m, "key"), decoded(m, "payload")) for m in messages]
        return 202, {"accepted": len(messages)}

    def send(self, status, value, headers=None):
        body = value if isinstance(value, bytes) else json.dumps(value).encode()
        self.send_response(status)
        for name, text in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name.replace("_", "-"), str(text))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


class ContractTarget(ThreadingHTTPServer):
    """`faults` replaces the answer of a step, by the names in Handler.step.

    An answer is (status, body[, headers]), or raw bytes to hang up after, or a function of the
    request's body that gives one of those, or None for the usual answer.
    """

    request_queue_size = 64

    def __init__(self, certificate):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"https://127.0.0.1:{self.server_port}"
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate.cert_file, certificate.key_file)
        self.password = PASSWORD
        self.topic = {"id": "first-id"}
        self.faults = {}
        self.hangs_up = False  # Before the handshake, as a balancer without a backend does.
        self.steps, self.stored, self.body_sizes = [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def verify_request(self, *_):
        return not self.hangs_up

    def handle_error(self, *_):
        """Senders hang up at any time, and refuse certificates."""

    def payloads(self):
        return [payload for _, payload in self.stored]

    def stop(self):
        self.shutdown()
        self.server_close()

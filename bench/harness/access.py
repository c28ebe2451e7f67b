"""Leat with security on: its certificate, users and schema, and proof that each is in force."""

import base64
import http.client
import json
import subprocess
from dataclasses import dataclass, replace
from typing import Any, Literal

from . import BenchError
from .links import call, topic_name
from .servers import FIRST_TOPIC, HOST, Caller, Leat, Server, exchange

PRODUCE = f"/v1/topics/{FIRST_TOPIC}/produce"
# leat-load guesses at the passwords of these two, and of two more names that nobody has.
CLIENT, NEIGHBOUR = topic_name(0), topic_name(1)

# For each field of leat-load's orders: its schema, and a value that breaks its last keyword.
ORDER_FIELDS: dict[str, tuple[dict[str, Any], object]] = {
    "number": ({"type": "string", "pattern": "^[0-9]{10}$"}, "12345"),
    "customer": ({"type": "string", "maxLength": 254, "format": "email"}, "nobody"),
    "placed_at": ({"type": "string", "format": "date-time"}, "2026-13-14T09:26:53Z"),
    "status": ({"enum": ["new", "paid", "packed", "shipped", "returned"]}, "lost"),
    "quantity": ({"type": "integer", "minimum": 1, "maximum": 1000}, 1001),
    "price": ({"type": "number", "maximum": 100_000, "exclusiveMinimum": 0}, 0),
    "gift": ({"type": "boolean"}, "no"),
    "note": ({"type": "string", "maxLength": 200}, 201 * "x"),
    "again": ({"type": "string", "minLength": 10, "maxLength": 10}, "12345678901"),
    "kind": ({"type": "string", "enum": ["0", "1", "2"]}, "3"),
}
ORDER_SCHEMA = {
    "type": "object",
    "properties": {name: schema for name, (schema, _) in ORDER_FIELDS.items()},
    "required": list(ORDER_FIELDS),
    "additionalProperties": False,
}


def as_user(server: Server, name: str) -> Caller:
    credentials = base64.b64encode(f"{name}:{server.password}".encode()).decode()
    return replace(server.caller, authorization=f"Basic {credentials}")


def add_user(server: Server, name: str) -> None:
    """No admin, so that its grants are looked at."""
    grants = [{"action": action, "patterns": ["bench-*"]}
              for action in ("create", "consume", "produce")]
    call(server, "POST", "/v1/users",
         {"username": name, "password": server.password, "grants": grants},
         as_user(server, "admin"))


def limit_user(server: Server, name: str, bytes_per_second: int) -> None:
    call(server, "PUT", f"/v1/users/{name}/quota", {"produce_bytes_per_second": bytes_per_second},
         as_user(server, "admin"))


def add_schema(server: Server) -> None:
    call(server, "PATCH", f"/v1/topics/{FIRST_TOPIC}", {"schema": ORDER_SCHEMA})


@dataclass(frozen=True)
class SecureLeat(Leat):
    login: Literal["Basic", "token"] = "Basic"
    tls: bool = False

    def __str__(self) -> str:
        return f"Leat, {self.login}" + (", TLS" if self.tls else "")

    def prepare(self, server: Server) -> dict[str, str]:
        settings = {"LEAT_SECURITY_ENABLED": "true", "LEAT_ADMIN_PASSWORD": server.password}
        if not self.tls:
            return settings
        certificate, key = server.folder / "certificate.pem", server.folder / "key.pem"
        made = subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", "/CN=bench", "-addext", f"subjectAltName=IP:{HOST}",
             "-keyout", str(key), "-out", str(certificate)], capture_output=True, text=True)
        if made.returncode != 0:
            raise BenchError(f"openssl made no certificate: {made.stderr.strip()}")
        server.caller = Caller(certificate=certificate)
        return {**settings, "LEAT_TLS_CERT": str(certificate), "LEAT_TLS_KEY": str(key)}

    def log_in(self, server: Server) -> None:
        add_user(server, CLIENT)
        server.caller = as_user(server, CLIENT)
        if self.login == "token":
            made = call(server, "POST", f"/v1/users/{CLIENT}/tokens", {"name": "bench"})
            server.caller = replace(server.caller, authorization=f"Bearer {made['token']}")


def _expect(answer: tuple[int, bytes], status: int, words: str, what: str) -> None:
    if answer[0] != status or words.encode() not in answer[1]:
        raise BenchError(f"{what} was answered {answer[0]} {answer[1][:300]!r}, "
                         f"not {status} with {words!r}")


def check_login(server: Server) -> None:
    """Fails unless a produce needs the caller's credentials, and its TLS if it speaks that."""
    caller = server.caller
    scheme, _, secret = caller.authorization.partition(" ")
    # Near its end, a token is secret and so is Basic's password. Both are changed there.
    wrong = f"{scheme} {secret[:-8]}{8 * 'a'}"
    for what, authorization in ("an anonymous produce", ""), ("a wrong secret", wrong):
        answer = exchange(server, "POST", PRODUCE, "{}",
                          replace(caller, authorization=authorization))
        _expect(answer, 401, "authentication required", what)
    if caller.certificate:
        try:
            answer = exchange(server, "POST", PRODUCE, "{}", replace(caller, certificate=None))
        except (ConnectionError, http.client.HTTPException):
            return  # The server hung up on it.
        _expect(answer, 400, "HTTPS", "a produce without TLS")


def check_schema(server: Server, in_batch: bool) -> None:
    """Spoils each field of a stored order in turn, and fails unless that is refused by name."""
    order = call(server, "GET", f"/v1/topics/{FIRST_TOPIC}/consume?partition=0&offset=0")["payload"]
    for name, (_, wrong) in ORDER_FIELDS.items():
        spoilt = {**order, name: wrong}
        body = {"messages": [{"payload": order}, {"payload": spoilt}]} if in_batch else spoilt
        answer = exchange(server, "POST", PRODUCE + ("/batch" if in_batch else ""),
                          json.dumps(body))
        _expect(answer, 400, f"at '/{name}'", f"an order with a bad {name}")

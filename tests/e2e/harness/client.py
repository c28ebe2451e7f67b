"""A client of the HTTP API, on one keep-alive connection."""

import base64
import http.client
import json
import uuid
from dataclasses import dataclass
from email.message import Message
from urllib.parse import urlencode

from harness.waiting import PATIENCE_S


@dataclass(repr=False)
class Response:
    status: int
    headers: Message
    body: bytes
    request: str = ""

    def __repr__(self):
        return f"<{self.request[:200]} -> {self.status} {self.body[:400]!r}>"

    def json(self):
        return json.loads(self.body)

    @property
    def error(self):
        return self.json()["error"]

    def expect(self, status, error=None):
        """Checks the status and the error's words, where "..." stands for any text at an end."""
        assert self.status == status, f"expected {status}: {self!r}"
        if error is not None:
            assert _matches(self.error, error), f"expected the error {error!r}: {self!r}"
        return self


def _matches(text, pattern):
    words = pattern.removeprefix("...").removesuffix("...")
    if pattern.startswith("..."):
        return words in text if pattern.endswith("...") else text.endswith(words)
    return text.startswith(words) if pattern.endswith("...") else text == words


def as_body(value):
    """Bytes stay as they are, text becomes UTF-8, and anything else JSON."""
    if value is None or isinstance(value, bytes):
        return value
    return value.encode() if isinstance(value, str) else json.dumps(value).encode()


def payload_of(message):
    """The stored bytes of a consumed message whose payload was text or binary, but not JSON."""
    if message.get("payload_encoding") == "base64":
        return base64.b64decode(message["payload"], validate=True)
    return message["payload"].encode()


def fresh_name():
    return f"t-{uuid.uuid4().hex[:12]}"


def basic(username, password):
    """Credentials: the value of an Authorization header."""
    return f"Basic {base64.b64encode(f'{username}:{password}'.encode()).decode()}"


def bearer(token):
    return f"Bearer {token}"


class Client:
    """For one thread at a time. It never repeats a request: a lost connection raises."""

    def __init__(self, address, credentials=None, tls=None):
        """`tls` is an SSLContext, for HTTPS."""
        self.credentials = credentials
        self.tls = tls
        self._aim_at(address)

    def _aim_at(self, address):
        self.address = address
        self._connection = (
            http.client.HTTPSConnection(address, timeout=2 * PATIENCE_S, context=self.tls)
            if self.tls else http.client.HTTPConnection(address, timeout=2 * PATIENCE_S))

    def close(self):
        self._connection.close()

    def move_to(self, address):
        """Follows a server that came back on another port."""
        self.close()
        self._aim_at(address)

    def request(self, method, path, body=None, headers=None, **query):
        target = f"{path}?{urlencode(query, doseq=True)}" if query else path
        login = {"Authorization": self.credentials} if self.credentials else {}
        try:
            self._connection.request(method, target, as_body(body), {**login, **(headers or {})})
            answer = self._connection.getresponse()
            return Response(answer.status, answer.headers, answer.read(), f"{method} {target}")
        except (OSError, http.client.HTTPException):
            self.close()
            raise

    def get(self, path, headers=None, **query):
        return self.request("GET", path, None, headers, **query)

    def post(self, path, body=None, headers=None, **query):
        return self.request("POST", path, body, headers, **query)

    def put(self, path, body=None, headers=None, **query):
        return self.request("PUT", path, body, headers, **query)

    def delete(self, path, headers=None, **query):
        return self.request("DELETE", path, None, headers, **query)

    def topic(self, name):
        return Topic(self, name)

    def create_topic(self, name=None, **fields):
        topic = Topic(self, name or fresh_name())
        topic.created = self.post("/v1/topics", {"name": topic.name, **fields}).expect(201).json()
        return topic

    def topic_names(self):
        topics = self.get("/v1/topics", limit=1000).expect(200).json()["topics"]
        return [topic["name"] for topic in topics]


class Topic:
    """The routes of one topic. Methods named after a route return its response unchecked."""

    def __init__(self, client, name):
        self.client = client
        self.name = name
        self.path = f"/v1/topics/{name}"
        self.created = None  # The answer to the create, if it was made through this object.

    def get(self, **query):
        return self.client.get(self.path, **query)

    def patch(self, body):
        return self.client.request("PATCH", self.path, body)

    def delete(self, **query):
        return self.client.request("DELETE", self.path, **query)

    def produce(self, body, headers=None, **query):
        return self.client.post(f"{self.path}/produce", body, headers, **query)

    def produce_batch(self, body, headers=None, **query):
        """`body` is a list of messages, or the whole body."""
        body = {"messages": body} if isinstance(body, list) else body
        return self.client.post(f"{self.path}/produce/batch", body, headers, **query)

    def consume(self, headers=None, **query):
        return self.client.get(f"{self.path}/consume", headers, **query)

    def replay(self, offset, partition=0):
        return self.consume(partition=partition, offset=offset)

    def ack(self, message, **query):
        """`message` is a consumed message or a receipt handle."""
        handle = message if isinstance(message, str) else message["receipt_handle"]
        return self.client.post(f"{self.path}/ack", receipt_handle=handle, **query)

    def nack(self, message, **query):
        return self.ack(message, extend=0, **query)

    def ack_batch(self, messages, **query):
        handles = [m if isinstance(m, str) else m["receipt_handle"] for m in messages]
        return self.client.post(f"{self.path}/ack", {"receipt_handles": handles}, **query)

    def put_group(self, name, body=None):
        return self.client.put(f"{self.path}/groups/{name}", body)

    def seek(self, body, **query):
        return self.client.post(f"{self.path}/seek", body, **query)

    def mend(self, offset, action, partition=0, **query):
        return self.client.post(f"{self.path}/messages/{partition}/{offset}", {"action": action},
                                **query)

    def redrive(self, body=None, **query):
        return self.client.post(f"{self.path}/redrive", body, **query)

    def put(self, *payloads, **query):
        """Produces each payload in a request of its own."""
        for payload in payloads:
            self.produce(payload, **query).expect(202)

    def put_batch(self, payloads, **fields):
        """Produces JSON values in one request."""
        self.produce_batch([{"payload": payload, **fields} for payload in payloads]).expect(202)

    def take(self, **query):
        """Leases one message, which must come."""
        return self.consume(wait="10s", **query).expect(200).json()

    def take_many(self, count, **query):
        """Leases exactly `count` messages, which must come."""
        messages = []
        while len(messages) < count:
            messages += self.take(max=min(count - len(messages), 1000), **query)["messages"]
        return messages

    def settle(self, messages, **query):
        """Acks messages whose leases must all be running."""
        for start in range(0, len(messages), 1000):
            some = messages[start:start + 1000]
            results = self.ack_batch(some, **query).expect(200).json()["results"]
            assert results == [{"status": 204}] * len(some)

    def drain(self):
        """Consumes and acks until nothing more comes, and returns the messages."""
        messages = []
        while (answer := self.consume(max=1000, wait="200ms")).status != 204:
            batch = answer.expect(200).json()["messages"]
            self.settle(batch)
            messages += batch
        return messages

    def groups(self):
        """By name."""
        groups = self.client.get(f"{self.path}/groups").expect(200).json()["groups"]
        return {group["name"]: group for group in groups}

    def lag(self, **query):
        return self.client.get(f"{self.path}/lag", **query).expect(200).json()

    def unacked(self, **query):
        """The messages of all pages."""
        messages, token = [], ""
        while True:
            page = self.client.get(f"{self.path}/messages", page_token=token, **query).expect(200)
            messages += page.json()["messages"]
            if not (token := page.json()["next_page_token"]):
                return messages

    def stats(self):
        return self.get().expect(200).json()["partition_stats"]

    def stored(self):
        """How many messages were ever stored, over all partitions."""
        return sum(partition["next_offset"] for partition in self.stats())

"""Users, grants and tokens of a server with security on."""

import uuid

from harness.client import basic, bearer, fresh_name

# Every action but `admin`.
TOPIC_ACTIONS = "produce", "consume", "create", "describe", "alter", "delete", "seek", "replicate"


def allow(action, *patterns):
    """A grant."""
    return {"action": action, "patterns": list(patterns)} if patterns else {"action": action}


def deny(action, *patterns):
    return {**allow(action, *patterns), "effect": "deny"}


class Principal:
    """Whoever sends these credentials."""

    def __init__(self, server, credentials):
        self.server = server
        self.credentials = credentials

    def client(self):
        return self.server.client_as(self.credentials)

    def topic(self, topic):
        """The routes of a topic as this caller sees them, on a new connection."""
        return self.client().topic(topic.name)


class Token(Principal):
    def __init__(self, user, created):
        super().__init__(user.server, bearer(created["token"]))
        self.created = created
        self.secret = created["token"]
        self.path = f"{user.path}/tokens/{created['id']}"

    def revoke(self):
        self.server.client().delete(self.path).expect(204)


class User(Principal):
    """The changes are made by the root admin, and must succeed."""

    def __init__(self, server, name, password):
        super().__init__(server, basic(name, password))
        self.name = name
        self.password = password
        self.path = f"/v1/users/{name}"

    def set_grants(self, *grants):
        self.server.client().put(f"{self.path}/grants", {"grants": grants}).expect(200)
        return self

    def set_password(self, password):
        """Clients that exist go on sending the old one."""
        self.server.client().put(f"{self.path}/password", {"new_password": password}).expect(204)
        self.password = password
        self.credentials = basic(self.name, password)

    def new_token(self, **fields):
        answer = self.server.client().post(f"{self.path}/tokens", {"name": fresh_name(), **fields})
        return Token(self, answer.expect(201).json())

    def revoke_tokens(self):
        root = self.server.client()
        for token in root.get(f"{self.path}/tokens").expect(200).json():
            root.delete(f"{self.path}/tokens/{token['id']}").expect(204)
        return self

    def delete(self):
        self.server.client().delete(self.path).expect(204)


def new_user(server, *grants, name=None, password=None):
    user = User(server, name or f"u-{uuid.uuid4().hex[:12]}", password or uuid.uuid4().hex)
    body = {"username": user.name, "password": user.password, "grants": grants}
    server.client().post("/v1/users", body).expect(201)
    return user

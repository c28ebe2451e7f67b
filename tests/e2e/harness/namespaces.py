"""Namespaces, as an admin sees them."""

from harness.client import fresh_name


class Namespace:
    """Methods named after a request return its response unchecked."""

    def __init__(self, client, name=None):
        self.client = client
        self.name = name or fresh_name()
        self.path = f"/v1/namespaces/{self.name}"

    def put(self, **rules):
        return self.client.put(self.path, rules)

    def get(self):
        return self.client.get(self.path)

    def delete(self):
        return self.client.delete(self.path)

    def post_topic(self, rest=None, **fields):
        """`rest` is what follows the dot in its name."""
        return self.client.post("/v1/topics",
                                {"name": f"{self.name}.{rest or fresh_name()}", **fields})

    def create_topic(self, rest=None, **fields):
        return self.client.topic(self.post_topic(rest, **fields).expect(201).json()["name"])

    def usage(self):
        return self.get().expect(200).json()["usage"]


def new_namespace(client, **rules):
    namespace = Namespace(client)
    namespace.put(**rules).expect(201)
    return namespace

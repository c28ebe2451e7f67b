"""Children and routes, as a client sees them."""

from harness.client import fresh_name
from harness.waiting import eventually

HOUR_MS = 3_600_000
YEAR_MS = 365 * 24 * HOUR_MS
COUNTS = ["sent", "filtered", "elsewhere", "skipped", "expired", "lag_messages"]


def attach(parent, child, **fields):
    return parent.client.post(f"{parent.path}/children", {"child": child.name, **fields})


def detach(parent, child, **query):
    return parent.client.request("DELETE", f"{parent.path}/children/{child.name}", **query)


def new_child(parent, **fields):
    return parent.client.create_topic(parent=parent.name, **fields)


def lags(parent):
    listing = parent.client.get(f"{parent.path}/children").expect(200).json()
    return {child["name"]: child["lag_messages"] for child in listing["children"]}


def await_children(parent):
    eventually(lambda: not any(lags(parent).values()), "the children to catch up")


def everything(topic):
    """Consumes and acks all that an unread topic has stored, by partition and offset."""
    left = topic.stored()
    messages = []
    while len(messages) < left:
        batch = topic.take(max=1000)["messages"]
        topic.settle(batch)
        messages += batch
    return sorted(messages, key=lambda message: (message["partition"], message["offset"]))


def payloads(topic):
    return [message["payload"] for message in everything(topic)]


def by_key(messages):
    sequences = {}
    for message in messages:
        sequences.setdefault(message.get("key"), []).append(message["payload"])
    return sequences


def to(topic, **fields):
    """A port."""
    return {"to": topic.name, **fields}


def when(field, op, value):
    return {"field": field, "op": op, "value": value}


class Route:
    """Methods named after a request return its response unchecked."""

    def __init__(self, source, name=None):
        self.source = source
        self.client = source.client
        self.name = name or fresh_name()
        self.path = f"/v1/routes/{self.name}"

    def put(self, ports, mode="clone", query=None, **fields):
        body = {"from": self.source.name, "mode": mode, "ports": ports, **fields}
        return self.client.request("PUT", self.path, body, **(query or {}))

    def get(self):
        return self.client.get(self.path)

    def delete(self):
        return self.client.request("DELETE", self.path)

    def pause(self):
        return self.client.post(f"{self.path}/pause")

    def resume(self):
        return self.client.post(f"{self.path}/resume")

    def accounts(self):
        """They must balance at every moment."""
        accounts = self.get().expect(200).json()["accounts"]
        assert accounts["unexplained"] == 0, accounts
        for port in accounts["ports"].values():
            assert sum(port[count] for count in COUNTS) == accounts["input"], accounts
        return accounts

    def counts(self):
        """Each port's counts that are not 0."""
        return {name: {count: port[count] for count in COUNTS if port[count]}
                for name, port in self.accounts()["ports"].items()}

    def settled(self, but=()):
        """The counts, once no port lags but those named."""
        def probe():
            counts = self.counts()
            return all("lag_messages" not in port for name, port in counts.items()
                       if name not in but) and counts
        return eventually(probe, "the route to catch up")


def new_route(source, ports, mode="clone", **fields):
    route = Route(source)
    route.put(ports, mode, **fields).expect(201)
    return route

"""Clusters that serve HTTPS and may have each other as remotes, and the links between them."""

import hashlib
import ipaddress

from cryptography import x509

from harness.certificates import LOOPBACK
from harness.client import fresh_name
from harness.cluster import Cluster, Loopback
from harness.server import SECURED
from harness.users import allow, new_user
from harness.waiting import eventually

SECRET = hashlib.sha256(b"the first secret").hexdigest()
PASSWORD = "the-password-of-the-copier"
WEEK_MS = 7 * 24 * 3600 * 1000


def site_certificate(authority):
    host = ipaddress.ip_address(Loopback().place()[0])
    return authority.for_server(hosts=[*LOOPBACK, x509.IPAddress(host)],
                                valid_s=(-60, 90 * 24 * 3600))


def port_of(target):
    return target.url.rpartition(":")[2]


class Site(Cluster):
    """Requests go to the first node that runs, as the root admin."""

    def __init__(self, folder, authority, certificate, size=1, env=None):
        super().__init__(folder, size, {
            **SECURED, **certificate.env, "LEAT_CLUSTER_SECRET": SECRET,
            "LEAT_REMOTES_API_HOP_ENCRYPTED": "true",
            "LEAT_REMOTES_ALLOW_ADDRESSES": "127.0.0.0/8", **(env or {})})
        self.ca_pem = authority.cert_file.read_text()
        self.url = f"https://{self.nodes[0].address}"
        for node in self:
            node.tls = authority.trust()

    @property
    def node(self):
        return self.running[0]

    def client(self):
        return self.node.plain_client()

    def set_env(self, **env):
        """For the nodes' next start."""
        for node in self:
            node.env.update(env)
        return self

    def allow_ports_of(self, *targets):
        return self.set_env(LEAT_REMOTES_ALLOWED_PORTS=",".join(map(port_of, targets)))

    def add_copier(self, name="copier", actions=("produce", "replicate")):
        return new_user(self.node, *(allow(action, "*") for action in actions), name=name,
                        password=PASSWORD)

    def create_topic(self, name=None, **fields):
        return super().create_topic(name, **{"retention_ms": WEEK_MS, "partitions": 1, **fields})

    def remote_body(self, target, **fields):
        return {"name": fresh_name(), "url": target.url, "username": "copier",
                "password": PASSWORD, "ca_pem": self.ca_pem, **fields}

    def add_remote(self, target, **fields):
        """Returns its name, once every node knows it."""
        body = self.remote_body(target, **fields)
        path = f"/v1/remotes/{body['name']}"
        self.node.client().post("/v1/remotes", body).expect(201)
        self.await_all(lambda node: node.client().get(path, nodes="false").status == 200, path)
        return body["name"]

    def change_remote(self, name, **fields):
        return self.client().request("PATCH", f"/v1/remotes/{name}", fields)

    def attach(self, parent, remote, **fields):
        return self.client().post(f"{parent.path}/children",
                                  {"child": fresh_name(), "remote": remote, **fields})

    def link(self, parent, target, limits=None, **fields):
        """A remote child with a remote of its own, as a remote is checked only once in 5 s."""
        remote = self.add_remote(target, limits=limits)
        return Link(self, parent, self.attach(parent, remote, **fields).expect(201).json())


class Link:
    def __init__(self, site, parent, stub):
        self.site = site
        self.parent = parent
        self.stub = stub
        self.name = stub["name"]
        self.remote = stub["remote"]["name"]
        self.path = f"{parent.path}/children/{self.name}"

    def post(self, action, body=None):
        return self.site.client().post(f"{self.path}/{action}", body)

    def status(self, **query):
        children = self.site.node.read(f"{self.parent.path}/children", **query)["children"]
        return next(child for child in children if child["name"] == self.name)

    def await_status(self, **fields):
        seen = []

        def has_them():
            seen.append(self.status())
            return fields.items() <= seen[-1].items()
        try:
            eventually(has_them, fields)
        except AssertionError as timeout:
            raise AssertionError(f"{timeout}: {seen[-1:]}") from None
        return seen[-1]

    def await_sent(self):
        self.site.await_dispatch()
        return self.await_status(state="running", lag_messages=0, lag_complete=True)

    def retry_now(self):
        """Any change of its remote ends the wait after a stall."""
        self.site.change_remote(self.remote, limits={"max_in_flight": 16}).expect(200)

    def metric(self, name, **labels):
        return self.site.node.metrics().total(f"leat_{name}", child=self.name, **labels)

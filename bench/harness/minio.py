"""MinIO as the object store, and a Leat that offloads to it."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .servers import HOST, Broker, Leat, Server, exchange, running

BUCKET = USER = "bench"
MISSING = "MinIO is missing: install micromamba, and run scripts/fetch-minio.sh build/deps"


def program(build: Path) -> Path:
    return build / "deps" / "minio" / "bin" / "minio"


@dataclass(frozen=True)
class Minio(Broker):
    ready_poll_seconds = 0.05

    def __str__(self) -> str:
        return "MinIO"

    def command(self, build: Path, port: int, data: Path) -> list[str]:
        return [str(program(build)), "server", "--quiet", "--address", f"{HOST}:{port}", str(data)]

    def prepare(self, server: Server) -> dict[str, str]:
        (server.data / BUCKET).mkdir(exist_ok=True)
        return {"MINIO_ROOT_USER": USER, "MINIO_ROOT_PASSWORD": server.password,
                "MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "HOME": str(server.folder)}

    def is_ready(self, server: Server) -> bool:
        return exchange(server, "GET", "/minio/health/cluster")[0] == 200


@dataclass(frozen=True)
class OffloadingLeat(Leat):
    store: Server

    def prepare(self, server: Server) -> dict[str, str]:
        return {**super().prepare(server), "no_proxy": HOST, "AWS_SESSION_TOKEN": "",
                "LEAT_OFFLOAD_URL": f"http://{HOST}:{self.store.port}/{BUCKET}",
                "AWS_ACCESS_KEY_ID": USER, "AWS_SECRET_ACCESS_KEY": self.store.password}


@contextlib.contextmanager
def offloading(build: Path, parent: Path) -> Iterator[Server]:
    """A running Leat with a store of its own."""
    with running(Minio(), build, parent) as store:
        with running(OffloadingLeat(store), build, parent) as server:
            yield server

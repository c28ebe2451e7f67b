"""A real S3-compatible server on loopback: MinIO, which `make test` installs."""

import http.client
import os
import signal
import socket
import subprocess
import uuid
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness.waiting import PATIENCE_S, eventually

PROGRAM = Path(__file__).resolve().parents[3] / "build" / "deps" / "minio" / "bin" / "minio"
ACCESS_KEY, SECRET_KEY = "the-tests", "secret-of-the-tests"
_S3 = "{http://s3.amazonaws.com/doc/2006-03-01/}"


def require_minio():
    """Skips the test where MinIO could not be installed, except in CI."""
    if not PROGRAM.exists():
        (pytest.fail if os.environ.get("LEAT_REQUIRE_MINIO") else pytest.skip)(
            "MinIO is missing: install micromamba, and run scripts/fetch-minio.sh build/deps")


class Minio:
    def __init__(self, folder):
        self.folder = Path(folder)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = f"127.0.0.1:{free.getsockname()[1]}"
        self.process = None

    def start(self):
        env = {"MINIO_ROOT_USER": ACCESS_KEY, "MINIO_ROOT_PASSWORD": SECRET_KEY,
               "MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "HOME": str(self.folder)}
        with (self.folder / "minio.log").open("ab") as log:
            self.process = subprocess.Popen(
                [PROGRAM, "server", "--quiet", "--address", self.address, self.folder / "data"],
                env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        eventually(self._is_ready, "MinIO to be ready")
        return self

    def _is_ready(self):
        assert self.process.poll() is None, (self.folder / "minio.log").read_text()
        connection = http.client.HTTPConnection(self.address, timeout=PATIENCE_S)
        try:
            connection.request("GET", "/minio/health/cluster")
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()

    def stop(self):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()

    def request(self, method, path, body=b""):
        """A signed request, which must succeed. Returns the answer's body."""
        done = subprocess.run(
            ["curl", "--silent", "--show-error", "--fail-with-body", "--noproxy", "*",
             "--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{ACCESS_KEY}:{SECRET_KEY}",
             "--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD", "--request", method,
             *(["--data-binary", "@-"] if body else []), f"http://{self.address}/{path}"],
            input=body, capture_output=True, timeout=PATIENCE_S)
        assert done.returncode == 0, done.stderr + done.stdout
        return done.stdout

    def new_bucket(self):
        bucket = Bucket(self, f"b-{uuid.uuid4().hex[:12]}")
        self.request("PUT", bucket.name)
        return bucket


class Bucket:
    def __init__(self, minio, name):
        self.minio = minio
        self.name = name

    def env(self, address=None):
        """What a server needs to offload here, perhaps through a proxy at `address`."""
        return {"LEAT_OFFLOAD_URL": f"http://{address or self.minio.address}/{self.name}",
                "AWS_ACCESS_KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": SECRET_KEY}

    def sizes(self):
        """Of the first thousand objects, by name."""
        listing = ElementTree.fromstring(self.minio.request("GET", f"{self.name}?list-type=2"))
        return {entry.findtext(f"{_S3}Key"): int(entry.findtext(f"{_S3}Size"))
                for entry in listing.iter(f"{_S3}Contents")}

    def read(self, name):
        return self.minio.request("GET", f"{self.name}/{name}")

    def write(self, name, content):
        self.minio.request("PUT", f"{self.name}/{name}", content)

"""The built binary, run as a server on a port of the kernel's choice."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

from harness.client import Client, basic
from harness.metrics import Metrics
from harness.waiting import PATIENCE_S, eventually

_ROOT = Path(__file__).resolve().parents[3]
BINARY = Path(os.environ.get("LEAT_BINARY") or _ROOT / "build" / "leat").resolve()
SANITIZER = os.environ.get("LEAT_SANITIZER", "")

ADMIN_PASSWORD = "root-of-the-tests"
# The environment of a server with security on, which is its default but not the harness's.
SECURED = {"LEAT_SECURITY_ENABLED": None, "LEAT_ADMIN_PASSWORD": ADMIN_PASSWORD}

_TSAN_OPTIONS = f"suppressions='{Path(__file__).with_name('tsan.supp')}'"
_SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY|FATAL): \w+Sanitizer|: runtime error: ")


def clean_environment():
    """This process's environment, without anything that Leat would read as a setting."""
    kept = {name: value for name, value in os.environ.items()
            if not name.startswith(("LEAT_", "NARAD_", "AWS_"))}
    return {**kept, "XDG_CACHE_HOME": os.devnull}  # The client must not write to the real one.


def assert_no_sanitizer_report(stderr):
    report = _SANITIZER_REPORT.search(stderr)
    assert report is None, stderr[max(0, report.start() - 200):][:8000]


class Server:
    """One data directory, and the processes that serve it one after another.

    `env` adds variables (None removes one), `args` follow `leat serve`, and `wrapper` is a
    command that execs the server. All three may be changed between runs. `tls` is the SSLContext
    of its clients, if it serves HTTPS.
    """

    def __init__(self, folder, env=None, args=(), wrapper=(), data_dir=None, tls=None):
        self.folder = Path(folder)
        self.data_dir = Path(data_dir or self.folder / "data")
        self.env = {"LEAT_SECURITY_ENABLED": "false", **(env or {})}
        self.args = list(args)
        self.wrapper = list(wrapper)
        self.tls = tls
        self.listen = "127.0.0.1:0"
        self.address = None
        self.process = None  # None once its end has been seen and checked.
        self._log_path = None
        self._runs = 0
        self._clients = []

    @property
    def url(self):
        return f"{'https' if self.tls else 'http'}://{self.address}"

    @property
    def pid(self):
        return self.process.pid

    @property
    def root_credentials(self):
        password = self.env.get("LEAT_ADMIN_PASSWORD")
        return basic("admin", password) if password else None

    def client(self):
        """A client with every right: the root admin, if the environment holds its password."""
        return self.client_as(self.root_credentials)

    def client_as(self, credentials, tls=None):
        """A client with a connection of its own, which follows the server through restarts."""
        client = Client(self.address, credentials, tls or self.tls)
        self._clients.append(client)
        return client

    def close_clients(self):
        while self._clients:
            self._clients.pop().close()

    def launch(self):
        """Starts the process and waits for nothing."""
        assert self.process is None
        self._runs += 1
        self._log_path = self.folder / f"run-{self._runs}.log"
        env = {"TSAN_OPTIONS": _TSAN_OPTIONS, **clean_environment(), **self.env}
        command = [*self.wrapper, BINARY, "serve", "--addr", self.listen,
                   "--data-dir", self.data_dir, *self.args]
        with self._log_path.open("wb") as log:
            self.process = subprocess.Popen(
                [str(word) for word in command], cwd=self.folder,
                env={name: str(value) for name, value in env.items() if value is not None},
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        return self

    def start(self):
        """Starts the process and waits until it is ready."""
        return self.launch().await_listening().await_ready()

    def await_listening(self):
        self.address = self.listening_address("http")
        for client in self._clients:
            client.move_to(self.address)
        return self

    def await_ready(self):
        eventually(self.is_ready, "/readyz to answer 200")
        return self

    def listening_address(self, listener):
        """Where the "http" or the "metrics" listener is."""
        def announced():
            self.assert_running()
            return [e["addr"] for e in self.events() if e.get("msg") == f"{listener} listening"]
        return eventually(announced, f"the {listener} listener")[0]

    def is_ready(self):
        self.assert_running()
        try:
            return self._get("/readyz").status == 200
        except ConnectionError:
            return False

    def _get(self, path):
        client = Client(self.address, self.root_credentials, self.tls)
        try:
            return client.get(path)
        finally:
            client.close()

    def assert_running(self):
        if self.process.poll() is not None:
            status = self.wait()
            raise AssertionError(f"the server ended with status {status}:\n{self.log()[-4000:]}")

    def wait(self):
        """Waits for the process to end, and returns its exit status."""
        process, self.process = self.process, None
        try:
            status = process.wait(PATIENCE_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
            raise AssertionError(f"the server did not end:\n{self.log()[-4000:]}") from None
        assert_no_sanitizer_report(self.log())
        return status

    def stop(self):
        """A graceful stop, which must succeed."""
        self.process.send_signal(signal.SIGTERM)
        status = self.wait()
        assert status == 0, f"exit status {status} after SIGTERM:\n{self.log()[-4000:]}"

    def kill(self):
        self.process.kill()
        status = self.wait()
        assert status == -signal.SIGKILL, f"it had ended with {status}:\n{self.log()[-4000:]}"

    def restart(self):
        self.stop()
        self.start()

    def crash_and_restart(self):
        self.kill()
        self.start()

    def refusal(self):
        """Runs a server that must refuse to start, and returns what it said."""
        status = self.launch().wait()
        assert status == 1, f"exit status {status}:\n{self.log()[-4000:]}"
        return self.log()

    def close(self):
        self.close_clients()
        if self.process is not None:
            self.stop()

    def log(self):
        """All that the latest run has printed."""
        return self._log_path.read_text(errors="replace")

    def events(self):
        """The complete JSON lines of the latest run's log."""
        return [json.loads(line) for line in self.log().split("\n")[:-1] if line.startswith("{")]

    def metrics(self):
        return Metrics(self._get("/metrics").expect(200).body.decode())

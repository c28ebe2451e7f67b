"""A proxy in front of MinIO, which fails in the ways that an object store can."""

import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def serve(self):
        store = self.server
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = store.fault
        store.faults_met += fault is not None
        if fault == "hangs":
            store.is_mended.wait()
        if fault in ("hangs", "hangs up"):
            self.close_connection = True
        elif fault == "refuses":
            self.answer(503, b"<Error><Code>SlowDown</Code></Error>")
        elif fault == "talks nonsense":
            self.answer(200, b"<html>\x00\xff\nWelcome</html>")
        elif fault == "forgets" and self.command == "PUT":
            self.answer(200, b"")
        else:
            status, content = self.forward(sent)
            if fault == "garbles" and status == 206:
                content = bytes(byte ^ 1 for byte in content)
            self.answer(status, content)

    do_GET = do_PUT = do_DELETE = serve

    def forward(self, sent):
        connection = http.client.HTTPConnection(self.server.upstream)
        headers = {name: value for name, value in self.headers.items() if name != "Expect"}
        try:
            connection.request(self.command, self.path, sent, headers)
            answer = connection.getresponse()
            return answer.status, answer.read()
        finally:
            connection.close()

    def answer(self, status, content):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


class FaultyStore(ThreadingHTTPServer):
    FAULTS = ["hangs up", "refuses", "talks nonsense", "forgets", "garbles"]

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = upstream
        self.address = f"127.0.0.1:{self.server_port}"
        self.fault = None  # One of FAULTS, or "hangs".
        self.faults_met = 0
        self.is_mended = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def handle_error(self, *_):
        """A node that is killed leaves in the middle of a request."""

    def mend(self):
        self.fault = None
        self.is_mended.set()

    def __exit__(self, *_):
        self.mend()
        self.shutdown()
        self.server_close()

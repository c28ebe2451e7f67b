"""Stands between a command and its server, so that a test can act at each request."""

import http.client
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.waiting import PATIENCE_S


class Passing(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/v1/cluster/nodes":  # Else the command would learn a way around.
            self.send_error(404)
            return
        connection = http.client.HTTPConnection(self.server.behind.address, timeout=PATIENCE_S)
        try:
            connection.request(self.command, self.path, body)
            answer = connection.getresponse()
            content = answer.read()
        finally:
            connection.close()
        if not self.server.is_lost(self.path, body):
            self.send_response(answer.status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = relay

    def log_message(self, *_):
        pass


class Relay(ThreadingHTTPServer):
    """Stands for a server. It calls `is_lost` once that has answered, and may then hang up."""

    root_credentials = None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Passing)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.behind = self.is_lost = None

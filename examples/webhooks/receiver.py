#!/usr/bin/env python3
"""Stands in for the customers' servers, with two faults. Usage: receiver.py LOG

Prints its URL. Each request adds a line to LOG: milliseconds, customer, number, attempt, status.
"""

import json
import sys
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer

known_types = {"payment"}
requests = Counter()


def status_for(event):
    requests[event["id"]] += 1
    if event["type"] not in known_types:
        return 422
    is_busy = event["customer"].endswith("3") and event["number"] == 2
    return 503 if is_busy and requests[event["id"]] <= 2 else 204


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        if self.path == "/fix":
            known_types.add("refund")
            status = 204
        else:
            event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = status_for(event)
            with open(sys.argv[1], "a") as log:
                print(time.monotonic_ns() // 1_000_000, event["customer"], event["number"],
                      self.headers["Attempt"], status, file=log)
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


class Server(HTTPServer):
    request_queue_size = 64


server = Server(("127.0.0.1", 0), Handler)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()

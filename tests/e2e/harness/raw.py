"""HTTP over a bare socket, for what a well-behaved client library would never send."""

import http.client
import socket
from pathlib import Path

from harness.client import Response
from harness.waiting import PATIENCE_S, eventually


def encode_head(method, target, headers=(), version="HTTP/1.1"):
    lines = [f"{method} {target} {version}", "Host: localhost", *headers]
    return "".join(f"{line}\r\n" for line in lines).encode() + b"\r\n"


def encode_request(method, target, body=None, headers=(), version="HTTP/1.1"):
    length = [] if body is None else [f"Content-Length: {len(body)}"]
    return encode_head(method, target, [*headers, *length], version) + (body or b"")


def encode_chunks(*chunks):
    return b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks) + b"0\r\n\r\n"


class RawConnection:
    def __init__(self, address, receive_buffer_bytes=None, tls=None, source=None):
        host, port = address.rsplit(":", 1)
        self.socket = socket.socket()
        self.socket.settimeout(PATIENCE_S)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if receive_buffer_bytes:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer_bytes)
        if source:
            self.socket.bind((source, 0))
        self.socket.connect((host, int(port)))
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname=host)
        self._reader = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._reader.close()
        self.socket.close()

    def send(self, data):
        self.socket.sendall(data)
        return self

    def wait_until_read(self):
        """Waits until the server has taken all that was sent out of the kernel's queues."""
        ours, theirs = (f":{end[1]:04X}" for end in (self.socket.getsockname(),
                                                     self.socket.getpeername()))

        def queued(local, remote, queue):
            rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:])
            return [int(row[4].split(":")[queue], 16) for row in rows
                    if row[1].endswith(local) and row[2].endswith(remote) and row[3] == "01"]

        eventually(lambda: queued(ours, theirs, 0) == [0] and queued(theirs, ours, 1) == [0],
                   "the server to read what was sent")
        return self

    def response(self, to_head=False):
        """Reads the next response, an interim one included."""
        line = self._reader.readline()
        assert line.startswith((b"HTTP/1.1 ", b"HTTP/1.0 ")), f"not a status line: {line[:200]!r}"
        status = int(line.split()[1])
        headers = http.client.parse_headers(self._reader)
        if to_head or status in (100, 204):
            return Response(status, headers, b"")
        assert "Content-Length" in headers, f"a {status} without a length"
        length = int(headers["Content-Length"])
        body = self._reader.read(length)
        assert len(body) == length
        return Response(status, headers, body)

    def read_to_end(self):
        """Waits for the server to close the connection, and returns what came before that."""
        data = bytearray()
        try:
            while chunk := self._reader.read1(1 << 16):
                data += chunk
        except ConnectionResetError:
            pass
        return bytes(data)

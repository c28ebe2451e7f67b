"""A TLS client that lets a test decide when and how its records reach the socket."""

import socket
import ssl
from contextlib import suppress

from harness.waiting import PATIENCE_S


class TlsPeer:
    def __init__(self, address, context):
        host, port = address.rsplit(":", 1)
        self.socket = socket.create_connection((host, port), PATIENCE_S)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=host)
        self._drive(self._tls.do_handshake)
        self.socket.sendall(self._outgoing.read())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    @staticmethod
    def hello(context):
        """The first bytes of a handshake."""
        outgoing = ssl.MemoryBIO()
        with suppress(ssl.SSLWantReadError):
            context.wrap_bio(ssl.MemoryBIO(), outgoing, server_hostname="localhost").do_handshake()
        return outgoing.read()

    def _drive(self, step):
        while True:
            with suppress(ssl.SSLWantReadError):
                return step()
            if self._outgoing.pending:
                self.socket.sendall(self._outgoing.read())
            received = self.socket.recv(1 << 16)
            assert received, "the server closed the socket without a close_notify"
            self._incoming.write(received)

    def seal(self, data):
        self._tls.write(data)
        return self._outgoing.read()

    def seal_end(self):
        """A close_notify."""
        with suppress(ssl.SSLWantReadError):
            self._tls.unwrap()
        return self._outgoing.read()

    def read_to_end(self):
        """What comes before the server's close_notify."""
        data = b""
        with suppress(ssl.SSLZeroReturnError):
            while chunk := self._drive(lambda: self._tls.read(1 << 16)):
                data += chunk
        return data

"""An issuer of JWTs, which publishes its keys in a file or over HTTPS on loopback."""

import json
import ssl
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from jwt.algorithms import ECAlgorithm, RSAAlgorithm

from harness.certificates import curve_key, rsa_key
from harness.client import bearer, fresh_name
from harness.waiting import PATIENCE_S

ISSUER = "https://issuer.test"
AUDIENCE = "leat"


class SigningKey:
    def __init__(self, algorithm="ES256"):
        self.algorithm = algorithm
        self.id = fresh_name()
        self.private = rsa_key() if algorithm == "RS256" else curve_key()

    @property
    def jwk(self):
        kind = RSAAlgorithm if self.algorithm == "RS256" else ECAlgorithm
        return {**json.loads(kind.to_jwk(self.private.public_key())), "kid": self.id}

    def sign(self, subject, header=None, **changes):
        """Credentials. A claim that is given as None is left out."""
        return bearer(jwt.encode(claims_for(subject, **changes), self.private, self.algorithm,
                                 {"kid": self.id} if header is None else header))


def claims_for(subject, **changes):
    claims = {"iss": ISSUER, "aud": AUDIENCE, "sub": subject, "exp": int(time.time()) + 3600}
    return {name: value for name, value in {**claims, **changes}.items() if value is not None}


def key_set(*keys):
    return json.dumps({"keys": [key.jwk for key in keys]})


def issuer_env(jwks):
    return {"LEAT_JWT_JWKS": jwks, "LEAT_JWT_ISSUER": ISSUER, "LEAT_JWT_AUDIENCE": AUDIENCE}


def publish(path, text):
    """Replaces the file in one step."""
    draft = path.with_suffix(".new")
    draft.write_text(text)
    draft.replace(path)
    return path


class KeySite(ThreadingHTTPServer):
    """Answers every GET with `status` and `text`, as soon as `is_up` is set."""

    def __init__(self, certificate, text):
        super().__init__(("127.0.0.1", 0), _KeyHandler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate.cert_file, certificate.key_file)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self.server_port}/keys"
        self.status, self.text, self.fetches = 200, text, 0
        self.is_up = threading.Event()
        self.is_up.set()

    def handle_error(self, request, client_address):
        """A server that stops in the middle of a fetch hangs up."""


class _KeyHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.fetches += 1
        self.server.is_up.wait(PATIENCE_S)
        body = self.server.text.encode()
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def key_site(certificate, text):
    with KeySite(certificate, text) as site:
        threading.Thread(target=site.serve_forever, args=[0.02]).start()
        try:
            yield site
        finally:
            site.is_up.set()
            site.shutdown()

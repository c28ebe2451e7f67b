"""Certificate authorities of the tests' own, and what they issue."""

import ipaddress
import ssl
import uuid
from datetime import datetime, timedelta, timezone

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

DAY_S = 86_400
LOOPBACK_ADDRESS = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
LOOPBACK = (x509.DNSName("localhost"), LOOPBACK_ADDRESS)


def curve_key():
    return ec.generate_private_key(ec.SECP256R1())


def rsa_key(bits=2048):
    return rsa.generate_private_key(65537, bits)


class Certificate:
    """`cert_file` has the chain up to the root, without the root unless this is one."""

    def __init__(self, folder, issuer, names, extensions, key=None, valid_s=(-DAY_S, DAY_S)):
        self.folder = folder
        self.key = key or curve_key()
        self.subject = x509.Name([x509.NameAttribute(NameOID.ORGANIZATION_NAME, "tests"),
                                  *(x509.NameAttribute(NameOID.COMMON_NAME, n) for n in names)])
        self.serial = x509.random_serial_number()
        start, end = (datetime.now(timezone.utc) + timedelta(seconds=s) for s in valid_s)
        builder = (x509.CertificateBuilder().subject_name(self.subject)
                   .issuer_name((issuer or self).subject).public_key(self.key.public_key())
                   .serial_number(self.serial).not_valid_before(start).not_valid_after(end))
        for extension in extensions:
            builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints))
        pem = builder.sign((issuer or self).key, hashes.SHA256()).public_bytes(
            serialization.Encoding.PEM)
        self.chain = pem + issuer.chain if issuer else b""
        self.cert_file = self._save(self.chain or pem)
        self.key_file = self.save_key(serialization.NoEncryption())

    def _save(self, pem):
        path = self.folder / f"{uuid.uuid4().hex}.pem"
        path.write_bytes(pem)
        return path

    def save_key(self, encryption):
        return self._save(self.key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption))

    @property
    def env(self):
        """Has a server show it."""
        return {"LEAT_TLS_CERT": self.cert_file, "LEAT_TLS_KEY": self.key_file}


class Authority(Certificate):
    def __init__(self, folder, issuer=None):
        super().__init__(folder, issuer, [f"ca-{uuid.uuid4().hex[:12]}"],
                         [x509.BasicConstraints(ca=True, path_length=None)])

    def intermediate(self):
        return Authority(self.folder, self)

    def for_server(self, *names, hosts=LOOPBACK, **options):
        usage = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])
        return Certificate(self.folder, self, names or ["server"],
                           [usage, x509.SubjectAlternativeName(hosts)], **options)

    def for_client(self, *names, **options):
        usage = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH])
        return Certificate(self.folder, self, names, [usage], **options)

    def trust(self, showing=None, version=None):
        """The context of a client that trusts this authority alone."""
        context = ssl.create_default_context(cafile=self.cert_file)
        if showing:
            context.load_cert_chain(showing.cert_file, showing.key_file)
        if version:
            context.minimum_version = context.maximum_version = version
        return context

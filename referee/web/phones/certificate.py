"""The certificate without which no browser lets a page use the camera. Nobody vouches for it, so browsers warn."""

import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from referee.errors import explaining
from referee.storage.outputs import data_folder, drafting, make_folder

#: Apple's systems refuse one that lasts over 825 days.
LIFETIME = timedelta(days=800)
#: A phone's clock may be this far out.
SLACK = timedelta(days=2)


def tls_context(address: str) -> ssl.SSLContext:
    """With the kept certificate, so that a phone that has accepted it does not ask again, or else with a new one."""
    path, context = data_folder() / "phone-camera.pem", ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with suppress(OSError, ValueError):
        if x509.load_pem_x509_certificate(path.read_bytes()).not_valid_after_utc > datetime.now(UTC) + SLACK:
            context.load_cert_chain(path)
            return context
    make_folder(path.parent)
    with explaining(f"The certificate cannot be kept in {path}"):
        _write(path, address)
    context.load_cert_chain(path)
    return context


def _write(path: Path, address: str) -> None:
    key, begins = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC) - SLACK
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "referee")])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), begins, begins + LIFETIME)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    with drafting(path) as draft:
        draft.chmod(0o600)
        draft.write_bytes(certificate.public_bytes(pem) + secret)

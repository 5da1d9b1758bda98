"""The HTTPS server for a phone that films, its self-signed certificate, and the laptop's routes that invite it."""

import ssl
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from referee.app.cameras import Cameras
from referee.errors import InputError, wrap_os_errors
from referee.live.session import Session
from referee.media.devices.phone import Phone, PhoneProblem
from referee.media.devices.phone_protocol import MAX_CHUNK_BYTES
from referee.record import fields
from referee.storage import atomic_write, data_folder, make_folder
from referee.vision.detect.locator import FRAME_RATE
from referee.web.routing import Reply, Routes, body_of, page
from referee.web.server import Server

from .addresses import home_addresses
from .viewers import invite, qr_code

#: Apple's systems refuse a certificate that lasts over 825 days.
VALID_FOR = timedelta(days=800)
#: A phone's clock may be wrong by this much.
CLOCK_SLACK = timedelta(days=2)


class InvitedPhone(Phone):
    """A phone camera with its server at `url`, on that `address` of this computer or else on the likeliest one."""

    def __init__(self, address: str | None = None) -> None:
        super().__init__(FRAME_RATE)
        self._serving = ExitStack()
        self.listen(address)

    @property
    def announcement(self) -> str:
        return (
            f"The phone films at {self.url} and the page has that as a QR code. Its browser will warn of the "
            "certificate, which this computer made itself: go on."
        )

    def listen(self, address: str | None) -> None:
        """Move the server to that address, with a new token."""
        invitation = invite(address)
        server = Server(None, invitation, tls_context(invitation.address))
        self._serving.close()
        self._serving.enter_context(server).routes = _phone_routes(self)
        self._serving.enter_context(server.in_background())
        self.address, self.url = invitation.address, server.url

    def close(self) -> None:
        self.dismiss()
        self._serving.close()
        super().close()


def _phone_routes(phone: Phone) -> Routes:
    """The routes of the phone that films. It is sent no pictures, sound or names."""

    def join(body: Any) -> Any:
        key = phone.join(**fields.read_object(body, {"phone": fields.text}, {"insist": fields.flag}))
        return {"page": key, **phone.reply}

    def leave(body: Any) -> Any:
        why = partial(fields.choice, PhoneProblem)
        given = fields.read_object(body, {"page": fields.text, "take": fields.count, "why": why}, {})
        phone.leave(given["page"], given["take"], given["why"])
        return phone.reply

    async def chunk(request: Request) -> Any:
        phone.check(key := request.query_params.get("page", ""))  # Before the body is read.
        await run_in_threadpool(phone.receive, key, await body_of(request, MAX_CHUNK_BYTES))
        return phone.reply

    return {
        ("GET", "/"): page("phone-camera/phone-camera.html"),
        ("POST", "/api/join"): join,
        ("POST", "/api/chunks"): chunk,
        ("POST", "/api/leave"): leave,
    }


def phone_camera_routes(session: Session, cameras: Cameras, address: str | None) -> Routes:
    """Only for the host, since the link holds the token. `address` is the default to listen on."""

    def invited() -> InvitedPhone:
        if not isinstance(phone := session.source, InvitedPhone):
            raise InputError("The camera is not a phone. Choose one on the set-up page.")
        return phone

    def link(_: Any) -> Any:
        phone = invited()
        addresses = list(dict.fromkeys([*home_addresses(), phone.address]))
        return {"url": phone.url, "address": phone.address, "addresses": addresses}

    def use(body: Any) -> Any:
        wanted = fields.read_object(body, {}, {"address": fields.text}).get("address")
        if not isinstance(phone := session.source, InvitedPhone):
            cameras.use_phone(InvitedPhone(wanted or address))
        elif wanted not in (None, phone.address):
            phone.listen(wanted)
        return link(None)

    return {
        ("GET", "/api/phone-camera"): link,
        ("POST", "/api/phone-camera"): use,
        ("GET", "/api/phone-camera.svg"): lambda _: Reply(qr_code(invited().url), "image/svg+xml"),
    }


def tls_context(address: str) -> ssl.SSLContext:
    """Browsers allow the camera only over HTTPS. The certificate is stored, so that a phone accepts it only once."""
    path, context = data_folder() / "phone-camera.pem", ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with suppress(OSError, ValueError):
        if x509.load_pem_x509_certificate(path.read_bytes()).not_valid_after_utc > datetime.now(UTC) + CLOCK_SLACK:
            context.load_cert_chain(path)
            return context
    make_folder(path.parent)
    with wrap_os_errors(f"The certificate cannot be kept in {path}"):
        _write_certificate(path, address)
    context.load_cert_chain(path)
    return context


def _write_certificate(path: Path, address: str) -> None:
    key, begins = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC) - CLOCK_SLACK
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "referee")])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), begins, begins + VALID_FOR)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    with atomic_write(path) as draft:
        draft.chmod(0o600)
        draft.write_bytes(certificate.public_bytes(pem) + secret)

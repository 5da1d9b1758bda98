"""The server for phones that watch or correct. It listens only after somebody at the computer has asked for it."""

import io
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import segno

from referee.errors import InputError
from referee.record import fields
from referee.web.access import Invitation
from referee.web.routing import Reply, Routes, command, read_only
from referee.web.server import Server

from .addresses import home_addresses, own_addresses


class Guests:
    """Set `routes` before `open`, and close it after use. `address` is the default to listen on.

    `url` serves the routes read-only. `editor_url` serves them in full, after `open(edit=True)`.
    """

    def __init__(self, address: str | None = None) -> None:
        self.routes: Routes = {}
        self.address, self._lock = address, threading.RLock()
        self._server: Server | None = None
        self._serving = ExitStack()
        self.editor_url: str | None = None

    @property
    def url(self) -> str | None:
        return self._server.url if self._server else None

    def open(self, address: str | None = None, edit: bool = False) -> None:
        with self._lock:
            if not (self._server and address in (None, self._server.host)):
                server = Server(None, invite(address or self.address))
                self.close()
                server.routes, self._server = read_only(self.routes), self._serving.enter_context(server)
                self._serving.enter_context(server.in_background())
            if edit and not self.editor_url:
                self.editor_url = self._server.grant(self.routes)

    def close(self) -> None:
        with self._lock:
            self._server = self.editor_url = None
            self._serving.close()

    def host_routes(self) -> Routes:
        """The host's routes that start and stop this server, and show its QR codes."""

        def start(body: Any) -> Any:
            given = fields.read_object(body, {}, {"address": fields.text, "edit": fields.flag})
            self.open(**given)
            return {"url": self.editor_url if given.get("edit") else self.url, "addresses": home_addresses()}

        def code(query: Mapping[str, str]) -> Reply:
            if not (url := self.editor_url if "edit" in query else self.url):
                raise InputError("No phone is invited. Invite them on the home page.")
            return Reply(qr_code(url), "image/svg+xml")

        return {
            ("POST", "/api/phones"): start,
            ("POST", "/api/phones/close"): command(self.close),
            ("GET", "/api/phones.svg"): code,
        }


def invite(address: str | None = None) -> Invitation:
    """Make a token for that address of this computer, or else for its likeliest one on the home network."""
    if address is not None and address not in (own := own_addresses()):
        raise InputError(f"{address} is not an address of this computer. Use one of {', '.join(own)}.")
    if address is None and not (address := next(iter(home_addresses()), None)):
        raise InputError("This computer is on no home network. Join the phone's Wi-Fi.", cause="no_network")
    return Invitation(address)


def qr_code(url: str) -> bytes:
    """Return the QR code as SVG."""
    picture = io.BytesIO()
    segno.make_qr(url).save(picture, kind="svg", light="#fff", omitsize=True)
    return picture.getvalue()

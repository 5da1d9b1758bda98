"""The server for phones. It listens only once somebody at the computer has asked for it."""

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
    """Set `routes` before it is opened, and close it after use. Its `address` holds until another is chosen.

    The `url` leads to the routes that only read. All of them are at `editor_url`, once that has been asked for.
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
        """Let phones in, show them the way, and shut them out."""

        def let_in(body: Any) -> Reply:
            asked = fields.read_object(body, {}, {"address": fields.text, "edit": fields.flag})
            self.open(**asked)
            url = self.editor_url if asked.get("edit") else self.url
            return Reply.json({"url": url, "addresses": home_addresses()})

        def code(query: Mapping[str, str]) -> Reply:
            if not (url := self.editor_url if "edit" in query else self.url):
                raise InputError("No phone is invited. Invite them on the home page.")
            return Reply(qr_code(url), "image/svg+xml")

        return {
            ("POST", "/api/phones"): let_in,
            ("POST", "/api/phones/close"): command(self.close),
            ("GET", "/api/phones.svg"): code,
        }


def invite(address: str | None = None) -> Invitation:
    """A new token, for that address of this computer, or else for its likeliest one on the home network."""
    if address is not None and address not in (own := own_addresses()):
        raise InputError(f"{address} is not an address of this computer. Use one of {', '.join(own)}.")
    if address is None and not (address := next(iter(home_addresses()), None)):
        raise InputError(
            "This computer is on no home network. Join the Wi-Fi that the phone is on.", cause="no_network"
        )
    return Invitation(address)


def qr_code(url: str) -> bytes:
    """As SVG."""
    picture = io.BytesIO()
    segno.make_qr(url).save(picture, kind="svg", light="#fff", omitsize=True)
    return picture.getvalue()

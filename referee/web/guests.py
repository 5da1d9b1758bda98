"""The app's server for phones. It listens only once somebody at the computer has asked for it."""

import threading
from contextlib import ExitStack
from typing import Any

from referee.errors import InputError
from referee.record import fields

from .addresses import home_addresses
from .invitations import invite, qr_code
from .routes import Reply, Routes, command
from .server import Server


class Guests:
    """Set `routes` before it is opened, and close it after use. Its `address` holds until another is chosen."""

    def __init__(self, address: str | None = None) -> None:
        self.routes: Routes = {}
        self.address, self._lock = address, threading.RLock()
        self._server: Server | None = None
        self._serving = ExitStack()

    @property
    def url(self) -> str | None:
        return self._server.url if self._server else None

    def open(self, address: str | None = None) -> None:
        with self._lock:
            if self._server and address in (None, self._server.host):
                return
            server = Server(None, invite(address or self.address))
            self.close()
            server.routes, self._server = self.routes, self._serving.enter_context(server)
            self._serving.enter_context(server.in_background())

    def close(self) -> None:
        with self._lock:
            self._server = None
            self._serving.close()

    def host_routes(self) -> Routes:
        """Let phones in, show them the way, and shut them out."""

        def let_in(body: Any) -> Reply:
            self.open(fields.read_object(body, {}, {"address": fields.text}).get("address"))
            return Reply.json({"url": self.url, "addresses": home_addresses()})

        def code(_: Any) -> Reply:
            if not (url := self.url):
                raise InputError("No phone is invited. Invite them on the home page.")
            return Reply(qr_code(url), "image/svg+xml")

        return {
            ("POST", "/api/phones"): let_in,
            ("POST", "/api/phones/close"): command(self.close),
            ("GET", "/api/phones.svg"): code,
        }

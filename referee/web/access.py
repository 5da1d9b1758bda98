"""Which connections and requests the server accepts. Any site that the user visits can make the browser send some."""

import re
import secrets
import socket
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .routing import STATIC, Reply

LOOPBACK = "127.0.0.1"
#: Any other host name may be DNS rebinding. Any port is accepted, to allow tunnels.
LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
#: Sent with every response: the page loads nothing from elsewhere, and no other site may frame or embed its parts.
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; media-src 'self' blob:; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # The same URL serves another game on the next run.
}
#: The icons may be cached. Otherwise browsers fetch them for each redraw, and they flicker.
ICONS, ICONS_CACHE = "/static/icons.svg", "private, max-age=600"
NOT_INVITED = (
    "Open the link that referee printed, or on a phone scan the QR code on the laptop's page. "
    "They change each time referee starts."
)
#: Connections that have not shown a token yet. A browser opens six at once.
MAX_ANONYMOUS = 48
#: All connections: enough for a table of phones, and well under the 512 that `select` takes on Windows.
MAX_CONNECTIONS = 128
#: A connection has this long for its TLS handshake and a request with a token.
ANONYMOUS_S = 10.0
#: The event loop accepts this many at a time, so it reads each request long before newer connections displace it.
ACCEPTS_PER_TURN = 2

Address = tuple[str, int]


def new_token() -> str:
    return secrets.token_urlsafe(16)


@dataclass(frozen=True)
class Invitation:
    """An address of this computer, and the token that every request there must have."""

    address: str
    token: str = field(default_factory=new_token)


@dataclass(frozen=True)
class Guard:
    """Middleware that checks the token, host and origin of every request, and passes it to that token's app.

    The token comes in the first link, and then in an HttpOnly cookie. `admit` is called for each client that has one.
    """

    apps: Mapping[str, ASGIApp]
    address: str
    admit: Callable[[Address], None]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The ports of one host share their cookies, so each server needs a name of its own.
        secure = scope["scheme"] == "https"
        name, flags = ("__Host-token", "; Secure") if secure else (f"token-{scope['server'][1]}", "")
        request = Request(scope)
        linked = self._valid(request.query_params.get("token", ""))
        token = linked or self._valid(request.cookies.get(name, ""))
        reason = _check_origin(request, self.address) if token else NOT_INVITED

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if scope["path"] == ICONS and message["status"] == HTTPStatus.OK:
                    headers["Cache-Control"] = ICONS_CACHE
                if linked and not reason:
                    headers.append("Set-Cookie", f"{name}={linked}; Path=/; HttpOnly; SameSite=Lax{flags}")
            await send(message)

        if reason:
            await _refuse(request, reason)(scope, receive, send_guarded)
        else:
            self.admit(scope["client"])
            await self.apps[token](scope, receive, send_guarded)

    def _valid(self, shown: str) -> str:
        return shown if shown.isascii() and any(secrets.compare_digest(shown, own) for own in list(self.apps)) else ""


def _refuse(request: Request, reason: str) -> Reply:
    """A browser that opens an expired link gets a page, and a script gets JSON."""
    if reason == NOT_INVITED and "text/html" in request.headers.get("Accept", ""):
        return Reply((STATIC / "expired-link.html").read_bytes(), "text/html", HTTPStatus.FORBIDDEN)
    return Reply.error(reason, HTTPStatus.FORBIDDEN, "not_invited" if reason == NOT_INVITED else None)


def _check_origin(request: Request, address: str) -> str | None:
    """Return why the request's host or origin is refused, or None."""
    headers, host = request.headers, request.headers.get("Host", "")
    known = LOOPBACK_HOST.fullmatch(host) if address == LOOPBACK else host.partition(":")[0] == address
    # Over HTTPS any name will do, since DNS rebinding fails at the certificate.
    if not (known or request.scope["scheme"] == "https"):
        return "This server does not go by that name. Open the address that referee printed."
    origin = f"{request.scope['scheme']}://{host}"
    own = headers.get("Origin", origin) == origin and headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
    is_page = request.method == "GET" and request.scope["path"].endswith("/")  # Any site may link to a page.
    if not (own or is_page):
        return "Requests from other sites are refused. Open the address that referee printed."
    return None


class Listener(socket.socket):
    """A listening socket that limits its connections, so that stalled clients cannot use up the file descriptors.

    uvicorn has no timeout for a request's head, and its own limit counts neither TLS handshakes nor half-sent
    requests. Only the thread of the selector event loop may call the methods.
    """

    def __init__(self, bound: socket.socket) -> None:
        super().__init__(fileno=bound.detach())
        self._open: dict[Address, socket.socket] = {}
        self._anonymous_since: dict[Address, float] = {}

    def listen(self, backlog: int = 0, /) -> None:
        """asyncio passes `ACCEPTS_PER_TURN` here too, which is too short a queue."""
        super().listen(socket.SOMAXCONN)

    def accept(self) -> tuple[socket.socket, Any]:
        """At a limit, drop the oldest connection of the host that has the most."""
        connection, address = super().accept()
        self.expire()
        for peers, limit in (self._anonymous_since, MAX_ANONYMOUS), (self._open, MAX_CONNECTIONS):
            if len(peers) >= limit:
                by_host = Counter(host for host, _ in peers)
                self._drop(max(peers, key=lambda peer: by_host[peer[0]]))
        self._open[address], self._anonymous_since[address] = connection, time.monotonic()
        return connection, address

    def admit(self, address: Address) -> None:
        """Mark a client as having shown a token."""
        self._anonymous_since.pop(address, None)

    def expire(self) -> None:
        """Forget closed connections, and drop those that have shown no token in time."""
        now = time.monotonic()
        for address, connection in list(self._open.items()):
            if connection.fileno() < 0 or now - self._anonymous_since.get(address, now) > ANONYMOUS_S:
                self._drop(address)

    def _drop(self, address: Address) -> None:
        self._anonymous_since.pop(address, None)
        with suppress(OSError):
            self._open.pop(address).shutdown(socket.SHUT_RDWR)  # The event loop reads the end, and closes it.

"""Which requests the local server answers. Any web page that the user visits can make the browser send it some."""

import re
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .connections import Address
from .routing import STATIC, Reply

LOOPBACK = "127.0.0.1"
#: Any other name may be a stranger's domain that was pointed at this machine. The port is free, to allow tunnels.
LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
#: Sent with every answer: the page loads nothing from elsewhere, and no other site may frame or embed its parts.
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; media-src 'self' blob:; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # Tomorrow the same address serves another game.
}
#: Browsers ask for these again whenever an icon is drawn, and it is blank meanwhile.
ICONS, ICONS_KEPT = "/static/icons.svg", "private, max-age=600"
NOT_INVITED = (
    "Open the link that referee printed, or on a phone scan the QR code on the laptop's page. "
    "They change each time referee starts."
)


def new_token() -> str:
    return secrets.token_urlsafe(16)


@dataclass(frozen=True)
class Invitation:
    """An address of this computer, and the token without which nothing is answered there."""

    address: str
    token: str = field(default_factory=new_token)


@dataclass(frozen=True)
class Guard:
    """Stands before the whole application, so that no route can be left out.

    Each token leads to its own of the `apps`. It comes in the first link, and then in a cookie that scripts cannot
    read. `admit` is told of each client that has shown one.
    """

    apps: Mapping[str, ASGIApp]
    address: str
    admit: Callable[[Address], None]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The ports of one host share their cookies, so each server needs a name of its own.
        secure = scope["scheme"] == "https"
        name, flags = ("__Host-token", "; Secure") if secure else (f"token-{scope['server'][1]}", "")
        request = Request(scope)
        linked = self._known(request.query_params.get("token", ""))
        token = linked or self._known(request.cookies.get(name, ""))
        reason = _refusal(request, self.address) if token else NOT_INVITED

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if scope["path"] == ICONS and message["status"] == HTTPStatus.OK:
                    headers["Cache-Control"] = ICONS_KEPT
                if linked and not reason:
                    headers.append("Set-Cookie", f"{name}={linked}; Path=/; HttpOnly; SameSite=Lax{flags}")
            await send(message)

        if reason:
            await _refuse(request, reason)(scope, receive, send_guarded)
        else:
            self.admit(scope["client"])
            await self.apps[token](scope, receive, send_guarded)

    def _known(self, shown: str) -> str:
        return shown if shown.isascii() and any(secrets.compare_digest(shown, own) for own in list(self.apps)) else ""


def _refuse(request: Request, reason: str) -> Reply:
    """A person who opens yesterday's link gets words, and a script gets JSON."""
    if reason == NOT_INVITED and "text/html" in request.headers.get("Accept", ""):
        return Reply((STATIC / "uninvited.html").read_bytes(), "text/html", HTTPStatus.FORBIDDEN)
    return Reply.error(reason, HTTPStatus.FORBIDDEN, "not_invited" if reason == NOT_INVITED else None)


def _refusal(request: Request, address: str) -> str | None:
    """Why a request with a token is refused, or None if it may be answered."""
    headers, host = request.headers, request.headers.get("Host", "")
    known = LOOPBACK_HOST.fullmatch(host) if address == LOOPBACK else host.partition(":")[0] == address
    # Over HTTPS any name will do: a stranger's that is pointed here fails at the certificate.
    if not (known or request.scope["scheme"] == "https"):
        return "This server does not go by that name. Open the address that referee printed."
    origin = f"{request.scope['scheme']}://{host}"
    own = headers.get("Origin", origin) == origin and headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
    is_page = request.method == "GET" and request.scope["path"].endswith("/")  # A link to a round may stand anywhere.
    if not (own or is_page):
        return "Requests from other sites are refused. Open the address that referee printed."
    return None

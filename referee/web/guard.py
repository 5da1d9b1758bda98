"""Which requests the local server answers. Any web page that the user visits can make the browser send it some."""

import re
import secrets
from dataclasses import dataclass, field
from http import HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .routes import STATIC, Reply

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
NOT_INVITED = "Scan the QR code on the laptop's page to join. It changes each time referee starts."
#: The cookie's name and flags, by scheme. Ports share their cookies, so the two servers of one address need two names.
COOKIES = {"http": ("token", ""), "https": ("__Host-token", "; Secure")}


@dataclass(frozen=True)
class Invitation:
    """An address on the home network, and the token without which nothing is answered there.

    The token comes in the first link, and from then on in a cookie that scripts cannot read.
    """

    address: str
    token: str = field(default_factory=lambda: secrets.token_urlsafe(16))

    def cookie(self, scheme: str) -> str:
        name, flags = COOKIES[scheme]
        return f"{name}={self.token}; Path=/; HttpOnly; SameSite=Strict{flags}"

    def shown_in(self, request: Request) -> bool:
        name, _ = COOKIES[request.scope["scheme"]]
        shown = request.query_params.get("token", ""), request.cookies.get(name, "")
        return any(token.isascii() and secrets.compare_digest(token, self.token) for token in shown)


@dataclass(frozen=True)
class Guard:
    """Stands before the whole application, so that no route can be left out."""

    app: ASGIApp
    invitation: Invitation | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if scope["path"] == ICONS and message["status"] == HTTPStatus.OK:
                    headers["Cache-Control"] = ICONS_KEPT
                if self.invitation and message["status"] == HTTPStatus.OK:
                    headers.append("Set-Cookie", self.invitation.cookie(scope["scheme"]))
            await send(message)

        reason = _refusal(request := Request(scope), self.invitation)
        await (_refuse(request, reason) if reason else self.app)(scope, receive, send_guarded)


def _refuse(request: Request, reason: str) -> Reply:
    """A person who opens yesterday's link gets words, and a script gets JSON."""
    if reason == NOT_INVITED and "text/html" in request.headers.get("Accept", ""):
        return Reply((STATIC / "uninvited.html").read_bytes(), "text/html", HTTPStatus.FORBIDDEN)
    return Reply.error(reason, HTTPStatus.FORBIDDEN, "not_invited" if reason == NOT_INVITED else None)


def _refusal(request: Request, invitation: Invitation | None) -> str | None:
    """Why the request is refused, or None if it may be answered."""
    headers, host = request.headers, request.headers.get("Host", "")
    if invitation and not invitation.shown_in(request):
        return NOT_INVITED
    known = host.partition(":")[0] == invitation.address if invitation else LOOPBACK_HOST.fullmatch(host)
    # Over HTTPS any name will do: a stranger's that is pointed here fails at the certificate.
    if not (known or (invitation and request.scope["scheme"] == "https")):
        return "This server does not go by that name. Open the address that referee printed."
    origin = f"{request.scope['scheme']}://{host}"
    own = headers.get("Origin", origin) == origin and headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
    is_page = request.method == "GET" and request.scope["path"].endswith("/")  # A link to a round may stand anywhere.
    if not (own or is_page):
        return "Requests from other sites are refused. Open the address that referee printed."
    return None

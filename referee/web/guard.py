"""Which requests the local server answers. Any web page that the user visits can make the browser send it some."""

import re
import secrets
from dataclasses import dataclass, field
from email.message import Message

#: Any other name may be a stranger's domain that was pointed at this machine. The port is free, to allow tunnels.
LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
#: Sent with every answer: the page loads nothing from elsewhere, and no other site may frame or embed its parts.
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; media-src blob:; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # Tomorrow the same address serves another game.
}


@dataclass(frozen=True)
class Invitation:
    """An address on the home network, and the token without which nothing is answered there.

    The token comes in the first link, and from then on in a cookie that scripts cannot read.
    """

    address: str
    token: str = field(default_factory=lambda: secrets.token_urlsafe(16))

    @property
    def cookie(self) -> str:
        return f"token={self.token}; Path=/; HttpOnly; SameSite=Strict"

    def shown_in(self, *texts: str) -> bool:
        shown = re.findall(r"(?:^|[&; ])token=([\w-]+)", "&".join(texts), re.ASCII)
        return any(secrets.compare_digest(token, self.token) for token in shown)


def refusal(method: str, path: str, query: str, headers: Message, invitation: Invitation | None) -> str | None:
    """Why the request is refused, or None if it may be answered."""
    host = headers.get("Host", "")
    if invitation and not invitation.shown_in(query, headers.get("Cookie", "")):
        return "Scan the QR code on the laptop's page to join. It changes each time referee starts."
    if not (host.partition(":")[0] == invitation.address if invitation else LOOPBACK_HOST.fullmatch(host)):
        return "This server does not go by that name. Open the address that referee printed."
    own_origin = headers.get("Origin", f"http://{host}") == f"http://{host}"
    own_site = headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
    if not (own_origin and own_site) and (method, path) != ("GET", "/"):  # A link to a round may stand anywhere.
        return "Requests from other sites are refused. Open the address that referee printed."
    # Forms cannot send JSON, and scripts of other origins must first ask for a permission that is never given.
    if method != "GET" and headers.get_content_type() != "application/json":
        return "Changes are accepted only as application/json."
    return None

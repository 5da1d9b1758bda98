"""The HTTPS server at which a phone films, and the laptop's routes that invite it."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from http import HTTPStatus
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from referee.app.cameras import Cameras
from referee.errors import InputError
from referee.live.session import Session
from referee.media.devices.phone.camera import Phone, Trouble
from referee.media.devices.phone.protocol import MOST_BYTES
from referee.record import fields
from referee.vision.detect.locator import FRAME_RATE
from referee.web.routing import Reply, Routes, body_of, page
from referee.web.server import Server

from .addresses import home_addresses
from .certificate import tls_context
from .viewers import invite, qr_code

#: The same every time, if it is free: a browser remembers its permissions by the port too.
CAMERA_PORT = 8643
STATUSES = {
    "dismissed": HTTPStatus.LOCKED,
    "occupied": HTTPStatus.CONFLICT,
    "out_of_turn": HTTPStatus.GONE,
    "too_fast": HTTPStatus.TOO_MANY_REQUESTS,
}


class InvitedPhone(Phone):
    """Is served at `url` until it is closed: at that `address` of this computer, or else at its likeliest one."""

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
        """At that address from now on, with a new token."""
        invitation = invite(address)
        tls = tls_context(invitation.address)
        try:
            server = Server(CAMERA_PORT, invitation, tls)
        except InputError:
            server = Server(0, invitation, tls)
        self._serving.close()
        self._serving.enter_context(server).routes = filming_routes(self)
        self._serving.enter_context(server.in_background())
        self.address, self.url = invitation.address, server.url

    def close(self) -> None:
        self.dismiss()
        self._serving.close()
        super().close()


def filming_routes(phone: Phone) -> Routes:
    """All that a phone with the token can do. It gets no pictures, no sound and no names."""

    def answer(job: Callable[[], object]) -> Reply:
        try:
            key = job()
        except InputError as error:
            return Reply.json(error.explained(), STATUSES.get(error.cause or "", HTTPStatus.BAD_REQUEST))
        return Reply.json({"page": key, **phone.told})

    def join(body: Any) -> Reply:
        return answer(partial(phone.join, **fields.read_object(body, {"phone": fields.text}, {"insist": fields.flag})))

    def leave(body: Any) -> Reply:
        why = partial(fields.choice, Trouble)
        given = fields.read_object(body, {"page": fields.text, "take": fields.count, "why": why}, {})
        return answer(partial(phone.leave, given["page"], given["take"], given["why"]))

    async def parcel(request: Request) -> Reply:
        key = request.query_params.get("page", "")
        if (checked := answer(partial(phone.check, key))).status_code != HTTPStatus.OK:
            return checked
        return await run_in_threadpool(answer, partial(phone.receive, key, await body_of(request, MOST_BYTES)))

    return {
        ("GET", "/"): page("filming.html"),
        ("POST", "/api/join"): join,
        ("POST", "/api/parcels"): parcel,
        ("POST", "/api/leave"): leave,
    }


def inviting_routes(session: Session, cameras: Cameras, address: str | None) -> Routes:
    """For this computer alone, since the link holds the token. `address` is the one to listen at first."""

    def invited() -> InvitedPhone:
        if not isinstance(phone := session.source, InvitedPhone):
            raise InputError("The camera is not a phone. Choose one on the set-up page.")
        return phone

    def link(_: Any) -> Reply:
        phone = invited()
        addresses = list(dict.fromkeys([*home_addresses(), phone.address]))
        return Reply.json({"url": phone.url, "address": phone.address, "addresses": addresses})

    def use(body: Any) -> Reply:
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

"""Invite phones on the home network."""

import io

import segno

from referee.errors import InputError

from .addresses import home_addresses, own_addresses
from .guard import Invitation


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

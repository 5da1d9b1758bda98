"""Invite phones on the home network to be scoreboards."""

import io
from ipaddress import IPv4Address

import ifaddr
import segno

from referee.errors import InputError

from .guard import Invitation


def invite(address: str | None = None) -> Invitation:
    """A new token, for that address of this computer, or else for its likeliest one on the home network."""
    own = [IPv4Address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)]
    at_home = [ip for ip in own if ip.is_private and not ip.is_loopback and not ip.is_link_local]
    if address is not None:
        if address not in map(str, own):
            raise InputError(f"{address} is not an address of this computer. Use one of {', '.join(map(str, own))}.")
        return Invitation(address)
    if not at_home:
        raise InputError("This computer is on no home network. Join the phones' Wi-Fi, or leave out --phones.")
    # Routers hand out 192.168, or else 10. Containers and virtual machines mostly take 172.
    return Invitation(str(min(at_home, key=lambda ip: (ip.packed[0] != 192, ip.packed[0] != 10))))


def qr_code(url: str) -> bytes:
    """As SVG."""
    picture = io.BytesIO()
    segno.make_qr(url).save(picture, kind="svg", light="#fff", omitsize=True)
    return picture.getvalue()

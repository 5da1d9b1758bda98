"""What a phone's page sends about ten times a second, and the limits on it.

A parcel is the SHA-256 of the rest, a `HEAD`, and items: each an `ITEM` and its bytes. Numbers are little-endian.
"""

import hashlib
import struct
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from referee.errors import InputError
from referee.media.audio import Block

#: The parcel's number, its take's number, when it was sent, the sound's rate, the screen's angle, and its `Coding`.
HEAD = struct.Struct("<IIdIHBB?")
#: The kind, when it was captured, and how many bytes follow.
ITEM = struct.Struct("<BdI")
DIGEST_BYTES = 32
KEY_PICTURE, PICTURE, SOUND = range(3)
CODECS = ("h264", "vp8", "mjpeg")

#: The page sends half as much at most.
MOST_BYTES, MOST_ITEMS = 2 * 1024 * 1024, 1000
MOST_PIXELS = 1920 * 1088
#: Sound is mono and of 16 bits, at one of these rates.
RATES = range(8000, 192_001)
#: No block of it is larger.
MOST_SOUND_BYTES = 8192
#: Nothing is captured after it was sent, but the page's clocks may disagree by this much.
AHEAD_S = 1.0
#: No take lasts a week.
LONGEST_TAKE_S = 7 * 24 * 3600


class Coding(NamedTuple):
    """`matrix` is what the encoder says of its colours, as ITU-T H.273 numbers them, or 0 if it says nothing."""

    codec: str
    matrix: int
    full_range: bool


class Encoded(NamedTuple):
    """A picture as it was sent. Decoding can begin at one that `is_key`."""

    time: float
    data: bytes
    is_key: bool
    coding: Coding


@dataclass(frozen=True)
class Parcel:
    """Part of one take: a run of the camera without a break. Times are seconds of the phone's from the take's start."""

    number: int
    take: int
    sent: float
    angle: int
    pictures: list[Encoded]
    sound: list[Block]


def read_parcel(body: bytes) -> Parcel:
    """Raises InputError for one that is damaged, or beyond a limit."""
    _require(hashlib.sha256(body[DIGEST_BYTES:]).digest() == body[:DIGEST_BYTES], "was damaged on its way")
    _require(len(body) >= DIGEST_BYTES + HEAD.size, "is cut short")
    number, take, sent, rate, angle, codec, matrix, full_range = HEAD.unpack_from(body, DIGEST_BYTES)
    _require(codec < len(CODECS) and 0 <= sent < LONGEST_TAKE_S, "is of an unknown kind")
    parcel, coding = Parcel(number, take, sent, angle, [], []), Coding(CODECS[codec], matrix, full_range)
    at = DIGEST_BYTES + HEAD.size
    while at < len(body):
        _require(len(parcel.pictures) + len(parcel.sound) < MOST_ITEMS, f"has over {MOST_ITEMS} items")
        _require(at + ITEM.size <= len(body), "is cut short")
        kind, time, size = ITEM.unpack_from(body, at)
        data, at = body[at + ITEM.size : at + ITEM.size + size], at + ITEM.size + size
        _require(0 < size == len(data), "is cut short")
        _require(0 <= time <= sent + AHEAD_S, "has a time that cannot be")
        if kind == SOUND:
            _require(rate in RATES and size <= MOST_SOUND_BYTES and size % 2 == 0, "has sound of an unknown kind")
            parcel.sound.append(Block(time, np.frombuffer(data, "<i2") / np.float32(2**15), rate))
        else:
            _require(kind in (KEY_PICTURE, PICTURE), "is of an unknown kind")
            parcel.pictures.append(Encoded(time, data, kind == KEY_PICTURE, coding))
    return parcel


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise InputError(f"The parcel {otherwise}. Send it again, or reload the page.")

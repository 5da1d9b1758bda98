"""Parse and decode the chunks that a phone's page sends about ten times a second.

A chunk is the SHA-256 of the rest, a `HEADER`, and items: each an `ITEM` and its bytes. Numbers are little-endian.
A take is one uninterrupted run of the phone's camera. Times are seconds on the phone's clock since the take began.
"""

import hashlib
import struct
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple, cast

import av
import numpy as np
from av.video.reformatter import ColorRange

from referee.errors import InputError
from referee.media.audio import Block
from referee.media.conversion import FrameConverter
from referee.media.frame import Frame

HEADER = struct.Struct("<IIdIHBB?")  # Number, take, time sent, sample rate, screen angle, codec, matrix, full range.
ITEM = struct.Struct("<BdI")  # Kind, capture time, length in bytes.
DIGEST_BYTES = 32
KEY_PICTURE, PICTURE, SOUND = range(3)
CODECS = ("h264", "vp8", "mjpeg")

MAX_CHUNK_BYTES, MAX_ITEMS = 2 * 1024 * 1024, 1000  # The page sends half as much at most.
RATES, MAX_SOUND_BYTES = range(8000, 192_001), 8192  # The limits on a block of sound, which is 16-bit mono.
MAX_CLOCK_SKEW_S = 1.0  # Nothing is captured after it was sent, but the page's clocks may differ by this much.
MAX_TAKE_S = 7 * 24 * 3600
# Pictures above full HD are refused, and damaged ones are dropped instead of concealed.
DECODER_OPTIONS = {"max_pixels": str(1920 * 1088), "err_detect": "explode"}
MAX_FAILED_KEY_FRAMES = 2  # If a take has given no frame after this many, the browser's encoder is at fault.
UNSPECIFIED_MATRIX = 2
TIME_BASE = Fraction(1, 1_000_000)


class EncodedFrame(NamedTuple):
    """`matrix` is the ITU-T H.273 code point that the encoder reports, or 0 if it reports none."""

    time: float
    data: bytes
    is_key: bool
    codec: str
    matrix: int
    full_range: bool


class Chunk(NamedTuple):
    number: int
    take: int
    sent: float
    angle: int
    pictures: list[EncodedFrame]
    sound: list[Block]


def parse_chunk(body: bytes) -> Chunk:
    """Raises InputError for one that is damaged, or beyond a limit."""
    _require(hashlib.sha256(body[DIGEST_BYTES:]).digest() == body[:DIGEST_BYTES], "was damaged on its way")
    _require(len(body) >= DIGEST_BYTES + HEADER.size, "is cut short")
    number, take, sent, rate, angle, codec, matrix, full_range = HEADER.unpack_from(body, DIGEST_BYTES)
    _require(codec < len(CODECS) and 0 <= sent < MAX_TAKE_S, "is of an unknown kind")
    chunk, at = Chunk(number, take, sent, angle, [], []), DIGEST_BYTES + HEADER.size
    while at < len(body):
        _require(len(chunk.pictures) + len(chunk.sound) < MAX_ITEMS, f"has over {MAX_ITEMS} items")
        _require(at + ITEM.size <= len(body), "is cut short")
        kind, time, size = ITEM.unpack_from(body, at)
        data, at = body[at + ITEM.size : at + ITEM.size + size], at + ITEM.size + size
        _require(0 < size == len(data), "is cut short")
        _require(0 <= time <= sent + MAX_CLOCK_SKEW_S, "has an impossible time")
        if kind == SOUND:
            _require(rate in RATES and size <= MAX_SOUND_BYTES and size % 2 == 0, "has sound of an unknown kind")
            chunk.sound.append(Block(time, np.frombuffer(data, "<i2") / np.float32(2**15), rate))
        else:
            _require(kind in (KEY_PICTURE, PICTURE), "is of an unknown kind")
            chunk.pictures.append(EncodedFrame(time, data, kind == KEY_PICTURE, CODECS[codec], matrix, full_range))
    return chunk


def _require(condition: bool, failure: str) -> None:
    if not condition:
        raise InputError(f"The chunk {failure}. Send it again, or reload the page.")


class TakeDecoder:
    """Decodes one take. Its `pose` differs from the last take's if the phone was turned or replaced."""

    def __init__(self, pose: object) -> None:
        self.pose = pose
        self.codec: str | None = None
        self._decoder: av.VideoCodecContext | None = None
        self._convert: FrameConverter | None = None
        self._key_frames = 0

    @property
    def is_unreadable(self) -> bool:
        return self._key_frames >= MAX_FAILED_KEY_FRAMES and self._convert is None

    def decode(self, picture: EncodedFrame) -> list[Frame]:
        """After a picture that cannot be decoded, or is too large, there are no frames until the next key frame."""
        *_, codec, matrix, full_range = picture
        decoder, self._decoder, frames = self._decoder, None, []
        if decoder is None and picture.is_key:
            decoder = cast(av.VideoCodecContext, av.CodecContext.create(codec, "r"))
            self.codec, decoder.thread_count, decoder.options = codec, 1, dict(DECODER_OPTIONS)
        packet = av.Packet(len(picture.data))  # This allocates the padding that decoders read into.
        packet.update(picture.data)
        packet.pts, packet.time_base = round(picture.time / TIME_BASE), TIME_BASE
        with suppress(av.FFmpegError):
            for decoded in decoder.decode(packet) if decoder else ():
                if matrix and (decoded.colorspace == UNSPECIFIED_MATRIX or codec == "vp8"):  # VP8 has no such tags.
                    decoded.colorspace = matrix
                    decoded.color_range = ColorRange.JPEG if full_range else ColorRange.MPEG
                self._convert = self._convert or FrameConverter(decoded, None)
                frames.append(self._convert(decoded, decoded.time))
            self._decoder = decoder
        self._key_frames += picture.is_key
        return frames

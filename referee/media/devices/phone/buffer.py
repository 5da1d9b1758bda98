"""The pictures of a phone, from when they arrive until they are judged. They wait as they were sent, which is small."""

import threading
from collections import deque
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple, cast

import av
from av.video.reformatter import ColorRange

from referee.media.conversion import FrameMaker
from referee.media.devices.phone.protocol import MOST_PIXELS, Encoded
from referee.media.frame import Frame

#: A reader that is further behind than this loses the oldest pictures. It is more than a phone saves up in a stall.
FURTHEST_BEHIND_S, MOST_WAITING_BYTES = 20.0, 64 * 1024 * 1024
#: A damaged picture is left out, where FFmpeg would patch it up.
DECODER_OPTIONS = {"max_pixels": str(MOST_PIXELS), "err_detect": "explode"}
#: If nothing of a take can be decoded by this many keys, the browser's encoder is at fault.
TRIED_KEYS = 2
UNSPECIFIED = 2
TICK = Fraction(1, 1_000_000)


class PhoneTake:
    """A run of a phone's camera without a break. Its `posture` changes if the phone is turned, or is another."""

    def __init__(self, posture: object) -> None:
        self.posture = posture
        self.codec: str | None = None
        self._decoder: av.VideoCodecContext | None = None
        self._make_frame: FrameMaker | None = None
        self._keys = 0

    @property
    def is_unreadable(self) -> bool:
        return self._keys >= TRIED_KEYS and self._make_frame is None

    def decode(self, picture: Encoded) -> list[Frame]:
        """After a picture that cannot be decoded, or is too large, there are none until the next key."""
        codec, matrix, full_range = picture.coding
        decoder, self._decoder, frames = self._decoder, None, []
        if decoder is None and picture.is_key:
            decoder = cast(av.VideoCodecContext, av.CodecContext.create(codec, "r"))
            self.codec, decoder.thread_count, decoder.options = codec, 1, dict(DECODER_OPTIONS)
        packet = av.Packet(len(picture.data))  # With the padding that decoders read into.
        packet.update(picture.data)
        packet.pts, packet.time_base = round(picture.time / TICK), TICK
        with suppress(av.FFmpegError):
            for decoded in decoder.decode(packet) if decoder else ():
                if matrix and (decoded.colorspace == UNSPECIFIED or codec == "vp8"):  # VP8 cannot say.
                    decoded.colorspace = matrix
                    decoded.color_range = ColorRange.JPEG if full_range else ColorRange.MPEG
                self._make_frame = self._make_frame or FrameMaker(decoded, None)
                frames.append(self._make_frame(decoded, decoded.time))
            self._decoder = decoder
        self._keys += picture.is_key
        return frames


class Waiting(NamedTuple):
    take: PhoneTake
    picture: Encoded
    arrived: float


class Reel:
    """The pictures that a reader has yet to take. Threads may share it."""

    def __init__(self) -> None:
        self._waiting: deque[Waiting] = deque()
        self._bytes = 0
        self._filled = threading.Condition()

    @property
    def oldest(self) -> Waiting | None:
        with self._filled:
            return self._waiting[0] if self._waiting else None

    def put(self, new: Waiting) -> None:
        with self._filled:
            self._waiting.append(new)
            self._bytes += len(new.picture.data)
            while self._waiting and (
                self._bytes > MOST_WAITING_BYTES or new.picture.time - self._waiting[0].picture.time > FURTHEST_BEHIND_S
            ):
                self._pop()
                while self._waiting and not self._waiting[0].picture.is_key:  # These build on the one that is gone.
                    self._pop()
            self._filled.notify()

    def take(self, patience: float) -> Waiting | None:
        with self._filled:
            return self._pop() if self._filled.wait_for(lambda: self._waiting, patience) else None

    def _pop(self) -> Waiting:
        self._bytes -= len(self._waiting[0].picture.data)
        return self._waiting.popleft()

"""A game's frames, sound and overlays, for the players on the review and live pages."""

import io
import math
import threading
import wave
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from referee.media import Block, Frame, Video
from referee.media.audio import gapless
from referee.media.files.video_file import ROUNDING_S
from referee.media.frame import pack_jpegs, to_jpeg
from referee.rules import Event, Figure, Flip, Grab, View

from .routing import Reply

#: Short enough for the first frame to come at once, and long enough that stepping seldom waits.
CHUNK_S = 0.5
#: Fills a laptop's screen, and two cores encode it faster than it plays.
LONG_SIDE_PX = 1280
JPEG_QUALITY = 88
#: An undamaged file's last frame is within this of the duration in its header.
TAIL_S = 1.0
#: Longer than most rounds, so that the join between two chunks of sound is seldom heard.
SOUND_CHUNK_S = 20
#: Enough for speech.
SAMPLE_RATE = 24_000
#: A round's sound is normalised to this peak, since a microphone across the table is faint.
PEAK = 0.9
#: Keeps a nearly silent round from becoming loud noise.
MAX_GAIN = 20.0


class ChunkedVideo:
    """A video as short chunks of JPEG frames with their true times. It is thread-safe, and `close` closes the video.

    A browser's own player knows few codecs, and cannot say which frame it shows.
    """

    def __init__(self, video: Video) -> None:
        self.video = video
        self._lock = threading.Lock()
        self._last_time = self._find_last_time()
        # The decoder's position, kept so that playback does not go back to a key frame for every chunk.
        self._frames: Iterator[Frame] = iter(())
        self._ahead: Frame | None = None
        self._next_chunk: int | None = None

    def close(self) -> None:
        self.video.close()

    def describe(self) -> dict[str, Any]:
        width, height = self.video.size_wh
        return {"width": width, "height": height, "last_frame_at": self._last_time, "chunk_s": CHUNK_S}

    def chunk(self, number: int) -> bytes:
        """The frames from `number * CHUNK_S` seconds on, packed."""
        pictures = []
        with self._lock:
            if number <= _chunk_of(self._last_time):
                if number != self._next_chunk:
                    self._frames = self.video.frames(number * CHUNK_S)
                    self._ahead = next(self._frames, None)
                self._next_chunk = None
                while self._ahead and _chunk_of(self._ahead.time) <= number:
                    pictures.append((self._ahead.time, to_jpeg(self._ahead, LONG_SIDE_PX, JPEG_QUALITY)))
                    self._ahead = next(self._frames, None)
                self._next_chunk = number + 1
        return pack_jpegs(pictures)

    def _find_last_time(self) -> float:
        """A file that is truncated, or that states no duration, is decoded from the start."""
        for start in (max((self.video.duration or 0) - TAIL_S, 0), 0):
            if last := deque(self.video.frames(start), maxlen=1):
                return last[0].time
        return 0.0


def _chunk_of(time: float) -> int:
    return math.floor((time + ROUNDING_S) / CHUNK_S)


def sound_chunk(video: Video, number: int) -> bytes:
    """Mono WAV from `number * SOUND_CHUNK_S` seconds on, with silence wherever the file has none."""
    start, end = number * SOUND_CHUNK_S, (number + 1) * SOUND_CHUNK_S
    return _wav(np.concatenate([*gapless(video.sound(start, end), SAMPLE_RATE, start, end)]), SAMPLE_RATE)


def round_sound(blocks: Sequence[Block]) -> Reply:
    """The blocks as one normalised WAV, or status 204 if there are none."""
    if not blocks:
        return Reply(None)
    samples = np.concatenate([block.samples for block in blocks if block.rate == blocks[0].rate])
    gain = PEAK / max(abs(samples).max(), PEAK / MAX_GAIN)
    return Reply(_wav(samples * gain, blocks[0].rate), "audio/wav")


def _wav(samples: np.ndarray, rate: int) -> bytes:
    packed = io.BytesIO()
    with wave.open(packed, "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 0x7FFF).astype("<i2").tobytes())
    return packed.getvalue()


def overlays(events: Iterable[Event]) -> dict[str, list[dict[str, Any]]]:
    """The views, cards and grabs to draw over the video, in time order and in pixels of the upright picture."""
    marks: dict[str, list[dict[str, Any]]] = {"views": [], "cards": [], "grabs": []}
    for event in sorted(events, key=lambda event: event.at):
        # Evidence can be any JSON, so skip what is missing or malformed.
        with suppress(AttributeError, KeyError, OverflowError, TypeError, ValueError):
            for kind, mark in _marks(event):
                marks[kind].append({"at": event.at, **mark})
    return marks


def _marks(event: Event) -> Iterator[tuple[str, dict[str, Any]]]:
    match event:
        case View(evidence=seen):
            view = {
                "px_per_mm": _number(seen["px_per_mm"]),
                "figures": {Figure(name): _point(at) for name, at in seen.get("figures", {}).items()},
                "hands": [{"player": str(name), "place": _point(at)} for name, *at in seen.get("hands", [])],
                "card": [_point(corner) for corner in seen.get("card") or []],
            }
            yield "views", view
        case Flip(evidence=seen):
            yield "cards", {"corners": [_point(corner) for corner in seen["corners"]]}
        case Grab(evidence=seen):
            yield "grabs", {"player": event.player, "figure": event.figure, "place": _point(seen["place"])}


def _point(value: Any) -> list[float]:
    x, y = value
    return [_number(x), _number(y)]


def _number(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return value

"""Read one video file as frames, timed as a player shows them."""

import math
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain, islice
from os import PathLike
from pathlib import Path

import av

from referee.errors import InputError, Notice
from referee.media.conversion import FrameMaker
from referee.media.files.container import promised_seconds, sound_stream, stated_seconds
from referee.media.files.decoder import Decoder
from referee.media.frame import Frame
from referee.media.resize import Size
from referee.media.slow_motion import CAPTURE_RATE_TAG, tagged_factor
from referee.media.timing import Clock, minutes, shortest_gap

MAX_PIXELS = 8192 * 8192  # Twice the area of 8K, the most that phones record.
MAX_HOURS = 12  # Longer than any evening of play.
MAX_BAD_PACKETS_AT_START = 1000  # More than lie between two key frames: after so many, no picture will come.
SEEK_MARGINS_SECONDS = (0.0, 2.0, 20.0)  # Some formats land after the time asked for: then ask for an earlier one.
SHORTFALL_SECONDS = 0.5  # Headers of whole files are out by a few frames at most.
TAIL_SECONDS = 1.0  # A whole file's last frame lies within this of the length in its header.
HOLE_SECONDS = 1.0  # No camera waits this long between frames, and a whole grab fits in it.
SAME_DAMAGE_SECONDS = 5.0  # Damage spreads to the next key frame, which is about this far at most.
MAX_DAMAGE_WARNINGS = 5  # More would bury the report.
ROUNDING_SECONDS = 1e-6


class VideoFile:
    """A video file. Opening one that cannot be used raises InputError.

    `size_wh` is that of the upright picture, `duration` is the seconds that the header promises (None if it does
    not say), and `origin` is the first frame's timestamp in seconds on the clock that the file's sound shares.
    Damage that `frames` meets is added to `warnings`, with the file's name unless it is `alone`.
    """

    def __init__(self, path: str | PathLike[str], warnings: list[str], alone: bool = True) -> None:
        self.path = Path(path)
        self._warnings, self._name = warnings, "The video" if alone else self.path.name
        self._damage_times: list[float] = []
        with closing(Decoder(self.path)) as decoder:
            stream = decoder.stream
            self._check_size(stream.width, stream.height)
            first = next(filter(None, islice(decoder.pictures(), MAX_BAD_PACKETS_AT_START)), None)
            if first is None:
                raise InputError(
                    f"{self.path} is damaged or cut off: no picture in it can be decoded. "
                    "Copy it from the camera again."
                )
            self.origin = decoder.stamp(first) or 0.0
            self.duration = promised_seconds(decoder.container, stream, self.origin)
            self.frame_rate = decoder.frame_rate()
            sound = sound_stream(decoder.container)
            self.has_sound, self.sound_rate = sound is not None, sound.rate if sound else 0
            self.sound_seconds = stated_seconds(sound) if sound else None
            throughout = self.has_sound and (self.sound_seconds or math.inf) > (self.duration or 0) - SHORTFALL_SECONDS
            tags = {key.lower(): value for key, value in (stream.metadata | decoder.container.metadata).items()}
            self.tagged_factor = tagged_factor(tags.get(CAPTURE_RATE_TAG), self.frame_rate, throughout)
            check_length(str(self.path), self.duration or 0.0)
            self._make_frame = FrameMaker(first, stream.sample_aspect_ratio)
            self.size_wh = self._make_frame.size_wh
            self._check_size(*self.size_wh)

    def frames(
        self, start: float = 0.0, end: float = math.inf, max_rate: float | None = None, size_wh: Size | None = None
    ) -> Generator[Frame | None, None, None]:
        """The frames to keep, fitted into `size_wh`, and None for each of the others."""
        gap = shortest_gap(self.frame_rate, max_rate)
        due = start - ROUNDING_SECONDS
        decoder, pictures = self._decode_from(start)
        with closing(decoder):
            for time, picture in self._timed(decoder, pictures):
                if time >= end - ROUNDING_SECONDS:
                    return
                if picture is None or time < due:
                    yield None
                else:
                    due = time + gap
                    yield self._make_frame(picture, time, size_wh)

    def last_frames(self, seconds: float) -> Iterator[Frame]:
        """The frames of its last seconds. A file that breaks off, or that states no length, is read through."""
        for start in (max((self.duration or 0) - TAIL_SECONDS, 0), 0):
            if last := deque(filter(None, self.frames(start)), maxlen=1):
                yield from filter(None, self.frames(max(last[0].time - seconds, 0)))
                return

    def _decode_from(self, start: float) -> tuple[Decoder, Iterator[av.VideoFrame | None]]:
        """A decoder and its pictures, the first of which is no later than `start`."""
        for margin in SEEK_MARGINS_SECONDS:
            if start <= margin:
                break
            decoder = Decoder(self.path)
            decoder.use_threads()
            if decoder.seek(self.origin + min(start, MAX_HOURS * 3600) - margin):
                pictures = decoder.pictures()
                first = next(filter(None, pictures), None)
                stamp = decoder.stamp(first) if first else None
                if stamp is not None and stamp - self.origin <= start + ROUNDING_SECONDS:
                    return decoder, chain([first], pictures)
            decoder.close()
        decoder = Decoder(self.path)
        decoder.use_threads()
        return decoder, decoder.pictures()

    def _timed(
        self, decoder: Decoder, pictures: Iterator[av.VideoFrame | None]
    ) -> Iterator[tuple[float, av.VideoFrame | None]]:
        """The pictures with their times, warning of damage, holes and an early end on the way."""
        clock = Clock(self.origin, self.frame_rate)
        hole = max(HOLE_SECONDS, 3 / self.frame_rate)
        time: float | None = None
        damaged = False
        for picture in pictures:
            if picture is None:
                damaged = True
                yield time or 0.0, None
                continue
            before, time = time, clock.time(decoder.stamp(picture))
            check_length(str(self.path), time)
            if before is not None and time - before > hole:
                self._warn_of_damage(before, f"has no pictures from {minutes(before)} to {minutes(time)}.")
            elif damaged:
                self._warn_of_damage(time, f"is damaged near {minutes(time)}: pictures are lost or garbled.")
            damaged = False
            yield time, picture
        self._check_end((time or 0.0) + 1 / self.frame_rate, decoder.sound_until - self.origin, damaged)

    def _check_end(self, seconds: float, sound_seconds: float, damaged: bool) -> None:
        # The promised length may be that of a sound track that outlasts the pictures.
        if self.duration and max(seconds, sound_seconds) < self.duration - SHORTFALL_SECONDS:
            self._warn(f"breaks off at {minutes(seconds)} of {minutes(self.duration)}.")
        elif damaged:
            self._warn(f"breaks off at {minutes(seconds)}.")

    def _warn_of_damage(self, time: float, warning: str) -> None:
        if any(abs(time - known) < SAME_DAMAGE_SECONDS for known in self._damage_times):
            return
        if len(self._damage_times) == MAX_DAMAGE_WARNINGS:
            self._warn("is damaged in more places.")
        else:
            self._damage_times.append(time)
            self._warn(warning)

    def _warn(self, warning: str) -> None:
        if (sentence := f"{self._name} {warning}") not in self._warnings:
            self._warnings.append(Notice(sentence, cause="video_damaged", name=self.path.name))

    def _check_size(self, width: int, height: int) -> None:
        if width * height > MAX_PIXELS:
            raise InputError(
                f"{self.path} is too large: {width} x {height} pixels, and the limit is "
                f"{MAX_PIXELS // 10**6} megapixels. Export it at 4K or less."
            )


def check_length(name: str, seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(
            f"{name} is too long: {seconds / 3600:.1f} hours, and the limit is {MAX_HOURS}. "
            "Cut out the game that you want judged."
        )
